"""Raw scans and odometry made usable, and the name of whichever is stale or plainly broken.

Age is judged by arrival, because a robot's own stamps can be months off.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import (
    ORIGIN,
    Points,
    between,
    compose,
    from_frame,
    is_finite,
    length,
)
from swarm_spi.motion.profile import Profile, gaps
from swarm_spi.motion.sensing.obstacles import ObstacleMemory
from swarm_spi.motion.velocity import MARGIN, STILL, BaseVelocity, restrain

#: Seconds without news after which a sensor is stale. One lost scan at 5 Hz is borne, and the
#: fastest TurtleBot has still braked to rest within a second.
STALE_AFTER = 0.5
#: The same for a pose topic, which comes over the Wi-Fi.
POSE_STALE_AFTER = 1.0
#: Seconds before a scan's arrival in which its beams were measured: a revolution, and delivery.
SCAN_AGE = 0.26
#: Metres that a model with ``reverses: false`` may back up to trim a stop, and at what speed.
TRIM, TRIM_SPEED = 0.05, 0.04


@dataclass(frozen=True, slots=True)
class Scan:
    """The fields of a ``sensor_msgs/LaserScan`` that matter here."""

    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float
    ranges: Sequence[float] | NDArray[np.float64]
    #: In seconds. It is used only if it agrees with the odometry's clock.
    stamp: float = math.nan


@dataclass(frozen=True, slots=True)
class Sweep:
    """A scan's returns in beam order, each in the base frame of the moment that it was measured."""

    points: Points
    #: How far through the scan each return is, from −0.5 to 0.5.
    phases: NDArray[np.float64]
    #: About how many seconds the scan's middle is older than the last odometry.
    age: float
    #: The age comes from stamps, which are steadier than the times of arrival.
    is_stamped: bool = False


@dataclass(frozen=True, slots=True)
class Step:
    """The motion between two odometry readings, in the robot's frame at the first."""

    motion: Pose = ORIGIN
    seconds: float = 0.0
    #: The odometry was reset, so the motion is a guess from the step before.
    guessed: bool = False
    #: The odometry leapt further than the robot can drive, and not to its origin.
    jumped: bool = False


class Senses:
    def __init__(self, profile: Profile, may_see_nothing: bool = False) -> None:
        self._profile = profile
        #: The walls may all be out of range, so an empty scan need not mean a covered lidar.
        self.may_see_nothing = may_see_nothing
        #: The last sound scan.
        self.sweep = Sweep(np.empty(0, complex), np.empty(0), 0.0)
        self._arrived: dict[str, float] = {}
        self._faults = {"scan": "", "odometry": ""}
        self._ranges = b""
        self._travel = 0.0  # since the ranges last changed
        self._reading: tuple[Pose, float] | None = None
        #: The motion in the last step of the odometry.
        self.velocity = STILL
        #: The sum of the odometry's steps, which has none of its resets.
        self.pose = ORIGIN
        #: The motion during the last sound scan.
        self.smear = ORIGIN
        #: Metres that it has backed up and not yet made good.
        self.reversed = 0.0
        self._trail: deque[tuple[float, Pose]] = deque(maxlen=20)
        self._obstacles = ObstacleMemory(profile, self.pose)

    @property
    def points(self) -> Points:
        return self.sweep.points

    def forget_obstacles(self) -> None:
        """The robot may have been carried: only its last scan still holds."""
        self._obstacles, self.reversed = ObstacleMemory(self._profile, self.pose), 0.0
        if len(self.points):
            self._obstacles.on_scan(self.points, [self.pose])

    def assume_free(self, radius: float) -> None:
        """Take unseen floor within this many metres of the axle to be free."""
        self._obstacles.assume_free(self.pose, radius)

    def may_reverse(self, metres: float) -> bool:
        return self._profile.reverses or self.reversed + metres < TRIM

    def restrain(self, wanted: BaseVelocity, margin: float = MARGIN) -> BaseVelocity:
        """``wanted`` within the model's limits, and slow enough to stop short of obstacles."""
        profile = self._profile
        wanted = wanted.within(profile.max_speed, profile.max_turn_rate)
        if wanted.speed < 0 and not profile.reverses:
            wanted = wanted.within(TRIM_SPEED, math.inf) if self.may_reverse(0) else STILL
        if wanted == STILL:
            return STILL
        return restrain(wanted, self.velocity, profile, self._obstacles.around(self.pose), margin)

    def problem(self, now: float) -> str | None:
        """Why the robot must not move on these senses, if there is a reason."""
        for sensor, fault in self._faults.items():
            if sensor not in self._arrived:
                return f"no {sensor} yet"
            if abs(now - self._arrived[sensor]) > STALE_AFTER:
                return f"{sensor} is stale"
            if fault:
                return f"{sensor} is broken: {fault}"
        return None

    def on_scan(self, scan: Scan, now: float) -> bool:
        """Take in a scan, and say whether it is sound."""
        self._arrived["scan"] = now
        self._faults["scan"] = self._read(scan)
        if self._faults["scan"]:
            return False
        poses = [pose for at, pose in self._trail if now - at <= SCAN_AGE] or [self.pose]
        self.smear = between(poses[0], self.pose)
        self._obstacles.on_scan(self.points, poses if poses[0] != self.pose else poses[:1])
        return True

    def on_odometry(self, pose: Pose, stamp: float, now: float) -> Step:
        """Take in a reading. Only differences count, of both ``pose`` and ``stamp``."""
        waited = now - self._arrived.get("odometry", now)
        self._arrived["odometry"] = now
        self._faults["odometry"] = (
            "" if is_finite(pose) else "its pose is a placeholder or not a number"
        )
        if not is_finite(pose):
            return Step()
        last, last_stamp = self._reading or (pose, stamp)
        self._reading = pose, stamp
        seconds = stamp - last_stamp if 0 < stamp - last_stamp < 60 else max(waited, 0.05)
        # A robot with stale odometry is stopped, so a long gap holds little motion.
        step = self._judge(between(last, pose), pose, min(seconds, 2 * STALE_AFTER))
        self._travel += length(step.motion) + self._profile.radius * abs(step.motion.yaw)
        self.pose = compose(self.pose, step.motion)
        self.reversed = max(0.0, self.reversed - step.motion.x)
        self._trail.append((now, self.pose))
        return step

    def _judge(self, motion: Pose, pose: Pose, seconds: float) -> Step:
        reach = 1.5 * self._profile.max_speed * seconds + 0.01
        too_far = length(motion) - reach
        too_round = abs(motion.yaw) - 1.5 * self._profile.max_turn_rate * seconds - 0.02
        if max(too_far, too_round) > 0 and length(pose) < reach:
            guess = Pose(self.velocity.speed * seconds, 0.0, self.velocity.turn_rate * seconds)
            return Step(guess, seconds, guessed=True)
        if too_far > 0.2 or too_round > 0.5:
            return Step(jumped=True)
        self.velocity = BaseVelocity(motion.x / seconds, motion.yaw / seconds)
        return Step(motion, seconds)

    def _read(self, scan: Scan) -> str:
        """Turn the scan into points, or say what is wrong with it."""
        lidar = self._profile.lidar
        ranges = np.asarray(scan.ranges, float)
        if ranges.tobytes() != self._ranges:
            self._ranges, self._travel = ranges.tobytes(), 0.0
        sweep = abs(scan.angle_increment) * len(ranges)
        if not (math.isfinite(scan.angle_min) and 0 < sweep < 2 * math.tau):
            return "it has no beams, or impossible angles"
        # 0, NaN, infinity and either limit all mean no return. Some drivers declare 0 to 100 m.
        near, far = max(lidar.min_range, scan.range_min), min(lidar.max_range, scan.range_max)
        beams = np.flatnonzero((ranges > near) & (ranges < far))
        if len(beams) and self._travel > 0.1:
            return "it stays the same while the robot moves"
        if len(beams) > 10 and np.ptp(ranges[beams]) < 0.001:
            return "every beam gives the same range"
        rays = ranges[beams] * np.exp(1j * (scan.angle_min + scan.angle_increment * beams))
        points = from_frame(Pose(lidar.x, 0.0, lidar.yaw), rays)
        is_outside = gaps(self._profile, points) > 0
        if np.count_nonzero(is_outside) < 3:
            if not self.may_see_nothing:
                return "it sees nothing; is the lidar covered?"
            is_outside[:] = False
        phases = beams[is_outside] / len(ranges) - 0.5
        self.sweep = Sweep(points[is_outside], phases, *self._age(scan))
        return ""

    def _age(self, scan: Scan) -> tuple[float, bool]:
        """Stamps show a late delivery, but a lidar and a base do not always share a clock."""
        age = self._reading[1] - scan.stamp if self._reading else math.nan
        is_stamped = -SCAN_AGE < age < 2 * STALE_AFTER
        return age if is_stamped else 0.5 / self._profile.lidar.rate, is_stamped


class PoseReference:
    """Tells a pose topic's measurements from what a tracker sends when it has lost the robot."""

    def __init__(self) -> None:
        self._last: Pose | None = None
        self._moved = ORIGIN  # since the pose last changed
        self._measured_at = self._arrived_at = -math.inf
        self._fault = ""

    def advance(self, motion: Pose) -> None:
        self._moved = compose(self._moved, motion)

    def accepts(self, pose: Pose, now: float) -> bool:
        self._arrived_at, self._fault = now, ""
        # No measurement is exactly the origin.
        if not is_finite(pose) or pose.x == pose.y == 0:
            self._fault = "it is a placeholder, so the robot is not being tracked"
        elif pose != self._last:
            self._last, self._moved = pose, ORIGIN
        elif length(self._moved) > 0.01 or abs(self._moved.yaw) > 0.2:
            self._fault = "it stays the same while the robot moves"
        if not self._fault:
            self._measured_at = now
        return not self._fault

    def problem(self, now: float) -> str | None:
        if abs(now - self._measured_at) <= POSE_STALE_AFTER:
            return None
        if self._fault and abs(now - self._arrived_at) <= POSE_STALE_AFTER:
            return f"pose is broken: {self._fault}"
        return "pose is stale" if math.isfinite(self._arrived_at) else "no pose yet"
