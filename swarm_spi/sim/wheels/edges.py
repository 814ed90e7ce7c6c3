"""The outlines of solid things as straight edges, and rays cast at them."""

import math
from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry.frames import Points, from_frame
from swarm_spi.geometry.segments import distances_to
from swarm_spi.maps import Map
from swarm_spi.motion.profile import Profile

#: Two rows of points: where each edge starts, and where it ends. Free space is on its left.
Edges = Points

#: A lidar sees a round chassis as a polygon of this many sides.
ROUND_SIDES = 16


def around(corners: Iterable[complex]) -> Edges:
    """The edges of a solid polygon, whose corners are given anticlockwise."""
    ends = np.array(list(corners), complex)
    return np.array([np.roll(ends, -1), ends])


def box(length: float, width: float, middle: complex = 0j) -> Edges:
    signs = (1, 1), (-1, 1), (-1, -1), (1, -1)
    return around(middle + complex(x * length, y * width) / 2 for x, y in signs)


def chassis(profile: Profile) -> Edges:
    """In the base frame."""
    if profile.shape == "round":
        return around(profile.length / 2 * _directions(ROUND_SIDES)[:ROUND_SIDES])
    return box(profile.length, profile.width, profile.offset)


def of_map(floor: Map) -> Edges:
    """Where free cells meet others. Each straight run of such borders is one edge."""
    free = np.pad(floor.free, 1)
    # Exchanging x and y turns the map's columns into rows, and left into right.
    upright = 1j * _level_edges(free.T).conj()[::-1]
    return from_frame(floor.origin, np.hstack([_level_edges(free), upright]) * floor.resolution)


def _level_edges(free: NDArray[np.bool_]) -> Edges:
    """The edges between the rows of a padded map, in units of cells."""

    def runs(borders: NDArray[np.bool_]) -> Edges:
        rows, columns = np.nonzero(borders[:, 1:] != borders[:, :-1])
        return np.asarray(columns + 1j * rows).reshape(-1, 2).T

    return np.hstack([runs(free[1:] & ~free[:-1]), runs(free[:-1] & ~free[1:])[::-1]])


def distances(edges: Edges, point: complex = 0j) -> NDArray[np.float64]:
    """Metres from the point to each edge."""
    return distances_to(point, edges[0], edges[1])


def cast(edges: Edges, origin: complex, first: float, beams: int) -> NDArray[np.float64]:
    """The range along each beam of a full circle that begins at the angle ``first``.

    Seen from the origin, an edge covers a run of consecutive beams, and it is tested against only
    those. So the cost grows with the sum of edges and beams, and not with their product.
    """
    local = (edges - origin) * complex(math.cos(first), -math.sin(first))
    areas = (local[0].conj() * local[1]).imag
    [facing] = (areas > 1e-7).nonzero()
    local = local.take(facing, 1)
    # Angles are counted in beams from a turn before the first, so none is negative. Runs overlap
    # by a hair, or a beam that is aimed at a corner could pass between its two edges.
    angles = np.arctan2(local.imag, local.real) * (beams / math.tau)
    low, high = (angles + _run_offsets(beams)).astype(np.intp)
    counts = (high - low) % beams
    beam = (low + counts - counts.cumsum()).repeat(counts)
    beam += np.arange(len(beam))
    slopes = ((local[1] - local[0]) / areas[facing]).conj().repeat(counts)
    # The nearest hit has the greatest inverse range, which is linear in the beam's direction.
    nearness = np.full(3 * beams, 1e-300)
    np.maximum.at(nearness, beam, -(slopes * _directions(beams).take(beam)).imag)
    ranges: NDArray[np.float64] = 1 / nearness.reshape(3, beams).max(0)
    return ranges


@cache
def _run_offsets(beams: int) -> NDArray[np.float64]:
    return np.array([[beams + 1 - 1e-9], [beams + 1 + 1e-9]])


@cache
def _directions(count: int) -> Points:
    """That many unit vectors to a turn, for three turns."""
    angles: Points = 1j * np.linspace(0, 3 * math.tau, 3 * count, endpoint=False)
    return np.exp(angles)
