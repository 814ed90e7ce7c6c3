"""How far it is between two places on the map, around the walls, for a robot of one size."""

import math
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from swarm_spi.control.paths import planner_of
from swarm_spi.jobs.searches import Searches
from swarm_spi.maps import Map
from swarm_spi.motion.planning.planner import ESCAPE, TOLERANCE
from swarm_spi.motion.planning.roadmap import Roadmap

#: The side of the roadmap's largest blocks is ``2 ** LEVELS`` cells, about 0.4 m.
LEVELS = 3


class Travel:
    """It agrees with the planner on where there is a way. Other robots do not count."""

    def __init__(self, floor: Map, radius: float) -> None:
        planner = planner_of(floor, radius)
        self.map, self.radius = floor, planner.radius
        # With no toll for being near a wall, a path's cost is its length.
        cost = np.where(np.isfinite(planner.grid.cost), np.float32(1), np.float32(math.inf))
        self._grid = replace(planner.grid, cost=cost)
        self._roadmap = Roadmap(self._grid, LEVELS)
        self._regions = self._roadmap.components()
        self._node_near = lru_cache(maxsize=8192)(self._find_node)
        self._region_near = lru_cache(maxsize=8192)(self._find_region)
        self._searches = Searches(self._roadmap)
        #: Places all over the floor that have room for the robot.
        self.points = self._roadmap.points

    def standing_place(self, place: complex, reach: float) -> complex | None:
        """The nearest place within reach that has room for the robot."""
        return self._grid.nearest_free(place, reach)

    def has_room_at(self, place: complex) -> bool:
        return self._node_near(place, TOLERANCE) is not None

    def region_of(self, place: complex) -> int | None:
        """Two places have the same number if a way joins them."""
        return self._region_near(place, ESCAPE)

    def connects(self, start: complex, goal: complex) -> bool:
        region = self._region_near(goal, TOLERANCE)
        return region is not None and region == self._region_near(start, ESCAPE)

    def metres(self, start: complex, goal: complex) -> float:
        """Infinite if there is no way."""
        first, last = self._node_near(start, ESCAPE), self._node_near(goal, TOLERANCE)
        if first is None or last is None or not self.connects(start, goal):
            return math.inf
        detour = self._searches.between(first, last) - abs(
            self.points.item(last) - self.points.item(first)
        )
        return float(abs(goal - start) + detour)

    def metres_to_points(self, start: complex) -> NDArray[np.float32]:
        node = self._node_near(start, ESCAPE)
        nowhere = np.full(len(self.points), math.inf, np.float32)
        return nowhere if node is None else self._searches.from_start(node)

    def reaches_points(self, start: complex) -> NDArray[np.bool_]:
        return np.asarray(self._regions == self.region_of(start), bool)

    def is_roomy(self, places: NDArray[np.complex128]) -> NDArray[np.bool_]:
        """Whether another such robot could pass one that stands at each of these places."""
        ring = 2 * self.radius * np.exp(2j * np.pi * np.arange(8) / 8)
        room = self.map.clearance(places[:, None] + ring).max(axis=1)
        return np.asarray(np.maximum(room, self.map.clearance(places)) > 3 * self.radius)

    @cached_property
    def roomy_points(self) -> NDArray[np.bool_]:
        return self.is_roomy(self.points)

    def _find_region(self, place: complex, reach: float) -> int | None:
        node = self._node_near(place, reach)
        return None if node is None else int(self._regions[node])

    def _find_node(self, place: complex, reach: float) -> int | None:
        free = self.standing_place(place, reach)
        return None if free is None else self._roadmap.node_at(free)


@lru_cache(maxsize=8)
def travel_for(floor: Map, radius: float) -> Travel:
    """The robots of one process share one for each size of chassis."""
    return Travel(floor, radius)
