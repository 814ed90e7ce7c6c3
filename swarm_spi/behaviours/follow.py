"""The controller ``follow``: drive in a convoy, in the track of one robot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from swarm_spi.behaviours.head import Head
from swarm_spi.control import Controller, GoTo, RobotView, Track, Velocity, is_in_sight
from swarm_spi.settings import setting

#: Seconds after which a robot that is blocked falls back in the queue, to let its blocker go.
BLOCKED_TIMEOUT = 3.0
#: The share of the radio's range by which a robot may leave those behind it.
STRETCH = 0.6
#: Seconds of its velocity for which a robot rolls on as it stops.
BRAKING = 0.3


class Place(NamedTuple):
    """Whom a robot follows, and how far it has to go to where it last knew that robot to be."""

    head: int
    behind: float
    x: float
    y: float


@dataclass
class Follow(Controller):
    """Drive in single file, in the track of one robot."""

    head: int | None = setting(
        None, "The id of the robot in front; null for the leader.", minimum=1
    )
    spacing: float = setting(0.6, "Metres that robots keep between their centres.", minimum=0.1)
    route: tuple[tuple[float, float], ...] = setting(
        (), "The x and y of places for the head to pass."
    )

    def __post_init__(self) -> None:
        self._head, self._track = Head(self.head), Track()
        self._route = [complex(*place) for place in self.route]
        self._handicap = self._moved_at = 0.0
        self._stop: complex | None = None

    def step(self, robot: RobotView) -> GoTo | Velocity | None:
        self._listen(robot)
        if not self._track:
            return None
        aim, behind = self._track.advance(robot)
        robot.report("behind", round(behind, 2))
        is_head = robot.id == self._head.id
        gap, rear = self._queue(robot, 0.0 if is_head else behind + self._fall_back(robot))
        if is_head and self._route and self._head.is_settled:
            aim, gap = self._route[0], self.spacing
        if gap < self.spacing or rear > max(gap, STRETCH * robot.radio_range):
            aim = self._stop = self._stop or robot.position + BRAKING * complex(robot.velocity)
            return GoTo(aim.real, aim.imag)
        self._stop = None
        is_steered = not is_head and is_in_sight(robot, aim)
        return Velocity.of(aim - robot.position) if is_steered else GoTo(aim.real, aim.imag)

    def _listen(self, robot: RobotView) -> None:
        """Add the head's place to the track, and note how far it has come on its route."""
        before, place = self._head.id, self._head.locate(robot)
        if self._head.id != before:
            self._track = Track()
        if place is not None:
            self._track.extend(place)
            if len(self._route) > 1 and abs(self._route[0] - place) < 2 * robot.radius:
                del self._route[0]

    def _fall_back(self, robot: RobotView) -> float:
        """The metres that it has lost in the queue by being blocked."""
        speed = abs(complex(robot.velocity))
        self._handicap = max(self._handicap - speed * robot.period, 0.0)
        if self._stop is not None or speed > robot.max_speed / 4:
            self._moved_at = robot.time
        elif robot.time > self._moved_at + BLOCKED_TIMEOUT:
            self._handicap, self._moved_at = self._handicap + self.spacing, robot.time
        return self._handicap

    def _queue(self, robot: RobotView, behind: float) -> tuple[float, float]:
        """Take that place in the queue, and give the metres to the robots before and after it."""
        end, others = self._track.end, []
        robot.send("follow", Place(self._head.id, behind, end.real, end.imag))
        for neighbour, place, _ in robot.latest("follow", Place):
            if place.head == self._head.id:
                # Old news would put it too far ahead, and two robots would wait for each other.
                theirs = place.behind + abs(complex(place.x, place.y) - end)
                others.append((theirs - behind, neighbour.id - robot.id, neighbour.distance))
        gap = min((-other[0] for other in others if other < (0, 0)), default=behind)
        return gap, min((min(other[0], other[2]) for other in others if other > (0, 0)), default=0)

    def list_goals(self) -> Sequence[GoTo]:
        return [GoTo(*place) for place in self.route]

    def list_robots(self) -> Sequence[int | None]:
        return [self.head]
