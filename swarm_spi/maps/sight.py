"""What a sensor of some reach can see of the floor, for controllers that spread out over it."""

import math
from functools import lru_cache

import numpy as np

from swarm_spi.maps.map import Map

#: The floor is cut into square patches, this many to a sensor's reach.
PATCHES_PER_REACH = 5
#: Metres between the points at which a line of sight is held against the walls.
STEP = 0.05

_SIDES = np.arange(-PATCHES_PER_REACH, PATCHES_PER_REACH + 1)
_SQUARE = np.add.outer(_SIDES, 1j * _SIDES).ravel()
_DISC = _SQUARE[abs(_SQUARE) < PATCHES_PER_REACH]


def patches_in_sight(floor: Map, place: complex, reach: float) -> frozenset[complex]:
    """The patches within that many metres that no wall hides, each as its column + i row."""
    patch = place * PATCHES_PER_REACH / reach
    return _in_sight(floor, complex(round(patch.real), round(patch.imag)), reach)


def patch_area(reach: float) -> float:
    """In square metres."""
    return (reach / PATCHES_PER_REACH) ** 2


@lru_cache(maxsize=8192)
def _in_sight(floor: Map, patch: complex, reach: float) -> frozenset[complex]:
    centre = patch * reach / PATCHES_PER_REACH
    if floor.clearance_at(centre.real, centre.imag) > reach + 2 * STEP:
        return frozenset((patch + _DISC).tolist())
    shares = np.linspace(1, 0, min(math.ceil(reach / STEP), 400), endpoint=False)
    lines = (patch + np.outer(_DISC, shares)) * reach / PATCHES_PER_REACH
    return frozenset((patch + _DISC[floor.clearance(lines).min(1) > STEP / 2]).tolist())
