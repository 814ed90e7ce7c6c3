"""A robot's own log: one JSON object a line, in a few files of which the oldest is dropped."""

import json
import logging
from dataclasses import asdict
from datetime import datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from swarm_spi.errors import SwarmError

#: 40 MiB in all, which holds about four hours.
FILE_SIZE, FILES = 2**23, 5


class Logbook:
    def __init__(self, path: Path, file_size: int = FILE_SIZE) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._files = RotatingFileHandler(path, "a", file_size, FILES - 1, "utf-8")
        except OSError as error:
            raise SwarmError(f"{path}: cannot log: {error.strerror}") from None

    def write(self, event: str, **facts: object) -> None:
        time = datetime.now().astimezone().isoformat(timespec="milliseconds")
        line = json.dumps({"time": time, "event": event, **facts}, default=_plain)
        self._files.handle(logging.makeLogRecord({"msg": line}))

    def close(self) -> None:
        self._files.close()


def _plain(value: Any) -> object:
    return value.hex() if isinstance(value, bytes) else asdict(value)
