"""A task says what a robot senses and can do; its world says what happens."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from swarm_spi.common.errors import SettingError
from swarm_spi.geometry import Pose
from swarm_spi.learning import Range, Spaces
from swarm_spi.learning.learner import Observation

Policy = Callable[[Observation], int]
#: In place of an action: do nothing this step.
STAY = -1


class World(ABC):
    """One run's physical world. Robots are numbered from 0, in the scenario's order."""

    @abstractmethod
    def observe(self, robot: int) -> tuple[Any, ...]:
        """For each sensor, the number of its value or, for a ``Range``, its reading."""

    @abstractmethod
    def act(self, robot: int, action: int) -> None:
        """Carry out one action."""

    @abstractmethod
    def collect(self, robot: int) -> float:
        """The reward that the robot has earned since it last collected."""

    @abstractmethod
    def pose(self, robot: int) -> Pose:
        """Where the robot is, which decides whom its radio reaches."""

    def terminated(self, robot: int) -> bool:
        """Whether the robot's episode has ended with its last step, as by success or failure."""
        return False

    def truncated(self, robot: int) -> bool:
        """Whether the episode is cut off here, as by a time limit, although it could go on."""
        return False

    def reset(self, robot: int) -> None:  # noqa: B027
        """Begin the robot's next episode. This takes the place of its next action."""

    def place(self, robot: int, pose: Pose) -> None:  # noqa: B027
        """A robot that drives has said where it is."""

    def measures(self) -> Mapping[str, float]:
        """Up to eight figures of the task's own, by name, to report beside the reward."""
        return {}


@dataclass(frozen=True)
class Task(ABC):
    """Subclass it to say what robots sense and can do. In a frozen dataclass, the fields are the
    keys under ``task`` in a scenario.
    """

    #: Whether its actions are behaviours on wheels, so that a learner's robot may also be driven.
    drives_freely: ClassVar[bool] = False

    @property
    @abstractmethod
    def sensors(self) -> Mapping[str, Sequence[str] | Range]:
        """Each sensor's name and the names of its values, or the ``Range`` of a number."""

    @property
    @abstractmethod
    def actions(self) -> Sequence[str]:
        """Each action's name."""

    @property
    def world_spaces(self) -> Spaces:
        """What passes between a robot and the world. A robot may add sensors of its own."""
        return Spaces.of(self.sensors, self.actions)

    def world(self, starts: Sequence[Pose | None], seed: int) -> World:
        """A fresh world with one robot per start; None starts anywhere."""
        raise SettingError(("task",), "has no simulated world; your own node gives its percepts")

    def check_starts(self, starts: Sequence[Pose | None]) -> None:  # noqa: B027
        """Raise ``SettingError``, keyed from ``robots`` down, if the robots cannot start so."""

    def script(self, rng: random.Random) -> Policy:
        """A hand-written policy, as a baseline for the learners."""
        raise SettingError(("learner", "name"), "this task has no script; choose another learner")
