"""A map's walls as a lidar meets them: faces to match, and surfaces at which beams should end."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import Points, from_frame, to_frame
from swarm_spi.maps.map import FREE, OCCUPIED, UNKNOWN, Map

Array = NDArray[np.float64]

#: Metres between the points that stand for a wall's face.
SPACING = 0.05
#: A map with cells up to this many metres is taken to come from SLAM, and so to be rough.
FINE = 0.1
#: Metres by which a return may miss a wall and still count as being on it.
TOLERANCE = 0.12
#: Rays in the fan that is cast to see what a scan should look like.
RAYS = 120
#: Metres of distance that weigh as much as a radian between two normals, in finding a face.
_NORMAL_WEIGHT = 0.1
#: Metres within which the faces of a rough map are averaged.
_SMOOTHING = 0.12
#: Metres within which a return counts in proportion to its range.
_NEAR = 2.0
#: The table of distances reaches this many metres past the walls, and has at most so many cells.
_BORDER, _MOST_CELLS = 1.0, 4_000_000


@dataclass(frozen=True, slots=True)
class Fit:
    """Shares of a scan. The rest fall short of the walls, as they do on an obstacle."""

    on_walls: float = 0.0
    #: No obstacle explains these: either the pose is wrong, or a wall is missing.
    through_walls: float = 0.0

    @property
    def score(self) -> float:
        return self.on_walls - self.through_walls


class Walls:
    """Whatever borders the free floor is a face, though it may be only tape or unknown space."""

    def __init__(self, floor: Map) -> None:
        from scipy.spatial import KDTree  # It is slow to import, and a grid world never needs it.

        self.map = floor
        #: Metres by which a true wall may lie off its face, as a standard deviation.
        self.roughness = floor.resolution / 2 if floor.resolution <= FINE else 0.005
        self._cells = np.pad(floor.occupancy, 1, constant_values=OCCUPIED)
        self._faces, self._normals = _faces(floor)
        if floor.resolution <= FINE:
            self._faces = _smoothed(self._faces, self._normals)
        self._tree = KDTree(_keys(self._faces, self._normals))

    def nearest_faces(self, points: Points, normals: Points) -> tuple[Points, Points]:
        """For each point a near face and its normal. Of a thin wall, it is the side in view."""
        found = self._tree.query(_keys(points, normals))[1]
        return self._faces[found], self._normals[found]

    def fit(self, pose: Pose, points: Points) -> Fit:
        """How well a robot at ``pose`` explains these points of its own frame."""
        ranges = np.abs(points)
        ray = np.rint(np.angle(points) * (RAYS / math.tau)).astype(np.intp)
        # The rays on either side allow for a small error of the pose where a beam grazes a wall.
        # Those further out do the same for a wall that the map draws too thick.
        aside = np.rint(3 * self.roughness / ranges * (RAYS / math.tau)).astype(np.intp)
        around = np.array([ray - aside, ray - 1, ray, ray + 1, ray + aside]) % RAYS
        edge, wall = (ends[around] for ends in self._cast(pose, ranges.max() + 2 * TOLERANCE))
        is_on = (ranges > edge.min(0) - TOLERANCE) & (ranges < edge.max(0) + TOLERANCE)
        shares = shares_of(points)
        return Fit(float(shares @ is_on), float(shares @ (ranges > wall.max(0) + TOLERANCE)))

    def view(self, pose: Pose, reach: float) -> Points:
        """The returns that a robot at ``pose`` would get from the walls alone."""
        ranges = self._cast(pose, reach)[0]
        return np.asarray(ranges * _FAN)[(ranges > 0) & (ranges < reach)]

    def distances(self, points: NDArray[np.complex64]) -> NDArray[np.float32]:
        """Roughly the metres from each point to a face, from either side. Far off, it is less."""
        table, corner, side = self._distance_table
        cells = (points - corner) * np.float32(1 / side)
        rows = cells.imag.astype(np.int32).clip(0, table.shape[0] - 1)
        columns = cells.real.astype(np.int32).clip(0, table.shape[1] - 1)
        return np.asarray(table.take(rows * table.shape[1] + columns))

    @cached_property
    def _distance_table(self) -> tuple[NDArray[np.float32], np.complex64, float]:
        from scipy import ndimage

        left, bottom, right, top = self.map.bounds
        width, height = right - left + 2 * _BORDER, top - bottom + 2 * _BORDER
        side = max(SPACING, math.sqrt(width * height / _MOST_CELLS))
        corner = complex(left - _BORDER, bottom - _BORDER)
        is_open = np.ones((math.ceil(height / side), math.ceil(width / side)), bool)
        cells = (self._faces - corner) / side
        is_open[cells.imag.astype(np.intp), cells.real.astype(np.intp)] = False
        table = ndimage.distance_transform_edt(is_open, side).astype(np.float32)
        return table, np.complex64(corner), side

    def _cast(self, pose: Pose, reach: float) -> tuple[Array, Array]:
        """Metres along each ray to the end of the free floor, and to the first known wall."""
        floor, (height, width) = self.map, self._cells.shape
        start = (
            to_frame(floor.origin, np.array(complex(pose.x, pose.y))) / floor.resolution + 1 + 1j
        )
        rays = _FAN[:, None] * np.exp(1j * (pose.yaw - floor.origin.yaw)) / floor.resolution
        steps = np.arange(0.5, reach / SPACING + 1) * SPACING
        rows = (start.imag + rays.imag * steps).astype(np.int32).clip(0, height - 1)
        columns = (start.real + rays.real * steps).astype(np.int32).clip(0, width - 1)
        cells = self._cells.take(rows * width + columns)
        cells[:, -1] = OCCUPIED
        is_closed = cells != FREE
        edge, wall = is_closed.argmax(1), (is_closed & (cells != UNKNOWN)).argmax(1)
        return edge * SPACING, wall * SPACING


_FAN = np.exp(1j * math.tau / RAYS * np.arange(RAYS))


@lru_cache(maxsize=4)
def walls_of(floor: Map) -> Walls:
    """The robots of one process share them."""
    return Walls(floor)


def shares_of(points: Points) -> Array:
    """How much of a scan each return makes up. A near thing takes many beams, so each is less."""
    weights = np.minimum(np.abs(points), _NEAR)
    return np.asarray(weights / weights.sum())


def _faces(floor: Map) -> tuple[Points, Points]:
    """Points along the border of the free floor, each with the normal that points onto it."""
    free = np.pad(floor.free, 1)
    parts = math.ceil(floor.resolution / SPACING - 1e-6)
    along = (np.arange(parts) + 0.5) / parts - 0.5
    points, normals = [], []
    for dx, dy in (1, 0), (-1, 0), (0, 1), (0, -1):
        rows, columns = np.nonzero(free & ~np.roll(free, (dy, dx), (0, 1)))
        normal = complex(dx, dy)
        middles = columns + 1j * rows - (1 + 1j + normal) / 2
        points.append((middles[:, None] + 1j * normal * along).ravel())
        normals.append(np.full(len(points[-1]), normal))
    return (
        from_frame(floor.origin, np.concatenate(points) * floor.resolution),
        from_frame(Pose(0, 0, floor.origin.yaw), np.concatenate(normals)),
    )


def _smoothed(faces: Points, normals: Points) -> Points:
    """Each face at the mean of those around it, except the ones on the other side of a thin wall.

    Among the steps of a ragged wall, a return would find one that bears out any pose nearby.
    """
    from scipy.spatial import KDTree

    tree = KDTree(faces[:, None].view(np.float64))
    one, other = tree.query_pairs(_SMOOTHING, output_type="ndarray").T
    is_alike = (normals[one] / normals[other]).real > -0.5
    one, other = one[is_alike], other[is_alike]
    sums, counts = faces.copy(), np.ones(len(faces))
    for to, source in (one, other), (other, one):
        np.add.at(sums, to, faces[source])
        np.add.at(counts, to, 1)
    return np.asarray(sums / counts)


def _keys(points: Points, normals: Points) -> Array:
    return np.column_stack([points, _NORMAL_WEIGHT * normals]).view(np.float64)
