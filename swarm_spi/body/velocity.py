"""Velocities: the one that leads to a pose, and the part of one that is safe."""

import math
from dataclasses import dataclass

from swarm_spi.body.frames import Points, between, wrap
from swarm_spi.body.outline import can_turn, free_run
from swarm_spi.body.profile import Profile
from swarm_spi.geometry import Pose

#: A TurtleBot 3 truncates commands to 0.01, so nothing slower than these is ever asked of it.
LEAST_SPEED, LEAST_TURN_RATE = 0.02, 0.05
#: Metres kept from an obstacle, and seconds kept from that point. The seconds cover the age of
#: a scan at 5 Hz, the command's delay and braking.
STANDOFF, HEADWAY = 0.03, 0.6
#: Metres ahead at which a robot aims to rejoin its line.
LOOKAHEAD = 0.15


@dataclass(frozen=True, slots=True)
class Velocity:
    speed: float  #: metres a second, forward
    turn_rate: float  #: radians a second, anticlockwise


STILL = Velocity(0.0, 0.0)


def steer(pose: Pose, target: Pose) -> Velocity:
    """Follow the line through ``target`` along its heading, forward or back. ``STILL`` there."""
    off = between(target, pose)
    if abs(off.x) < 0.01 or (abs(off.x) < 0.02 and abs(off.yaw) > 0.3):
        return STILL if abs(off.yaw) < 0.015 else Velocity(0.0, _turn_by(-off.yaw))
    direction = math.copysign(1, -off.x)
    slant = -direction * math.atan(off.y / LOOKAHEAD) * min(1, abs(off.x) / 0.05)
    error = wrap(slant - off.yaw)
    if abs(error) > 0.4:
        return Velocity(0.0, _turn_by(error))
    speed = _approach(abs(off.x), gain=2.5, braking=0.4) * (1 - abs(error) / 0.5)
    return Velocity(direction * max(speed, LEAST_SPEED), 3 * error)


def restrain(wanted: Velocity, profile: Profile, points: Points) -> Velocity:
    """``wanted`` within the profile's limits, and slow enough to stop short of the points."""
    direction = math.copysign(1, wanted.speed)
    clear = (free_run(profile, points, direction) - STANDOFF) / HEADWAY
    speed = min(abs(wanted.speed), profile.max_speed, clear if clear >= LEAST_SPEED else 0.0)
    turn_rate = max(-profile.max_turn_rate, min(wanted.turn_rate, profile.max_turn_rate))
    if not can_turn(profile, points, math.copysign(1, turn_rate)):
        turn_rate = 0.0
    return Velocity(direction * speed if speed else 0.0, turn_rate)


def _turn_by(angle: float) -> float:
    return math.copysign(max(_approach(abs(angle), gain=3, braking=2), LEAST_TURN_RATE), angle)


def _approach(left: float, gain: float, braking: float) -> float:
    """The rate at which to close a gap: brake evenly, then ease in so that delay does no harm."""
    return min(math.sqrt(2 * braking * left), gain * left)
