"""Distances from points to straight segments. A point is a complex number, x + iy."""

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry.frames import Points


def nearest_point(start: complex, end: complex, point: complex) -> complex:
    """The point of the segment from ``start`` to ``end`` that is nearest to the given one."""
    run = end - start
    if not run or (share := ((point - start) / run).real) <= 0.0:
        return start
    return end if share >= 1.0 else start + share * run


def distance_from(start: complex, end: complex, point: complex) -> float:
    """Metres from that segment to the point."""
    run = end - start
    if not run or (local := (point - start) / run).real <= 0.0:
        return abs(point - start)
    return abs(point - end) if local.real >= 1.0 else abs(local.imag) * abs(run)


def distances_to(
    points: Points | complex, starts: Points | complex, ends: Points | complex
) -> NDArray[np.float64]:
    """Metres from points to segments, for arrays that broadcast together."""
    runs, offsets = ends - starts, points - starts
    shares = np.clip((offsets * runs.conjugate()).real / (np.abs(runs) ** 2 + 1e-12), 0, 1)
    return np.asarray(np.abs(offsets - shares * runs))
