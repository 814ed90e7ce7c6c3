"""What a robot tells its neighbours about its choice."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Intention:
    """``msg/Intention.msg`` describes each field."""

    station: int
    arrival: int
    departure: int
