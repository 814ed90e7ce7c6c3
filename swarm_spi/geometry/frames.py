"""Poses and points carried from one frame to another."""

import math

import numpy as np
from numpy.typing import NDArray

from swarm_spi.geometry import Pose

#: Points of the plane as complex numbers x + iy, so that a rotation is a product.
Points = NDArray[np.complex128]
ORIGIN = Pose(0.0, 0.0, 0.0)


def wrap(angle: float) -> float:
    """The same angle between −π and π."""
    return math.remainder(angle, math.tau)


def length(step: Pose) -> float:
    return math.hypot(step.x, step.y)


def is_finite(pose: Pose) -> bool:
    return math.isfinite(pose.x + pose.y + pose.yaw)


def compose(pose: Pose, step: Pose) -> Pose:
    """Where a robot at ``pose`` is after ``step``, which is given in its own frame."""
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    x, y = pose.x + cos * step.x - sin * step.y, pose.y + sin * step.x + cos * step.y
    return Pose(x, y, wrap(pose.yaw + step.yaw))


def between(pose: Pose, other: Pose) -> Pose:
    """``other`` as seen from ``pose``: the step that ``compose`` needs to get there."""
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    x, y = other.x - pose.x, other.y - pose.y
    return Pose(cos * x + sin * y, cos * y - sin * x, wrap(other.yaw - pose.yaw))


def from_frame(pose: Pose, points: Points) -> Points:
    """Where the points lie that a robot at ``pose`` has in its own frame."""
    return points * complex(math.cos(pose.yaw), math.sin(pose.yaw)) + complex(pose.x, pose.y)


def to_frame(pose: Pose, points: Points) -> Points:
    """The points in the frame of a robot at ``pose``: the inverse of ``from_frame``."""
    return (points - complex(pose.x, pose.y)) * complex(math.cos(pose.yaw), -math.sin(pose.yaw))
