"""Paths around walls for a disc. The robots of one process share a planner for each size."""

import cmath
import math
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from swarm_spi.maps import Map
from swarm_spi.motion.planning.costs import COMFORT, CostGrid
from swarm_spi.motion.planning.roadmap import PathTree, Roadmap, straightened

#: Metres by which a robot may miss a goal that it cannot stand on, and still have arrived.
TOLERANCE = 0.1
#: Metres from a start with no room, such as one against a wall, to where its path may begin.
ESCAPE = 0.3


class Planner:
    """A path is the list of its corners, without its start. None means that there is no way."""

    def __init__(self, floor_map: Map, radius: float) -> None:
        self.map, self.radius = floor_map, radius
        self._tree_of = lru_cache(maxsize=32)(lambda node: self._roadmap.search(node))

    @cached_property
    def grid(self) -> CostGrid:
        """A cell has four nodes of the distance field and the room of the best, to miss no door."""
        field = self.map.distance_field
        room = np.pad(field.values, [(0, size % 2) for size in field.values.shape])
        room = np.maximum(room[::2], room[1::2])
        room = np.maximum(room[:, ::2], room[:, 1::2])
        first = complex(field.to_world(np.array(0.5 + 0.5j)))
        step = cmath.rect(2 * field.resolution, field.origin.yaw)
        return CostGrid.of_gaps(room - self.radius, first, step)

    def is_straight(self, start: complex, goal: complex) -> bool:
        """Whether the straight line keeps as much room as a path would, or as its ends have."""
        field = self.map.distance_field
        room = min(field.at(start), field.at(goal), self.radius + COMFORT) - 0.01
        return room > self.radius - 0.02 and field.is_clear(start, goal, room)

    def path(self, start: complex, goal: complex) -> list[complex] | None:
        if self.is_straight(start, goal):
            return [goal]
        if not (ends := _ends(self.grid, start, goal)):
            return None
        return _joining(self._tree_of(self._roadmap.node_at(ends[1])), *ends)

    def path_over(self, grid: CostGrid, start: complex, goal: complex) -> list[complex] | None:
        """Over a copy of ``grid``, or of a part of it, to which obstacles have been added."""
        if not (ends := _ends(grid, start, goal)):
            return None
        roadmap = Roadmap(grid)
        return _joining(roadmap.search(roadmap.node_at(ends[1])), *ends)

    def has_room_at(self, goal: complex) -> bool:
        is_open = self.map.distance_field.at(goal) >= self.radius
        return is_open or self.grid.nearest_free(goal, TOLERANCE) is not None

    def connects(self, start: complex, goal: complex) -> bool:
        """Whether there is a path. It costs next to nothing after the first time."""
        if self.is_straight(start, goal):
            return True
        ends = _ends(self.grid, start, goal) or ()
        return len({self._components[self._roadmap.node_at(end)] for end in ends}) == 1

    @cached_property
    def _roadmap(self) -> Roadmap:
        return Roadmap(self.grid)

    @cached_property
    def _components(self) -> NDArray[np.int32]:
        return self._roadmap.components()


def planner_for(floor_map: Map, radius: float) -> Planner:
    """The shared planner for that radius, rounded up to a centimetre."""
    return _planner(floor_map, math.ceil(radius * 100 - 1e-6))


@lru_cache(maxsize=8)
def _planner(floor_map: Map, centimetres: int) -> Planner:
    return Planner(floor_map, centimetres / 100)


def _ends(grid: CostGrid, start: complex, goal: complex) -> tuple[complex, complex] | None:
    """The nearest places to both that have room."""
    first, last = grid.nearest_free(start, ESCAPE), grid.nearest_free(goal, TOLERANCE)
    return None if first is None or last is None else (first, last)


def _joining(tree: PathTree, start: complex, goal: complex) -> list[complex] | None:
    """The path from the start to a goal in the tree's root."""
    if math.isinf(tree.costs[node := tree.roadmap.node_at(start)]):
        return None
    return straightened(tree.roadmap.grid, np.concatenate([[start], tree.to_root(node), [goal]]))
