"""The hierarchy of functional systems under one goal, discovered from a theory.

Whatever a good rule needs becomes a sub-goal, with rules and sub-goals of its own. Goals are
taken up in order of how much they promise for the top one, and a rule may ask only for goals
taken up after its own, which keeps the hierarchy free of cycles.
"""

import heapq
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from swarm_spi.learning.fs.predicates import REWARD, Conjunction, each
from swarm_spi.learning.fs.system import Regularity
from swarm_spi.learning.fs.theory import Finding, Theory

#: Bounds the cost of a step, and what a person has to read.
MOST_GOALS = 40
#: A sub-goal is not worth a system if, however long it takes, it serves the top goal this seldom.
LEAST_USE = 0.01
#: A rule that succeeds less often than this describes luck.
LEAST_CHANCE = 0.02
#: So does one with less than this share of the promise of a rule that nearly always applies.
LEAST_SHARE = 0.4
#: A predicate with this much persistence outlasts the pursuit of another.
LASTING = 0.4
#: A long shot is worth a detour only for a condition that holds less often than this.
RARE = 0.3
#: An intricate rule with less than this share of the main rule's hits is not worth one at all.
MINOR = 0.15

#: Each goal's rules, the greatest promise first. Superiors come before their subordinates.
Outline = dict[Conjunction, list[Regularity]]


class _Candidate(NamedTuple):
    """A goal waiting to be taken up."""

    #: Less the top goal's forecast once this one is reached, so that a heap yields the best.
    cost: float
    #: How often it serves the top goal: its worth without the discount.
    use: float
    goal: Conjunction
    #: Goals in one branch are alternatives: each is a way to the goal at the branch's head.
    branch: Conjunction


@dataclass(slots=True)
class _Branch:
    #: The worth of rules that nearly always apply. A sub-goal has to beat it.
    floor: float
    #: Its goals so far. A rule that starts from one of them would be a step back.
    better: Conjunction = 0


class _Draft(NamedTuple):
    promise: float
    finding: Finding
    #: The conditions that may be pursued, in order.
    needs: list[Conjunction]


def discover(theory: Theory, top: Conjunction, discount: float) -> Outline:
    outline: Outline = {}
    reachable = 0
    for goal, drafts in reversed(_take_up(theory, top, discount).items()):
        outline[goal] = []
        for promise, finding, needs in drafts:
            subgoals = tuple(need for need in needs if need & reachable)
            premise = finding.conditions - sum(subgoals), subgoals, (finding.action,)
            outline[goal].append(Regularity(*premise, goal, finding.hits, finding.trials, promise))
        if drafts:
            reachable |= goal
    wanted = {top}
    for goal, rules in reversed(outline.items()):
        if goal in wanted:
            wanted.update(subgoal for rule in rules for subgoal in rule.subgoals)
    return {goal: rules for goal, rules in reversed(outline.items()) if goal in wanted}


def _take_up(theory: Theory, top: Conjunction, discount: float) -> dict[Conjunction, list[_Draft]]:
    """The goals that serve the top one, the worthiest first, each with its rules."""
    found: dict[Conjunction, list[_Draft]] = {}
    branches = {top: _Branch(0.0)}
    queue = [_Candidate(-1.0, 1.0, top, top)]
    while queue and len(found) < MOST_GOALS:
        cost, use, goal, head = heapq.heappop(queue)
        if goal in found:
            continue
        branch, single = branches[head], goal.bit_count() == 1 and goal != REWARD
        branch.better |= goal if single else 0
        findings = [f for f in theory.findings(goal) if not f.conditions & branch.better]
        found[goal], fallback = _drafts(theory, findings, discount)
        branch.floor = max(branch.floor, -cost * fallback)
        unmet = theory.vocabulary.negation(goal) if single else 0
        for promise, finding, needs in found[goal]:
            worth = -cost * promise
            for need in needs:
                if worth <= branch.floor or need in found:
                    continue
                others = finding.conditions - need
                lacking = 1 - theory.frequency(need, given=others | unmet)
                need_use = use * promise / discount * lacking
                if worth * lacking > branch.floor and need_use >= LEAST_USE:
                    need_head = head if len(needs) == 1 else need
                    branches.setdefault(need_head, _Branch(branch.floor))
                    heapq.heappush(queue, _Candidate(-worth, need_use, need, need_head))
    return found


def _drafts(theory: Theory, findings: list[Finding], discount: float) -> tuple[list[_Draft], float]:
    """The rules worth keeping, the best first, and the best promise that nearly always applies."""
    scale = discount / max([finding.stake for finding in findings], default=1)
    main_hits = max([f.hits for f in findings if not f.is_long_shot], default=0)
    fallbacks = [
        f for f in findings if f.is_long_shot and 2 * f.trials > theory.evidence[f.action].kept
    ]
    floor = max([scale * f.stake * f.chance for f in fallbacks], default=0)
    drafts = [
        _Draft(promise, f, _needs(theory, f, minor=f.hits < MINOR * main_hits))
        for f in findings
        if (promise := scale * f.stake * f.chance) >= LEAST_SHARE * floor
        and f.chance >= LEAST_CHANCE
    ]
    return sorted(drafts, key=itemgetter(0), reverse=True), floor


def _needs(theory: Theory, finding: Finding, minor: bool) -> list[Conjunction]:
    """The lasting conditions, the most lasting first, and the rarest of the fleeting ones.

    Reaching a second fleeting condition would undo the first.
    """
    needs = list(each(finding.conditions & theory.vocabulary.present))
    if minor and finding.conditions.bit_count() > 1:
        return []
    if finding.is_long_shot:
        needs = [need for need in needs if theory.frequency(need) < RARE]
    if len(needs) < 2:
        return needs
    persistence = {need: theory.persistence(need) for need in needs}
    lasting = sorted((n for n in needs if persistence[n] >= LASTING), key=lambda n: -persistence[n])
    fleeting = sorted((n for n in needs if persistence[n] < LASTING), key=theory.frequency)
    return lasting + fleeting[:1]
