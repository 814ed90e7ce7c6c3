"""Reads what ``topic_root`` writes, such as ``/swarm/real/lab``."""

import re

from swarm_spi.wire.names import topic_root


def is_root(text: str) -> bool:
    """Whether this could be the root of a swarm's topics."""
    name = name_in(text)
    allowed = re.fullmatch("[A-Za-z](_?[A-Za-z0-9]){0,31}", name)
    return bool(allowed) and text in (topic_root(name, real=False), topic_root(name, real=True))


def is_real(root: str) -> bool:
    return root.startswith(topic_root("", real=True))


def name_in(root: str) -> str:
    return root.rpartition("/")[2]
