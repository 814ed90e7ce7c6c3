"""A run as a GIF. However long the run, it keeps a bounded number of evenly spaced moments."""

import math
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from swarm_spi.common.errors import SwarmError
from swarm_spi.common.files import check_writable, naming, write_atomically
from swarm_spi.common.outputs import move_aside, tell
from swarm_spi.core.status import Snapshot, Status
from swarm_spi.inspector import words
from swarm_spi.inspector.events import Event, EventDetector, Kind
from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.tracks import SLOT
from swarm_spi.pictures import gif
from swarm_spi.pictures.picture import Illustrator, frame_of
from swarm_spi.pictures.tree import shown_reports

#: A movie keeps at most this many frames, and fewer of a swarm that has over 500 robots or items.
MOST_FRAMES, MOST_THINGS, FEWEST_FRAMES = 300, 150_000, 20
#: Seconds of the run between frames, until it proves too long for that.
SHORTEST_PERIOD = 0.2
#: Seconds of the run between looks for elections and other events.
EVENT_PERIOD = 1.0
#: Milliseconds: a movie plays for about this long, with each frame shown within these limits.
PLAYING_TIME, SHORTEST_FRAME, LONGEST_FRAME, LAST_FRAME = 12_000, 60, 200, 2000
#: A trail is this many frames long. Frames further apart in seconds would draw it through walls.
TRAIL_FRAMES, LONGEST_TRAIL_STEP = 25, 4.0
#: How many of the latest events a caption names.
CAPTION_EVENTS = 2


class _Moment(NamedTuple):
    snapshot: Snapshot
    caption: str


class Movie:
    """Takes a run's snapshots in order, and draws them when it is saved."""

    def __init__(self, path: Path) -> None:
        """A place that cannot hold a movie is refused now, and not at the end of the run."""
        if path.suffix.lower() != ".gif":
            raise SwarmError(f"{path}: a movie is a GIF, so end the name with .gif")
        with naming(f"{path}: cannot save"):
            if path.exists() and not path.is_file():
                raise SwarmError(f"{path}: exists and is not a file; choose another name")
        check_writable(path.parent)
        self._path = path
        self._period = SHORTEST_PERIOD
        #: The first moment of each period, by the period's number.
        self._moments: dict[int, _Moment] = {}
        self._last: _Moment | None = None
        self._detector = EventDetector()
        self._events: deque[Event] = deque(maxlen=CAPTION_EVENTS)

    def wants(self, time: float) -> bool:
        """Whether a snapshot at that time is worth making."""
        if not self._last or time - self._last.snapshot.time >= EVENT_PERIOD:
            return True
        return self._number(time) not in self._moments

    def add(self, snapshot: Snapshot) -> None:
        if not (frame := frame_of(snapshot)).robots:
            return
        events = self._detector.add(frame)
        self._events.extend(e for e in events if e.kind != Kind.RUN and e.time and self._last)
        self._last = _Moment(_slim(frame.snapshot), "      ".join(map(_worded, self._events)))
        self._moments.setdefault(self._number(frame.time), self._last)
        while len(self._moments) >= _most_frames(frame.snapshot):
            self._period *= 2
            halved = {number // 2: moment for number, moment in reversed(self._moments.items())}
            self._moments = dict(reversed(halved.items()))

    def filming(self, run: Generator[Snapshot, None, None]) -> Generator[Snapshot, None, None]:
        """The same run, with each snapshot added as it passes."""
        with closing(run):
            for snapshot in run:
                self.add(snapshot)
                yield snapshot

    def save(self) -> None:
        """An earlier file of that name is moved aside only once the movie has been drawn."""
        if not self._last:
            tell(f"Warning: no robot was heard, so there is no {self._path}")
            return
        moments = [moment for moment in self._moments.values() if moment is not self._last]
        content = b"".join(gif.encoded(self._pictures([*moments, self._last])))
        move_aside(self._path)
        write_atomically(self._path, content)

    def _number(self, time: float) -> int:
        return math.floor(time / self._period + 1e-6)

    def _pictures(self, moments: list[_Moment]) -> Iterator[tuple[Image.Image, int]]:
        run = [moment.snapshot for moment in moments]
        illustrator = Illustrator(run)
        duration = min(LONGEST_FRAME, max(SHORTEST_FRAME, PLAYING_TIME // len(run)))
        drives = any(snapshot.arena and snapshot.arena.radii for snapshot in run)
        trail = TRAIL_FRAMES if drives and self._period <= LONGEST_TRAIL_STEP else 0
        for number, (snapshot, caption) in enumerate(moments):
            before = run[max(0, number - trail) : number]
            picture = illustrator.draw(Frame(snapshot), before, caption)
            yield picture, LAST_FRAME if snapshot is run[-1] else duration


def _most_frames(snapshot: Snapshot) -> int:
    # An item takes about a twentieth of the memory that a robot does.
    items = sum(len(items.rows) for items in snapshot.arena.items) if snapshot.arena else 0
    return max(FEWEST_FRAMES, min(MOST_FRAMES, MOST_THINGS // (len(snapshot.robots) + items // 20)))


def _worded(event: Event) -> str:
    named = event.kind in (Kind.SPLIT, Kind.MERGE)
    return f"{words.clock(event.time)} {f'{event.kind.value}: ' * named}{event.text}"


def _slim(snapshot: Snapshot) -> Snapshot:
    """Only what a picture shows."""
    robots = tuple(
        Status(
            robot.id,
            robot.name,
            robot.pose,
            leader=robot.leader,
            parent=robot.parent,
            step=robot.step,
            reward=robot.reward,
            learner=robot.learner,
            controller=robot.controller,
            role=robot.role,
            role_name=robot.role_name,
            helps=robot.helps,
            roles=robot.roles,
            failure=robot.failure[:1],
            reports=(*shown_reports(robot), *(each for each in robot.reports if each.name == SLOT)),
        )
        for robot in snapshot.robots
    )
    arena = snapshot.arena and replace(snapshot.arena, episodes=(), poses=())
    return replace(snapshot, robots=robots, arena=arena)
