"""Following a path from corner to corner."""

import math
from collections.abc import Sequence
from itertools import pairwise

from swarm_spi.geometry.segments import distance_from, nearest_point
from swarm_spi.motion.planning.planner import Planner

#: Metres from a corner at which a robot heads for the next: in any case, and if that is in sight.
_AT_CORNER, _NEAR_CORNER = 0.05, 0.3


class Course:
    """What is left of a path."""

    def __init__(self, corners: list[complex]) -> None:
        self.corners = corners

    def advance(self, here: complex, planner: Planner) -> None:
        corners = self.corners
        while len(corners) > 1 and (distance := abs(corners[0] - here)) < _NEAR_CORNER:
            if distance > _AT_CORNER and not planner.is_straight(here, corners[1]):
                return
            del corners[0]

    def length(self, here: complex) -> float:
        length = 0.0
        for corner in self.corners:
            length, here = length + abs(corner - here), corner
        return length

    def split(self, here: complex, metres: float) -> tuple[list[complex], list[complex]]:
        """The first stretch of that length, with both of its ends, and the corners after it."""
        stretch = [here]
        for number, corner in enumerate(self.corners):
            if (step := abs(corner - here)) > metres:
                return [*stretch, here + (corner - here) * metres / step], self.corners[number:]
            stretch.append(here := corner)
            metres -= step
        return stretch, []


def nearest_on(line: Sequence[complex], point: complex) -> tuple[complex, complex]:
    """The point of a chain of segments that is nearest to the given one, and its segment's run."""
    best, least = (line[0], 0j), math.inf
    for start, end in pairwise(line):
        foot = nearest_point(start, end, point)
        if (distance := abs(foot - point)) <= least:
            best, least = (foot, end - start), distance
    return best


def distance_to(line: Sequence[complex], point: complex) -> float:
    least = math.inf
    for start, end in pairwise(line):
        if (distance := distance_from(start, end, point)) < least:
            least = distance
    return least
