"""The robot's outline against the points that its lidar sees, both in the base frame."""

import math

import numpy as np
from numpy.typing import NDArray

from swarm_spi.body.frames import Points
from swarm_spi.body.profile import Profile


def covered(profile: Profile, points: Points) -> NDArray[np.bool_]:
    """Which points lie within the chassis."""
    if profile.shape == "round":
        return np.abs(points) < profile.radius
    along = np.abs(points.real - profile.offset) < profile.length / 2
    return along & (np.abs(points.imag) < profile.width / 2)


def free_run(profile: Profile, points: Points, direction: float) -> float:
    """Metres that the robot can drive forward (+1) or back (−1) before it meets something.

    An obstacle is met when it touches the chassis or comes too near for the lidar to see.
    One stray return is not an obstacle.
    """
    path = points[(points.real * direction > 0) & (np.abs(points.imag) < profile.half_width)]
    if len(path) < 2:
        return math.inf

    def arc(radius: float) -> NDArray[np.float64]:
        return np.asarray(np.sqrt(np.maximum(radius**2 - path.imag**2, 0)))

    box = profile.length / 2 + profile.offset * direction
    chassis = arc(profile.radius) if profile.shape == "round" else box
    blind = profile.lidar.x * direction + arc(profile.lidar.min_range)
    return float(np.partition(path.real * direction - np.maximum(chassis, blind), 1)[1])


def can_turn(profile: Profile, points: Points, direction: float) -> bool:
    """Whether the corners stay clear for the next part of a turn left (+1) or right (−1)."""
    near = points[np.abs(points) < profile.radius]
    return all(
        np.count_nonzero(covered(profile, near * np.exp(-1j * direction * angle))) < 2
        for angle in (0.15, 0.3, 0.45, 0.6)
    )
