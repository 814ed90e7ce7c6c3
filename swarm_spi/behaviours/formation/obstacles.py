"""Robots that will not move, and other things that the map lacks."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry.frames import Points
from swarm_spi.geometry.segments import distances_to

#: Metres that a robot leaves to another: in its slot, and as it drives past.
ROBOT_GAP, PASSING_GAP = 0.13, 0.04
#: The corners around each obstacle at which a detour may turn.
CORNERS = 8
#: Metres that are added to a leg through an obstacle. Only a robot that is shut in takes one.
DEAD_END = 5.0


class Ways(NamedTuple):
    #: By start and by end.
    metres: NDArray[np.float64]
    #: The starts, corners and ends. For each start, the point that comes before each of them.
    points: Points
    before: NDArray[np.int32]

    def corners(self, start: int, end: int) -> tuple[complex, ...]:
        corners, point = [], end - self.metres.shape[1]
        while (point := self.before[start, point]) != start:
            corners.append(complex(self.points[point]))
        return tuple(reversed(corners))


class Obstacles:
    """Each is taken to be as large as a robot of that radius."""

    def __init__(self, places: Points, radius: float) -> None:
        self._places, self._width = places, 2 * radius
        # Two that no robot can pass between are a wall, so the place between them counts too.
        one, other = np.triu_indices(len(places), 1)
        is_shut = np.abs(places[one] - places[other]) < 2 * (self._width + 2 * PASSING_GAP)
        self._points = np.append(places, (places[one] + places[other])[is_shut] / 2)

    def allow(self, slots: Points, move: complex = 0j) -> bool:
        """Whether robots can stand in those slots, and all make that move."""
        gaps = distances_to(self._points, slots[:, None], slots[:, None] + move) - self._width
        return bool((gaps > ROBOT_GAP).all())

    def corners(self) -> Points:
        ring = (self._width + ROBOT_GAP) * np.exp(1j * math.tau * np.arange(CORNERS) / CORNERS)
        corners = np.ravel(self._places[:, None] + ring)
        gaps = np.abs(corners[:, None] - self._points) - self._width
        return np.asarray(corners[(gaps > PASSING_GAP).all(axis=1)])

    def ways(self, starts: Points, ends: Points, corners: Points) -> Ways:
        """The shortest from each start to each end, turning only at those corners."""
        from scipy.sparse.csgraph import dijkstra  # It takes long to import.

        origins, targets = np.append(starts, corners)[:, None], np.append(corners, ends)
        legs = np.abs(origins - targets) + 1e-6  # An edge of length 0 would count as none.
        legs[~self._are_passed(origins, targets)] += DEAD_END
        points = np.concatenate([starts, corners, ends])
        graph = np.zeros((len(points), len(points)))
        graph[: len(origins), len(starts) :] = legs
        metres, before = dijkstra(graph, indices=range(len(starts)), return_predecessors=True)
        return Ways(metres[:, len(origins) :], points, before)

    def _are_passed(self, starts: Points, ends: Points) -> NDArray[np.bool_]:
        """A robot that is too near already may drive away."""
        is_clear = np.ones(np.broadcast(starts, ends).shape, bool)
        for point in self._points.tolist():
            least = np.minimum(self._width + PASSING_GAP, np.abs(starts - point) - 1e-6)
            is_clear &= distances_to(point, starts, ends) > least
        return is_clear
