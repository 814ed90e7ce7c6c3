"""Getting robots into the right order, where a passage has no room to change places.

A robot that is cornered drives out past the other, and then waits until the other has gone in. One
that means to park in a passage lets those go in first that must get further.
"""

import math
from collections.abc import Sequence

from swarm_spi.motion.navigation.course import Course, distance_to, nearest_on
from swarm_spi.motion.navigation.lanes import LANE, SLACK, Lane, way_to_narrows
from swarm_spi.motion.navigation.trip import PRECISION, Trip
from swarm_spi.motion.planning.planner import TOLERANCE, Planner
from swarm_spi.motion.separation.intent import ARRIVED
from swarm_spi.motion.separation.occupants import Occupant

#: Seconds for which a cornered robot tries to get any further, or waits for the other.
SWAP_TIMEOUT = 20.0


class Swap:
    """The part of the robot that goes in second."""

    def __init__(self, partner: int, now: float, *, is_leaving: bool) -> None:
        self.is_leaving = is_leaving
        self._partner = partner
        #: When it gives up, and how far it had yet to go when it last put that off.
        self._deadline, self._left = now + SWAP_TIMEOUT, math.inf

    def goes_on(
        self,
        here: complex,
        radius: float,
        course: Course | None,
        others: Sequence[Occupant],
        now: float,
    ) -> bool:
        """``course`` is the way out while it is leaving, and then the way back in."""
        partner = next((one for one in others if one.id == self._partner and one.intent), None)
        if not (partner and course) or now > self._deadline:
            return False
        there, width = partner.position, partner.radius + radius
        ahead = course.split(here, 2 * LANE)[0]
        if not self.is_leaving:
            draws_away = (partner.velocity * (there - here).conjugate()).real > 0
            return not (draws_away and distance_to(ahead, there) < width / 2)
        if (left := course.length(here)) < self._left - width:
            self._left, self._deadline = left, now + SWAP_TIMEOUT
        is_past = nearest_on(ahead, there)[0] == here and abs(there - here) > width + 2 * SLACK
        self.is_leaving = left > PRECISION and not is_past
        return True


def would_shut_out(pusher: Lane, refuge: complex, goal: complex, planner: Planner) -> bool:
    """Whether the other robot is about to park in a passage between the refuge and the goal."""
    (*_, before, end), intent = pusher.line, pusher.robot.intent
    if not intent or abs(end - intent.goal) > TOLERANCE or not _is_in_narrows(end, before, planner):
        return False
    return _leads_over(refuge, goal, end, planner)


def bound_deeper(
    here: complex, trip: Trip, others: Sequence[Occupant], planner: Planner
) -> Occupant | None:
    """A robot that has yet to pass the place in a passage where this trip is about to end."""
    if not trip.course or trip.course.length(here) > 4 * LANE:
        return None
    line = [here, *trip.course.corners]
    if not _is_in_narrows(line[-1], line[-2], planner):
        return None
    for other in others:
        if (intent := other.intent) and intent.priority > ARRIVED:
            # One that is ahead already needs nothing, nor does one that comes from the far end.
            apart = min(distance_to(line, other.position), distance_to(line, intent.goal))
            if apart > planner.radius and _leads_over(
                other.position, intent.goal, line[-1], planner
            ):
                return other
    return None


def _is_in_narrows(end: complex, before: complex, planner: Planner) -> bool:
    return way_to_narrows((end, before), planner.map.distance_field, planner.radius) == 0


def _leads_over(start: complex, goal: complex, place: complex, planner: Planner) -> bool:
    """Whether the path to the goal leads on beyond a robot that stands at that place."""
    reach = 1.5 * planner.radius
    path = planner.path(start, goal) if abs(goal - place) > reach else None
    return path is not None and distance_to([start, *path], place) < reach
