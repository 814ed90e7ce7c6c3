"""Who makes way for whom, where robots cannot simply steer past each other.

This is priority inheritance, as in PIBT (Okumura et al. 2019), on a continuous floor. A robot that
nears a narrow place, or is held up, shows the others its lane. A robot of lower priority keeps out
of that lane. If it is in it already, it drives to a *refuge* outside, with a priority just below
the other's and a lane of its own, which moves further robots. A trip's priority comes from a
ticket that it takes when it sets off, so each trip in turn becomes the oldest.

A robot in a dead end has no refuge. It is *cornered*, and takes the right of way for a ``Swap``.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from swarm_spi.motion.navigation.avoidance import HEADWAY, Limit, limit_towards
from swarm_spi.motion.navigation.blockages import Blockages
from swarm_spi.motion.navigation.course import Course, distance_to, nearest_on
from swarm_spi.motion.navigation.lanes import LANE, SLACK, Lane, lanes_above
from swarm_spi.motion.navigation.refuge import step_aside, to_refuge, way_out
from swarm_spi.motion.navigation.swap import Swap, bound_deeper, would_shut_out
from swarm_spi.motion.navigation.trip import PRECISION, PUSH_TOLL, Trip, crowded
from swarm_spi.motion.planning.costs import CostGrid
from swarm_spi.motion.planning.planner import TOLERANCE, Planner
from swarm_spi.motion.separation.intent import ARRIVED, NO_WAY, Level, Priority
from swarm_spi.motion.separation.occupants import Occupant
from swarm_spi.motion.separation.regions import Region

#: The least and the most seconds between two searches for a refuge.
SOONEST_SEARCH, LATEST_SEARCH = 0.5, 2.0
#: How far it looks for a refuge, in widths of the lane: on open floor, and among walls.
OPEN_REACH, REACH = 3.2, 6.4
#: Metres from a lane at which a robot begins to keep out of it.
NOTICE = 0.25
#: The longest chain of robots that make way. It ends a priority that is only being passed round.
LONGEST_CHAIN = 12


class Situation(NamedTuple):
    here: complex
    trip: Trip
    others: Sequence[Occupant]
    planner: Planner
    now: float


class RightOfWay:
    def __init__(self, robot: int, blockages: Blockages) -> None:
        self._robot, self._blockages = robot, blockages
        #: The latest ticket that it knows of. A trip takes the next, as in a Lamport clock.
        self._ticket = 0
        self._searched_at = self._checked_at = -math.inf
        self.reset()

    def reset(self) -> None:
        #: The priority that it has taken from another robot, and its way to a refuge or out.
        self.priority: Priority | None = None
        self.course: Course | None = None
        self.swap: Swap | None = None
        #: What the lanes of robots with the right of way allow it.
        self.limits: list[Limit] = []
        #: Whether one of those lanes lies across its own way, or it is in a swap.
        self.is_waiting = False
        #: Whether any of these is so.
        self.is_busy = False

    def update(self, situation: Situation, to_narrows: float) -> Priority:
        """Decide whether to make way, and give the priority that the robot now has."""
        here, trip, others, planner, now = situation
        own = self._own_priority(situation)
        if to_narrows == 0:
            own = own._replace(level=Level.IN_NARROWS)
        elif to_narrows < LANE and not self.swap and now >= self._checked_at + SOONEST_SEARCH:
            self._checked_at = now
            if deeper := bound_deeper(here, trip, others, planner):
                self.swap, self.is_busy = Swap(deeper.id, now, is_leaving=False), True
        lanes = lanes_above((own, self._robot), others, planner.radius)
        if lanes and (rivals := _further_from(trip.goal, here, others, planner.radius)):
            lanes = [lane for lane in lanes if lane.standing[0].robot not in rivals]
        if not (lanes or self.is_busy):
            return own
        was_aside = self.course is not None
        self._respect(lanes, situation)
        if self.course or was_aside:
            trip.interrupt()
        if was_aside and not self.course:
            trip.update(here, planner, now, is_waiting=False)
            own = self._own_priority(situation)
        way = trip.course.corners[0] - here if trip.course else 0j
        self.is_waiting = self.swap is not None or any(
            most * HEADWAY < SLACK and (way * normal.conjugate()).real > 0
            for normal, most in self.limits
        )
        self.is_busy = bool(self.priority or self.limits or self.swap)
        return self.priority or own

    def _own_priority(self, situation: Situation) -> Priority:
        """Of trips that begin together, the longer goes first."""
        here, trip, others, _, _ = situation
        if not trip.course:
            return ARRIVED if trip.state == "arrived" else NO_WAY
        if not trip.priority:
            tickets = (math.ceil(-one.intent.priority.seniority) for one in others if one.intent)
            self._ticket = 1 + max([self._ticket, *tickets])
            length = trip.course.length(here)
            seniority = length / (length + 100) - self._ticket
            trip.priority = Priority(Level.UNDER_WAY, seniority, self._robot)
        return trip.priority

    def _respect(self, lanes: list[Lane], situation: Situation) -> None:
        here, _, _, planner, now = situation
        if self.course:
            self.course.advance(here, planner)
        if is_leaving := self._follow_swap(situation):
            lanes = [lane for lane in lanes if lane.standing > (self.priority, self._robot)]
        lanes = [lane for lane in lanes if lane.standing[0].rank > -LONGEST_CHAIN]
        gaps = [(lane, lane.gap(here)) for lane in lanes]
        if pushers := [lane for lane, gap in gaps if gap < 0]:
            if is_leaving:
                self.swap = self.course = None
            self._make_way(max(pushers, key=lambda lane: lane.standing), lanes, situation)
        elif not (is_leaving or (lanes and self._is_near_refuge(here, now))):
            self.priority = self.course = None
        self.limits = [
            limit_towards(nearest_on(lane.line, here)[0] - here, lane.width + SLACK / 2)
            for lane, gap in gaps
            if 0 <= gap < NOTICE and self._keeps_out_of(lane)
        ]

    def _follow_swap(self, situation: Situation) -> bool:
        """Say whether the robot is still on its way out."""
        here, trip, others, planner, now = situation
        if not (swap := self.swap):
            return False
        course = self.course if (was_leaving := swap.is_leaving) else trip.course
        if not swap.goes_on(here, planner.radius, course, others, now):
            self.swap = None
        is_leaving = self.swap is not None and swap.is_leaving
        if was_leaving and not is_leaving:
            self.priority = self.course = None
        return is_leaving

    def _keeps_out_of(self, lane: Lane) -> bool:
        """On its way to a refuge, it may cross the lanes of the chain that it is part of."""
        if not self.priority:
            return True
        theirs = lane.standing[0]
        return theirs[:-1] > self.priority[:-1] if self.course else theirs > self.priority

    def _is_near_refuge(self, here: complex, now: float) -> bool:
        """Once out of a lane, it drives on for a moment to leave some slack."""
        is_recent = now < self._searched_at + LATEST_SEARCH
        return is_recent and self.course is not None and self.course.length(here) > PRECISION

    def _make_way(self, pusher: Lane, lanes: Sequence[Lane], situation: Situation) -> None:
        here, trip, _, _, now = situation
        theirs = pusher.standing[0]
        self.priority = theirs._replace(rank=theirs.rank - 1)
        is_free = not (self.course or self.swap or (trip.is_held_up and not self.is_waiting))
        if is_free and trip.course and _leads_on(trip.course, pusher, here):
            return
        is_good = self.course and pusher.gap(self.course.corners[-1]) > 0
        if now >= self._searched_at + (LATEST_SEARCH if is_good else SOONEST_SEARCH):
            path, self._searched_at = self._search(pusher, lanes, situation), now
            self.course = Course(path) if path else None

    def _search(
        self, pusher: Lane, lanes: Sequence[Lane], situation: Situation
    ) -> list[complex] | None:
        """The path to a refuge. If the robot is cornered, it begins a swap."""
        here, trip, others, planner, now = situation
        self._blockages.note_robots(others)
        blocked, theirs = self._blockages.regions(), pusher.standing[0]
        aim = trip.course.split(here, LANE)[0][-1] if trip.course else trip.goal
        if not blocked and (place := step_aside(here, aim, pusher, lanes, others, planner)):
            return [place]
        path = to_refuge(self._floor_around(pusher, blocked, situation), here, aim, pusher, lanes)
        if theirs.level == Level.STEERED or (
            path and not would_shut_out(pusher, path[-1], trip.goal, planner)
        ):
            return path
        grid = crowded(planner.grid, planner.radius, blocked, ())
        if path := way_out(grid, here, pusher.robot.position):
            # It must get past the robot at the head of the chain, and not only the nearest.
            leaders = (one.id for one in others if one.id == theirs.robot and not theirs.swaps)
            self.swap = Swap(next(leaders, pusher.robot.id), now, is_leaving=True)
            self.priority = theirs._replace(swaps=theirs.swaps + 1, rank=0)
        return path

    def _floor_around(
        self, pusher: Lane, blocked: Sequence[Region], situation: Situation
    ) -> CostGrid:
        """It cannot get past the pusher, and only with trouble past others that rank above it."""
        here, _, others, planner, _ = situation
        is_open = planner.map.distance_field.at(here) > OPEN_REACH * pusher.width
        half_side = (OPEN_REACH if is_open else REACH) * pusher.width
        others = [one for one in others if abs(one.position - here) < 2 * half_side]
        grid = crowded(planner.grid.around(here, half_side), planner.radius, blocked, others)
        for other in others:
            if other.intent and (other.intent.priority, other.id) > (self.priority, self._robot):
                place, toll = other.position, math.inf if other is pusher.robot else 10 * PUSH_TOLL
                reach = min(planner.radius + other.radius, abs(place - here) - grid.side)
                grid.add(place, reach, toll)
        return grid


def _further_from(
    goal: complex, here: complex, others: Sequence[Occupant], radius: float
) -> set[int]:
    """If the robot is at or beside its goal, those with the same goal that are further from it.

    It does not make way for them, or they would all take turns at the goal for ever.
    """
    if (distance := abs(goal - here)) > 3 * radius:
        return set()
    rivals = (one for one in others if one.intent and abs(one.intent.goal - goal) < TOLERANCE)
    return {one.id for one in rivals if abs(one.position - goal) > distance}


def _leads_on(onward: Course, pusher: Lane, here: complex) -> bool:
    """Whether its own way takes it out of the lane, or along it in front of the other robot."""
    stretch, there = onward.split(here, LANE)[0], pusher.robot.position
    run, heading = nearest_on(pusher.line, here)[1], stretch[1] - here
    is_against = (heading * run.conjugate()).real < -0.3 * abs(heading * run)
    passes = distance_to(stretch, there) > min(pusher.width, abs(there - here) - 0.01)
    return passes and not is_against and pusher.gap(onward.corners[-1]) > 0
