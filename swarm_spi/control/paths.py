"""Paths for controllers that plan ahead, or plan for other robots."""

from itertools import pairwise

from swarm_spi.maps import Map
from swarm_spi.motion.navigation.avoidance import planning_radius
from swarm_spi.motion.planning.planner import Planner, planner_for
from swarm_spi.motion.velocity import MARGIN


class Path:
    """A path of straight legs between points."""

    def __init__(self, *points: complex) -> None:
        #: Its corners, from start to end, each as x + iy.
        self.points = points
        #: Its length in metres.
        self.length = sum(abs(end - start) for start, end in pairwise(points))

    def at(self, metres: float) -> complex:
        """The point that is so far along it, or its nearer end."""
        for start, end in pairwise(self.points):
            if metres < (leg := abs(end - start)):
                return start + (end - start) * metres / leg if metres > 0 else start
            metres -= leg
        return self.points[-1]


def planner_of(floor: Map, radius: float) -> Planner:
    """The one that a robot of that radius uses while it is sure of its pose."""
    return planner_for(floor, planning_radius(radius + MARGIN))


def path_between(floor: Map, start: complex, goal: complex, radius: float) -> Path | None:
    """A ``Path`` around the walls for a robot of that radius, or None if there is none. Paths to
    one goal share one search.
    """
    corners = planner_of(floor, radius).path(start, goal)
    return Path(start, *corners) if corners else None
