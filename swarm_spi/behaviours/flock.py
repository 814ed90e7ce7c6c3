"""The controller ``flock``: drive as one group, and turn together at walls."""

import cmath
from dataclasses import dataclass
from typing import NamedTuple

from swarm_spi.control import (
    Controller,
    DriveCommand,
    RobotView,
    Velocity,
    is_in_sight,
    repulsion,
    stay_connected,
)
from swarm_spi.settings import setting

#: The share of its top speed at which the flock drives. The rest is for keeping its shape.
CRUISE = 0.9
#: Metres ahead at which a wall makes it turn, and the fewest seconds between two such turns.
LOOKOUT, TURN_PERIOD = 0.5, 2.0


class Heading(NamedTuple):
    """How often the flock has turned at a wall, and a heading since the last of those turns."""

    turns: int
    heading: float


@dataclass
class Flock(Controller):
    """Drive as one group, and turn together at walls."""

    spacing: float = setting(0.6, "Metres within which robots push each other apart.", minimum=0.1)
    heading: float | None = setting(
        None, "For an informed robot: the direction in which it leads the flock, in radians."
    )

    def __post_init__(self) -> None:
        self._agreed: Heading | None = None
        self._holds_until = 0.0

    def step(self, robot: RobotView) -> DriveCommand | None:
        heard, own = robot.latest("flock", Heading), self._agreed or Heading(0, robot.pose.yaw)
        headings = [own, *(one.value for one in heard)]
        turns = max(headings).turns
        ways = [cmath.rect(1, one.heading) for one in headings if one.turns == turns]
        heading = cmath.phase(sum(ways))
        if turns == own.turns and robot.time >= self._holds_until:
            if self.heading is not None and _is_open(robot, self.heading, 3 * LOOKOUT):
                heading = self.heading
            elif not _is_open(robot, heading, LOOKOUT):
                turns, heading = turns + 1, _way_out(robot)
        if turns > own.turns:
            self._holds_until = robot.time + TURN_PERIOD
        self._agreed = Heading(turns, heading)
        robot.send("flock", self._agreed)
        yaws = [robot.pose.yaw, *(one.neighbour.pose.yaw for one in heard)]
        order = abs(sum(cmath.rect(1, yaw) for yaw in yaws)) / len(yaws)
        robot.report("order", round(order, 2) if heard else None)
        pull = sum(one.neighbour.position - robot.position for one in heard) / len(headings)
        force = (
            cmath.rect(CRUISE, heading) + pull / self.spacing / 8 + repulsion(robot, self.spacing)
        )
        return stay_connected(robot, Velocity.of(robot.max_speed * force))


def _is_open(robot: RobotView, heading: float, metres: float) -> bool:
    return is_in_sight(robot, robot.position + cmath.rect(metres, heading))


def _way_out(robot: RobotView) -> float:
    """Of some random headings, the first that is open for longest."""
    headings = [robot.random.uniform(-cmath.pi, cmath.pi) for _ in range(16)]
    return max(headings, key=lambda one: sum(_is_open(robot, one, LOOKOUT * n) for n in (1, 3, 9)))
