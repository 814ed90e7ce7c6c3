"""The leader's decisions: which sub-goals to try, and which to keep.

The swarm alternates between *free* spells, in which it has no roles, and *trials* of roles. Every
new cause becomes a role. Roles *pay* while the swarm earns significantly more than it does when
free. A trial goes on for as long as its roles pay and their plan is reliable. A role that no good
plan uses is left out for a while, and is put back only if the reward falls.

All that the next decision depends on is in the ``Decision``, so any robot can take over.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from swarm_spi.comms.encoding import UInt64
from swarm_spi.roles.discovery.causes import find_causes
from swarm_spi.roles.discovery.events import Events
from swarm_spi.roles.discovery.history import History, Steps
from swarm_spi.roles.tree import MOST_SUBORDINATES

#: A rate of reward is measured over at most this many steps.
WINDOW_STEPS = 256
#: Roles pay at this many standard errors above the baseline. A role that was left out is put back
#: at fewer, since keeping one too many costs little.
PAYING_ERRORS, NEEDED_ERRORS = 2.0, 1.0
#: A plan that succeeds less often than this may be leaving one of its steps to chance.
RELIABLE_CHANCE = 0.5
#: A first trial lasts this many steps, doubled for each sub-goal, up to the longest.
TRIAL_STEPS, LONGEST_TRIAL_STEPS = 20, 640
#: It lasts this many times as long while no plan has worked and some order is still untried.
SEARCH_FACTOR = 3
#: A free spell lasts this many steps, unless a new cause ends it.
FREE_STEPS = 128
#: Each trial of the same roles is twice as long as the last. While they do not pay, each free spell
#: is four times as long, so that they cost ever less. Both stop growing after this many trials.
MOST_TRIALS = 6
#: The search is repeated when this share of the steps that it would read are new.
NEW_SHARE = 0.15


@dataclass(frozen=True, slots=True)
class Rate:
    """The mean reward of a robot's step, and its standard error."""

    mean: float = 0.0
    error: float = 0.0

    @classmethod
    def of(cls, steps: Steps) -> "Rate | None":
        """Of the latest steps, or None if there are too few. Simultaneous ones count as one."""
        _, moments = np.unique(np.round(steps.times / steps.duration), return_inverse=True)
        means = (np.bincount(moments, steps.rewards) / np.bincount(moments))[-WINDOW_STEPS:]
        if len(means) < 2:
            return None
        return cls(float(means.mean()), float(means.std() / math.sqrt(len(means))))

    def exceeds(self, other: "Rate", errors: float) -> bool:
        return self.mean - other.mean > errors * math.hypot(self.error, other.error)


@dataclass(frozen=True, slots=True)
class Decision:
    """The sub-goals in use, by the numbers of their predicates. Times are the swarm's ticks."""

    #: When roles were last seen to pay, or 0; and how many decisions led to this one.
    paid_at: UInt64 = 0
    version: int = 0
    goals: tuple[int, ...] = ()
    changed_at: UInt64 = 0
    #: The rate with no roles, and how many trials of these goals have ended in a row.
    baseline: Rate = Rate()
    trials: int = 0
    #: Goals that were left out or withdrawn, the latest last, and those that had to be put back.
    dropped: tuple[int, ...] = ()
    needed: tuple[int, ...] = ()
    #: While the latest goal to be left out is on trial, the rate with it.
    to_match: Rate | None = None

    @property
    def rank(self) -> tuple[object, ...]:
        """The higher decision replaces the lower. When groups meet, that of the one that was paid
        last does, so a robot that has given up alone does not undo the others' roles."""
        return self.paid_at, self.version, self.goals, self.changed_at


class Planning(NamedTuple):
    """What the coordinator's best plans say: the goals in them, and how often they succeed."""

    goals: frozenset[int] = frozenset()
    chance: float = 0.0
    #: Whether some order of the goals has never been tried.
    is_searching: bool = False


class Reviewer:
    def __init__(self, events: Events, history: History, ticks_per_step: int) -> None:
        self._events, self._history = events, history
        #: Ticks in a step. On wheels there are more than the scenario's.
        self._step: float = ticks_per_step
        #: How many steps the last search read, and how many the history had taken in by then.
        self._searched = self._searched_total = 0

    def review(self, decision: Decision, now: int, planning: Planning) -> Decision:
        if decision.goals:
            new = self._judge_trial(decision, now, planning)
        else:
            new = self._propose(decision, now)
        if new.goals != decision.goals:
            new = replace(new, changed_at=now)
        return decision if new == decision else replace(new, version=(new.version + 1) % 2**32)

    def _propose(self, decision: Decision, now: int) -> Decision:
        """End the free spell if there is a new cause, or if the old ones are due another trial."""
        known, trials = decision.dropped, decision.trials
        was_paying = decision.paid_at == decision.changed_at
        wait = FREE_STEPS * (1 if was_paying else 4 ** max(trials - 1, 0))
        is_due = now - decision.changed_at >= wait * self._step
        # Goals that have failed so often must not keep others out.
        is_stale = is_due and trials > MOST_TRIALS / 2 and not was_paying
        goals = self._search(decision.paid_at, () if is_stale else known, free=True)
        is_new = not set(goals) <= set(known)
        if not (goals and (is_new or is_due)):
            return decision
        baseline = Rate.of(self._history.since(0, free=True)) or decision.baseline
        return replace(
            decision, goals=goals, dropped=(), baseline=baseline, trials=0 if is_new else trials
        )

    def _judge_trial(self, decision: Decision, now: int, planning: Planning) -> Decision:
        latest = self._history.since(max(decision.changed_at, now - int(WINDOW_STEPS * self._step)))
        self._step = latest.duration if len(latest) else self._step
        age, rate = (now - decision.changed_at) / self._step, Rate.of(latest)
        if not rate:
            return decision
        if decision.to_match:
            return _judge_drop(decision, decision.to_match, rate, age)
        every, since = decision.goals + decision.dropped, min(decision.paid_at, decision.changed_at)
        length = min(TRIAL_STEPS * 2 ** len(every), LONGEST_TRIAL_STEPS) * 2**decision.trials
        length *= SEARCH_FACTOR if planning.is_searching and not planning.goals else 1
        # Roles get the time to show a rate if a plan has worked, or if they seem to cost nothing.
        is_harmless = rate.error > 0 and not decision.baseline.exceeds(rate, PAYING_ERRORS)
        length = max(length, 2 * WINDOW_STEPS) if planning.goals or is_harmless else length
        if planning.goals and rate.exceeds(decision.baseline, PAYING_ERRORS):
            decision = replace(decision, paid_at=now)
            if planning.chance >= RELIABLE_CHANCE:
                decision = replace(decision, trials=0)
                return _drop_spare(decision, rate, planning) if age >= WINDOW_STEPS else decision
        elif decision.dropped and age >= WINDOW_STEPS / 2:
            # The world may have changed, so what was of no use may now be.
            return replace(decision, goals=every, dropped=(), needed=())
        elif decision.paid_at > decision.changed_at:
            age = (now - decision.paid_at) / self._step + WINDOW_STEPS
        if set(goals := self._search(since, every, free=False)) - set(every):
            return replace(decision, goals=goals, dropped=(), needed=(), trials=0)
        if age < length:
            return decision
        trials = min(decision.trials + 1, MOST_TRIALS)
        return replace(decision, goals=(), dropped=every, needed=(), trials=trials)

    def _search(self, since: int, known: tuple[int, ...], *, free: bool) -> tuple[int, ...]:
        """The known goals, and then the causes that show in the steps since that time."""
        total = self._history.total
        if total - self._searched_total < NEW_SHARE * self._searched:
            return known
        steps = self._history.since(since)
        self._searched_total, self._searched = total, len(steps)
        causes = find_causes(steps, self._events, known, triggers=True)
        if free:
            steps = self._history.since(since, free=True)
            causes = find_causes(steps, self._events, causes, triggers=False)
        return tuple(causes[:MOST_SUBORDINATES])


def _drop_spare(decision: Decision, rate: Rate, planning: Planning) -> Decision:
    spare = [goal for goal in decision.goals if goal not in {*planning.goals, *decision.needed}]
    if not spare:
        return decision
    goals = tuple(goal for goal in decision.goals if goal != spare[-1])
    return replace(decision, goals=goals, dropped=(*decision.dropped, spare[-1]), to_match=rate)


def _judge_drop(decision: Decision, to_match: Rate, rate: Rate, age: float) -> Decision:
    """A goal that no plan uses may still pay, since robots avoid reaching it unasked."""
    if age >= WINDOW_STEPS / 2 and to_match.exceeds(rate, NEEDED_ERRORS):
        dropped, last = decision.dropped[:-1], decision.dropped[-1:]
        goals, needed = decision.goals + last, decision.needed + last
        return replace(decision, goals=goals, dropped=dropped, needed=needed, to_match=None)
    return decision if age < WINDOW_STEPS else replace(decision, to_match=None)
