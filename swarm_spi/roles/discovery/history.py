"""The latest steps of all the robots, on one clock. They travel in segments of a few steps."""

from dataclasses import dataclass
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarm_spi.comms.encoding import UInt64
from swarm_spi.learning.learner import LARGEST_NUMBER, Observation
from swarm_spi.roles.discovery.events import Events, Flags

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

#: A segment holds at most this many steps, and this many bytes.
SEGMENT_STEPS, SEGMENT_BYTES = 16, 800
#: A history holds at most this many steps of single robots. It holds fewer where the sensors have
#: so many predicates that it would exceed ``MOST_BITS``, which bounds the cost of a search.
MOST_STEPS, MOST_BITS = 2**14, 2**20


class Outcome(NamedTuple):
    """A robot's action, and the percept that followed."""

    time: int
    action: int
    #: Whether the robot had no roles.
    free: bool
    reward: float
    observation: Observation
    #: Whether the episode ended.
    last: bool


@dataclass(frozen=True, slots=True)
class Segment:
    """Consecutive percepts of one robot. The first only shows where its first step began."""

    robot: int
    #: The swarm's clock at the last percept.
    end: UInt64
    percepts: bytes

    @property
    def size(self) -> int:
        return len(self.percepts) + 20


@dataclass(frozen=True)
class Steps:
    """A row for each step of each robot, in order of time."""

    robots: Indices
    times: NDArray[np.int64]
    actions: Indices
    rewards: Floats
    #: A column for each predicate.
    before: Flags
    after: Flags
    #: The usual number of ticks in a step.
    duration: float

    def __len__(self) -> int:
        return len(self.times)


class History:
    def __init__(self, events: Events, robot: int) -> None:
        self._events, self._robot = events, robot
        bits = ("truth", "u1", ((len(events) + 7) // 8,))
        #: ``age`` is in ticks before the segment's end.
        self._format = np.dtype(
            [("age", "<u2"), ("action", "<i2"), ("free", "u1"), ("reward", "<f4"), bits]
        )
        self._length = min(SEGMENT_STEPS + 1, SEGMENT_BYTES // self._format.itemsize)
        self._capacity = min(MOST_STEPS, MOST_BITS // max(len(events), 1))
        self._unsent: list[Outcome] = []
        self._segments: dict[tuple[int, int], Segment] = {}
        self._oldest_first: list[tuple[int, int]] = []
        self._size = 0
        #: How many steps it has ever taken in.
        self.total = 0

    def record(self, outcome: Outcome) -> Segment | None:
        """Note a step of this robot. Return a segment if it is full, or if the episode is over."""
        unsent, time, last = self._unsent, outcome.time, outcome.last
        if unsent and time - unsent[0].time >= 2**16:
            unsent.clear()
        unsent.append(outcome)
        if len(unsent) < self._length and not last:
            return None
        self._unsent = [] if last else unsent[-1:]
        times, actions, free, rewards, observations, _ = zip(*unsent, strict=True)
        rows = np.zeros(len(unsent), self._format)
        rows["age"], rows["action"], rows["free"] = time - np.array(times), actions, free
        rows["reward"] = np.clip(rewards, -LARGEST_NUMBER, LARGEST_NUMBER)
        rows["truth"] = np.packbits(self._events.truth(observations), axis=1)
        return Segment(self._robot, time, rows.tobytes())

    def add(self, segment: Segment) -> bool:
        """Keep a segment, unless it is known, malformed or too old. Say whether it was kept."""
        key, size = (segment.end, segment.robot), len(segment.percepts)
        if key in self._segments or size % self._format.itemsize or size > SEGMENT_BYTES:
            return False
        rows = np.frombuffer(segment.percepts, self._format)
        if len(rows) < 2 or not np.isfinite(rows["reward"]).all():
            return False
        self._segments[key] = segment
        heappush(self._oldest_first, key)
        self._size += len(rows) - 1
        self.total += len(rows) - 1
        while self._size > self._capacity:
            self._size -= self._steps_in(self._segments.pop(heappop(self._oldest_first)))
        return key in self._segments

    def since(self, time: int, *, free: bool = False) -> Steps:
        """The steps that ended after that time; with ``free``, only those taken without roles."""
        segments = [segment for segment in self._segments.values() if segment.end > time]
        rows = np.frombuffer(b"".join(s.percepts for s in segments), self._format)
        lengths = np.array([self._steps_in(s) + 1 for s in segments], np.intp)
        robots = np.repeat(np.array([s.robot for s in segments], np.intp), lengths)
        times = np.repeat(np.array([s.end for s in segments], np.int64), lengths) - rows["age"]
        is_step = (times > time) & (rows["free"] >= free)
        is_step[lengths.cumsum() - lengths] = False
        steps = np.flatnonzero(is_step)
        steps = steps[np.lexsort((robots[steps], times[steps]))]
        truth = np.unpackbits(rows["truth"], axis=1, count=len(self._events)).view(bool)
        return Steps(
            robots[steps],
            times[steps],
            rows["action"][steps].astype(np.intp),
            rows["reward"][steps].astype(float),
            truth[steps - 1],
            truth[steps],
            max(float(np.median(times[steps] - times[steps - 1])), 1.0) if len(steps) else 1.0,
        )

    def _steps_in(self, segment: Segment) -> int:
        return len(segment.percepts) // self._format.itemsize - 1
