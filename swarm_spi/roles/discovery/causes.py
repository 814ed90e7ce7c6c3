"""Finds the events of one robot that lead to the reward of another.

An *effect* is a reward, or a change in a robot's sensors. It is explained by rules, whose
conditions are the robot's own sensors and action, and what other robots have lately done:

    reward   <- lamps=2, and another robot has just had `green pressed`
    lamps=2  <- lamps=1, and another robot has just had `red pressed`

A condition on the robot's own sensors is the next effect to explain. A condition on another robot
is a *cause*. Where a robot earns its reward by itself, no rule needs one.

Roles make robots act in step, which relates everything that they do. So in steps taken under roles,
the search is only for *triggers*: events at the very moment of a reward, or of a change that
several robots sense.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from swarm_spi.roles.discovery.events import Events, Flags
from swarm_spi.roles.discovery.history import Floats, Indices, Steps

#: The chance that any of the conditions that are tried for a rule passes the test by luck.
SIGNIFICANCE = 0.01
#: A condition must hold in this share of a rule's cases, and make the effect this many times as
#: likely. Robots that share a floor are a little correlated, which in time is significant.
LEAST_COVERAGE, LEAST_RISK_RATIO = 0.3, 4
#: A cause must be an event that a robot can bring about: see ``_Search.control``.
LEAST_CONTROL = 0.4
#: How many steps before an effect another robot's event is looked for.
LAGS = (0, 1, 3, 8, 20)
#: With fewer rewards than this, what they depend on may not show yet. Every sensor that the robots
#: have in common is then taken to matter.
FEW_REWARDS = 20
#: These bound the cost of a search.
MOST_EFFECTS, MOST_RULES, MOST_CONDITIONS = 12, 6, 4


def find_causes(steps: Steps, events: Events, known: Sequence[int], *, triggers: bool) -> list[int]:
    """The known causes and then the new ones, without any that prove to be side effects."""
    if len(np.unique(steps.robots)) < 2:
        return list(known)
    search = _Search(steps, events, triggers)
    causes = list(dict.fromkeys([*known, *search.causes(known)]))
    return [cause for cause in causes if not search.is_side_effect(cause, causes)]


class _Search:
    def __init__(self, steps: Steps, events: Events, triggers: bool) -> None:
        self._steps, self._sensors, self._triggers = steps, events.sensors, triggers
        self._onsets = onsets = steps.after & ~steps.before
        self._actions = steps.actions[:, None] == np.unique(steps.actions)
        by_others = [_by_others(steps, onsets, lag) for lag in (LAGS[:1] if triggers else LAGS)]
        by_others += [] if triggers else [_by_others(steps, steps.after, 0)]
        #: Whether each event mostly comes to several robots at once, as a lamp's lighting does.
        together = (onsets & by_others[0]).sum(axis=0) / np.maximum(onsets.sum(axis=0), 1)
        self._common = together - by_others[0].mean(axis=0) > 0.5
        #: A column for each condition: first the robot's own, and then blocks of other robots'.
        self._own = len(events) + self._actions.shape[1]
        self._conditions = np.hstack([steps.before, self._actions, *by_others])
        #: For each condition, the least significant statistic.
        self._critical = np.full(self._conditions.shape[1], _critical(self._conditions.shape[1]))
        self.control = cache(self._control)

    def causes(self, known: Sequence[int]) -> Iterator[int]:
        for cause in known:
            self._suspect_sensor_of(cause)
        steps, rewarded = self._steps, _rewarded(self._steps.rewards)
        effects: list[int] = []
        yield from self._explain(rewarded, np.ones(len(steps), bool), effects)
        if self._occasions(np.flatnonzero(rewarded)) < FEW_REWARDS:
            effects += [e for e in np.flatnonzero(self._common).tolist() if e not in effects]
        for _, effect in zip(range(MOST_EFFECTS), effects, strict=False):
            causes = self._explain(self._onsets[:, effect], ~steps.before[:, effect], effects)
            # Two robots that travel together see the same things, which causes nothing.
            yield from (cause for cause in causes if cause != effect)

    def is_side_effect(self, event: int, causes: list[int]) -> bool:
        """Whether it is how an earlier cause ends, or often comes with a better controlled one."""
        steps = self._steps
        for cause in causes[: causes.index(event)]:
            ends = steps.before[:, cause] & ~steps.after[:, cause]
            if self._onsets[ends, event].sum() > ends.sum() / 2:
                return True
        better = [cause for cause in causes if self.control(cause) > self.control(event)]
        own = self._onsets[self._onsets[:, event]]
        return bool(own[:, better].any(axis=1).sum() > LEAST_COVERAGE * len(own))

    def _suspect_sensor_of(self, cause: int) -> None:
        """The other values of a cause's sensor are few, so they are tested as a family apart."""
        family = np.flatnonzero(self._sensors == self._sensors[cause])
        self._critical[self._own + family] = _critical(len(family))

    def _explain(self, happened: Flags, possible: Flags, effects: list[int]) -> Iterator[int]:
        """The causes in an effect's rules. Their other conditions are added to ``effects``."""
        predicates = len(self._sensors)
        for _ in range(MOST_RULES):
            rule, covered = self._rule(happened, np.flatnonzero(possible))
            if not rule:
                return
            possible = possible.copy()
            possible[covered] = False
            causes = [(c - self._own) % predicates for c in rule if c >= self._own]
            if causes:
                self._suspect_sensor_of(causes[0])
                # The robot that had the event needs no rule of its own.
                possible &= ~self._onsets[:, causes[0]]
            yield from causes[: 1 if self._triggers else None]
            for condition in rule:
                if condition < predicates and self._may_need_others(condition):
                    # What undoes a common sensor's value matters as much as what brings it about.
                    siblings = self._common & (self._sensors == self._sensors[condition])
                    wanted = dict.fromkeys([condition, *np.flatnonzero(siblings).tolist()])
                    effects += [effect for effect in wanted if effect not in effects]

    def _may_need_others(self, event: int) -> bool:
        """What a robot brings about by itself needs no explanation."""
        return bool(self._common[event]) if self._triggers else self.control(event) < LEAST_CONTROL

    def _rule(self, happened: Flags, rows: Indices) -> tuple[list[int], Indices]:
        """Add the best condition while there is one. Also return the rows that meet them all."""
        rule: list[int] = []
        while len(rule) < MOST_CONDITIONS:
            condition = self._best_condition(rows, rows[happened[rows]])
            if condition is None:
                break
            rule.append(condition)
            rows = rows[self._conditions[rows, condition]]
        return rule, rows

    def _best_condition(self, rows: Indices, cases: Indices) -> int | None:
        if not 0 < len(cases) < len(rows):
            return None
        met, hits = (self._conditions[each].sum(axis=0, dtype=np.int32) for each in (rows, cases))
        # An effect that comes to six robots at once is one piece of evidence, not six.
        scores = (
            _g_statistic(hits, met, len(cases), len(rows)) * self._occasions(cases) / len(cases)
        )
        passes = (scores > self._critical) & (hits >= LEAST_COVERAGE * len(cases))
        passes &= hits * (len(rows) - met) >= LEAST_RISK_RATIO * (len(cases) - hits) * met
        best, best_score = None, 0.0
        for condition in sorted(np.flatnonzero(passes).tolist(), key=lambda c: -scores[c]):
            if (score := scores[condition]) <= best_score:
                break
            if condition >= self._own:
                # Of two events that come together, the one under the robot's control is the cause.
                control = self.control((condition - self._own) % len(self._sensors))
                score *= control**2 * (control >= LEAST_CONTROL)
            if score > best_score:
                best, best_score = condition, score
        return best

    def _control(self, event: int) -> float:
        """How far the event is the robot's own doing, from 0 to 1.

        For each time that it came, this takes the sensor value under which the robot's action made
        the most difference to its chance, judging by the other times. It is the mean of those
        differences.
        """
        if self._common[event]:
            return 0.0
        steps, came = self._steps, self._onsets[:, event]
        tries, hits = (
            self._actions[rows].T.astype(np.float32) @ steps.before[rows].astype(np.float32)
            for rows in (~steps.before[:, event], came)
        )
        otherwise = (hits.sum(axis=0) - hits) / (tries.sum(axis=0) - tries + 1)
        differences = ((hits - 1) / np.maximum(tries, 1) - otherwise)[
            self._actions[came].argmax(axis=1)
        ]
        return float((differences * steps.before[came]).max(axis=1).mean()) if came.any() else 0.0

    def _occasions(self, rows: Indices) -> int:
        """At how many separate times these steps were taken."""
        steps = self._steps
        return len(np.unique(np.round(steps.times[rows] / steps.duration)))


def _rewarded(rewards: Floats) -> Flags:
    """The steps that earn more than usual, by at least half of a typical gain.

    Gains are weighted by their size, so neither a rare double reward nor a spared cost is typical.
    """
    usual = np.median(rewards)
    gains = np.maximum(rewards - (usual if usual < rewards.max() else rewards.min()), 0)
    rewarded: Flags = 2 * gains * gains.sum() > gains @ gains
    return rewarded


def _critical(conditions: int) -> float:
    """Bonferroni's bound, with the tail of the statistic taken as at most ``exp(-G / 2)``."""
    return 2 * math.log(conditions / SIGNIFICANCE)


def _by_others(steps: Steps, flags: Flags, lag: int) -> Flags:
    """For each step and column: whether another robot had it in the last ``lag`` steps or now."""

    def counts(times: Indices, flags: Flags) -> NDArray[np.uint16]:
        # The sums may wrap around, since only whether two differences are equal matters.
        sums = np.zeros((len(times) + 1, flags.shape[1]), np.uint16)
        np.cumsum(flags, axis=0, dtype=np.uint16, out=sums[1:])
        first = times.searchsorted(times - (lag + 0.5) * steps.duration)
        last = times.searchsorted(times + 0.5 * steps.duration)
        return sums[last] - sums[first]

    total = counts(steps.times, flags)
    for robot in np.unique(steps.robots):
        own = steps.robots == robot
        total[own] -= counts(steps.times[own], flags[own])
    return total != 0


def _g_statistic(hits: Indices, met: Indices, cases: int, rows: int) -> Floats:
    """Of the likelihood-ratio test that meeting a condition changes the chance of being a case."""

    def log_likelihood(hits: Indices | int, trials: Indices | int) -> Floats:
        parts = (
            n * np.log(np.maximum(n, 1) / np.maximum(trials, 1)) for n in (hits, trials - hits)
        )
        total: Floats = np.add(*parts)
        return total

    apart = log_likelihood(hits, met) + log_likelihood(cases - hits, rows - met)
    return 2 * (apart - log_likelihood(cases, rows))
