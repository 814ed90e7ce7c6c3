"""What roles learn: which sub-goals bring a role's goal about, in what order and by whom.

This is the paper's experience table with sub-goals for actions. The counts belong to the role, not
to its holder, so every robot keeps a copy. Copies are never added up, since they overlap: of two,
the one with more hits replaces the other.
"""

import math
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, permutations
from typing import Any

from swarm_spi.learning import Rule
from swarm_spi.roles.messages import MOST_TALLIES, Plan, Tally
from swarm_spi.roles.plan_kinds import (
    FALSE_MISS,
    SEARCH_STEPS,
    is_possible,
    kinds,
    manner,
    search_worth,
    sharings,
    without,
)
from swarm_spi.roles.tree import MOST_SUBORDINATES, RoleTree
from swarm_spi.settings.schema import build

#: Each sub-goal multiplies a plan's promise by this, so the shorter of two good plans wins.
DISCOUNT = 0.9
#: Plans with this share of the best promise count as equal, and forecasts choose among them.
NEAR_BEST_PROMISE = 0.95
#: A plan that has worked is followed while it promises this much. Below that, the search goes on.
LEAST_PROMISE = 0.25
#: At most this many plans are compared, which bounds the cost of a choice.
MOST_CHOICES = 24
#: This many misses in a row halve a plan's promise, however well it did before.
MISSES_TO_HALVE = 4
MOST_TRIALS = 2**32 - 1


def promise(tally: Tally) -> float:
    """A plan's score: its smoothed success rate, discounted for its length and recent misses."""
    chance = (tally.hits + 0.25) / (tally.trials + 0.5)
    return chance * DISCOUNT ** len(tally.plan) / (1 + tally.misses / MISSES_TO_HALVE)


def is_proven(tally: Tally) -> bool:
    return tally.hits > 0 and promise(tally) >= LEAST_PROMISE


class Plans:
    def __init__(self, tree: RoleTree) -> None:
        self.tree = tree
        #: The tallies, in the order in which they will be broadcast.
        self._tallies: OrderedDict[tuple[int, Plan], Tally] = OrderedDict()

    def tally(self, role: int, plan: Plan) -> Tally:
        return self._tallies.get((role, plan)) or Tally(0, 0, 0, role, plan)

    def tried(self, role: int) -> list[Tally]:
        own = (tally for tally in self._tallies.values() if tally.role == role)
        return sorted(own, key=lambda tally: tally.plan)

    def count_trial(self, role: int, plan: Plan) -> None:
        """The trial counts as a miss unless ``count_hit`` follows."""
        tally = self.tally(role, plan)
        self.merge(replace(tally, trials=tally.trials + 1, misses=tally.misses + 1))

    def count_hit(self, role: int, plan: Plan) -> None:
        tally = self.tally(role, plan)
        self.merge(replace(tally, hits=tally.hits + 1, misses=0))

    def merge(self, tally: Tally) -> None:
        key = tally.role, tally.plan
        known = self._tallies.get(key)
        if known and (tally.hits, tally.trials) <= (known.hits, known.trials):
            return
        if self._is_possible(tally):
            self._tallies[key] = tally
            self._tallies.move_to_end(key, last=False)

    def next_broadcast(self) -> tuple[Tally, ...]:
        """A few tallies to broadcast: those that have changed, and then all in turn."""
        tallies = tuple(islice(self._tallies.values(), MOST_TALLIES))
        for tally in tallies:
            self._tallies.move_to_end((tally.role, tally.plan))
        return tallies

    def robots_for(self, plan: Plan) -> int:
        """How many robots it takes at least. A subordinate that only directs others takes none."""
        doers = {plan.doer(step) for step in range(len(plan))}
        return sum(not self.tree.branches[doer] for doer in doers)

    def best(self, role: int, robots: int = MOST_SUBORDINATES, sharing: bool = True) -> list[Tally]:
        """The plans that work best for that many robots or, if none works, those to try next.

        Without ``sharing``, no robot does two steps of a plan.
        """
        known = [tally for tally in self.tried(role) if sharing or not tally.plan.doers]
        tried = [tally for tally in known if self.robots_for(tally.plan) <= robots]
        if proven := list(filter(is_proven, tried)):
            return _near_best({tally: math.log(promise(tally)) for tally in proven})
        branches = len(self.tree.branches[role])
        # An order that works with more robots may also work if some of these do several steps.
        orders = [t.plan.subgoals for t in known if is_proven(t) and not t.plan.together] * sharing

        def worth(tally: Tally) -> float:
            if tally.plan.subgoals in orders and not tally.plan.together:
                return (tally.misses - 1) * math.log(FALSE_MISS)
            return search_worth(tally, branches)

        groups = [
            *((Plan(order, doers) for doers in sharings(len(order))) for order in orders[:1]),
            *kinds(self.tree, role, robots, sharing),
        ]
        untried = (
            t for kind in groups for t in islice(self._new(role, kind, robots), MOST_CHOICES)
        )
        return _near_best({tally: worth(tally) for tally in (*tried, *untried)})

    def challengers(self, proven: Tally, robots: int = MOST_SUBORDINATES) -> list[Tally]:
        """The plans to explore next, although the proven one works.

        A plan with one sub-goal fewer may only have been unlucky, so it gets another trial each
        time that the proven plan's hits quadruple. A trial costs a plan that keeps its goals many
        hits, so that plan's are counted in as many. Each failure of the proven plan also allows
        one trial of the least tried order.
        """
        role, plan = proven.role, proven.plan
        hits = proven.hits / (SEARCH_STEPS if plan.together else 1)
        shorter = (self.tally(role, without(plan, step)) for step in range(len(plan)))
        if due := [tally for tally in shorter if tally.misses <= math.log(hits, 4)]:
            return due
        branches = self.tree.branches[role]
        orders = (Plan(p) for n in range(len(branches) + 1) for p in permutations(branches, n))
        tried = [t for t in self.tried(role) if self.robots_for(t.plan) <= robots]
        others = (t for t in tried if not (t.plan.doers or t.plan.together))
        least = min([*islice(self._new(role, orders, robots), 1), *others], key=lambda t: t.trials)
        allowed = len(tried) * (least.trials + 1) <= proven.trials - proven.hits
        return [least] if allowed else []

    def rules(self) -> list[Rule]:
        """Each role's best plans, once they have worked."""
        superiors = (role for role, branches in enumerate(self.tree.branches) if branches)
        return [self.describe(t) for role in superiors for t in self.best(role) if t.hits]

    def describe(self, tally: Tally) -> Rule:
        goals = self.tree.goals
        subgoals = tuple(goals[branch] for branch in tally.plan)
        chance = tally.hits / max(tally.trials, 1)
        return Rule((), subgoals, manner(tally.plan), goals[tally.role], chance, tally.trials)

    def state(self) -> dict[str, Any]:
        tree = self.tree
        roles = [
            {"name": name, "goal": goal, "subordinates": [tree.names[b] for b in branches]}
            for name, goal, branches in zip(tree.names, tree.goals, tree.branches, strict=True)
        ]
        tallies = [
            {
                "role": tree.names[tally.role],
                "plan": [tree.names[branch] for branch in tally.plan],
                "hits": tally.hits,
                "trials": tally.trials,
                "misses": tally.misses,
            }
            | ({"doers": list(tally.plan.doers)} if tally.plan.doers else {})
            | ({"together": True} if tally.plan.together else {})
            for _, tally in sorted(self._tallies.items())
        ]
        return {"roles": roles, "tallies": tallies}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take over the tallies whose roles still have the same names and goals."""
        saved, tree = build(Saved, state), self.tree
        kept = {(role.name, role.goal) for role in saved.roles}
        numbers = {n: i for i, n in enumerate(tree.names) if (n, tree.goals[i]) in kept}
        for tally in saved.tallies:
            if all(name in numbers for name in (tally.role, *tally.plan)):
                plan = Plan(tuple(numbers[n] for n in tally.plan), tally.doers, tally.together)
                self.merge(Tally(tally.hits, tally.trials, tally.misses, numbers[tally.role], plan))

    def _new(self, role: int, plans: Iterable[Plan], robots: int) -> Iterator[Tally]:
        """Of the plans, those that are untried and that this many robots can follow."""
        untried = (plan for plan in plans if (role, plan) not in self._tallies)
        return (self.tally(role, plan) for plan in untried if self.robots_for(plan) <= robots)

    def _is_possible(self, tally: Tally) -> bool:
        return (
            tally.role < len(self.tree)
            and is_possible(tally.plan, self.tree.branches[tally.role])
            and min(tally.hits, tally.misses) >= 0
            and max(tally.hits, tally.misses) <= tally.trials <= MOST_TRIALS
        )


def _near_best(logarithms: Mapping[Tally, float]) -> list[Tally]:
    ranked = sorted(logarithms, key=logarithms.__getitem__, reverse=True)[:MOST_CHOICES]
    bar = logarithms[ranked[0]] + math.log(NEAR_BEST_PROMISE)
    return [tally for tally in ranked if logarithms[tally] >= bar]


@dataclass(frozen=True)
class _SavedTally:
    role: str
    plan: tuple[str, ...]
    hits: int
    trials: int
    misses: int
    doers: tuple[int, ...] = ()
    together: bool = False


@dataclass(frozen=True)
class _SavedRole:
    """Unlike a ``Role``, a discovered one may have a name of any length."""

    name: str
    goal: str
    subordinates: tuple[str, ...]


@dataclass(frozen=True)
class Saved:
    roles: tuple[_SavedRole, ...]
    tallies: tuple[_SavedTally, ...]


class FixedPlan(Plans):
    """Plans for a scripted coordinator: the root's is given, not learned."""

    def __init__(self, tree: RoleTree, goals: Sequence[str]) -> None:
        super().__init__(tree)
        branches = {tree.goals[branch]: branch for branch in tree.branches[0]}
        self._plan = Plan(tuple(branches[goal] for goal in goals if goal in branches))

    def best(self, role: int, robots: int = MOST_SUBORDINATES, sharing: bool = True) -> list[Tally]:
        return super().best(role, robots, sharing) if role else [self.tally(role, self._plan)]

    def challengers(self, proven: Tally, robots: int = MOST_SUBORDINATES) -> list[Tally]:
        return []
