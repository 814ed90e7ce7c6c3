"""What a robot knows of its own place, from its odometry, its scans and any pose topic."""

import cmath
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import ORIGIN, Points, between, compose, length, to_frame
from swarm_spi.maps import Map
from swarm_spi.motion.localisation.localiser import Localiser, Reference
from swarm_spi.motion.localisation.locating import Locator
from swarm_spi.motion.localisation.pose_check import PoseCheck
from swarm_spi.motion.localisation.walls import walls_of
from swarm_spi.motion.profile import Profile
from swarm_spi.motion.sensing.senses import PoseReference, Scan, Senses
from swarm_spi.motion.velocity import MARGIN, STILL, BaseVelocity

#: Metres and radians within which the odometry of a robot at rest may tremble.
SWAY, SWAY_ANGLE = 0.002, 0.01
#: Seconds of commands with no motion in the odometry that make a stall.
STALL_AFTER = 1.0
#: The robot halts after this many stalls in a row.
MOST_STALLS = 4
#: Metres of uncertainty at which a robot stops, unless its cells leave it less room.
MOST_UNCERTAINTY = 0.25
#: Up to this uncertainty it may drive at its top speed. It then slows evenly, to this share.
SURE, CREEP = 0.08, 0.2
#: Once stopped, it goes on only when its uncertainty has fallen to this share of what it was.
RECOVERY = 0.9
STUCK = "the odometry shows no motion: it is broken or the wheels are stuck"


class Estimate(Protocol):
    """What driving needs to know. A simulator can answer from the true pose."""

    @property
    def pose(self) -> Pose:
        """The best estimate of where the robot is on the map."""

    @property
    def velocity(self) -> BaseVelocity:
        """How the base is moving, as last measured."""

    @property
    def uncertainty(self) -> float:
        """The true position is within this many metres of ``pose``."""

    @property
    def elongation(self) -> complex:
        """The part of the uncertainty that lies in one direction only, as along a corridor.

        The true position is within the rest of it from the line that runs that far each way.
        """

    @property
    def yaw_uncertainty(self) -> float:
        """The true heading is within this many radians of ``pose``."""

    @property
    def points(self) -> Points:
        """The returns of the last sound scan, in the base frame."""

    def problem(self, now: float) -> str | None:
        """Why the robot must stand, if there is a reason."""

    def restrain(self, wanted: BaseVelocity) -> BaseVelocity:
        """``wanted``, slowed for the model's limits and for what the lidar sees."""


class Estimator:
    """An ``Estimate`` from real sensors. Feed it what arrives, and every command that is sent."""

    def __init__(
        self,
        profile: Profile,
        floor: Map,
        start: Pose,
        reference: Reference = "walls",
        most_uncertainty: float = MOST_UNCERTAINTY,
    ) -> None:
        self._reference = reference
        #: Metres of uncertainty at which it stops.
        self.most_uncertainty = most_uncertainty
        self._senses = Senses(profile)
        self._walls = walls_of(floor)
        self._localiser = Localiser(self._walls, start, profile.wheel_separation)
        self._top_speed, self._sight = profile.max_speed, profile.lidar.sure_range
        self._pose_reference = PoseReference()
        #: Metres by which the pose topic says that it may be wrong.
        self.reference_uncertainty = 0.0
        #: How often it has been placed, its start included.
        self.placements = 0
        self._stalls = self._scans_at_rest = 0
        self._scan, self._scanned_at = self._senses.points, ORIGIN
        self._pushing_since: float | None = None
        self._halted: str | None = None
        self._sway = ORIGIN
        self.place(start)

    @property
    def pose(self) -> Pose:
        return self._localiser.pose

    @property
    def velocity(self) -> BaseVelocity:
        return self._senses.velocity

    @property
    def uncertainty(self) -> float:
        return max(self._localiser.uncertainty, self.reference_uncertainty)

    @property
    def elongation(self) -> complex:
        longer, shorter, angle = self._localiser.ellipse
        return cmath.rect(max(longer - max(shorter, self.reference_uncertainty), 0.0), angle)

    @property
    def yaw_uncertainty(self) -> float:
        return self._localiser.yaw_uncertainty

    @property
    def points(self) -> Points:
        return to_frame(between(self._scanned_at, self._senses.pose), self._scan)

    @property
    def covariance(self) -> NDArray[np.float64]:
        """Of x, y and yaw."""
        return self._localiser.covariance

    @property
    def speed_limit(self) -> float:
        """It falls as the robot grows unsure, so that more scans come in each metre."""
        doubt = max(0.0, self.uncertainty - SURE) / max(self.most_uncertainty - SURE, SURE)
        return self._top_speed * max(1 - doubt, CREEP)

    @property
    def halted(self) -> bool:
        """It has lost its place, and stands until ``place``."""
        return self._halted is not None

    @property
    def is_settled(self) -> bool:
        """The robot stands, and its last scan was taken wholly at rest."""
        # The first scan after a stop was begun before it.
        return self._scans_at_rest >= 2 and self._pushing_since is None

    def problem(self, now: float) -> str | None:
        if problem := self._halted or self._senses.problem(now) or self.reference_problem(now):
            return problem
        if self._check.is_suspicious:
            return "the scan does not fit the walls"
        room = self.most_uncertainty
        if self.uncertainty > room or self.uncertainty > RECOVERY * self._stopped_at > 0:
            unsure = f"too unsure of its position to keep clear, with {room * 100:.0f} cm to spare"
            return STUCK if self._stalls else unsure
        return None

    def reference_problem(self, now: float) -> str | None:
        """What is wrong with the pose topic, if that is the reference."""
        return self._pose_reference.problem(now) if self._reference == "pose" else None

    def restrain(self, wanted: BaseVelocity) -> BaseVelocity:
        # It keeps a little further off than the guard, which then has nothing to refuse.
        return self._senses.restrain(wanted.slowed_to(self.speed_limit), MARGIN + 0.002)

    def locate(self, guess: Pose) -> list[Pose] | None:
        """Every pose that fits a recent scan, none if it could be anywhere, or None until it knows.

        Call this on every tick while the answer is needed. Each call does a little of the search.
        """
        if not len(self._scan):
            return [] if self._senses.may_see_nothing and self.is_settled else None
        return self._locator.advance(self._scan, guess)

    def may_reverse(self, metres: float) -> bool:
        return self._senses.may_reverse(metres)

    def assume_free(self, radius: float) -> None:
        """Take unseen floor within this many metres of the axle to be free."""
        self._senses.assume_free(radius)

    def halt(self, reason: str) -> None:
        """Stand until placed, as after a bump or a lift."""
        self._halted = self._halted or f"{reason}; say where the robot is with `swarm-spi place`"

    def place(self, pose: Pose) -> None:
        """Say where the robot is."""
        self._localiser.place(pose)
        self._senses.forget_obstacles()
        self.placements += 1
        self._halted = None
        self._stalls = self._scans_at_rest = 0
        self._stopped_at = 0.0
        self._check, self._locator = PoseCheck(self._walls), Locator(self._walls)

    def on_odometry(self, pose: Pose, stamp: float, now: float) -> None:
        step = self._senses.on_odometry(pose, stamp, now)
        metres, radians = length(step.motion), abs(step.motion.yaw)
        if step.jumped:
            self.halt("the odometry jumped")
        if step.guessed:
            self._localiser.doubt(metres + 0.01, radians + 0.02)
        self._localiser.advance(step.motion, step.seconds)
        self._pose_reference.advance(step.motion)
        self._sway = compose(self._sway, step.motion)
        if length(self._sway) > SWAY or abs(self._sway.yaw) > SWAY_ANGLE:
            self._stalls = self._scans_at_rest = 0
            self._sway, self._pushing_since = ORIGIN, None
        if not self._halted and self._check.has_found_it_lost():
            self.halt(STUCK if self._stalls else "the walls are not where they should be")

    def on_scan(self, scan: Scan, now: float) -> None:
        pose, uncertainty = self.pose, self.uncertainty
        self._senses.may_see_nothing = self._walls.map.clearance_at(pose.x, pose.y) > self._sight
        if not self._senses.on_scan(scan, now):
            return
        if uncertainty > self.most_uncertainty:
            self._stopped_at = max(self._stopped_at, uncertainty)
        elif uncertainty < RECOVERY * max(self._stopped_at, self.most_uncertainty):
            self._stopped_at = 0.0
        self._scans_at_rest += 1
        localiser, sweep = self._localiser, self._senses.sweep
        if self._reference == "walls" and not self._halted and len(sweep.points):
            match = localiser.match(sweep)
            if self._check.bears_out(match.pose, localiser.deskew(sweep, match), self.is_settled):
                localiser.accept(match)
        self._scan, self._scanned_at = localiser.deskew(sweep), self._senses.pose

    def on_pose(self, pose: Pose, now: float) -> None:
        """A pose on the map from a localiser or motion capture."""
        is_usable = self._reference == "pose" and self._pose_reference.accepts(pose, now)
        if is_usable and not self._localiser.fix(pose):
            self.halt("the pose jumped")

    def on_command(self, velocity: BaseVelocity, now: float) -> bool:
        """Note what the base is about to be told. False if it has stalled, and must be let rest."""
        if velocity == STILL:
            self._pushing_since = None
        elif self._pushing_since is None:
            self._pushing_since, self._scans_at_rest = now, 0
        elif now - self._pushing_since > STALL_AFTER:
            self._stall(velocity)
            return False
        return True

    def _stall(self, velocity: BaseVelocity) -> None:
        """Either the wheels or the odometry stand still. Only a fix can tell which."""
        self._localiser.doubt(velocity.speed * STALL_AFTER, velocity.turn_rate * STALL_AFTER)
        self._pushing_since, self._scans_at_rest = None, 0
        self._stalls += 1
        if self._stalls >= MOST_STALLS:
            self.halt(STUCK)
