"""From a controller's command to the velocity to ask the driver for.

The navigator sees to progress and never to safety. Whatever it asks for, the driver keeps the robot
off walls and other robots.
"""

import cmath
import math
from collections.abc import Sequence

from swarm_spi.geometry import Pose, Velocity
from swarm_spi.geometry.frames import Points, from_frame, wrap
from swarm_spi.maps import Map
from swarm_spi.motion.clearance import clearance_of
from swarm_spi.motion.commands import DriveCommand, GoTo, Navigation, Twist
from swarm_spi.motion.navigation.avoidance import (
    BERTH,
    HEADWAY,
    LOOKOUT,
    WALL_BERTH,
    Limit,
    limit_towards,
    limits_of,
    planning_radius,
    slide,
    veer,
)
from swarm_spi.motion.navigation.blockages import Blockages
from swarm_spi.motion.navigation.course import Course, distance_to
from swarm_spi.motion.navigation.lanes import LANE, way_to_narrows
from swarm_spi.motion.navigation.right_of_way import RightOfWay, Situation
from swarm_spi.motion.navigation.traffic import robots_near
from swarm_spi.motion.navigation.trip import Trip
from swarm_spi.motion.planning.planner import planner_for
from swarm_spi.motion.profile import Profile
from swarm_spi.motion.separation.intent import LONGEST_LANE, STEERED, Intent
from swarm_spi.motion.separation.occupants import Claimant, Occupant
from swarm_spi.motion.velocity import MARGIN

#: Radians from its yaw at which a robot stops turning.
YAW_PRECISION = 0.02
#: Seconds in which it closes the last of the way to its goal or its yaw.
APPROACH = 0.4
#: Metres from the origin that no map reaches. A goal beyond is put there, to keep sums finite.
FURTHEST = 1e9
#: Seconds between two looks at the traffic on open floor. Elsewhere it looks on every tick.
LOOK_PERIOD = 0.5
#: Seconds between two searches for the robots around it. It follows those that it has found.
LIST_PERIOD = 1.0
#: Seconds for which a robot goes on showing its lane after it was held up.
INSISTENCE = 2.0
#: Metres of its berth that such a robot gives up.
SQUEEZE = 0.015
#: Radians to the right by which a velocity is turned that leads straight at another robot.
NUDGE = 0.25


class Navigator:
    """Call ``step`` every ``period`` seconds, also with no command. It sets the claims' intent."""

    def __init__(
        self, robot: int, profile: Profile, floor_map: Map, claims: Claimant, period: float
    ) -> None:
        self._robot, self._claims, self._period = robot, claims, period
        self._map, self._walls, self._speed = floor_map, floor_map.distance_field, profile.max_speed
        self._approach = max(APPROACH, 2 * period)
        #: The planner for a robot that is sure of its pose, and that for its present disc.
        self._sure_planner = planner_for(floor_map, planning_radius(profile.radius + MARGIN))
        self._radius, self._planner = 0.0, self._sure_planner
        self._elongation, self._clearance = 0j, clearance_of(self._walls, 0j)
        self._blockages = Blockages(floor_map, claims)
        self._right_of_way = RightOfWay(robot, self._blockages)
        self._trip: Trip | None = None
        self._now = self._insists_until = self._looks_at = self._lists_at = 0.0
        #: The robots around it, and the metres within which they were listed.
        self._others: list[Occupant] = []
        self._listed_within = 0.0
        #: From its last look: the robots that it may have to slide past, and the turn aside.
        self._close: list[Occupant] = []
        self._veer = 0.0
        self.state: Navigation = "idle"

    @property
    def path(self) -> Sequence[complex]:
        """The corners that are left of the way to its goal."""
        return self._trip.course.corners if self._trip and self._trip.course else ()

    def step(
        self,
        command: DriveCommand | None,
        pose: Pose,
        radius: float,
        points: Points | None = None,
        elongation: complex = 0j,
    ) -> Velocity | Twist | None:
        """``radius`` and ``elongation`` are the driver's. ``points`` are a scan, in the base frame.

        Paths are planned for the radius alone, since an elongation lies along the passage that
        caused it, and is gone by the time that the walls turn.
        """
        if elongation != self._elongation:
            self._elongation, self._clearance = elongation, clearance_of(self._walls, elongation)
        self._now += self._period
        here = complex(pose.x, pose.y)
        if radius != self._radius:
            self._radius, self._planner = radius, planner_for(self._map, planning_radius(radius))
        if points is not None:
            is_new = self._blockages.note_scan(here, from_frame(pose, points), self._now)
            if is_new and self._trip:
                self._trip.review(here, self._planner)
        if isinstance(command, GoTo):
            return self._go_to(command, here, pose.yaw)
        if self._trip:
            self._trip, self.state = None, "idle"
            self._right_of_way.reset()
        if isinstance(command, Velocity):
            speed = min(math.hypot(command.x, command.y), self._speed)
            velocity = self._steer(cmath.rect(speed, math.atan2(command.y, command.x)), here)
            return Velocity(velocity.real, velocity.imag)
        speed = max(-self._speed, min(command.speed, self._speed)) if command else 0.0
        self._ask_for_way(cmath.rect(speed, pose.yaw), here, self._within_reach(here, abs(speed)))
        return command

    def _within_reach(self, here: complex, speed: float) -> list[Occupant]:
        reach = self._radius + BERTH + speed * HEADWAY
        return robots_near(self._claims, here, reach) if speed else []

    def _steer(self, wanted: complex, here: complex) -> complex:
        others = self._within_reach(here, speed := abs(wanted))
        self._ask_for_way(wanted, here, others)
        velocity = self._slide(wanted, here, others) if speed else 0j
        if others and abs(velocity) < NUDGE * speed:
            side = 1 if (velocity / wanted).imag > 1e-3 else -1
            return self._slide(wanted * cmath.rect(1, side * NUDGE), here, others)
        return velocity

    def _ask_for_way(self, wanted: complex, here: complex, others: Sequence[Occupant]) -> None:
        """A steered robot cannot plan. So in a narrow place, those that can make way for it."""
        claims, now = self._claims, self._now
        if not (wanted and (claims.intent or any(other.intent for other in others))):
            claims.intent = None
            return
        lane = here, here + wanted / abs(wanted) * LANE / 2
        in_the_way = (
            other.intent and other.intent.priority < STEERED
            for other in robots_near(claims, lane[1], LANE / 2)
            if distance_to(lane, other.position) < self._radius + BERTH + other.radius
        )
        if any(in_the_way) and way_to_narrows(lane, self._walls, self._radius) < LANE:
            self._insists_until = now + INSISTENCE
        claims.intent = Intent(STEERED, lane[1], lane) if now < self._insists_until else None

    def _go_to(self, command: GoTo, here: complex, yaw: float) -> Velocity | Twist | None:
        goal, right, now = complex(command.x, command.y), self._right_of_way, self._now
        if not abs(command.x) + abs(command.y) < FURTHEST:
            goal = complex(FURTHEST)
        if not (trip := self._trip):
            trip = self._trip = Trip(goal, self._claims, self._blockages)
            self._looks_at = self._lists_at = now
        elif goal != trip.goal:
            trip.move_goal(goal, here, self._planner)
        if not right.course:
            trip.update(here, self._planner, now, right.is_waiting)
        if right.is_busy or now >= self._looks_at:
            self._look_around(trip, here)
        self.state = trip.state
        if (trip.is_held_up or trip.state == "no way") and self._is_too_unsure(here, trip):
            self.state = "too unsure"
        if course := right.course or (None if right.swap else trip.course):
            velocity = self._follow(course, here)
            return Velocity(velocity.real, velocity.imag)
        error = 0.0 if command.yaw is None else wrap(command.yaw - yaw)
        if trip.state == "arrived" and abs(error) > YAW_PRECISION:
            self.state = "under way"
            return Twist(0.0, error / self._approach)
        return None

    def _is_too_unsure(self, here: complex, trip: Trip) -> bool:
        """Whether it is only the uncertainty of its pose that makes it too wide for the way."""
        if trip.course:
            ahead = trip.course.split(here, self._radius)[0][-1]
            return self._clearance(ahead) < self._radius <= self._walls.at(ahead)
        sure, present, goal = self._sure_planner, self._planner, trip.goal
        return (
            sure is not present and sure.connects(here, goal) and not present.connects(here, goal)
        )

    def _look_around(self, trip: Trip, here: complex) -> None:
        """Settle who makes way, whether to show a lane, and how far to veer."""
        right, now, radius = self._right_of_way, self._now, self._radius
        lane = trip.course.split(here, LANE)[0] if trip.course else []
        to_narrows = way_to_narrows(lane, self._walls, radius)
        if trip.is_held_up:
            self._insists_until = now + INSISTENCE
        insists = now < self._insists_until or to_narrows < LANE / 2
        is_open = not (insists or right.is_busy or to_narrows < LANE)
        within = radius + LOOKOUT if is_open else 2 * LANE
        if now >= self._lists_at or within > self._listed_within:
            self._others, self._listed_within = robots_near(self._claims, here, within), within
            self._lists_at = now + LIST_PERIOD
        others = self._others
        situation = Situation(here, trip, others, self._planner, now)
        priority = right.update(situation, to_narrows)
        if course := right.course or (trip.course if right.priority else None):
            lane = course.split(here, LANE)[0]
        elif right.is_waiting or not insists:
            lane = []
        self._claims.intent = Intent(priority, trip.goal, tuple(lane[:LONGEST_LANE]))
        self._looks_at = now + (LOOK_PERIOD if is_open else 0.0)
        reach = radius + BERTH + self._speed * (HEADWAY + LIST_PERIOD)
        self._close = [one for one in others if abs(one.position - here) - one.radius < reach]
        before, self._veer = self._veer, 0.0
        if trip.course and not (insists or right.priority or to_narrows < LANE):
            wanted, left = self._towards(trip.course, here)
            self._veer = veer(wanted, left, others, here, radius, before) if wanted else 0.0

    def _towards(self, course: Course, here: complex) -> tuple[complex, float]:
        """The velocity that it would have if it were alone, and the metres that are left."""
        way, left = course.corners[0] - here, course.length(here)
        return way and way / abs(way) * min(self._speed, left / self._approach), left

    def _follow(self, course: Course, here: complex) -> complex:
        wanted = self._towards(course, here)[0] * cmath.rect(1.0, self._veer)
        return self._slide(wanted, here, self._close, self._right_of_way.limits)

    def _slide(
        self,
        wanted: complex,
        here: complex,
        others: Sequence[Occupant],
        lanes: Sequence[Limit] = (),
    ) -> complex:
        radius, speed = self._radius, abs(wanted)
        # One that is held up squeezes past robots, since the planner may have overrated the gap.
        squeeze = SQUEEZE if self._now < self._insists_until else 0.0
        limits = limits_of(others, here, radius - squeeze, speed)
        limits += lanes
        for point in self._blockages.things:
            if abs(point - here) < radius + WALL_BERTH + speed * HEADWAY:
                limits.append(limit_towards(point - here, radius + WALL_BERTH))
        return slide(wanted, limits, self._clearance, here, radius)
