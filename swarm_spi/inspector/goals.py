"""A robot's tree of goals, read off its rules."""

from collections import defaultdict
from collections.abc import Sequence

from swarm_spi.learning.learner import Rule


def superiors(rules: Sequence[Rule]) -> dict[str, str | None]:
    """Each goal and the one that it serves, superiors first.

    A goal that serves several goes under the one nearest the top.
    """
    needs: dict[str, list[str]] = defaultdict(list)
    for rule in rules:
        needs[rule.goal] += rule.subgoals
    found: dict[str, str | None] = {}
    for top in list(needs):
        if top not in found:
            found[top] = None
            branch = [top]
            for goal in branch:
                for subgoal in needs[goal]:
                    if subgoal not in found:
                        found[subgoal] = goal
                        branch.append(subgoal)
    return found
