"""Driving one robot by the plan's timetable.

The timetable keeps robots out of each other's way. So a robot steers along its own part of it, also
when it is late, and asks for a planned trip only to stop exactly or to get out of a jam.
"""

from swarm_spi.behaviours.formation.plan import Clock, Plan, Slot
from swarm_spi.control import GoTo, Path, RobotView, Velocity, path_between

#: Seconds in which a robot means to reach the point that it steers for.
LEAD = 0.8
#: That point is at most these metres, and the robot's own width, from the robot.
REACH = 0.25
#: Metres from a resting slot at which a robot tries again to get nearer.
PRECISION = 0.04
#: A robot is in a jam if it is late, and has not moved by these metres in these seconds.
PROGRESS, STANDSTILL = 0.15, 3.0
#: Metres that a robot in file then drives on a planned trip, before it steers again.
ESCAPE = 0.6
#: Metres from the gate within which a robot keeps behind any that is nearer to it.
FUNNEL = 1.5


class Tracker:
    def __init__(self, robot: RobotView, plan: Plan, slot: Slot, time: float) -> None:
        """``time`` is that of the plan when the robot got its slot."""
        self._plan, self._slot = plan, slot
        points, place = [robot.position], self.slot_at(0.0)
        via = slot.via
        if time > slot.leaves_at + STANDSTILL:
            # A robot that gets its slot late may be past some of the corners already.
            via = tuple(point for point in via if abs(place - point) < abs(place - robot.position))
        for goal in *via, place:
            leg = path_between(robot.floor, points[-1], goal, robot.radius)
            points += leg.points[1:] if leg else [goal]
        self._way = Path(*points)
        #: The time on the timetable of the point that it steers for.
        self._aim_time = 0.0
        #: Where and when it last made headway, and where its present jam began.
        self._last_headway = robot.position, robot.time
        self._jam: complex | None = None
        self._is_before_gate = bool(via)

    def slot_at(self, time: float) -> complex:
        return self._plan.frame_at(time).place(self._slot.offset)

    def target_at(self, time: float) -> complex:
        """Where the robot should be: on its way to the slot, and later in it."""
        _, leaves_at, arrives_at, _ = self._slot
        if time >= min(arrives_at, self._plan.formed_at):
            return self.slot_at(time)
        share = (time - leaves_at) / (arrives_at - leaves_at) if time > leaves_at else 0.0
        return self._way.at(share * self._way.length)

    def step(self, robot: RobotView, clock: Clock) -> GoTo | Velocity | None:
        here, time, latest = robot.position, clock.time, clock.ahead(LEAD)
        target, is_in_file = (
            self.target_at(time),
            bool(self._plan.gate) and time < self._plan.formed_at,
        )
        self._note_jam(robot, target, is_in_file)
        if self._jam is not None and not is_in_file:
            self._aim_time, goal = latest, self.slot_at(latest)
            return GoTo(goal.real, goal.imag)
        aim = self._aim(robot, latest)
        if self._jam is not None:
            return GoTo(aim.real, aim.imag)
        if not aim == target == self.target_at(latest):
            return None if self._must_queue(robot) else Velocity.of((aim - here) / LEAD)
        if robot.navigation == "arrived" and abs(aim - here) > PRECISION:
            return None  # This ends the trip, which accepts a wider miss than a new one does.
        heading = self._plan.frame_at(time).heading
        return GoTo(aim.real, aim.imag, heading if aim == self.slot_at(time) else None)

    def _aim(self, robot: RobotView, latest: float) -> complex:
        """It looks further, even beyond that time, if something stands on the point."""
        reach = REACH + 2 * robot.radius
        if self._jam is None:
            self._aim_time = min(self._aim_time, latest)
        elif robot.navigation == "no way":
            reach, latest = reach + ESCAPE, self._plan.ends_at
        aim = self.target_at(self._aim_time)
        while self._aim_time < latest and abs(aim - robot.position) < reach:
            self._aim_time = min(self._aim_time + robot.period, latest)
            aim = self.target_at(self._aim_time)
        return aim

    def _note_jam(self, robot: RobotView, target: complex, is_in_file: bool) -> None:
        """A jam lasts until the robot has caught up or, in file, has got past it."""
        here, (place, since) = robot.position, self._last_headway
        is_past = self._jam is not None and (
            abs(here - self._jam) > ESCAPE or robot.navigation == "arrived"
        )
        if abs(target - here) < PROGRESS or (is_in_file and is_past):
            self._jam, self._last_headway = None, (here, robot.time)
        elif abs(here - place) > PROGRESS:
            self._last_headway = here, robot.time
        elif self._jam is None and robot.time - since > STANDSTILL:
            self._jam = here

    def _must_queue(self, robot: RobotView) -> bool:
        """When one is late, two robots would otherwise reach the gate side by side."""
        if not (self._is_before_gate and (gate := self._plan.gate)):
            return False
        left, near = abs(gate - robot.position), REACH + 3 * robot.radius
        self._is_before_gate = left > near / 2
        return left < FUNNEL and any(
            abs(gate - other.position) < left < abs(gate - other.position) + 2 * robot.radius
            for other in robot.neighbours
            if other.distance < near
        )
