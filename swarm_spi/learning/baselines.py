"""Yardsticks that learn nothing."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from swarm_spi.learning.learner import Learner, Observation, Spaces


@dataclass(frozen=True)
class NoSettings:
    pass


class Random(Learner):
    def __init__(self, spaces: Spaces, settings: NoSettings, seed: int) -> None:
        self.spaces = spaces
        self._random = random.Random(seed)

    def step(self, observation: Observation, reward: float) -> int:
        return self._random.randrange(len(self.spaces.actions))


class Scripted(Learner):
    """Follows a policy that the task supplies."""

    def __init__(self, spaces: Spaces, policy: Callable[[Observation], int]) -> None:
        self.spaces = spaces
        self._policy = policy

    def step(self, observation: Observation, reward: float) -> int:
        return self._policy(observation)
