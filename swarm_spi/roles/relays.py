"""The geometry of staying connected: where relays should stand, and which moves break a link."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from swarm_spi.maps import Map

#: Relays stand this share of the radio's range apart, which leaves their neighbours room to move.
SPACING = 0.75
#: The same between robots that stand still.
STILL_SPACING = 0.95
#: Metres from a post to the nearest wall, so that a relay blocks no door.
CLEARANCE = 0.5


def centre(places: Sequence[complex]) -> complex:
    """The middle of the box around the places."""
    xs, ys = [place.real for place in places], [place.imag for place in places]
    return complex(min(xs) + max(xs), min(ys) + max(ys)) / 2


def posts(hub: complex, workers: Sequence[complex], spacing: float) -> Iterator[complex]:
    """Places for relays between the hub and each worker, those for the farthest worker first."""
    for worker in sorted(workers, key=lambda place: -abs(place - hub)):
        links = math.ceil(abs(worker - hub) / spacing)
        yield from (hub + (worker - hub) * link / links for link in range(1, links))


def post_of(robot: int, spares: Mapping[int, complex], free: Sequence[complex]) -> complex | None:
    """The robot's post, if the nearest pairs of a spare robot and a post are matched first."""
    pairs = sorted(
        (abs(post - place), spare, number)
        for spare, place in spares.items()
        for number, post in enumerate(free)
    )
    matched: dict[int, int] = {}
    for _, spare, number in pairs:
        if spare not in matched and number not in matched.values():
            matched[spare] = number
    return free[matched[robot]] if robot in matched else None


def open_place_near(place: complex, floor: Map | None) -> complex:
    """The nearest place that is clear of the walls, within a few times the clearance."""
    if not floor:
        return place
    offsets = np.linspace(-3, 3, 13) * CLEARANCE
    around = (offsets[:, None] + 1j * offsets).ravel()
    room = np.minimum(floor.clearance(place + around), CLEARANCE)
    return place + complex(around[np.lexsort((abs(around), -room))[0]])


def stays_connected(place: complex, neighbours: Sequence[complex], reach: float) -> bool:
    """Whether a robot there would reach all these neighbours, directly or through each other."""
    reached, rest = [place], list(neighbours)
    for known in reached:
        reached += [other for other in rest if abs(other - known) <= reach]
        rest = [other for other in rest if abs(other - known) > reach]
        if not rest:
            return True
    return False
