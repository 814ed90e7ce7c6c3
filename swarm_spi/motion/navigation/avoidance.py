"""The velocity nearest to a wanted one that leads into nothing, so that a robot slides past things.

Each thing nearby limits the speed towards it, to its gap divided by ``HEADWAY``. Standing still
keeps every limit, so there is always an answer. None of this is needed for safety.
"""

import cmath
import math
from collections.abc import Iterable, Sequence

from swarm_spi.geometry.segments import nearest_point
from swarm_spi.motion.clearance import Clearance
from swarm_spi.motion.navigation.traffic import is_parked
from swarm_spi.motion.separation.occupants import Occupant

#: Seconds in which a gap may be closed.
HEADWAY = 0.5
#: Metres that a robot leaves between its disc and another's, and between its disc and a wall.
BERTH, WALL_BERTH = 0.05, 0.015
#: The most metres that it gains on a wall that is too near, for each metre that it slides.
EDGING = 0.35
#: Metres of gap at which a robot begins to veer from another, and the most radians that it veers.
LOOKOUT, VEER = 1.3, 1.0

#: A unit vector, and the most metres a second along it.
Limit = tuple[complex, float]


def planning_radius(radius: float) -> float:
    """That of the disc for which paths are planned, given the driver's."""
    return radius + WALL_BERTH / 2


def limit_towards(offset: complex, reach: float) -> Limit:
    """For staying that far from a point at that offset."""
    distance = abs(offset) or 1e-9
    return offset / distance, max(distance - reach, 0.0) / HEADWAY


def limits_of(
    others: Iterable[Occupant], here: complex, radius: float, speed: float
) -> list[Limit]:
    """Those that other robots set on one that goes no faster than that speed."""
    limits = []
    near = radius + BERTH + speed * HEADWAY
    for other in others:
        position, way = other.position, other.velocity * HEADWAY
        if abs(position - here) - abs(way) - other.radius < near:
            offset = nearest_point(position, position + way, here) - here
            limits.append(limit_towards(offset, radius + BERTH + other.radius))
    return limits


def veer(
    wanted: complex,
    way: float,
    others: Iterable[Occupant],
    here: complex,
    radius: float,
    before: float,
) -> float:
    """Radians by which to turn aside from the robots in the next ``way`` metres.

    Robots that close on each other all veer to their right, so a crowd becomes a roundabout. The
    angle changes smoothly, since floor is granted late to a robot that keeps changing its mind.
    """
    speed, urge, parked = abs(wanted), 0.0, []
    to_own_frame = speed / wanted
    for other in others:
        offset = (other.position - here) * to_own_frame
        reach = radius + other.radius + BERTH
        if not -0.5 * reach < offset.real < way + 0.5 * reach or not offset:
            continue
        distance = abs(offset)
        if is_parked(other):
            if distance - reach < min(LOOKOUT / 2, way - reach / 2):
                parked.append((cmath.phase(offset), math.asin(min(reach / distance, 1.0))))
        elif offset.real > 0.0 and (nearness := 1.0 - (distance - reach) / LOOKOUT) > urge:
            closing = (offset.conjugate() * (1 - other.velocity / wanted)).real / distance
            share = min(2 * closing + 0.6, 1.0) * min(10 * offset.real / distance, 1.0)
            urge = max(urge, share * nearness)
    turn = -VEER * min(urge, 1.0)
    if not parked:
        return turn
    # The nearest direction that clears all parked robots. It keeps to the side that it chose.
    left = right = turn
    for middle, half in sorted(parked, key=lambda one: one[0] - one[1]):
        left = middle + half if abs(left - middle) < half else left
    for middle, half in sorted(parked, key=lambda one: -one[0] - one[1]):
        right = middle - half if abs(right - middle) < half else right
    return min(right, left, key=lambda angle: abs(angle) + abs(angle - before))


def slide(
    wanted: complex, limits: list[Limit], clearance: Clearance, here: complex, radius: float
) -> complex:
    """The velocity nearest to ``wanted`` that keeps the limits, and the disc off the walls."""
    room, radius = clearance(here), radius + WALL_BERTH
    if room - radius >= abs(wanted) * HEADWAY:
        return nearest_within(wanted, limits)
    if room < radius and (normal := _towards_wall(clearance, here)):
        # It is too near already, so it edges away as it slides.
        limits.append((normal, 0.0))
        towards, along = (wanted / normal).real, (wanted / normal).imag
        away = EDGING * abs(along) * min((radius - room) / WALL_BERTH, 1.0)
        wanted = normal * complex(min(towards, -away), along)
    velocity = nearest_within(wanted, limits)
    for _ in range(3):
        if not (limit := _wall_limit(clearance, here, velocity * HEADWAY, min(radius, room))):
            break
        limits.append(limit)
        velocity = nearest_within(wanted, limits)
    return velocity


def nearest_within(wanted: complex, limits: Sequence[Limit]) -> complex:
    """Add the limits one by one. If one is broken, the answer moves onto its edge."""
    velocity = wanted
    for count, (normal, most) in enumerate(limits):
        if (velocity / (normal or 1)).real <= most or not normal:
            continue
        low, high = -math.inf, math.inf
        for other, other_most in limits[:count]:
            turned = other / normal
            slack = other_most - most * turned.real
            if turned.imag > 1e-9:
                high = min(high, slack / turned.imag)
            elif turned.imag < -1e-9:
                low = max(low, slack / turned.imag)
        velocity = normal * complex(most, max(low, min((wanted / normal).imag, high)))
    return velocity


def _wall_limit(clearance: Clearance, here: complex, way: complex, radius: float) -> Limit | None:
    """That of the first wall which the disc would touch on that way."""
    steps = 1 + int(abs(way) / 0.05)
    for step in range(1, steps + 1):
        point = here + way * step / steps
        if (room := clearance(point)) < radius - 0.002:
            normal = _towards_wall(clearance, point) or way / abs(way)
            gap = room - radius + ((point - here) / normal).real
            return normal, max(gap, 0.0) / HEADWAY
    return None


def _towards_wall(clearance: Clearance, point: complex) -> complex:
    """The unit vector towards the nearest wall, or zero where no wall is the nearest."""
    slope = complex(
        *(clearance(point - step) - clearance(point + step) for step in (0.005, 0.005j))
    )
    return slope / abs(slope) if abs(slope) > 0.004 else 0j
