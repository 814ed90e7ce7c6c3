"""The controller ``aggregate``: agree on a place with room, and gather tightly around it."""

import cmath
import math
from dataclasses import dataclass
from typing import NamedTuple

from swarm_spi.control import (
    Controller,
    GoTo,
    RobotView,
    Velocity,
    is_in_sight,
    places_near,
    repulsion,
)

#: Seconds for which a proposal must have stood before a robot sets out, and so leaves its links.
AGREEMENT = 3.0
#: Seconds in which the cluster sets and comes to rest, once no robot makes any headway.
SETTLING = 15.0


class Proposal(NamedTuple):
    """A place to meet. The one with the most room wins."""

    room: float
    x: float
    y: float
    #: Minus the seconds since any robot made headway, so that the latest news wins too.
    moved_at: float = 0.0


@dataclass
class Aggregate(Controller):
    """Agree on a place with room, and gather tightly around it."""

    def __post_init__(self) -> None:
        self._best: Proposal | None = None
        self._goal, self._mark, self._starts_at = 0j, 0.0, math.inf

    def step(self, robot: RobotView) -> GoTo | Velocity | None:
        own = self._best or _propose(robot)
        heard = [one.value for one in robot.latest("aggregate", Proposal)]
        room, x, y, moved_at = max([own, *heard])
        place = complex(x, y)
        if (x, y) != (own.x, own.y) or (heard and self._starts_at == math.inf):
            self._goal, self._starts_at = place, robot.time + AGREEMENT
        robot.report("distance", round(distance := abs(place - robot.position), 2))
        if not -robot.radius < distance - self._mark < 2 * robot.radius:
            self._mark, moved_at = distance, 0.0
        self._best = Proposal(room, x, y, moved_at - robot.period)
        robot.send("aggregate", self._best)
        if robot.time < self._starts_at:
            return None
        members = (one.neighbour for one in robot.latest("aggregated"))
        gaps = (n.distance for n in members if abs(place - n.position) < distance)
        if min([distance, *gaps]) < 5 * robot.radius and is_in_sight(robot, place):
            robot.send("aggregated", True)
            return _press(robot, place, softness=1 + moved_at / SETTLING)
        if robot.navigation in ("no way", "arrived"):  # The place is taken, so it aims near it.
            self._goal = [*places_near(robot, 0.7 * distance, tries=5, around=place), place][0]
        return GoTo(self._goal.real, self._goal.imag)


def _propose(robot: RobotView) -> Proposal:
    places = [robot.position, *places_near(robot, 1.0, tries=30)]
    return max(Proposal(robot.floor.clearance_at(p.real, p.imag), p.real, p.imag) for p in places)


def _press(robot: RobotView, place: complex, softness: float) -> Velocity | None:
    """Those at the rim press and the others give way. Those beyond it circle until they fit in."""
    way, others = place - robot.position, [abs(place - n.position) for n in robot.neighbours]
    rim = min(max([robot.radius, abs(way), *others]), 1.5 * robot.radius * (1 + len(others)) ** 0.5)
    swirl = softness * min(max(4 * (abs(way) / rim - 1.15), 0), 1)
    pull = cmath.rect(min(abs(way) / rim, 1) ** 10, cmath.phase(way) + swirl)
    push = softness * repulsion(robot, 3.6 * robot.radius)
    return Velocity.of(robot.max_speed * (pull + push)) if softness > 0 else None
