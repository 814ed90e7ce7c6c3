"""What can be read off a list of rules: its tree of goals, and the few that matter most."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from swarm_spi.learning.learner import Rule

#: The main rules make this share of the decisions, and a goal has at most this many of them.
SHARE_SHOWN, MOST_RULES = 0.9, 8
#: In an outline, this share of some decisions stands for all of them.
MOST = 0.8
#: A milestone is reached at least this many times for each time that the top goal is.
OFTEN = 2 / 3


def main_rules(rules: Sequence[Rule]) -> list[Rule]:
    """Those that decide most often or, where the learner does not say, each goal's first."""
    wanted, kept = SHARE_SHOWN * sum(rule.share for rule in rules), set()
    counts: Counter[str] = Counter()
    for place, rule in sorted(enumerate(rules), key=lambda entry: -entry[1].share):
        is_ranked = rule.forecast or rule.share
        if counts[rule.goal] < MOST_RULES and (not is_ranked or (rule.share and wanted > 0)):
            kept.add(place)
            counts[rule.goal] += 1
            wanted -= rule.share
    # A sub-goal may be rarely pursued and yet be needed, as picking up a key is.
    for goal in {subgoal for place in kept for subgoal in rules[place].subgoals}:
        ways = [place for place, rule in enumerate(rules) if rule.goal == goal and rule.share]
        if ways and not counts[goal]:
            kept.add(max(ways, key=lambda place: rules[place].share))
    return [rules[place] for place in sorted(kept)]


def outline(rules: Sequence[Rule]) -> list[str]:
    """The milestones on the way to the top goal, in order, each with the sub-goals that it needs.

    A milestone is reached about as often as the top goal, by one action. Either that action
    serves nothing else, as in opening a door, or the milestone lasts, as holding a key does, so
    that far more decisions rely on it than bring it about.
    """
    # With roles, the rules of several goals stand side by side, and each goal's shares make 1.
    if round(_share(rules)) > 1:
        return []
    ways: dict[tuple[str, tuple[str, ...]], list[Rule]] = defaultdict(list)
    for rule in rules:
        if rule.share:
            ways[rule.goal, rule.actions].append(rule)
    steps, top = [], rules[0].goal if rules else ""
    # Forecasts rise on the way to the top goal, so they put the sub-goals in order.
    stages = {goal: _forecast([r for r in rules if r.goal == goal]) for goal, _ in ways}
    reached = _successes([rule for rule in rules if rule.goal == top])
    for (goal, actions), own in ways.items():
        successes = _successes(own)
        is_dedicated = _share(own) > MOST * _share([r for r in rules if r.actions == actions])
        lasts = _share([rule for rule in rules if goal in _given(rule)]) > 2 * successes
        if successes > OFTEN * reached > 0 and (goal == top or is_dedicated or lasts):
            usual = _given(max(own, key=lambda rule: _successes([rule])))
            common = [
                name
                for name in sorted(filter(stages.__contains__, usual), key=stages.__getitem__)
                if _successes([rule for rule in own if name in _given(rule)]) > MOST * successes
            ]
            text = f"{', '.join((*common, *actions))} -> {goal}"
            steps.append((goal == top, _forecast(own), text))
    return [text for *_, text in sorted(steps)] if len(steps) > 1 else []


def _share(rules: Sequence[Rule]) -> float:
    return sum(rule.share for rule in rules)


def _forecast(rules: Sequence[Rule]) -> float:
    return sum(rule.share * rule.forecast for rule in rules) / _share(rules)


def _successes(rules: Sequence[Rule]) -> float:
    return sum(rule.share * rule.probability for rule in rules)


def _given(rule: Rule) -> tuple[str, ...]:
    return rule.conditions + rule.subgoals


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
