"""What it costs to drive over each square of the floor, for a disc of one size."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry.frames import Points

#: Metres of room beyond the least that a path keeps where it can.
COMFORT = 0.1


@dataclass(frozen=True)
class CostGrid:
    """The cost of a metre by [row, column]: 1 on open floor, infinite where there is no room."""

    cost: NDArray[np.float32]
    #: The middle of the cell [0, 0], and the step from one column to the next.
    first: complex
    step: complex

    @classmethod
    def of_gaps(cls, gaps: NDArray[np.float32], first: complex, step: complex) -> "CostGrid":
        """From the metres between the disc and the nearest wall, in each cell."""
        return cls(1 + _toll(gaps, math.inf), first, step)

    @property
    def side(self) -> float:
        return abs(self.step)

    def to_world(self, rows: NDArray[np.floating], columns: NDArray[np.floating]) -> Points:
        points: Points = self.first + self.step * (columns + 1j * rows)
        return points

    def cells_of(self, points: Points) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The row and the column nearest to each point."""
        cells = (points - self.first) / self.step
        rows, columns = self.cost.shape
        return (
            np.minimum(np.maximum(cells.imag + 0.5, 0), rows - 1).astype(np.intp),
            np.minimum(np.maximum(cells.real + 0.5, 0), columns - 1).astype(np.intp),
        )

    def points(self) -> Points:
        """The middle of each cell."""
        rows, columns = self.cost.shape
        return self.to_world(np.arange(rows, dtype=float)[:, None], np.arange(columns, dtype=float))

    def around(self, centre: complex, reach: float) -> "CostGrid":
        """The square that reaches that many metres from the centre. It shares this grid's cells."""
        cell, cells = (centre - self.first) / self.step, reach / self.side
        rows, columns = self.cost.shape
        top, bottom = _span(cell.imag, cells, rows)
        left, right = _span(cell.real, cells, columns)
        first = self.first + self.step * complex(left, top)
        return CostGrid(self.cost[top:bottom, left:right], first, self.step)

    def copy(self) -> "CostGrid":
        return replace(self, cost=self.cost.copy())

    def add(self, centre: complex, reach: float, toll: float = math.inf) -> None:
        """Charge for coming within reach of a point: the toll per ``COMFORT`` of overlap."""
        part = self.around(centre, reach + COMFORT)
        if min(part.cost.shape) > 1:
            part.cost[:] += _toll(np.abs(part.points() - centre) - reach, toll)

    def nearest_free(self, point: complex, reach: float) -> complex | None:
        """The point if there is room at it, or else the nearest cell within reach that has room."""
        part = self.around(point, reach)
        distances = np.abs((points := part.points()) - point)
        own = distances.argmin()
        if distances.flat[own] < self.side and math.isfinite(part.cost.flat[own]):
            return point
        distances[np.isinf(part.cost)] = math.inf
        nearest = distances.argmin()
        return complex(points.flat[nearest]) if distances.flat[nearest] <= reach else None

    def along(self, start: complex, ends: Points) -> NDArray[np.float32]:
        """A row for each end: the costs at even steps along the straight line to it."""
        samples = 1 + int(2 * np.abs(ends - start).max() / self.side)
        shares = (np.arange(samples) + 0.5) / samples
        return self.cost[self.cells_of(start + (ends - start)[:, None] * shares)]


def _toll(gaps: NDArray[np.floating], inside: float) -> NDArray[np.float32]:
    """It rises from nothing to 1 as the gap closes, and then by ``inside`` for each ``COMFORT``."""
    toll: NDArray[np.float32] = np.maximum(1 - gaps / COMFORT, 0, dtype=np.float32)
    overlaps = gaps < 0
    toll[overlaps] -= inside * gaps[overlaps] / COMFORT
    return toll


def _span(middle: float, reach: float, size: int) -> tuple[int, int]:
    """At least one of the cells from 0 to the size."""
    first = math.floor(min(max(middle - reach, 0), size - 1))
    return first, math.ceil(min(max(middle + reach, first), size - 1)) + 1
