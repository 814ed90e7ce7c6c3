"""The commands with which a controller drives a robot that has wheels."""

from dataclasses import dataclass
from typing import Literal

from swarm_spi.geometry import Velocity


@dataclass(frozen=True, slots=True)
class Twist:
    """Metres a second forward, and radians a second anticlockwise."""

    speed: float
    turn: float


@dataclass(frozen=True, slots=True)
class GoTo:
    """Find a way to this place around walls and robots, and then face ``yaw`` if it is given."""

    x: float
    y: float
    yaw: float | None = None

    @classmethod
    def of(cls, place: complex, yaw: float | None = None) -> "GoTo":
        """From a place that is given as x + iy."""
        return cls(place.real, place.imag, yaw)


DriveCommand = Velocity | Twist | GoTo
#: How a ``GoTo`` is getting on. A robot with any other command, or none, is idle.
Navigation = Literal["idle", "under way", "arrived", "no way", "too unsure", "stopped"]
