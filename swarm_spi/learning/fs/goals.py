"""The hierarchy of functional systems under one goal, discovered from a theory.

Whatever a good rule needs becomes a sub-goal, with rules and sub-goals of its own. Goals are
taken up in order of how much they promise for the top one, and a rule may ask only for goals
taken up after its own, which keeps the hierarchy free of cycles.
"""

import heapq

from swarm_spi.learning.fs.predicates import REWARD, Conjunction, each
from swarm_spi.learning.fs.system import Regularity
from swarm_spi.learning.fs.theory import Finding, Theory

#: Bounds the cost of a step, and what a person has to read.
MOST_GOALS = 40
#: A sub-goal that promises less than this for the top goal is not worth a system.
LEAST_WORTH = 0.003
#: A rule that succeeds less often than this describes luck.
LEAST_CHANCE = 0.02

#: Each goal's rules, the greatest promise first. Superiors come before their subordinates.
Outline = dict[Conjunction, list[Regularity]]
_Promising = list[tuple[float, Finding]]


def discover(theory: Theory, top: Conjunction, discount: float) -> Outline:
    outline: Outline = {}
    reachable = 0
    for goal, findings in reversed(_take_up(theory, top, discount).items()):
        outline[goal] = []
        for promise, finding in findings:
            subgoals = list(each(finding.conditions & reachable))
            if len(subgoals) > 1:
                # What lasts comes first, so that it still holds when the rest is reached.
                subgoals.sort(key=theory.persistence, reverse=True)
            premise = finding.conditions & ~reachable, tuple(subgoals), (finding.action,)
            outline[goal].append(Regularity(*premise, goal, finding.hits, finding.trials, promise))
        if findings:
            reachable |= goal
    wanted = {top}
    for goal, rules in reversed(outline.items()):
        if goal in wanted:
            wanted.update(subgoal for rule in rules for subgoal in rule.subgoals)
    return {goal: rules for goal, rules in reversed(outline.items()) if goal in wanted}


def _take_up(theory: Theory, top: Conjunction, discount: float) -> dict[Conjunction, _Promising]:
    """The goals that serve the top one, the worthiest first, each with its findings."""
    found: dict[Conjunction, _Promising] = {}
    # Goals in one branch are alternatives: reaching any of them is a way to the branch's head.
    branches: dict[Conjunction, Conjunction] = {}
    queue = [(-1.0, top, top)]
    while queue and len(found) < MOST_GOALS:
        cost, goal, head = heapq.heappop(queue)
        if goal in found:
            continue
        better = branches[head] = branches.get(head, 0) | (goal if goal.bit_count() == 1 else 0)
        found[goal] = _promising(theory, goal, better, discount)
        for promise, finding in found[goal]:
            worth, needs = -cost * promise, finding.conditions & theory.vocabulary.present
            for need in each(needs if worth >= LEAST_WORTH else 0):
                if worth * (1 - theory.frequency(need)) >= LEAST_WORTH:
                    heapq.heappush(queue, (-worth, need, head if need == needs else need))
    return found


def _promising(
    theory: Theory, goal: Conjunction, better: Conjunction, discount: float
) -> _Promising:
    """The goal's findings with their promise, but for those that start from a better goal."""
    findings = [
        finding
        for finding in theory.findings(goal)
        if finding.chance >= LEAST_CHANCE and not finding.conditions & better
    ]
    scale = max(finding.stake for finding in findings) if findings and goal & REWARD else 1.0
    promises = [(discount * f.chance * f.stake / scale, f) for f in findings]
    return sorted(promises, key=lambda pair: -pair[0])
