"""The distance from any point to the nearest wall, never overstated.

Walls are unions of squares, so the wall point nearest to a corner of a square is itself a corner.
A distance transform over the corners is therefore exact. Between corners we use that d² − |p|² is
concave in the point p, being a minimum of linear functions. Interpolating it can only fall short.
"""

import cmath
import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import Points, compose, from_frame, to_frame
from swarm_spi.maps.connected import box_of

#: Metres between nodes. A distance falls short by at most 0.71 of this, and seldom by 0.2.
SPACING = 0.025
#: A larger floor gets a wider spacing, up to the side of the map's own cells.
MOST_NODES = 8_000_000
#: Metres: a segment that needs samples closer than this grazes a wall.
_SHORTEST_PIECE = 0.002


class DistanceField:
    """Distances at the nodes of a lattice that covers the free floor and ends in walls.

    The node ``[row, column]`` lies at ``(column, row) * resolution`` in the frame of ``origin``.
    """

    def __init__(self, free: NDArray[np.bool_], side: float, origin: Pose) -> None:
        rows, columns = box_of(free)
        free = free[rows, columns]
        parts = _parts(side, free.size)
        self.resolution = side / parts
        self.origin = compose(origin, Pose(columns.start * side, rows.start * side))
        self._squared = _squared_distances(free, parts)
        self._flat = self._squared.ravel().data
        self._rows, self._columns = self._squared.shape
        self._top, self._right = self._rows - 1.0, self._columns - 1.0
        self._corner = complex(self.origin.x, self.origin.y)
        self._scale = cmath.rect(1 / self.resolution, -self.origin.yaw)

    @cached_property
    def values(self) -> NDArray[np.float32]:
        """Metres from each node to the nearest wall; zero on a wall and inside it."""
        values: NDArray[np.float32] = np.sqrt(self._squared, dtype=np.float32) * self.resolution
        values.flags.writeable = False
        return values

    def to_lattice(self, points: Points) -> Points:
        """Each point as column + i row, not rounded."""
        return to_frame(self.origin, points) / self.resolution

    def to_world(self, nodes: Points) -> Points:
        """The inverse of ``to_lattice``."""
        return from_frame(self.origin, nodes * self.resolution)

    def at_points(self, points: ArrayLike) -> NDArray[np.float64]:
        nodes = self.to_lattice(np.asarray(points, complex))
        x, y = nodes.real, nodes.imag
        inside = (x > 0) & (x < self._columns - 1) & (y > 0) & (y < self._rows - 1)
        u, column = np.modf(np.where(inside, x, 0))
        v, row = np.modf(np.where(inside, y, 0))
        flat, below = self._squared.ravel(), (row * self._columns + column).astype(np.intp)
        above = below + self._columns
        lower = (1 - u) * flat[below] + u * flat[below + 1]
        upper = (1 - u) * flat[above] + u * flat[above + 1]
        squared = (1 - v) * (lower - v) + v * upper - u * (1 - u)
        distances: NDArray[np.float64] = np.sqrt(np.maximum(squared, 0)) * self.resolution
        return distances

    def at(self, point: complex) -> float:
        """As ``at_points``, without numpy's cost for each call."""
        node = (point - self._corner) * self._scale
        x, y, columns = node.real, node.imag, self._columns
        if not (0.0 < x < self._right and 0.0 < y < self._top):
            return 0.0
        u, v = x % 1.0, y % 1.0
        flat, below, rest = self._flat, math.floor(y) * columns + math.floor(x), 1.0 - u
        lower = rest * flat[below] + u * flat[below + 1]
        upper = rest * flat[below + columns] + u * flat[below + columns + 1]
        squared = (1.0 - v) * (lower - v) + v * upper - u * rest
        return math.sqrt(squared) * self.resolution if squared > 0.0 else 0.0

    def is_clear(self, a: complex, b: complex, radius: float) -> bool:
        """The segment is halved until the free discs around its samples cover the swept strip."""

        def reach(point: complex) -> float:
            """How far along the segment the free disc around the point covers the strip."""
            room = self.at(point)
            return math.sqrt(room * room - radius * radius) if room > radius else 0.0

        pieces = [(a, reach(a), b, reach(b))]
        while pieces:
            a, from_a, b, from_b = pieces.pop()
            if not (from_a and from_b):
                return False
            if from_a + from_b < (length := abs(b - a)):
                if length < _SHORTEST_PIECE:
                    return False
                from_middle = reach(middle := (a + b) / 2)
                pieces += (a, from_a, middle, from_middle), (middle, from_middle, b, from_b)
        return True


def _squared_distances(free: NDArray[np.bool_], parts: int) -> NDArray[np.int32]:
    """From each node to the nearest wall, in units of the nodes' spacing."""
    if free.all():
        up, across = (np.arange(cells * parts + 1, dtype=np.int32) for cells in free.shape)
        to_edge = np.minimum.outer(np.minimum(up, up[::-1]), np.minimum(across, across[::-1]))
        return np.asarray(to_edge**2, np.int32)
    from scipy import ndimage  # An empty pen is spared the time that this takes.

    squares = np.pad(free.repeat(parts, 0).repeat(parts, 1), 1)
    inside = squares[:-1, :-1] & squares[:-1, 1:] & squares[1:, :-1] & squares[1:, 1:]
    return np.asarray(np.rint(ndimage.distance_transform_edt(inside) ** 2), np.int32)


def _parts(side: float, cells: int) -> int:
    """How many parts a cell's side is cut into. An even number puts nodes on a door's axis."""
    if side <= SPACING:
        return 1
    wanted = 2 * math.ceil(side / SPACING / 2 - 1e-9)
    return max(1, min(wanted, math.isqrt(MOST_NODES // cells) // 2 * 2))
