"""How a robot's own body reaches the goal that a role gives it."""

import random
from collections import deque
from collections.abc import Collection, Sequence
from functools import cache
from itertools import pairwise
from typing import Protocol, runtime_checkable

from swarm_spi.learning.fs import FS
from swarm_spi.tasks import STAY

#: An action with this chance of reaching a goal that is to be avoided is not taken.
RISKY = 0.3
#: An action with this chance of reaching the robot's own goal is worth waiting with.
POISED = 0.5
#: Steps for which an action that led up to a barred one is not repeated in the same situation.
TRAIL = 12


class Skills(Protocol):
    """Goals are texts, such as ``has_pill and food ahead``."""

    def sense(self, observation: Sequence[int], reward: float) -> None: ...

    def forecast(self, goal: str) -> float:
        """From 0 to 1: the higher, the surer and sooner."""

    def act(self, goal: str, avoid: Collection[str], wait: bool) -> int:
        """An action toward the goal, and to none of ``avoid``. With ``wait``, stop one short."""


class Script(Skills, Protocol):
    #: The root's sub-goals, in order.
    plan: list[str]


@runtime_checkable
class Coordinated(Protocol):
    """A task that has a hand-written yardstick for its roles."""

    def coordinator(self, seed: int, rng: random.Random) -> Script: ...


class LearnedSkills:
    def __init__(self, learner: FS) -> None:
        self._learner = learner
        self._parse = cache(learner.vocabulary.parse)
        self._actions = range(len(learner.spaces.actions))
        self._view: tuple[int, ...] = ()
        #: The latest steps: what was sensed, the action, and whether any action was barred.
        self._trail: deque[tuple[tuple[int, ...], int, bool]] = deque(maxlen=TRAIL)

    def sense(self, observation: Sequence[int], reward: float) -> None:
        self._learner.sense(observation, reward)
        self._view = tuple(observation)

    def forecast(self, goal: str) -> float:
        return self._learner.forecast(self._parse(goal))

    def act(self, goal: str, avoid: Collection[str], wait: bool) -> int:
        if self._reaching([goal], POISED):
            self._trail.clear()
            if wait:
                return STAY
        barred = self._reaching(avoid, RISKY)
        # The learner's plans know nothing of what is barred, and can lead to it over and over.
        futile = barred.union(
            action
            for (view, action, _), (_, _, blocked) in pairwise(self._trail)
            if blocked and view == self._view
        )
        shunned = futile if len(futile) < len(self._actions) else barred
        action = self._learner.act(self._parse(goal), shunned)
        self._trail.append((self._view, action, bool(barred)))
        return action

    def _reaching(self, goals: Collection[str], least: float) -> frozenset[int]:
        chance = self._learner.chance
        return frozenset(
            action
            for goal in map(self._parse, goals)
            for action in self._actions
            if chance(goal, action) >= least
        )
