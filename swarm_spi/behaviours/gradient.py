"""The controller ``gradient``: every robot learns its hops and metres to a source."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from swarm_spi.control import Controller, RobotView
from swarm_spi.settings import setting

#: Hops by which a known depth fades in a tick, so that it follows a swarm that shrinks.
FADING = 0.05


class Level(NamedTuple):
    """A robot's place in the gradient."""

    source: int
    hops: int
    metres: float
    #: The most hops of any robot.
    depth: float
    #: The freshest news of the source: its age in ticks, and where the source then was.
    age: int
    x: float
    y: float


@dataclass
class Gradient(Controller):
    """Stand, and measure the hops and metres to a source."""

    source: int | None = setting(None, "The id of the source; null for the leader.", minimum=1)

    def __post_init__(self) -> None:
        #: This robot's ``hops`` and ``metres`` to the source, with the source's ``x`` and ``y``. It
        #: is None while there is no way.
        self.level: Level | None = None
        self._age = math.inf

    def step(self, robot: RobotView) -> None:
        level = self.spread(robot, self.source or robot.leader or 0)
        robot.report("hops", level and level.hops)
        robot.report("metres", level and round(level.metres, 2))

    def spread(self, robot: RobotView, source: int) -> Level | None:
        """Work out this robot's level from its neighbours', and pass it on."""
        here, offers = robot.position, _offers(robot, source)
        depth = max([1.0, *(level.depth - FADING for _, level in offers)])
        self.level = (
            Level(source, 0, 0, depth, 0, here.real, here.imag) if robot.id == source else None
        )
        if offers and not self.level:
            age, x, y = min((level.age, level.x, level.y) for _, level in offers)
            near = [offer for offer in offers if offer[0] <= robot.radio_range] or offers
            hops = 1 + min(level.hops for _, level in near)
            metres = min(distance + level.metres for distance, level in near)
            if age <= self._age:  # Without news, hops may count up for ever.
                depth = max(depth, hops)
            self._age = age
            if age < _oldest_news(robot, round(depth)):
                self.level = Level(source, hops, metres, depth, age, x, y)
        if self.level:
            robot.send("gradient", self.level)
        return self.level

    def list_robots(self) -> Sequence[int | None]:
        return [self.source]


def _offers(robot: RobotView, source: int) -> list[tuple[float, Level]]:
    """Each neighbour's distance and level. The source's beacons serve, whatever it runs."""
    heard = robot.latest("gradient", Level)
    levels = [(n, level._replace(age=level.age + ticks)) for n, level, ticks in heard]
    for n in robot.neighbours:
        if n.id == source:
            age = 1 + round(n.age / robot.period)
            levels.append((n, Level(source, 0, 0, 0, age, n.pose.x, n.pose.y)))
    return [(abs(n.position - robot.position), one) for n, one in levels if one.source == source]


def _oldest_news(robot: RobotView, depth: int) -> float:
    """The age in ticks at which news is too old to be of a live source.

    At 30% loss, news takes 1.4 ticks for each hop. Beyond 40% loss, a robot waits longer.
    """
    return max(4, 2 * depth + min(depth, 3)) * max(1, 0.6 / robot.reception) ** 2
