"""What every learner offers, and the words in which it is told about its robot.

A learner knows how many values each sensor takes and how many actions there are. Names serve only
to print rules: nothing may be inferred from them or from their order.
"""

import math
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import contains
from random import Random
from typing import Any, ClassVar, Protocol, runtime_checkable

#: For each sensor, the number of its value or, for a ``Range``, its reading.
Observation = Sequence[Any]
#: Readings and shared rewards are kept as 32-bit floats.
LARGEST_NUMBER = 3e38
#: A table of situations divides a ``Range`` into this many levels. Each bound is one more, since
#: a sensor that is saturated, such as a flat battery, often means something of its own.
LEVELS = 8
#: Values that follow their sensor's name, as in ``home ahead``.
DIRECTIONS = ("ahead", "behind", "left", "right", "north", "east", "south", "west")


@dataclass(frozen=True, slots=True)
class Range:
    """In place of a sensor's values, this makes it a number. Either bound may be infinite."""

    low: float
    high: float

    def __post_init__(self) -> None:
        if not self.low < self.high:
            raise ValueError(f"a Range needs low < high, not {self.low} and {self.high}")
        # Equal ranges must print alike, since checksums are taken of that.
        for key in "low", "high":
            bound = min(max(float(getattr(self, key)), -LARGEST_NUMBER), LARGEST_NUMBER)
            object.__setattr__(self, key, bound)

    @property
    def is_bounded(self) -> bool:
        return max(-self.low, self.high) < LARGEST_NUMBER


#: For each sensor, how many values it has; or its name and the names of its values.
Sensors = Sequence[int | Range] | Mapping[str, Sequence[str] | Range]


@dataclass(frozen=True, slots=True)
class Sensor:
    name: str
    values: tuple[str, ...] | Range

    @property
    def size(self) -> int:
        """How many values, or levels, it has."""
        return LEVELS + 2 if isinstance(self.values, Range) else len(self.values)

    def level(self, reading: float) -> int:
        """At which bound, or in which part of its range, a number lies. Others are as given."""
        if not isinstance(bounds := self.values, Range):
            return int(reading)
        if bounds.is_bounded:
            share = (reading - bounds.low) / (bounds.high - bounds.low)
        else:
            share = math.atan(reading) / math.pi + 0.5
        return 0 if share <= 0 else 1 + min(int(share * LEVELS), LEVELS)

    def phrase(self, value: int) -> str:
        """How a rule says that it has that value: ``food ahead``, ``has_pill``, ``s2=7``."""
        if isinstance(bounds := self.values, Range):
            low, high = (
                bounds.low + share * (bounds.high - bounds.low)
                if bounds.is_bounded
                else math.tan((share - 0.5) * math.pi)
                for share in ((value - 1) / LEVELS, value / LEVELS)
            )
            if not value:
                return f"{self.name} <= {high:.4g}"
            if value > LEVELS:
                return f"{self.name} >= {low:.4g}"
            above = f"{low:.4g} {'<=' if value > 1 else '<'} " * (bounds.is_bounded or value > 1)
            return above + self.name + f" < {high:.4g}" * (bounds.is_bounded or value < LEVELS)
        word = bounds[value]
        if bounds == ("no", "yes"):
            return self.name if value else f"not {self.name}"
        if word in DIRECTIONS:
            return f"{self.name} {word}"
        return f"{self.name}={word}" if word.isdecimal() else f"{word} {self.name}"

    def denial(self, value: int) -> str:
        """How it says that this sensor has some other value."""
        assert not isinstance(self.values, Range)
        word = self.values[value]
        if len(self.values) == 2:
            return self.phrase(1 - value)
        if word in DIRECTIONS:
            return f"{self.name} not {word}"
        if word == "nothing":
            return f"something {self.name}"
        return f"{self.name}!={word}" if word.isdecimal() else f"no {word} {self.name}"


@dataclass(frozen=True)
class Spaces:
    """A robot's sensors and actions."""

    sensors: tuple[Sensor, ...]
    actions: tuple[str, ...]

    @classmethod
    def of(cls, sensors: Sensors, actions: int | Sequence[str]) -> "Spaces":
        """From value counts and a number of actions, or from their names."""
        if not isinstance(sensors, Mapping):
            sensors = {
                f"s{i}": n if isinstance(n, Range) else list(map(str, range(n)))
                for i, n in enumerate(sensors)
            }
        if not isinstance(actions, Sequence):
            actions = [f"a{i}" for i in range(actions)]
        named = tuple(
            Sensor(name, v if isinstance(v, Range) else tuple(v)) for name, v in sensors.items()
        )
        if not actions or not all(sensor.values for sensor in named):
            raise ValueError("a learner needs an action, and each of its sensors a value")
        return cls(named, tuple(actions))

    def difference(self, other: "Spaces") -> str:
        """The first way in which these differ from the other's, in words; empty if none."""
        if len(self.sensors) != len(other.sensors):
            return f"{len(self.sensors)} sensors, not {len(other.sensors)}"
        for mine, theirs in zip(self.sensors, other.sensors, strict=True):
            if mine != theirs:
                return ", not ".join(
                    f"{s.name} {s.values if isinstance(s.values, Range) else list(s.values)}"
                    for s in (mine, theirs)
                )
        if self.actions != other.actions:
            return f"actions {list(self.actions)}, not {list(other.actions)}"
        return ""

    def levels(self, observation: Observation) -> tuple[int, ...]:
        """An observation for a learner that keeps a table."""
        return tuple(map(Sensor.level, self.sensors, observation))

    def split(self, observation: Observation) -> tuple[tuple[int, ...], tuple[float, ...]]:
        """The values of the sensors that have named ones, and the readings of the others."""
        if not self.has_numbers:
            return tuple(observation), ()
        pairs = list(zip(self.sensors, observation, strict=False))
        values = tuple(v for sensor, v in pairs if not isinstance(sensor.values, Range))
        return values, tuple(v for sensor, v in pairs if isinstance(sensor.values, Range))

    def join(self, values: Sequence[int], numbers: Sequence[float]) -> tuple[Any, ...]:
        """The observation that ``split`` took apart."""
        kinds = [isinstance(sensor.values, Range) for sensor in self.sensors]
        if (len(values), len(numbers)) != (due := (kinds.count(False), sum(kinds))):
            raise ValueError(
                f"got {len(values)} values and {len(numbers)} numbers, not {due[0]} and {due[1]}"
            )
        parts = iter(values), iter(numbers)
        return tuple(next(parts[kind]) for kind in kinds)

    @cached_property
    def has_numbers(self) -> bool:
        return any(isinstance(sensor.values, Range) for sensor in self.sensors)

    @cached_property
    def _codes(self) -> tuple[range, ...]:
        """The numbers of each sensor's values. A ``Range`` has none."""
        return tuple(
            range(0 if isinstance(s.values, Range) else len(s.values)) for s in self.sensors
        )

    def check(self, observation: Observation, reward: float) -> None:
        """Raise ``ValueError`` unless these sensors could have given this percept."""
        if len(observation) != len(self.sensors):
            raise ValueError(f"got {len(observation)} values for {len(self.sensors)} sensors")
        if all(map(contains, self._codes, observation)) and math.isfinite(reward):
            return
        for sensor, codes, value in zip(self.sensors, self._codes, observation, strict=True):
            if not codes:
                if not abs(value) <= LARGEST_NUMBER:
                    raise ValueError(f"sensor {sensor.name} takes a finite number, not {value}")
            elif value not in codes:
                raise ValueError(f"sensor {sensor.name} takes 0 to {codes[-1]}, not {value}")
        if not math.isfinite(reward):
            raise ValueError(f"the reward must be a finite number, not {reward}")


@dataclass(frozen=True, slots=True)
class Rule:
    """Under the conditions, reaching the sub-goals and then acting achieves the goal."""

    conditions: tuple[str, ...]
    subgoals: tuple[str, ...]
    actions: tuple[str, ...]
    goal: str
    probability: float
    support: int
    #: The reward to expect from following it, by which ``fs`` ranks its rules.
    forecast: float = 0.0
    #: The share of the learner's decisions that it makes.
    share: float = 0.0

    def __str__(self) -> str:
        premise = ", ".join((*self.conditions, *self.subgoals, *self.actions))
        ranked = f" forecast={self.forecast:.3g}" * bool(self.forecast)
        return f"{premise} -> {self.goal}  p={self.probability:.2f} n={self.support}{ranked}"


@dataclass(frozen=True)
class NoSettings:
    pass


class Learner(ABC):
    """Chooses actions and learns from what follows.

    ``rules``, ``last_rule`` and ``state`` must not affect anything that it does or says later.
    """

    #: A dataclass whose fields are the keys under ``learner`` in a scenario.
    Settings: ClassVar[type[Any]] = NoSettings

    def __init__(self, spaces: Spaces, settings: Any, seed: int) -> None:
        #: The task's ``Spaces``, and an instance of ``Settings``.
        self.spaces, self.settings = spaces, settings
        #: Draw all chance from this, so that runs repeat.
        self.random = Random(seed)

    @abstractmethod
    def step(self, observation: Observation, reward: float) -> int:
        """The next action. ``reward`` is what the previous action earned."""

    def end_episode(self, observation: Observation, reward: float) -> None:  # noqa: B027
        """Take the last outcome of an episode; the next ``step`` starts a new one."""

    def cut_episode(self, observation: Observation, reward: float) -> None:
        """The same for an episode that was stopped at a time limit, and could have gone on."""
        self.end_episode(observation, reward)

    def rules(self) -> list[Rule]:
        """The rules that decide, those of the top goal first."""
        return []

    def last_rule(self) -> Rule | None:
        """The rule behind the last action, or None if no rule chose it."""
        return None

    def pursuit(self) -> tuple[str, float]:
        """The goal that the last action served, and the chance of success, for the status."""
        return "", 0.0

    @property
    def signature(self) -> int:
        """32 bits that differ between learners whose experience must not mix."""
        return zlib.crc32(ascii((type(self).__name__, self.spaces)).encode())

    def state(self) -> dict[str, Any]:
        """What has been learned, as JSON values."""
        return {}

    def restore(self, state: Mapping[str, Any]) -> None:  # noqa: B027
        """Continue from a ``state``. A damaged one raises ``ValueError`` and changes nothing."""


@runtime_checkable
class SharesExperience(Protocol):
    """A learner whose evidence can be merged with another's.

    An experience is a short, self-contained record that only learners with the same
    ``signature`` can read. Whoever carries them sees to it that none is taken twice.
    """

    @property
    def signature(self) -> int:
        """32 bits that differ between learners whose experience must not mix."""

    def give(self) -> list[bytes]:
        """This learner's own experiences since the last call; only the latest if there are many."""

    def take(self, experiences: Sequence[bytes]) -> None:
        """Learn from others' experiences, skipping any that are malformed."""
