"""A robot's body as its roles use it: what it senses, which goals it seeks and avoids, its time."""

import math
from collections.abc import Sequence
from statistics import fmean

from swarm_spi.learning.fs.predicates import REWARDED
from swarm_spi.roles.skills import READY_CHANCE, RISKY_CHANCE, Skills
from swarm_spi.roles.tree import RoleSet, RoleTree

#: The pace is the mean of about this many of the latest actions.
PACE_ACTIONS = 8
#: Ticks in a step, until an action has been timed.
FIRST_PACE = 5.0
#: A body that has given no percept for this many steps cannot be counted on.
STOPPED_STEPS = 20


class StepClock:
    """Time in steps of work, by which every timeout of the roles is measured.

    An action may take a tick or a minute. A robot that works counts its actions. One that waits
    counts as many as its neighbours would have made.
    """

    def __init__(self) -> None:
        self.now = 0.0
        #: Whether an action is under way, and whether the last percept was the outcome of one.
        self.is_acting = self.has_acted = False
        self.ticks_since_percept = 0
        self._pace = self._percept_time = 0.0
        self._actions = 0

    @property
    def pace(self) -> float:
        """The ticks that an action takes, or 0 while that is unknown."""
        return max(self._pace, self._pace_if_it_ended()) if self.is_acting else self._pace

    def steps_in(self, ticks: float) -> float:
        return ticks / (self.pace or FIRST_PACE)

    def tick(self, paces: Sequence[float]) -> None:
        """``paces`` are the neighbours'."""
        self.ticks_since_percept += 1
        if not self.is_acting:
            if not self.has_acted and (known := [pace for pace in paces if 1 <= pace < math.inf]):
                self._pace = fmean(known)
            self.now += self.steps_in(1)

    def note_percept(self) -> None:
        if self.is_acting:
            self._pace, self._actions = self._pace_if_it_ended(), self._actions + 1
            self.now = max(self.now, self._percept_time + 1)
        self.is_acting, self.has_acted = False, self.is_acting
        self.ticks_since_percept, self._percept_time = 0, self.now

    def _pace_if_it_ended(self) -> float:
        change = max(self.ticks_since_percept, 1) - self._pace
        return self._pace + change / min(self._actions + 1, PACE_ACTIONS)


class Patience:
    """Runs out after some steps in which a forecast has not risen."""

    def __init__(self, clock: StepClock, steps: float) -> None:
        self._clock, self._steps = clock, steps
        self._since, self._highest = clock.now, 0.0

    def is_over(self, forecast: float = 0.0) -> bool:
        if forecast > self._highest:
            self._since, self._highest = self._clock.now, forecast
        return self._clock.now - self._since >= self._steps


class Worker:
    """Goals are given by the numbers of their roles."""

    def __init__(self, tree: RoleTree, skills: Skills, clock: StepClock) -> None:
        self.clock = clock
        self.actions = range(len(tree.vocabulary.spaces.actions))
        self.percepts = 0
        #: The goals that the last percept meets, and those of them that it has brought about.
        self.met: RoleSet = 0
        self.reached: RoleSet = 0
        self._tree, self._skills = tree, skills
        self._goals = [tree.vocabulary.parse(goal) for goal in tree.goals]
        self._lasting: RoleSet = 0
        self._forecasts: dict[int, float] = {}
        self._chances: dict[int, list[float]] = {}

    def sense(self, observation: Sequence[int], reward: float, ended: bool) -> None:
        vocabulary = self._tree.vocabulary
        rewarded = self._skills.sense(observation, reward, ended)
        fields = vocabulary.fields(observation)

        def met(rewarded: bool) -> RoleSet:
            goals = enumerate(self._goals)
            return sum(
                1 << role for role, goal in goals if vocabulary.meets(goal, fields, rewarded)
            )

        # A sensor's value is news only when it appears, but every reward is.
        before, self._lasting = self._lasting, met(False)
        self.met = met(True) if rewarded else self._lasting
        self.reached = self.met & ~before
        self.percepts += 1
        self._forecasts, self._chances = {}, {}
        self.clock.note_percept()

    @property
    def is_working(self) -> bool:
        """False once no percept has come for long, as when an operator has stopped the robot."""
        return self.clock.steps_in(self.clock.ticks_since_percept) < STOPPED_STEPS

    def is_state(self, role: int) -> bool:
        """Whether the goal is made of sensor values alone."""
        return REWARDED not in self._goals[role]

    def meets(self, role: int) -> bool:
        return bool(self.met >> role & 1)

    def forecast(self, role: int) -> float:
        if role not in self._forecasts:
            forecast = self._skills.forecast(self._tree.goals[role]) if self.percepts else 0.0
            self._forecasts[role] = min(max(forecast, 0.0), 1.0)
        return self._forecasts[role]

    def last_forecast(self, role: int) -> float:
        """A status reads this, since a new forecast may induce rules."""
        return self._forecasts.get(role, 0.0)

    def is_ready(self, role: int) -> bool:
        """Whether one action will reach the goal afresh."""
        return not self.meets(role) and max(self._chances_of(role)) >= READY_CHANCE

    def risks(self, avoided: RoleSet, allowed: RoleSet) -> set[int]:
        """The actions that may reach a goal that is to be avoided."""
        goals, members = self._tree.goals, self._tree.members
        permitted = {goals[role] for role in members(allowed)}
        return {
            action
            for role in members(avoided)
            if goals[role] not in permitted
            for action, chance in enumerate(self._chances_of(role))
            if chance >= RISKY_CHANCE
        }

    def act(self, role: int, barred: frozenset[int]) -> int:
        """An action toward the goal. It is none of ``barred``, unless all of them are."""
        self.clock.is_acting = True
        self.forecast(role)
        possible = len(barred) < len(self.actions)
        return self._skills.act(self._tree.goals[role], barred if possible else frozenset())

    def _chances_of(self, role: int) -> list[float]:
        if role not in self._chances:
            goal = self._tree.goals[role]
            self._chances[role] = [self._skills.chance(goal, action) for action in self.actions]
        return self._chances[role]
