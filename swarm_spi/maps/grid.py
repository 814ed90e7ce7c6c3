"""Square cells laid over a map, for robots that step from one to the next."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarm_spi.common.errors import SettingError
from swarm_spi.geometry import Cell, Pose
from swarm_spi.geometry.frames import from_frame, to_frame, wrap
from swarm_spi.maps.connected import Mask
from swarm_spi.maps.map import Map

MOST_CELLS = 4_000_000
#: A share of a cell within which two borders count as one, so that rounding makes no walls.
_HAIR = 1e-4
#: One box would stand far out from a cell that lies askew, so each side is cut into parts.
_PARTS_WHEN_TURNED = 6


@dataclass(frozen=True)
class Grid:
    """The cells follow the world's axes. A cell is floor if all of it is free in the map."""

    map: Map
    #: The side of a cell in metres.
    cell: float
    #: The outer corner of the cell (0, 0).
    corner: complex
    #: Columns and rows.
    shape: tuple[int, int]

    @classmethod
    def over(cls, floor: Map, cell: float) -> "Grid":
        """The cells that cover the map, counted from its bottom left corner."""
        rows, columns = floor.free.shape
        corners = np.array([0, columns, 1j * rows, columns + 1j * rows], complex) * floor.resolution
        points = from_frame(floor.origin, corners)
        x, y = points.real, points.imag
        across, up = (math.ceil(np.ptp(values) / cell - _HAIR) for values in (x, y))
        if across * up > MOST_CELLS:
            problem = f"lays {across:,} by {up:,} cells over the map; the limit is {MOST_CELLS:,}"
            raise SettingError(("cell",), problem)
        return cls(floor, cell, complex(x.min(), y.min()), (max(across, 1), max(up, 1)))

    @classmethod
    def rimmed(cls, columns: int, rows: int, cell: float) -> "Grid":
        """An empty pen inside a rim of walls, which the columns and rows count."""
        pen = Map(np.zeros((rows - 2, columns - 2), np.int8), cell, Pose(cell, cell))
        return cls(pen, cell, 0j, (columns, rows))

    @cached_property
    def floor(self) -> Mask:
        """By [row, column]. A cell is judged by boxes of the map's own cells that cover it."""
        floor, (columns, rows) = self.map, self.shape
        # A summed-area table counts each box's walls. The frame stands for all beyond the edge.
        walls = np.pad(~floor.free, 1, constant_values=True)
        sums = np.pad(walls.cumsum(0, np.int32).cumsum(1, np.int32), (1, 0))
        stretch = abs(math.cos(floor.origin.yaw)) + abs(math.sin(floor.origin.yaw))
        parts = 1 if stretch < 1 + _HAIR else _PARTS_WHEN_TURNED
        half = self.cell / parts / floor.resolution * (stretch / 2 - _HAIR)
        corners = np.add.outer(1j * np.arange(rows), np.arange(columns))
        found = np.ones((rows, columns), bool)
        for x, y in product((np.arange(parts) + 0.5) / parts, repeat=2):
            middles = self.corner + (corners + complex(x, y)) * self.cell
            middles = to_frame(floor.origin, middles) / floor.resolution
            left, right = _span(middles.real + 1, half, walls.shape[1])
            low, high = _span(middles.imag + 1, half, walls.shape[0])
            found &= sums[high, right] + sums[low, left] == sums[low, right] + sums[high, left]
        return found

    def covers(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.shape[0] and 0 <= cell[1] < self.shape[1]

    def __contains__(self, cell: Cell) -> bool:
        """Whether the cell is floor."""
        return self.covers(cell) and bool(self.floor[cell[1], cell[0]])

    def cell_at(self, pose: Pose) -> Cell:
        x, y = pose.x - self.corner.real, pose.y - self.corner.imag
        return math.floor(x / self.cell), math.floor(y / self.cell)

    def centre(self, cell: Cell, heading: int = 0) -> Pose:
        """Facing that many quarter turns from the x axis."""
        x = self.corner.real + (cell[0] + 0.5) * self.cell
        y = self.corner.imag + (cell[1] + 0.5) * self.cell
        return Pose(x, y, wrap(heading * math.pi / 2))

    def snap(self, pose: Pose) -> Pose:
        """The centre of the pose's cell, facing the nearest of the four headings."""
        return self.centre(self.cell_at(pose), round(pose.yaw / (math.pi / 2)))

    def room(self, radius: float) -> float:
        """Metres between a centred robot that sweeps this radius and the sides of its cell."""
        return self.cell / 2 - radius


def _span(middles: NDArray[Any], half: float, count: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The first index that each interval touches, and the one after its last."""
    first = np.clip(np.floor(middles - half), 0, count - 1)
    return first.astype(int), np.clip(np.ceil(middles + half), 1, count).astype(int)
