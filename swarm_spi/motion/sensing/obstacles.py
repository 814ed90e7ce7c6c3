"""What is near the robot, including what its lidar can no longer see.

A lidar reads nothing nearer than its ``min_range``. That circle is its blind zone, and it reaches
beyond a small robot's body. A beam that hits something there gives no return, just as a beam that
hits nothing does. So returns are carried into the blind zone by odometry, and the whole zone counts
as occupied at first. A point is dropped once it is in plain view, or a beam returns from beyond it.
A moving lidar skips a slice of the scene in each revolution, so in motion that takes two scans.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import Points, between, from_frame, length, to_frame
from swarm_spi.motion.profile import Profile, gaps

#: A scan is summarised in this many equal sectors, each of which holds at least one beam.
SECTORS = 72
#: Metres: three standard deviations of a range.
NOISE = 0.03
#: Metres between points that are kept.
GRAIN = 0.005


def sector_of(rays: Points) -> NDArray[np.intp]:
    return np.floor(np.angle(rays) * (SECTORS / math.tau)).astype(np.intp) % SECTORS


def sector_ranges(points: Points) -> NDArray[np.float64]:
    """The mean range in each sector, or NaN."""
    sectors = sector_of(points)
    returns = np.bincount(sectors, minlength=SECTORS)
    sums = np.bincount(sectors, np.abs(points), SECTORS)
    return np.asarray(sums / np.where(returns, returns, np.nan))


class ObstacleMemory:
    """Holds its points in the odometry's frame, in which all poses here are given."""

    def __init__(self, profile: Profile, pose: Pose) -> None:
        self._profile, self._lidar = profile, profile.lidar
        # Nothing further from the axle can be reached within a second.
        self._reach = profile.radius + profile.max_speed
        self._latest = self._remembered = self._missed_once = np.empty(0, complex)
        self._scanned_at = pose
        steps = np.linspace(-1, 1, 33) * self._lidar.min_range
        grid = (steps + 1j * steps[:, None]).astype(complex).ravel()
        blind: Points = grid[np.abs(grid) <= self._lidar.min_range] + self._lidar.x
        self._unknown = from_frame(pose, blind[gaps(profile, blind) > 0])

    def around(self, pose: Pose) -> Points:
        """Every point that may be an obstacle, in the frame of a robot at ``pose``."""
        kinds = self._latest, self._remembered, self._missed_once, self._unknown
        return to_frame(pose, np.concatenate(kinds))

    def assume_free(self, pose: Pose, radius: float) -> None:
        """Take the floor around the axle to be free, except where something has been seen."""
        if len(self._unknown):
            self._unknown = self._unknown[np.abs(to_frame(pose, self._unknown)) > radius]

    def on_scan(self, points: Points, poses: Sequence[Pose]) -> None:
        """``points`` are in beam order. Each may have been seen from any of the recent poses."""
        rays = _smooth(points - self._lidar.x)
        free = np.full(SECTORS, np.inf)
        np.minimum.at(free, sector_of(rays), np.abs(rays))
        free[np.isinf(free)] = free[sector_of(_holes(rays))] = 0
        free = _with_neighbours(free).min(axis=0)
        earlier = self._remembered
        if self._travel(self._scanned_at, poses[-1]) > GRAIN:  # Scans at rest only add up noise.
            earlier, self._scanned_at = np.concatenate([earlier, self._latest]), poses[-1]
        points = np.concatenate([earlier, self._missed_once])
        hidden = self._is_hidden(points, free, poses)
        self._remembered = _thin(points[hidden])
        if self._travel(poses[0], poses[-1]) > NOISE / 2:
            self._missed_once = earlier[~hidden[: len(earlier)]]
        else:
            self._missed_once = earlier[:0]
            self._unknown = self._unknown[self._is_hidden(self._unknown, free, poses)]
        near = np.concatenate([rays, *self._hidden_walls(rays)]) + self._lidar.x
        near = near[(np.abs(near) < self._reach) & (gaps(self._profile, near) > 0)]
        self._latest = _thin(np.concatenate([from_frame(pose, near) for pose in poses]))

    def _travel(self, start: Pose, end: Pose) -> float:
        """The most metres by which a near point moves, as the robot sees it."""
        step = between(start, end)
        return length(step) + abs(step.yaw) * self._reach

    def _is_hidden(
        self, points: Points, free: NDArray[np.float64], poses: Sequence[Pose]
    ) -> NDArray[np.bool_]:
        if not len(points):
            return np.zeros(0, bool)
        seen = np.array([to_frame(pose, points) for pose in poses])
        rays, blind = seen - self._lidar.x, self._lidar.min_range
        ranges = np.abs(rays)
        in_view = ranges > blind + NOISE / 2
        passed = free[sector_of(rays)] > np.maximum(ranges + NOISE / 2, blind + NOISE)
        under_the_robot = gaps(self._profile, seen[-1]) < -NOISE
        return np.asarray(~(in_view | passed).all(axis=0) & ~under_the_robot)

    def _hidden_walls(self, rays: Points) -> list[Points]:
        """A surface that enters the blind zone and comes out again is taken to be straight."""
        before, at_edge = np.roll(rays, 1), np.abs(rays) < self._lidar.min_range + NOISE
        hidden = at_edge & np.roll(at_edge, 1) & (np.abs(rays - before) > NOISE)
        return [
            np.linspace(before[i], rays[i], 24, dtype=np.complex128) for i in np.flatnonzero(hidden)
        ]


def _holes(rays: Points) -> Points:
    """The directions in which two beams or more gave no return, as a thin post in the zone does."""
    turns = np.angle(np.roll(rays, -1) / rays)
    is_hole = np.abs(turns) > 2.5 * np.median(np.abs(turns)) if len(rays) else np.zeros(0, bool)
    holes: Points = (rays * np.exp(0.5j * turns))[is_hole]
    return holes


def _smooth(rays: Points) -> Points:
    """One stray return is not an obstacle, and neighbours on one surface share out their noise."""
    ranges = np.abs(rays)
    median = np.sort(_with_neighbours(ranges), axis=0)[1]
    three = _with_neighbours(median)
    smooth: Points = rays / ranges * np.where(abs(three - median) < NOISE, three, median).mean(0)
    return smooth


def _with_neighbours(ring: NDArray[np.float64]) -> NDArray[np.float64]:
    padded = np.concatenate([ring[-1:], ring, ring[:1]])
    return np.array([padded[:-2], ring, padded[2:]])


def _thin(points: Points) -> Points:
    return points[np.unique(np.round(points / GRAIN), return_index=True)[1]]
