"""The files that ship with the package, and saving without ever leaving half a file."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swarm_spi.errors import SwarmError

_PACKAGE = Path(__file__).parent
#: Holds ``config`` and ``msg``: inside an installed package, beside the package in a checkout.
SHARE = _PACKAGE / "share" if (_PACKAGE / "share").is_dir() else _PACKAGE.parent


def write_atomically(path: Path, content: bytes) -> None:
    """Replace ``path``. A full disk, Ctrl-C or a power cut leaves the old file or the new one."""
    with _scratch(path.parent, path) as scratch:
        draft = scratch / path.name
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def check_writable(folder: Path) -> None:
    """Make the folder, so that a long run does not end by finding that it cannot."""
    with _scratch(folder, folder):
        pass


@contextmanager
def _scratch(folder: Path, target: Path) -> Iterator[Path]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".saving-") as scratch:
            yield Path(scratch)
    except OSError as error:
        raise SwarmError(f"{target}: cannot save: {error.strerror}") from error
