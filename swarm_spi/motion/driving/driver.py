"""The one driver: it claims the floor ahead, and gives the base only commands that are safe.

A command is safe if the body would stay inside one granted region, and clear of the map's walls,
all the way to rest, were the base to follow that command for one period and then brake. If no
command is safe the driver brakes, which keeps to the path that it checked last. It frees no floor
that this path needs. So the body stays on what the robot holds, and ``claims`` keeps that apart
from what the others hold. Nothing here relies on the wanted velocity, or on a lidar seeing a robot.

The body counts as a disc: the circle that it sweeps, the uncertainty of its pose, and a margin. A
disc that is just outside a granted region may cross straight into it, within that margin, as
``floor_ahead`` explains. One that lies against a wall or another's region may only move away.

In a corridor the uncertainty is mostly along it. That part, the *elongation*, stretches the disc
into a capsule and leaves its radius alone. Walls and others' regions are then dilated by it and the
robot's own are eroded, so all that is said here of the disc still holds.
"""

import cmath
import math
from collections.abc import Sequence

from swarm_spi.geometry import Pose, Velocity
from swarm_spi.maps import Map
from swarm_spi.motion.clearance import WALL_STEP, clearance_of
from swarm_spi.motion.commands import Twist
from swarm_spi.motion.driving.floor_ahead import FloorAhead
from swarm_spi.motion.driving.stopping import BaseModel, Cone, along_arc
from swarm_spi.motion.localisation.estimator import Estimate
from swarm_spi.motion.profile import Profile
from swarm_spi.motion.separation.occupants import Claimant
from swarm_spi.motion.separation.regions import EPSILON, Region
from swarm_spi.motion.velocity import LEAST_SPEED, LEAST_TURN_RATE, MARGIN, STILL, BaseVelocity

#: A robot that faces more than these radians away from its course turns on the spot.
WIDEST_ANGLE = 1.2
#: The fewest seconds in which it tries to face its course.
QUICKEST_TURN = 0.2
#: The speeds that are tried, as shares of the way from full braking to the wanted speed.
SHARES = 1.0, 0.6, 0.3, 0.1, 0.0
#: A robot that is too near a wall must gain this much clearance for each metre that it drives.
WALL_ESCAPE = 0.2
#: The points at which the arc of a base that runs on is checked.
RUN_ON_POINTS = 8


class Driver:
    """Call ``drive`` or ``brake`` every ``period`` seconds, and send the result to the base.

    ``reaction`` is the most seconds by which odometry and commands together may be late.
    """

    def __init__(
        self,
        profile: Profile,
        floor_map: Map,
        claims: Claimant,
        start: Pose,
        period: float,
        reaction: float = 0.0,
    ) -> None:
        self.profile, self.claims, self._period = profile, claims, period
        self._walls = floor_map.distance_field
        self._base, self._floor = BaseModel(profile, period, reaction), FloorAhead(claims, period)
        self._stopping_time = period + reaction + profile.max_speed / profile.max_acceleration / 2
        self._turning_time = max(1.25 * period + reaction, QUICKEST_TURN)
        #: The body also stays on held floor if the base keeps to a command for these seconds.
        self.run_on = 0.0
        #: The radius of the disc that stands for the body, and how far it is stretched each way.
        self.radius, self.elongation = profile.radius + MARGIN, 0j
        #: The clearance to keep from walls. It is below ``radius`` until the robot has had more.
        self._wall_limit = 0.0
        claims.stand(Region.disc(complex(start.x, start.y), self.radius))
        claims.locate(complex(start.x, start.y), self.radius, 0j)

    @property
    def velocity(self) -> BaseVelocity:
        """The last command."""
        return self._base.velocity

    def drive(
        self,
        estimate: Estimate,
        wanted: Velocity | Twist | None,
        region: Region | None = None,
        most_radius: float = math.inf,
    ) -> BaseVelocity:
        """The safe command that is nearest to ``wanted``.

        Given a ``region``, it claims and keeps that in place of the floor that ``wanted`` needs.
        ``most_radius`` limits the body's disc, so that it fits a narrow cell. With either, the
        body is not stretched: all of its uncertainty counts in every direction.
        """
        pose, claims, floor = estimate.pose, self.claims, self._floor
        here, was_at_rest = complex(pose.x, pose.y), self._base.is_at_rest
        self.elongation = 0j if region or most_radius < math.inf else estimate.elongation
        uncertainty = estimate.uncertainty - abs(self.elongation)
        self.radius = min(self.profile.radius + MARGIN + uncertainty, most_radius)
        floor.locate(here, self.radius, self.elongation)
        # A claim must last until the next is granted, and the base has then had time to stop.
        lookahead = self._period + max(self._stopping_time, self.run_on)
        horizon = claims.latency + lookahead
        if wanted is None or claims.lost:
            command, course = STILL, 0j
        elif isinstance(wanted, Twist):
            command, course = self._limit_twist(wanted, pose.yaw, horizon)
        else:
            command, course = STILL, self._limit_velocity(wanted)
        if region:
            floor.claim(region)
        wants_floor = bool(region) or floor.claim_ahead(course * horizon)
        if course and isinstance(wanted, Velocity):
            command = self._steer(here, pose.yaw, course, lookahead)
        if command is not STILL:
            command = estimate.restrain(command)
        command, path = self._make_safe(command, here, pose.yaw, estimate.yaw_uncertainty)
        self._base.send(command)
        claims.locate(here, self.radius, cmath.rect(command.speed, pose.yaw))
        stands = was_at_rest and not command.speed
        if stands and not wants_floor:
            floor.release_all()
        else:
            floor.release(() if region else path, stands=stands)
        return command

    def brake(self) -> BaseVelocity:
        """Come to rest and free nothing, for a robot that cannot trust its pose."""
        base = self._base
        base.send(BaseVelocity(base.next_speed(0.0), base.next_turn_rate(0.0)))
        self._wall_limit = 0.0
        return STILL

    def _limit_velocity(self, wanted: Velocity) -> complex:
        speed = min(math.hypot(wanted.x, wanted.y), self.profile.max_speed)
        return cmath.rect(_deadband(speed, LEAST_SPEED), math.atan2(wanted.y, wanted.x))

    def _limit_twist(
        self, wanted: Twist, yaw: float, seconds: float
    ) -> tuple[BaseVelocity, complex]:
        """The command, and about the mean velocity on the map that it gives in that time."""
        profile = self.profile
        command = BaseVelocity(wanted.speed, wanted.turn).within(
            profile.max_speed, profile.max_turn_rate
        )
        turn = max(-WIDEST_ANGLE, min(command.turn_rate * seconds, WIDEST_ANGLE))
        return command, cmath.rect(_deadband(command.speed, LEAST_SPEED), yaw + turn / 2)

    def _steer(self, here: complex, yaw: float, course: complex, lookahead: float) -> BaseVelocity:
        """Follow the course, or the region last granted while that leads roughly the same way."""
        profile, speed = self.profile, abs(course)
        way = self._floor.guide(here + course * lookahead) - here
        if abs(way) > MARGIN and (alike := math.cos(cmath.phase(way / course))) > 0.5:
            speed, course = speed * alike, way
        error = math.remainder(cmath.phase(course) - yaw, math.tau)
        angle = abs(error)
        can_brake = math.sqrt(profile.max_turn_acceleration * angle)
        rate = min(angle / self._turning_time, can_brake, profile.max_turn_rate)
        speed *= 1.0 - (angle / WIDEST_ANGLE) ** 2 if angle < WIDEST_ANGLE else 0.0
        return BaseVelocity(speed, math.copysign(rate, error))

    def _make_safe(
        self, wanted: BaseVelocity, here: complex, yaw: float, doubt: float
    ) -> tuple[BaseVelocity, Sequence[complex]]:
        """The fastest safe command that turns as wanted, and points that its path reaches to."""
        base = self._base
        fastest = base.next_speed(_deadband(wanted.speed, LEAST_SPEED))
        slowest = base.next_speed(0.0)
        for share in SHARES if fastest != slowest else (0.0,):
            speed = slowest + share * (fastest - slowest)
            if share and abs(speed) < LEAST_SPEED < abs(fastest):
                speed = math.copysign(LEAST_SPEED, speed)
            turn_rate = wanted.turn_rate if speed else _deadband(wanted.turn_rate, LEAST_TURN_RATE)
            turn_rate = base.next_turn_rate(turn_rate)
            if not speed and base.is_at_rest:
                return BaseVelocity(0.0, turn_rate), (here,)
            cone = base.stopping_path(here, yaw, doubt, speed, turn_rate)
            run_on = self._run_on_path(here, yaw, speed, turn_rate) if self.run_on else ()
            if self._clears_walls(cone, run_on) and self._floor.find(cone, run_on):
                return BaseVelocity(speed, turn_rate), (here, cone.tip, *run_on)
        return BaseVelocity(slowest, base.next_turn_rate(0.0)), ()

    def _run_on_path(
        self, here: complex, yaw: float, speed: float, turn_rate: float
    ) -> list[complex]:
        heading = cmath.rect(1, yaw)
        times = (self.run_on * step / RUN_ON_POINTS for step in range(1, RUN_ON_POINTS + 1))
        return [here + heading * along_arc(speed, turn_rate, seconds) for seconds in times]

    def _clears_walls(self, cone: Cone, run_on: Sequence[complex]) -> bool:
        here, direction, length, spread = cone.apex, cone.direction, cone.length, cone.spread
        clearance = clearance_of(self._walls, self.elongation)
        now = clearance(here)
        limit = self._wall_limit = min(self.radius, max(self._wall_limit, now))
        if run_on and min(map(clearance, run_on)) < min(limit, now) - MARGIN:
            return False
        if now - length * (1 + spread) >= limit:
            return True
        steps = math.ceil(length / WALL_STEP)
        for step in range(steps, 0, -1):
            way = length * step / steps
            needed = min(limit, now + WALL_ESCAPE * way) + way * spread
            if clearance(here + direction * way) + EPSILON < needed:
                return False
        return True


def _deadband(value: float, least: float) -> float:
    """The nearest value that a base can follow: none at all, or at least this."""
    if abs(value) >= least:
        return value
    return math.copysign(least, value) if abs(value) >= least / 2 else 0.0
