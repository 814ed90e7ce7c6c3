"""The frames and events seen so far, in bounded memory."""

import math
from bisect import bisect_left, bisect_right
from collections import deque
from dataclasses import replace
from itertools import islice

from swarm_spi.common.text import plain
from swarm_spi.core.listings import TableCopy
from swarm_spi.inspector.events import Event, EventDetector, restarted
from swarm_spi.inspector.frame import Frame

MOST_EVENTS, MOST_ROLES = 2000, 100
#: Memory is counted in statuses. A frame takes this many, besides what it holds.
FRAME_OVERHEAD = 10
#: What takes as much as one status. Several frames share each copy of the table.
ITEMS_PER_STATUS, REPORT_BYTES_PER_STATUS, ENTRIES_PER_STATUS = 50, 1000, 20
#: Bytes that a report takes besides its text.
REPORT_OVERHEAD = 150


class History:
    """Keeps every recent frame and an evenly thinned sample of the older ones."""

    def __init__(self, room: int) -> None:
        """``room`` is how many statuses to keep, at about 1 kB each."""
        self._room = room
        self._recent: deque[Frame] = deque()
        self._older: list[Frame] = []
        self._aged = 0
        self._stride = 1
        self._detector = EventDetector()
        self.events: deque[Event] = deque(maxlen=MOST_EVENTS)
        #: Every role so far, in order of appearance.
        self.roles: list[str] = []
        #: What any frame so far has had, so that the views for them do not come and go.
        self.has_rewards = self.has_reports = self.has_table = self.has_roles = False
        #: The times at which runs began.
        self._starts: deque[float] = deque(maxlen=MOST_EVENTS)

    @property
    def frames(self) -> list[Frame]:
        return [*self._older, *self._recent]

    @property
    def latest(self) -> Frame | None:
        return self._recent[-1] if self._recent else None

    def add(self, frame: Frame) -> None:
        if self.latest is None or restarted(self.latest, frame):
            self._starts.append(frame.time)
        held = {plain(role.name) for robot in frame.snapshot.robots for role in robot.roles}
        new = held.union(robot.role_name for robot in frame.snapshot.robots) - {"", *self.roles}
        self.has_roles |= bool(held)
        self.roles += sorted(new)[: MOST_ROLES - len(self.roles)]
        self.has_rewards = self.has_rewards or frame.has_rewards
        self.has_reports |= any(robot.reports for robot in frame.snapshot.robots)
        self.has_table |= any(robot.table_size for robot in frame.snapshot.robots)
        self.events.extend(self._detector.add(frame))
        if self.latest and not (self.latest.parents or frame.parents):
            self._recent.pop()  # Frames of a silent swarm must not crowd out those of its run.
        elif self.latest and frame.snapshot.arena and not restarted(self.latest, frame):
            self._recent[-1] = _without_episodes(self.latest)
        self._recent.append(frame)
        half = max(2, self._room // 2 // _weight(frame))
        while len(self._recent) > half:
            oldest = self._recent.popleft()
            if self._aged % self._stride == 0:
                self._older.append(oldest)
            self._aged += 1
        while len(self._older) > half:
            del self._older[1::2]
            self._stride *= 2

    def at(self, time: float) -> Frame:
        """The last frame up to that time, or else the first."""
        frames = self.frames
        return frames[max(0, bisect_right(frames, time, key=lambda frame: frame.time) - 1)]

    def before(self, frame: Frame, seconds: float, most: int) -> list[Frame]:
        """At most that many frames, evenly spread over those seconds of the run before this one."""
        frames, began = self.frames, bisect_right(self._starts, frame.time)
        since = max([frame.time - seconds, *islice(self._starts, max(0, began - 1), began)])
        first, last = (bisect_left(frames, t, key=lambda f: f.time) for t in (since, frame.time))
        return frames[first : last : math.ceil((last - first) / max(1, most)) or 1]

    def run_of(self, frame: Frame) -> list[Frame]:
        """The frames of the run that this one is part of."""
        bounds = [float("-inf"), *self._starts, float("inf")]
        after = bisect_right(bounds, frame.time)
        return [other for other in self.frames if bounds[after - 1] <= other.time < bounds[after]]


def _weight(frame: Frame) -> int:
    kinds = frame.snapshot.arena.items if frame.snapshot.arena else ()
    robots = frame.snapshot.robots
    reports = sum(len(each.json) + REPORT_OVERHEAD for robot in robots for each in robot.reports)
    copies = (copy for copy in frame.listings.values() if isinstance(copy, TableCopy))
    return (
        FRAME_OVERHEAD
        + len(robots)
        + sum(len(robot.roles) for robot in robots)
        + sum(len(items.columns) for items in kinds) // ITEMS_PER_STATUS
        + reports // REPORT_BYTES_PER_STATUS
        + max((len(copy.rows) for copy in copies), default=0) // ENTRIES_PER_STATUS
    )


def _without_episodes(frame: Frame) -> Frame:
    """That list grows all through a run, and the run's last frame has the whole of it."""
    arena = frame.snapshot.arena
    if not (arena and arena.episodes):
        return frame
    return replace(frame, snapshot=replace(frame.snapshot, arena=replace(arena, episodes=())))
