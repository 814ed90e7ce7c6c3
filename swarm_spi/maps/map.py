"""The one type of map, whatever it was read from."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swarm_spi.common.errors import SwarmError
from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import ORIGIN, compose, from_frame, to_frame
from swarm_spi.maps.connected import box_of
from swarm_spi.maps.distance import DistanceField

#: As in ``nav_msgs/OccupancyGrid``, where the values between the first two are probabilities.
FREE, OCCUPIED, UNKNOWN = 0, 100, -1
MOST_CELLS = 25_000_000
#: What may stand in a row of text. All but ``#`` and ``?`` are MovingAI's.
SYMBOLS = {**dict.fromkeys(".GS", FREE), **dict.fromkeys("#@OTW", OCCUPIED), "?": UNKNOWN}
#: A pen's sides are in the ratio of two whole numbers up to this.
_LONGEST_PEN = 2000
#: A pen is drawn in cells of about this many metres, unless that takes more than this many.
_DRAWN_CELL, _MOST_DRAWN = 0.05, 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Map:
    """Square cells of ``resolution`` metres, with row 0 at the least y. Beyond the edge is wall.

    ``origin`` is the outer corner of the cell [0, 0], and its yaw turns the whole map. A point is
    a complex number x + iy. Two maps are equal if their content is.
    """

    #: Each cell's value by [row, column], as in a ROS ``OccupancyGrid``.
    occupancy: NDArray[np.int8]
    #: The side of a cell.
    resolution: float
    #: The pose of the map's bottom left corner.
    origin: Pose = ORIGIN

    def __post_init__(self) -> None:
        object.__setattr__(self, "occupancy", _frozen(np.array(self.occupancy, np.int8, order="C")))
        if not self.free.any():
            raise SwarmError("has no free floor")

    @classmethod
    def pen(cls, width: float, height: float, corner: complex = 0j) -> "Map":
        """An empty rectangle, in as few cells as give its shape."""
        ratio = Fraction(min(width, height) / max(width, height)).limit_denominator(_LONGEST_PEN)
        few, many = ratio.as_integer_ratio() if ratio else (1, _LONGEST_PEN)
        rows, columns = (few, many) if width > height else (many, few)
        side = min(width / columns, height / rows)
        return cls(np.zeros((rows, columns), np.int8), side, Pose(corner.real, corner.imag))

    @classmethod
    def of_rows(cls, rows: Sequence[str], cell: float) -> "Map":
        """From text with its top row first, and its bottom left corner at (0, 0)."""
        check_size(width := len(rows[0]) if rows else 0, len(rows))
        for number, row in enumerate(rows, 1):
            if len(row) != width:
                raise SwarmError(f"row {number} has {len(row)} cells, but the first has {width}")
            if odd := set(row).difference(SYMBOLS):
                raise SwarmError(f"row {number} has {min(odd)!r}; write . for floor and # for wall")
        values = np.zeros(128, np.int8)
        values[list(map(ord, SYMBOLS))] = list(SYMBOLS.values())
        codes = np.frombuffer("".join(reversed(rows)).encode(), np.uint8)
        return cls(values[codes].reshape(len(rows), width), cell)

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        """Where robots may drive, by [row, column]. Unknown cells are not free."""
        return _frozen(self.occupancy == FREE)

    @cached_property
    def unknown(self) -> NDArray[np.bool_]:
        """Whether each cell is unknown, by [row, column]."""
        return _frozen(self.occupancy == UNKNOWN)

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """The least x and y, then the greatest x and y, of the free floor."""
        rows = np.flatnonzero(self.free.any(1))
        first = self.free.argmax(1)[rows]
        beyond = self.free.shape[1] - self.free[:, ::-1].argmax(1)[rows]
        corners = np.ravel([x + 1j * y for x in (first, beyond) for y in (rows, rows + 1)])
        points = from_frame(self.origin, corners * self.resolution)
        x, y = points.real, points.imag
        return float(x.min()), float(y.min()), float(x.max()), float(y.max())

    @cached_property
    def outline(self) -> tuple[complex, ...]:
        """The corners of the box of cells around the free floor, anticlockwise from the least."""
        rows, columns = box_of(self.free)
        left, right, bottom, top = columns.start, columns.stop, 1j * rows.start, 1j * rows.stop
        corners = np.array([left + bottom, right + bottom, right + top, left + top])
        return tuple(from_frame(self.origin, corners * self.resolution).tolist())

    def drawn(self) -> "Map":
        """As other programs need it. An empty pen gets fine cells, and its walls drawn in."""
        if not self.free.all():
            return self
        parts = min(self.resolution / _DRAWN_CELL, math.sqrt(_MOST_DRAWN / self.free.size))
        side = self.resolution / (parts := max(1, round(parts)))
        inside = self.occupancy.repeat(parts, 0).repeat(parts, 1)
        walled = np.pad(inside, 1, constant_values=OCCUPIED)
        return Map(walled, side, compose(self.origin, Pose(-side, -side)))

    @cached_property
    def digest(self) -> str:
        """Text that changes with the content. A map keeps it through ROS's 32-bit resolution."""
        x, y, yaw = astuple(self.origin)
        place = [round(float(value), 6) + 0.0 for value in (x, y, math.cos(yaw), math.sin(yaw))]
        header = repr((self.occupancy.shape, float(np.float32(self.resolution)), place))
        return hashlib.sha256(header.encode() + self.occupancy.tobytes()).hexdigest()[:32]

    @cached_property
    def distance_field(self) -> DistanceField:
        return _distance_field(self)

    def clearance(self, points: ArrayLike) -> NDArray[np.float64]:
        """Metres from each point to the nearest place that is not free, and never more."""
        return self.distance_field.at_points(points)

    def clearance_at(self, x: float, y: float) -> float:
        """Metres from that place to the nearest one that is not free."""
        return self.distance_field.at(complex(x, y))

    def is_clear(self, a: complex, b: complex, radius: float) -> bool:
        """Whether a disc of that radius can slide from ``a`` to ``b`` and touch no wall."""
        return self.distance_field.is_clear(a, b, radius)

    def obstruction(self, pose: Pose, radius: float = 0.0) -> str:
        """Why a robot of that radius cannot stand there, to follow its name; empty if it can."""
        place = (
            complex(to_frame(self.origin, np.asarray(complex(pose.x, pose.y)))) / self.resolution
        )
        rows, columns = self.occupancy.shape
        if not (0 <= place.real < columns and 0 <= place.imag < rows):
            span = "x from {0:g} to {2:g} m, y from {1:g} to {3:g} m"
            return f"is not on the floor, which spans {span.format(*np.round(self.bounds, 3))}"
        if (value := self.occupancy[int(place.imag), int(place.real)]) != FREE:
            return f"is in {'unknown space' if value == UNKNOWN else 'a wall'} of the map"
        if radius and (room := self.clearance_at(pose.x, pose.y)) <= radius:
            return f"is {room:.2f} m from a wall, and needs more than {radius:.2f} m"
        return ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Map) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        rows, columns = self.occupancy.shape
        return f"<Map {self.digest[:8]}: {columns} x {rows} cells of {self.resolution:g} m>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Map, (self.occupancy, self.resolution, self.origin)


def check_size(columns: int, rows: int) -> None:
    if columns * rows > MOST_CELLS:
        raise SwarmError(
            f"has {columns:,} by {rows:,} cells, over the limit of {MOST_CELLS:,}; "
            "crop it or make it coarser"
        )


@lru_cache(maxsize=4)
def _distance_field(floor: Map) -> DistanceField:
    """Runs that read the same map share the work."""
    return DistanceField(floor.free, floor.resolution, floor.origin)


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
