"""Recordings: a swarm's own topics and message types in an MCAP file. Neither end needs ROS.

Nothing else is in one, so rosbag2 and Foxglove can read it, and what ``ros2 bag record``
took from a swarm reads as one.
"""

import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from swarm_spi import wire
from swarm_spi.errors import SwarmError
from swarm_spi.listener import Listener
from swarm_spi.rule_pages import RULES_TOPIC, Binder, RulePage, RuleSource, RuleTable
from swarm_spi.status import EPISODE, ArenaState, Snapshot, Status
from swarm_spi.wire.definitions import definition, fields_of
from swarm_spi.wire.names import ARENA_TOPIC, STATUS_TOPIC, is_root

try:
    from mcap import records
    from mcap.stream_reader import StreamReader
    from mcap.writer import MCAP0_MAGIC
    from mcap_ros2.decoder import DecoderFactory
    from mcap_ros2.writer import Writer
except ModuleNotFoundError:
    raise SwarmError("recordings need MCAP's library: pip install mcap-ros2-support") from None

Recorded = Status | ArenaState | RulePage
#: The last part of each kind's topic.
TOPICS: dict[type[Recorded], str] = {
    Status: STATUS_TOPIC,
    ArenaState: ARENA_TOPIC,
    RulePage: RULES_TOPIC,
}
#: Bytes of messages that are compressed and written together, and so the most that a crash loses:
#: about a second of ten robots on ROS.
CHUNK = 16_384
#: Far above any chunk of ours or of rosbag2, so that a damaged length cannot claim all memory.
LARGEST_RECORD = 2**28
#: Messages within this many seconds make one snapshot.
MOMENT = 0.1
#: Rules are first recorded at this step, then at twice the step until that is an episode later.
FIRST_RULES = 10
#: How many robots are asked for their rules at a time, so that the answers fit a queue.
ASKED_AT_ONCE = 20

Tables = Mapping[int, RuleTable]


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
        with _naming(path, "cannot record"):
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
        with _naming(self._path, "cannot record"):
            for message in fresh:
                self._write(message, self._began + round(snapshot.time * 1e9))
            self._file.flush()

    def close(self) -> None:
        with _naming(self._path, "cannot record"), self._file:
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
                schema = self._writer.register_msgdef(_type_name(kind), _schema(kind.__name__))
                self._schemas[kind] = schema
        kind = type(message)
        topic, fields = f"{self._root}/{TOPICS[kind]}", wire.encode(message, _as_mapping)
        self._writer.write_message(topic, self._schemas[kind], fields, nanoseconds)


class Recording:
    """A file that is known by its content to be MCAP."""

    def __init__(self, path: Path) -> None:
        if path.is_dir():
            bags = sorted(path.glob("*.mcap"))
            if len(bags) != 1:
                raise SwarmError(f"{path}: is a folder with {len(bags)} MCAP files; name one file")
            path = bags[0]
        if path.is_fifo():
            raise SwarmError(f"{path}: is a pipe; give a file")
        with _naming(path, "cannot read"), path.open("rb") as file:
            start = file.read(len(MCAP0_MAGIC))
        if start.startswith(b"SQLite"):
            raise SwarmError(f"{path}: is in SQLite; change it to MCAP with 'ros2 bag convert'")
        if start != MCAP0_MAGIC:
            what = "is not MCAP" if start else "is empty"
            raise SwarmError(f"{path}: {what}; 'swarm-spi run --record FILE' makes a recording")
        self.path = path
        #: The root of each swarm's topics, as far as the file has been read.
        self.swarms: list[str] = []
        #: Whether reading came to a break or to damage before the file's proper end.
        self.cut_short = False

    def play(self, swarm: str | None = None) -> Iterator[tuple[Snapshot, Tables]]:
        """Each moment of one swarm, by default the first, with the latest rules of its robots."""
        listener, binder = Listener(), Binder()
        tables: Tables = {}
        began, opened, now = None, 0.0, 0.0
        for root, nanoseconds, message in self._messages():
            swarm = swarm or root
            if root != swarm:
                continue
            began = nanoseconds if began is None else began
            then, now = now, max(now, (nanoseconds - began) / 1e9)
            if now - opened >= MOMENT:
                yield listener.snapshot(then), tables
                opened = now
            if not isinstance(message, RulePage):
                listener.hear(message, now)
            elif table := binder.add(message):
                tables = {**tables, table.robot: table}
        if began is not None:
            yield listener.snapshot(now), tables
        elif self.swarms:
            raise SwarmError(f"{self.path}: has no {swarm}, only {', '.join(self.swarms)}")
        elif self.cut_short:
            raise SwarmError(f"{self.path}: breaks off before its first message from a swarm")
        else:
            raise SwarmError(
                f"{self.path}: holds no topics of a swarm, such as /swarm/sim/NAME/status"
            )

    def _messages(self) -> Iterator[tuple[str, int, Recorded]]:
        kinds = {(_type_name(kind), topic): kind for kind, topic in TOPICS.items()}
        schemas: dict[int, records.Schema] = {}
        channels: dict[int, tuple[str, type[Recorded], Any]] = {}
        with _naming(self.path, "cannot read"), self.path.open("rb") as file:
            for record in self._records(file):
                if isinstance(record, records.Schema):
                    schemas[record.id] = record
                elif isinstance(record, records.Channel) and record.schema_id in schemas:
                    root, _, topic = record.topic.rpartition("/")
                    schema = schemas[record.schema_id]
                    if (kind := kinds.get((schema.name, topic))) and is_root(root):
                        with self._understanding(kind):
                            parse = DecoderFactory().decoder_for(record.message_encoding, schema)
                        channels[record.id] = root, kind, parse
                        self.swarms = list(dict.fromkeys([*self.swarms, root]))
                elif isinstance(record, records.Message) and record.channel_id in channels:
                    root, kind, parse = channels[record.channel_id]
                    with self._understanding(kind):
                        message: Recorded = wire.decode(kind, parse(record.data))
                    yield root, record.log_time, message

    def _records(self, file: IO[bytes]) -> Iterator[records.McapRecord]:
        """From the start, since the index at the end is what a crash leaves out."""
        try:
            reader = StreamReader(file, validate_crcs=True, record_size_limit=LARGEST_RECORD)
            yield from reader.records
        except Exception:  # Damage surfaces as whatever struct, zstd or MCAP happens to raise.
            self.cut_short = True

    @contextmanager
    def _understanding(self, kind: type) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The file's own schema decides what the decoder may raise.
            raise SwarmError(
                f"{self.path}: its {kind.__name__} messages are not those of this version: {error}"
            ) from None


def _type_name(kind: type) -> str:
    return f"swarm_spi/msg/{kind.__name__}"


def _schema(message: str) -> str:
    """The definition, followed by those that it uses, as rosbag2 joins them."""
    names = [message]
    for name in names:
        used = {field.type for field in fields_of(name) if field.type[0].isupper()}
        names += sorted(used - set(names))
    parts = [f"{'=' * 80}\nMSG: swarm_spi/{name}\n{definition(name)}" for name in names[1:]]
    return definition(message) + "".join(parts)


def _as_mapping(_: str, fields: dict[str, Any]) -> dict[str, Any]:
    return fields


@contextmanager
def _naming(path: Path, failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SwarmError(f"{path}: {failure}: {error.strerror or error}") from None
