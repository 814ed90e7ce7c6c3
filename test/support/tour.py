"""An estimator on a simulated robot that roams by its true pose, and is judged by that."""

import cmath
import math
import random
from collections import deque
from dataclasses import replace

import numpy as np
from scipy import ndimage

from swarm_spi.common.files import SHARE
from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import compose, from_frame, wrap
from swarm_spi.maps import Map, read_map
from swarm_spi.maps.map import FREE, OCCUPIED, UNKNOWN
from swarm_spi.motion import PROFILES, BaseVelocity, Estimator
from swarm_spi.motion.localisation.locating import REACH, is_within, poses_that_fit
from swarm_spi.motion.localisation.walls import walls_of
from swarm_spi.motion.separation.regions import Region
from swarm_spi.scenario.body import Obstacle
from swarm_spi.sim.wheels.quirks import LDS_02
from swarm_spi.sim.wheels.simulator import SimulatedBase, Simulator
from swarm_spi.sim.wheels.walls import Walls

PERIOD = 0.05
ROOMS = read_map(SHARE / "config/rooms.map", 0.6)


def as_by_slam(floor, seed=0, resolution=0.05):
    """The map with walls that are thick and ragged, hollow behind, and missing in places."""
    rng, (left, bottom, right, top) = np.random.default_rng(seed), floor.bounds
    corner = Pose(left - 0.5, bottom - 0.5, 0.0)
    x, y = (np.arange(0, side + 1, resolution) for side in (right - left, top - bottom))
    middles = from_frame(corner, x + 1j * y[:, None] + resolution * (0.5 + 0.5j))
    is_free = floor.clearance(middles) > rng.uniform(0.02, 0.09, middles.shape)
    is_wall = ndimage.binary_dilation(is_free, iterations=3)
    cells = np.where(is_free, FREE, np.where(is_wall, OCCUPIED, UNKNOWN))
    for gap in rng.choice(middles[is_wall & ~is_free], 6):
        cells[np.abs(middles - gap) < 0.4] = FREE
    return Map(cells, resolution, corner)


def look_alikes(floor, pose):
    """The other poses from which the walls look the same, or none if there are too many."""
    poses = poses_that_fit(floor, walls_of(floor).view(pose, REACH), pose)
    return [other for other in poses if not is_within(pose, other)]


def free_pose(clearance, bounds, rng, room=0.35):
    left, bottom, right, top = bounds
    while True:
        pose = Pose(rng.uniform(left, right), rng.uniform(bottom, top), rng.uniform(-3.14, 3.14))
        if clearance(np.array([complex(pose.x, pose.y)]))[0] > room:
            return pose


def clutter(floor, count, rng):
    """Boxes that the map lacks, many of them against a wall."""
    poses = [free_pose(floor.clearance, floor.bounds, rng, 0.1) for _ in range(count)]
    return [Obstacle(p.x, p.y, (rng.uniform(0.2, 0.7), 0.3), rng.choice([0, p.yaw])) for p in poses]


class Tour:
    """``floor`` is the robot's map, and ``world`` the truth. Scans come ``delay`` periods late."""

    def __init__(
        self,
        floor,
        world=None,
        *,
        seed=0,
        model="tb3_burger",
        quirks=LDS_02,
        start=None,
        start_error=(0.03, 0.052),
        boxes=0,
        others=0,
        delay=(0, 0),
        reference="walls",
    ):
        self.random, self.profile, self._delay = random.Random(seed), PROFILES[model], delay
        world = world or floor
        self.walls = Walls.of(world, clutter(world, boxes, self.random))
        starts = [
            free_pose(self.walls.clearance, world.bounds, self.random) for _ in range(1 + others)
        ]
        starts[0] = start or starts[0]
        profiles = [self.profile] + [PROFILES["tb4_standard"]] * others
        self.simulator = Simulator(self.walls, profiles, starts, [quirks] * len(starts), seed, True)
        self.base, *self._others = (SimulatedBase(self.simulator, n) for n in range(len(starts)))
        off = cmath.rect(start_error[0], self.random.uniform(0, math.tau))
        believed = compose(starts[0], Pose(off.real, off.imag, start_error[1]))
        self.estimator = Estimator(self.profile, floor, believed, reference)
        #: Replace these to drive otherwise, or to alter the scans.
        self.wanted, self.read_scan = lambda: self._roam(self.base), self.base.scan
        #: For each period in which it could drive: its error and bound in metres, then in radians.
        self.records = []
        self.metres = self.seconds_stopped = 0.0
        self._goals, self._scans, self._ticks = {}, deque(), 0

    def run(self, seconds):
        base, estimator = self.base, self.estimator
        for _ in range(round(seconds / PERIOD)):
            self.simulator.advance(PERIOD)
            self._ticks += 1
            if self._ticks % 4 == 0:
                due = self._ticks + self.random.randint(*self._delay)
                self._scans.append((due, self.read_scan()))
            estimator.on_odometry(base.odometry, base.stamp, base.time)
            while self._scans and self._scans[0][0] <= self._ticks:
                estimator.on_scan(self._scans.popleft()[1], base.time)
            self._drive()
        return self

    @property
    def worst(self):
        """Metres and degrees."""
        metres, _, radians, _ = np.max(self.records, axis=0)
        return metres, math.degrees(radians)

    @property
    def beyond_bounds(self):
        """The greatest ratios of error to bound, of position and of heading."""
        metres, bounds, radians, yaw_bounds = np.transpose(self.records)
        return (metres / bounds).max(), (radians / yaw_bounds).max()

    def _drive(self):
        base, estimator = self.base, self.estimator
        velocity = BaseVelocity(0, 0)
        if estimator.problem(base.time):
            self.seconds_stopped += PERIOD
        else:
            self.records.append(_errors_and_bounds(estimator, base.pose))
            velocity = self.wanted().slowed_to(estimator.speed_limit)
        estimator.on_command(velocity, base.time)
        base.command(velocity.speed, velocity.turn_rate)
        self.metres += abs(base.speed) * PERIOD
        for other in self._others:
            velocity = self._roam(other)
            other.command(velocity.speed, velocity.turn_rate)

    def _roam(self, base):
        """At full speed towards one point in plain view after another."""
        here, rng = complex(base.pose.x, base.pose.y), self.random
        goal = self._goals.get(base.number, here)
        if abs(goal - here) < 0.1:
            ways = np.array([cmath.rect(rng.uniform(0.5, 4), rng.uniform(0, 7)) for _ in range(20)])
            paths = here + ways[:, None] * np.linspace(0.1, 1, 30)
            is_clear = self.walls.clearance(paths.ravel()).reshape(paths.shape).min(axis=1) > 0.22
            goal = self._goals[base.number] = paths[(is_clear * abs(ways)).argmax(), -1]
            if not is_clear.any():
                goal = self._goals[base.number] = here
        turn = wrap(cmath.phase(goal - here) - base.pose.yaw)
        wanted = BaseVelocity(max(0.0, 1 - abs(turn) / 0.6), 4 * turn)
        return wanted.within(base.profile.max_speed, base.profile.max_turn_rate)


def _errors_and_bounds(estimator, true):
    """The position's bound is taken in the direction of its error."""
    pose, elongation = estimator.pose, estimator.elongation
    off, radius = complex(true.x - pose.x, true.y - pose.y), estimator.uncertainty - abs(elongation)
    far = cmath.rect(estimator.uncertainty, cmath.phase(off))
    way_in = Region(-elongation, elongation, radius).free_way(2 * far, -far / abs(far), 0.0)
    return (
        abs(off),
        2 * abs(far) - way_in,
        abs(wrap(true.yaw - pose.yaw)),
        estimator.yaw_uncertainty,
    )


def spun_clockwise(tour):
    """Have the lidar measure its beams in the reverse of their order, as an RPLIDAR does."""

    def read_scan():
        scan = tour.base.scan()
        last = scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1)
        step = -scan.angle_increment
        return replace(scan, angle_min=last, angle_increment=step, ranges=scan.ranges[::-1])

    tour.read_scan = read_scan
    return tour
