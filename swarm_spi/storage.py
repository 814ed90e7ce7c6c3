"""What robots have learned, as one JSON file each. ``docs/saving.md`` gives the format."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from swarm_spi.errors import SettingError, SwarmError
from swarm_spi.files import write_atomically
from swarm_spi.learning import Learner, Spaces, make_learner
from swarm_spi.learning.catalogue import LEARNERS
from swarm_spi.schema import build

T = TypeVar("T")

FORMAT = "swarm_spi learned"
VERSION = 1
LARGEST_FILE = 2**26


@dataclass(frozen=True)
class Learned:
    learner: str
    settings: Mapping[str, Any]
    sensors: Mapping[str, tuple[str, ...]]
    actions: tuple[str, ...]
    #: By part of the robot's mind: ``learner`` and whatever else has something to keep.
    state: Mapping[str, Mapping[str, Any]]

    @property
    def spaces(self) -> Spaces:
        return Spaces.of(self.sensors, self.actions)


def file_of(folder: Path, robot: str) -> Path:
    return folder / f"{robot}.json"


def files_in(folder: Path) -> list[Path]:
    """The robots' files, with r2 before r10."""
    found = (path for path in folder.glob("*.json") if "." not in path.stem)
    if files := sorted(found, key=lambda path: (len(path.name), path.name)):
        return files
    raise SwarmError(f"{folder}: holds nothing learned; write it with 'swarm-spi run --save'")


def file_for(folder: Path, robot: str, robot_id: int) -> Path:
    """The file that a robot loads: its own or, if it has none, another robot's."""
    if (path := file_of(folder, robot)).exists():
        return path
    files = files_in(folder)
    return files[(robot_id - 1) % len(files)]


def check_replaceable(path: Path) -> None:
    """A file of that name that we did not write, or cannot read, is not ours to replace."""
    try:
        if path.exists():
            read(path)
    except SwarmError as error:
        raise SwarmError(f"{error}; move it away or save elsewhere") from None


def write(path: Path, learned: Learned) -> None:
    content = {"format": FORMAT, "version": VERSION, **vars(learned)}
    write_atomically(path, _compact({**content, "crc32": zlib.crc32(_compact(content))}))


def read(path: Path) -> Learned:
    content = read_versioned(path, FORMAT, VERSION)
    if content.pop("crc32", None) != zlib.crc32(_compact(content)):
        raise SwarmError(f"{path}: is damaged: its checksum does not match")
    return built(Learned, path, content)


def learner_of(path: Path, learned: Learned) -> Learner | None:
    """The learner that the file holds, if it is one that ``make_learner`` knows."""
    if learned.learner not in LEARNERS:
        return None
    try:
        learner = make_learner(
            learned.learner, learned.sensors, learned.actions, **learned.settings
        )
        learner.restore(learned.state["learner"])
    except (KeyError, TypeError, ValueError) as error:
        raise SwarmError(f"{path}: cannot be loaded: {error}") from None
    return learner


def read_versioned(path: Path, kind: str, version: int) -> dict[str, Any]:
    """A JSON file whose ``format`` is ``kind``."""
    try:
        with path.open("rb") as file:
            text = file.read(LARGEST_FILE + 1)
        if len(text) > LARGEST_FILE:
            raise SwarmError(f"{path}: is over the limit of {LARGEST_FILE // 2**20} MiB")
        content = json.loads(text)
    except OSError as error:
        raise SwarmError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise SwarmError(f"{path}: is damaged: {error}") from None
    if not isinstance(content, dict) or content.get("format") != kind:
        raise SwarmError(f"{path}: is not a file of the format '{kind}'")
    if (found := content.get("version")) != version:
        raise SwarmError(f"{path}: has format version {found}; this swarm_spi reads {version}")
    return content


def built(cls: type[T], path: Path, content: Mapping[str, Any]) -> T:
    try:
        return build(cls, {k: v for k, v in content.items() if k not in ("format", "version")})
    except SettingError as error:
        raise SwarmError(f"{path}: is damaged: {error}") from None


def _compact(content: object) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode()
