"""How a robot's own body reaches a goal: by its learner's rules, or by a task's script."""

import random
from collections import Counter, deque
from collections.abc import Sequence
from functools import cache
from statistics import median_low
from typing import Protocol, runtime_checkable

from swarm_spi.learning.fs import FS
from swarm_spi.learning.fs.records import as_recorded
from swarm_spi.tasks import STAY

#: An action with this chance of reaching a goal that is to be avoided is not taken.
RISKY_CHANCE = 0.3
#: A robot is one step from its goal when an action has this chance of reaching it.
READY_CHANCE = 0.5
#: This many of the latest steps are kept, to notice that the robot is going in circles.
HISTORY_STEPS = 20
#: On open floor a step may change nothing in view. This many such steps mean that it is blocked.
BLOCKED_STEPS = 5
#: The usual reward for waiting is the median of this many of the latest steps spent waiting.
WAITING_SAMPLES = 31


class Skills(Protocol):
    """Goals are texts, such as ``has_pill and food ahead``."""

    def sense(self, observation: Sequence[int], reward: float, ended: bool) -> bool:
        """Take in a percept, and say whether it meets the goal ``reward``."""

    def forecast(self, goal: str) -> float:
        """From 0 to 1. It is higher if the goal is more likely to be reached, or sooner."""

    def chance(self, goal: str, action: int) -> float:
        """The probability that this one action, taken now, reaches the goal."""

    def act(self, goal: str, barred: frozenset[int]) -> int:
        """An action toward the goal. Not all actions are barred."""


class Script(Skills, Protocol):
    #: The root's sub-goals, in order.
    plan: list[str]


@runtime_checkable
class Coordinated(Protocol):
    """A task that has a scripted baseline for its roles."""

    def coordinator(self, seed: int, rng: random.Random) -> Script: ...


class LearnedSkills:
    def __init__(self, learner: FS) -> None:
        self._learner = learner
        self._parse = cache(learner.vocabulary.parse)
        self._actions = range(len(learner.spaces.actions))
        self._view: tuple[int, ...] = ()
        self._action = STAY
        #: The steps since the goal was last within reach: a view, the action, and the next view.
        self._history: deque[tuple[tuple[int, ...], int, tuple[int, ...]]] = deque(
            maxlen=HISTORY_STEPS
        )
        self._waiting_rewards: deque[float] = deque(maxlen=WAITING_SAMPLES)

    def sense(self, observation: Sequence[int], reward: float, ended: bool) -> bool:
        self._learner.sense(observation, reward, ended)
        before, self._view = self._view, tuple(observation)
        action, self._action = self._action, STAY
        experience, reward = self._learner.experience, as_recorded(reward)
        if action != STAY:
            self._history.append((before, action, self._view))
            return reward > experience.high
        # The learner has no record of waiting, which may spare a cost that every action has.
        self._waiting_rewards.append(reward)
        return (
            reward > experience.high
            and reward - median_low(self._waiting_rewards) > experience.high - experience.usual
        )

    def forecast(self, goal: str) -> float:
        return self._learner.forecast(self._parse(goal))

    def chance(self, goal: str, action: int) -> float:
        return self._learner.chance(self._parse(goal), action)

    def act(self, goal: str, barred: frozenset[int]) -> int:
        if any(self.chance(goal, action) >= READY_CHANCE for action in self._actions):
            self._history.clear()
        looping = barred | self._looping()
        excluded = looping if len(looping) < len(self._actions) else barred
        self._action = self._learner.act(self._parse(goal), excluded)
        return self._action

    def _looping(self) -> set[int]:
        """The actions with which the robot has lately been going in circles from this view.

        The learner's plans know nothing of what is barred, or of other robots that stand and wait.
        """
        view = self._view
        moves = Counter(
            (action, after) for before, action, after in self._history if before == view
        )
        return {
            a for (a, after), n in moves.items() if n >= (BLOCKED_STEPS if after == view else 2)
        }
