"""Records a run as it passes."""

import time
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any

from mcap.writer import MCAP0_MAGIC
from mcap_ros2.writer import Writer

from swarm_spi import wire
from swarm_spi.errors import SwarmError
from swarm_spi.files import naming
from swarm_spi.recording.channels import TOPICS, Recorded, schema_of, type_name
from swarm_spi.rule_pages import RuleSource
from swarm_spi.status import EPISODE, ArenaState, Snapshot, Status

#: Bytes of messages that are compressed and written together, and so the most that a crash loses:
#: about a second of ten robots on ROS.
CHUNK = 16_384
#: Rules are first recorded at this step, then at twice the step until that is an episode later.
FIRST_RULES = 10
#: How many robots are asked for their rules at a time, so that the answers fit a queue.
ASKED_AT_ONCE = 20


def recorded(
    run: Generator[Snapshot, None, None], path: Path, root: str, rules: RuleSource
) -> Generator[Snapshot, None, None]:
    """The same run, written to ``path`` as it passes. ``root`` starts the swarm's topics."""
    with closing(run), closing(Recorder(path, root, rules)) as recorder:
        for snapshot in run:
            recorder.add(snapshot)
            yield snapshot


class Recorder:
    """Replaces an earlier recording once there is news, and refuses to replace any other file."""

    def __init__(self, path: Path, root: str, rules: RuleSource) -> None:
        self._path, self._root, self._rules = path, root, rules
        with naming(f"{path}: cannot record"):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("a+b")
            self._file.seek(0)
            if self._file.read(len(MCAP0_MAGIC)) not in (b"", MCAP0_MAGIC):
                self._file.close()
                raise SwarmError(f"{path}: exists and is not a recording; choose another name")
        self._writer: Any = None
        self._schemas: dict[type, object] = {}
        self._began = time.time_ns()
        self._written: dict[int | None, Status | ArenaState] = {}
        #: The step at which each robot was last asked for its rules.
        self._asked: dict[int, int] = {}

    def add(self, snapshot: Snapshot) -> None:
        news: dict[int | None, Status | ArenaState] = {
            robot.id: robot
            for robot in snapshot.robots
            if robot.id not in snapshot.silent or robot.id not in self._written
        }
        if snapshot.arena:
            news[None] = snapshot.arena
        # A message that has not been heard again is left out, or silence would not show.
        fresh: list[Recorded] = [m for key, m in news.items() if m is not self._written.get(key)]
        self._written |= news
        self._ask(snapshot)
        fresh += [page for table in self._rules.take() for page in table.pages()]
        with naming(f"{self._path}: cannot record"):
            for message in fresh:
                self._write(message, self._began + round(snapshot.time * 1e9))
            self._file.flush()

    def close(self) -> None:
        with naming(f"{self._path}: cannot record"), self._file:
            if self._writer:
                self._writer.finish()

    def _ask(self, snapshot: Snapshot) -> None:
        finished = snapshot.arena is not None and snapshot.arena.finished
        due = []
        for robot in snapshot.live:
            last = self._asked.get(robot.id, 0)
            wait = 1 if finished else min(EPISODE, max(FIRST_RULES, last))
            if not last <= robot.step < last + wait:
                due.append(robot)
        for robot in due if finished else due[:ASKED_AT_ONCE]:
            self._asked[robot.id] = robot.step
            self._rules.ask(robot.id)

    def _write(self, message: Recorded, nanoseconds: int) -> None:
        if not self._writer:
            self._file.seek(0)
            self._file.truncate()
            self._writer = Writer(self._file, chunk_size=CHUNK)
            for kind in TOPICS:
                schema = self._writer.register_msgdef(type_name(kind), schema_of(kind.__name__))
                self._schemas[kind] = schema
        kind = type(message)
        topic, fields = f"{self._root}/{TOPICS[kind]}", wire.encode(message, _as_mapping)
        self._writer.write_message(topic, self._schemas[kind], fields, nanoseconds)


def _as_mapping(_: str, fields: dict[str, Any]) -> dict[str, Any]:
    return fields
