"""All that is solid and never moves: the map's walls, and obstacles that the map lacks."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from swarm_spi.geometry.frames import Points, from_frame, to_frame
from swarm_spi.maps import Map
from swarm_spi.motion.profile import box_gaps
from swarm_spi.scenario.body import Obstacle
from swarm_spi.sim.wheels.bases import Floats
from swarm_spi.sim.wheels.edges import Edges, box, distances, of_map

#: Metres along the side of a tile. All the places in a tile share one list of nearby edges.
TILE = 1.0
#: The most such lists to keep.
MOST_TILES = 4096


class Walls:
    def __init__(self, edges: Edges, clearance: Callable[[Points], Floats]) -> None:
        self._edges = edges
        #: At most the metres from each point to a wall, and 0 inside one.
        self.clearance = clearance
        self._tiles: dict[tuple[int, int, float], Edges] = {}

    @classmethod
    def of(cls, floor: Map, obstacles: Sequence[Obstacle] = ()) -> "Walls":
        def clearance(points: Points) -> Floats:
            least = floor.clearance(points)
            for one in obstacles:
                gaps = box_gaps(to_frame(one.pose, points), *(side / 2 for side in one.sides))
                least = np.minimum(least, np.maximum(gaps, 0))
            return least

        boxes = [from_frame(one.pose, box(*one.sides)) for one in obstacles]
        return cls(np.hstack([of_map(floor), *boxes]), clearance)

    def near(self, point: complex, reach: float) -> Edges:
        """At least every edge within ``reach`` of the point."""
        key = round(point.real / TILE), round(point.imag / TILE), reach
        if (found := self._tiles.get(key)) is None:
            if len(self._tiles) >= MOST_TILES:
                self._tiles.clear()
            gaps = distances(self._edges, TILE * complex(*key[:2]))
            found = self._tiles[key] = self._edges.compress(gaps <= reach + TILE / math.sqrt(2), 1)
        return found
