"""The files that ship with the package, and saving without ever leaving half a file."""

import os
import tempfile
from pathlib import Path

from swarm_spi.errors import SwarmError

_PACKAGE = Path(__file__).parent
#: Holds ``config`` and ``msg``: inside an installed package, beside the package in a checkout.
SHARE = _PACKAGE / "share" if (_PACKAGE / "share").is_dir() else _PACKAGE.parent


def write_atomically(path: Path, content: bytes) -> None:
    """Replace ``path``. A full disk, Ctrl-C or a power cut leaves the old file or the new one."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
            draft = Path(folder, path.name)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise SwarmError(f"{path}: cannot save: {error.strerror}") from error
