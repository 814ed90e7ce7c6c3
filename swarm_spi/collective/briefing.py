"""What robots tell each other about their roles. The files in ``msg/`` describe each field."""

from dataclasses import dataclass

#: The bound on ``tallies``. One result changes about this many.
MOST_TALLIES = 4


@dataclass(frozen=True, slots=True)
class Duty:
    robot: int
    request: int
    role: int
    helper: bool
    job: int


@dataclass(frozen=True, slots=True)
class Tally:
    hits: int
    trials: int
    misses: int
    role: int
    plan: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Briefing:
    chart: int
    boot: int
    serial: int
    held: int
    job: int
    result: int
    superior: int
    request: int
    forecast: float
    fits: int
    reserved: int
    duties: tuple[Duty, ...]
    tallies: tuple[Tally, ...]
