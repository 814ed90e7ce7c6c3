"""Functional systems: section V of Vorobiev and Rovbo (2019).

A system has a goal, rules and subordinates. It asks the subordinates for forecasts, follows the
rule that promises most, and learns from the result. A forecast is the chance of reaching a goal,
discounted for every step that it takes. Nothing here blocks, so a subordinate may be a system on
the same body or one across a radio.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Protocol

from swarm_spi.learning.fs.predicates import REWARD, Conjunction

#: Stands in for a forecast that is zero or missing, so that any real one is preferred.
FAINT = 1e-30
#: Forecasts within this factor differ only by rounding.
TIE = 1.000001
#: Bounds what one system remembers of its choices.
MOST_CHOICES = 512


@dataclass(slots=True, eq=False)
class Regularity:
    """A ``Rule`` in the form that decides, with the counts behind it."""

    conditions: Conjunction
    subgoals: tuple[Conjunction, ...]
    actions: tuple[int, ...]
    goal: Conjunction
    hits: int
    trials: int
    #: The rule's forecast once its sub-goals are reached. Setting it to 0 withdraws the rule.
    promise: float

    @property
    def is_long_shot(self) -> bool:
        return 2 * self.hits < self.trials


_Choice = tuple[float, Regularity | None]


class Subordinate(Protocol):
    """What a system needs of one below it. Every call returns at once."""

    def forecast(self) -> float | None:
        """The latest forecast, from 0 to 1, or None if there is none."""

    def pursue(self, request: int) -> None:
        """Start on the goal, dropping any earlier request."""

    def result(self, request: int) -> bool | None:
        """Whether that request reached the goal, or None if it is too early to say.

        It is asked every step for as long as the request is wanted.
        """


class Rulebook(Protocol):
    """Where a system's rules come from, and where its results go."""

    @property
    def rules(self) -> Sequence[Regularity]:
        """The rules to choose from, the greatest promise first."""

    def review(self, rule: Regularity, achieved: bool) -> None:
        """Learn from a rule that was carried out to its end."""


@dataclass(slots=True)
class Body:
    """What the systems on one robot sense, and the one action that they may choose each step."""

    time: int = 0
    situation: Conjunction = 0
    #: Actions that no rule may take now.
    barred: frozenset[int] = frozenset()
    #: This step's choice: a rule and its action.
    choice: tuple[Regularity, int] | None = None
    #: The rule whose action was carried out in the step before.
    followed: Regularity | None = None


@dataclass(slots=True)
class _Attempt:
    rule: Regularity
    #: How many of the rule's sub-goals are reached, and how many of its actions taken.
    reached: int = 0
    acted: int = 0
    #: The request that is out for the next sub-goal, or 0.
    request: int = 0


class FunctionalSystem:
    """Pursues one goal. It is itself a ``Subordinate``, and works whenever ``result`` is polled.

    It gives up on a request when its forecast has not risen for ``patience`` steps.
    """

    def __init__(
        self,
        goal: Conjunction,
        rulebook: Rulebook,
        subordinates: Mapping[Conjunction, Subordinate],
        body: Body,
        patience: int,
    ) -> None:
        self.goal = goal
        self.rulebook = rulebook
        self.subordinates = subordinates
        self._body = body
        self._patience = patience
        self._request = 0
        self._result: bool | None = False
        self._attempt: _Attempt | None = None
        self._requests_made = 0
        self._started = self._polled = self._progressed = -1
        self._high = 0.0
        #: The latest choice, and the time and bars for which it was made.
        self._choice: _Choice = 0.0, None
        self._chosen: tuple[int, frozenset[int]] | None = None
        self._relevant: Conjunction | None = None
        self._choices: dict[Conjunction, _Choice] = {}

    def forecast(self) -> float:
        goal = self.goal
        if self._body.situation & goal == goal and not goal & REWARD:
            return 1.0
        return self.choose()[0]

    def choose(self) -> _Choice:
        """The best forecast among the rules that apply now, and the rule that makes it."""
        body = self._body
        if self._relevant is None or body.barred:
            key = body.time, body.barred
            if key != self._chosen:
                self._chosen, self._choice = key, self._weigh()
            return self._choice
        view = body.situation & self._relevant
        if not (choice := self._choices.get(view)):
            if len(self._choices) >= MOST_CHOICES:
                self._choices.clear()
            choice = self._choices[view] = self._weigh()
        return choice

    def depend_on(self, relevant: Conjunction) -> None:
        """Until the next call, the rules are fixed and no other predicate sways a forecast.

        That can hold only with every subordinate on this body. It lets choices be remembered.
        """
        self._relevant, self._choices, self._chosen = relevant, {}, None

    def pursue(self, request: int) -> None:
        self._request, self._result, self._attempt = request, None, None
        self._started = self._progressed = self._body.time
        self._high = 0.0

    def result(self, request: int) -> bool | None:
        if request != self._request:
            return False
        if self._result is None:
            self._result = self._work()
        return self._result

    def _weigh(self) -> _Choice:
        body = self._body
        best, choice, situation = 0.0, None, body.situation
        for rule in self.rulebook.rules:
            value = rule.promise
            if value <= best:
                break
            if situation & rule.conditions == rule.conditions:
                for subgoal in rule.subgoals:
                    value *= self.subordinates[subgoal].forecast() or FAINT
                if value > best and not (rule.actions and rule.actions[0] in body.barred):
                    best, choice = value, rule
        return best, choice

    def _work(self) -> bool | None:
        body = self._body
        # A reward counts only if it came after the request.
        achieved = body.situation & self.goal == self.goal and not (
            self.goal & REWARD and body.time == self._started
        )
        if self._polled != body.time:
            self._polled = body.time
            if self._attempt:
                self._review(self._attempt, achieved)
        if achieved:
            return True
        value = self._follow(self._attempt) if self._attempt else 0.0
        best, rule = self.choose()
        if rule and best > value * TIE:
            self._attempt = _Attempt(rule)
            value = self._follow(self._attempt)
        if value > self._high:
            self._high, self._progressed = value, body.time
        return None if body.time - self._progressed < self._patience else False

    def _review(self, attempt: _Attempt, achieved: bool) -> None:
        """Compare what the last action brought with what its rule foretold."""
        if achieved and not attempt.rule.actions:
            self.rulebook.review(attempt.rule, True)
        elif self._body.followed is attempt.rule:
            attempt.acted += 1
            if attempt.acted == len(attempt.rule.actions):
                self.rulebook.review(attempt.rule, achieved)
                self._attempt = None

    def _follow(self, attempt: _Attempt) -> float:
        """Take the rule as far as it goes this step; return the forecast for the rest of it."""
        rule, body = attempt.rule, self._body
        applies = attempt.acted or body.situation & rule.conditions == rule.conditions
        if not (applies and rule.promise):
            return self._drop()
        while attempt.reached < len(rule.subgoals):
            subordinate = self.subordinates[rule.subgoals[attempt.reached]]
            if not attempt.request:
                attempt.request = self._requests_made = self._requests_made + 1
                subordinate.pursue(attempt.request)
            result = subordinate.result(attempt.request)
            if result is None:
                value = rule.promise
                for subgoal in rule.subgoals[attempt.reached :]:
                    value *= self.subordinates[subgoal].forecast() or FAINT
                return value
            if not result:
                return self._drop()
            attempt.reached, attempt.request = attempt.reached + 1, 0
        if not rule.actions:
            # Had the sub-goals brought the goal about, ``_work`` would have returned by now.
            self.rulebook.review(rule, False)
            return self._drop()
        action = rule.actions[attempt.acted]
        needed = 0 if attempt.acted else reduce(or_, rule.subgoals, 0)
        if body.situation & needed != needed or action in body.barred:
            return self._drop()
        body.choice = rule, action
        return rule.promise

    def _drop(self) -> float:
        self._attempt = None
        return 0.0
