"""A lane is the next stretch of a robot's path, which it asks the others to keep out of."""

import cmath
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry.frames import Points
from swarm_spi.geometry.segments import distances_to
from swarm_spi.maps import DistanceField
from swarm_spi.motion.navigation.avoidance import BERTH
from swarm_spi.motion.navigation.course import distance_to
from swarm_spi.motion.navigation.traffic import STANDING
from swarm_spi.motion.separation.intent import Priority
from swarm_spi.motion.separation.occupants import Occupant

#: Metres of its path that a robot's lane covers.
LANE = 1.5
#: Metres by which a robot that has made way likes to clear a lane.
SLACK = 0.07


class Lane(NamedTuple):
    """Another robot's lane, as one robot sees it."""

    #: The robot's priority, and its id to break a tie.
    standing: tuple[Priority, int]
    robot: Occupant
    line: tuple[complex, ...]
    #: Metres from the line at which the two can pass.
    width: float

    def gap(self, point: complex) -> float:
        """Metres that a robot at that point leaves to spare; negative if it is in the way."""
        gap = distance_to(self.line, point) - self.width
        width = self._nose_width
        return min(gap, abs(point - self._nose) - width) if width else gap

    def gaps(self, points: Points) -> NDArray[np.float64]:
        """``gap`` for many points."""
        gaps = [distances_to(points, *leg) - self.width for leg in pairwise(self.line)]
        least: NDArray[np.float64] = np.min([*gaps, abs(points - self._nose) - self._nose_width], 0)
        return least

    @property
    def _nose(self) -> complex:
        return self.line[0] + cmath.rect(BERTH, cmath.phase(self.line[1] - self.line[0]))

    @property
    def _nose_width(self) -> float:
        """A robot that stands may be wedged, so it gets more room just ahead of itself."""
        return self.width + BERTH / 2 if abs(self.robot.velocity) < STANDING else 0.0


def lanes_above(
    standing: tuple[Priority, int], others: Sequence[Occupant], radius: float
) -> list[Lane]:
    """The lanes that a robot of that standing and radius must respect."""
    return [
        Lane(theirs, other, intent.lane, other.radius + radius + BERTH / 2)
        for other in others
        if (intent := other.intent)
        and intent.lane
        and (theirs := (intent.priority, other.id)) > standing
    ]


def way_to_narrows(line: Sequence[complex], walls: DistanceField, radius: float) -> float:
    """Metres along the line to where two such robots cannot pass each other, or infinity."""
    wide, before = 2 * (radius + BERTH), 0.0
    for start, end in pairwise(line):
        length, gone = abs(end - start), 0.0
        while gone < length:
            point = start + (end - start) * gone / length
            if (room := walls.at(point)) < wide:
                aside = 1j * (end - start) / length * (wide - room + BERTH / 2)
                if walls.at(point + aside) < wide and walls.at(point - aside) < wide:
                    return before + gone
            gone += max(room - wide, radius)
        before += length
    return math.inf
