"""The kinds of plan that a role can have, and in which order the search tries them."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import combinations, permutations, product

from swarm_spi.roles.messages import Plan, Tally
from swarm_spi.roles.tree import ROOT, RoleTree

#: The chance that the right plan fails a trial, as when a robot presses something by accident.
FALSE_MISS = 0.25
#: Robots give up a goal after this many steps without progress.
SEARCH_STEPS = 30
#: The same for a superior that tries without subordinates, or whose plan has worked before.
ALONE_STEPS = 10
#: A goal and the result that led to it are sensed by different robots, this many steps apart.
DELAY_STEPS = 2
#: The steps that the free robots get in the first trials of a plan that keeps goals.
SHORT_TRIALS = (DELAY_STEPS, 8)


def plan_of(steps: Sequence[tuple[int, Hashable]]) -> Plan:
    """The plan that was followed if these sub-goals were reached in turn, each by that robot."""
    robots = [robot for _, robot in steps]
    doers = tuple(map(robots.index, robots)) if len(set(robots)) < len(robots) else ()
    return Plan(tuple(subgoal for subgoal, _ in steps), doers)


@lru_cache(maxsize=4096)
def is_possible(plan: Plan, branches: tuple[int, ...]) -> bool:
    if len(set(plan) & set(branches)) != len(plan):
        return False
    return not plan.doers or (not plan.together and plan.doers in sharings(len(plan)))


@cache
def sharings(steps: int) -> list[tuple[int, ...]]:
    """Every way in which some robots can do several of that many steps."""
    firsts = product(*(range(step + 1) for step in range(steps)))
    return [d for d in firsts if len(set(d)) < steps and all(d[first] == first for first in d)]


def has_failed(tally: Tally) -> bool:
    return tally.trials > tally.hits


def last_steps(tally: Tally) -> int:
    """How many steps the robots have for the goal itself, once the plan's sub-goals are reached."""
    plan = tally.plan
    if plan.together:
        lengths = (*SHORT_TRIALS, SEARCH_STEPS)
        return ALONE_STEPS if tally.hits else lengths[min(tally.misses, len(lengths) - 1)]
    if plan:
        return DELAY_STEPS
    # A few successes among failures may be luck, which is not worth long trials.
    is_doubtful = tally.hits and has_failed(tally)
    return min(DELAY_STEPS * (1 + tally.hits), ALONE_STEPS) if is_doubtful else ALONE_STEPS


def search_worth(tally: Tally, branches: int) -> float:
    """The logarithm of the chance that it is the right plan, per step of trying it.

    Each kind of plan is as likely as another, and asking all subordinates together is a kind of
    its own. Robots that stand ready take a step each, and one that does a second step has to find
    its way. The short trials of all together do not count against that plan.
    """
    plan, misses, effort = tally.plan, tally.misses, last_steps(tally)
    if not plan:
        # The root tries alone first, while no other plan has left anything for it to profit from.
        effort = effort if tally.trials or tally.role != ROOT else 1
    elif plan.together and len(plan) == branches:
        misses = misses if tally.hits else max(misses - len(SHORT_TRIALS), 0)
    elif plan.together:
        # The robots have to leave the goals again, which takes as long as reaching them.
        effort = (2**branches - 2) * (2 * branches + effort)
    elif plan.doers:
        effort = math.perm(branches, len(plan)) * len(sharings(len(plan))) * SEARCH_STEPS
    else:
        effort = math.perm(branches, len(plan)) * (len(plan) + effort)
    return math.log((1 + tally.hits) / effort) + misses * math.log(FALSE_MISS)


def kinds(tree: RoleTree, role: int, robots: int, sharing: bool) -> Iterator[Iterable[Plan]]:
    """The role's plans for that many robots, in groups that begin with the best to try."""
    branches = tree.branches[role]
    leaves = [branch for branch in branches if not tree.branches[branch]]
    longest = min(len(branches), robots + len(branches) - len(leaves))
    for steps in range(longest + 1):
        yield map(Plan, permutations(branches, steps))
    sets = (subset for n in range(longest, 0, -1) for subset in combinations(branches, n))
    yield (Plan(subset, together=True) for subset in sets)
    for steps in range(2, len(leaves) + 1) if sharing else ():
        yield _shared_plans(leaves, steps, robots)


def _shared_plans(leaves: Sequence[int], steps: int, robots: int) -> Iterator[Plan]:
    for doers in sharings(steps):
        if len(set(doers)) <= robots:
            yield from (Plan(order, doers) for order in permutations(leaves, steps))


def without(plan: Plan, left_out: int) -> Plan:
    rest = plan_of([(goal, plan.doer(step)) for step, goal in enumerate(plan) if step != left_out])
    return replace(rest, together=plan.together and bool(rest))


def manner(plan: Plan) -> tuple[str, ...]:
    """How a plan is carried out, unless it is by different robots in turn."""
    if plan.together:
        return ("kept while the others work",)
    if len(set(plan.doers)) == 1:
        return ("by one robot",)
    groups = (
        [str(step) for step, doer in enumerate(plan.doers, 1) if doer == first]
        for first in sorted(set(plan.doers))
    )
    shared = tuple(f"steps {' and '.join(g)} by one robot" for g in groups if len(g) > 1)
    return shared if plan else ("act alone",)
