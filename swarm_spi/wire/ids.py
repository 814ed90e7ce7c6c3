"""Numbers that tell one run, boot or order from another."""

import secrets


def new_id() -> int:
    """A random 32-bit number other than 0, which means none."""
    return 1 + secrets.randbelow(2**32 - 1)
