"""The safety filter between any controller and the base."""

import math

from swarm_spi.body.profile import Profile
from swarm_spi.body.senses import Scan, Senses
from swarm_spi.body.velocity import STILL, Velocity, restrain
from swarm_spi.geometry import Pose

#: Seconds for which a command holds. Short enough to stop within 0.5 s of a controller's death.
COMMAND_LIFE = 0.3


class Guard:
    """Feed it what arrives, and send ``velocity(now)`` to the base about 20 times a second."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._senses = Senses(profile)
        self._commands: dict[bool, tuple[Velocity, float]] = {}
        #: Why the last ``velocity`` held the robot back, or None.
        self.stopped: str | None = None

    def on_scan(self, scan: Scan, now: float) -> None:
        self._senses.on_scan(scan, now)

    def on_odometry(self, pose: Pose, stamp: float, now: float) -> None:
        self._senses.on_odometry(pose, stamp, now)

    def on_command(self, velocity: Velocity, now: float, *, manual: bool = False) -> None:
        """A manual command, as from teleop, overrides the others while it holds."""
        self._commands[manual] = velocity, now

    def is_manual(self, now: float) -> bool:
        return True in self._fresh(now)

    def sensor_problem(self, now: float) -> str | None:
        return self._senses.problem(now)

    def velocity(self, now: float) -> Velocity:
        velocity, self.stopped = self._filter(now)
        return velocity

    def _fresh(self, now: float) -> dict[bool, Velocity]:
        return {k: v for k, (v, at) in self._commands.items() if abs(now - at) <= COMMAND_LIFE}

    def _filter(self, now: float) -> tuple[Velocity, str | None]:
        if problem := self._senses.problem(now):
            return STILL, problem
        if not (fresh := self._fresh(now)):
            return STILL, "commands are stale" if self._commands else "no command yet"
        wanted = fresh[max(fresh)]
        if not math.isfinite(wanted.speed + wanted.turn_rate):
            return STILL, "the command is not a number"
        safe = restrain(wanted, self._profile, self._senses.points)
        if wanted.speed and not safe.speed:
            return safe, "an obstacle is " + ("ahead" if wanted.speed > 0 else "behind")
        if wanted.turn_rate and not safe.turn_rate:
            return safe, "there is no room to turn"
        return safe, None
