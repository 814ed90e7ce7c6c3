"""The frames and events seen so far, in bounded memory."""

from bisect import bisect_right
from collections import deque
from dataclasses import replace

from swarm_spi.inspector.events import Chronicle, Event, restarted
from swarm_spi.inspector.frame import Frame, role_name

MOST_EVENTS, MOST_ROLES = 2000, 100
#: What a frame weighs beyond its robots and items, and how many items weigh one, in statuses.
OVERHEAD, ITEMS = 10, 50


class History:
    """Keeps every recent frame and an evenly thinned sample of the older ones."""

    def __init__(self, room: int) -> None:
        """``room`` is how many statuses to keep, at about 1 kB each."""
        self._room = room
        self._recent: deque[Frame] = deque()
        self._older: list[Frame] = []
        self._aged = 0
        self._stride = 1
        self._chronicle = Chronicle()
        self.events: deque[Event] = deque(maxlen=MOST_EVENTS)
        #: Every role so far, in order of appearance.
        self.roles: list[str] = []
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
        new = {role_name(robot) for robot in frame.snapshot.robots} - {"", *self.roles}
        self.roles += sorted(new)[: MOST_ROLES - len(self.roles)]
        self.events.extend(self._chronicle.add(frame))
        if self.latest and not (self.latest.parents or frame.parents):
            self._recent.pop()  # or a swarm that has ended would crowd out its own past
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

    def run_of(self, frame: Frame) -> list[Frame]:
        """The frames of the run that this one is part of."""
        bounds = [float("-inf"), *self._starts, float("inf")]
        after = bisect_right(bounds, frame.time)
        return [other for other in self.frames if bounds[after - 1] <= other.time < bounds[after]]


def _weight(frame: Frame) -> int:
    kinds = frame.snapshot.arena.items if frame.snapshot.arena else ()
    return OVERHEAD + len(frame.robots) + sum(len(items.columns) for items in kinds) // ITEMS


def _without_episodes(frame: Frame) -> Frame:
    """That list grows all through a run, and the run's last frame has the whole of it."""
    arena = frame.snapshot.arena
    if not (arena and arena.episodes):
        return frame
    return replace(frame, snapshot=replace(frame.snapshot, arena=replace(arena, episodes=())))
