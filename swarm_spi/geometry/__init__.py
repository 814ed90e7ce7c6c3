"""Positions in the world frame, which is the map's (REP 103 units)."""

from dataclasses import dataclass

from swarm_spi.settings import REQUIRED, setting

#: A column and a row of the grid.
Cell = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Pose:
    """A position on the map, and a heading anticlockwise from the x axis."""

    x: float = setting(REQUIRED, "Metres along the map's x axis, or from the grid's outer corner.")
    y: float = setting(REQUIRED, "Metres along the map's y axis, or from the grid's outer corner.")
    yaw: float = setting(0.0, "Radians anticlockwise from the x axis.")


@dataclass(frozen=True, slots=True)
class Velocity:
    """Metres a second along the world's axes. Velocities can be added and scaled."""

    x: float
    y: float

    @classmethod
    def of(cls, vector: complex) -> "Velocity":
        """From x + iy. ``complex(velocity)`` is the inverse."""
        return cls(vector.real, vector.imag)

    def __complex__(self) -> complex:
        return complex(self.x, self.y)

    def __add__(self, other: "Velocity") -> "Velocity":
        return Velocity(self.x + other.x, self.y + other.y)

    def __mul__(self, factor: float) -> "Velocity":
        return Velocity(factor * self.x, factor * self.y)

    __rmul__ = __mul__
