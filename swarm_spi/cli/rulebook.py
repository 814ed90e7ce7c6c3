"""Rules as a tree of goals, each with the rules that reach it."""

from collections import defaultdict
from collections.abc import Sequence

from rich.text import Text
from rich.tree import Tree

from swarm_spi.learning import Rule
from swarm_spi.text import counted, plain


def goal_tree(heading: str, rules: Sequence[Rule], most: int | None) -> Tree:
    """A sub-goal stands once, as near the top as a rule names it, with its ``most`` first rules."""
    by_goal = defaultdict(list)
    for rule in rules:
        by_goal[rule.goal].append(rule)
    root = Tree(Text(plain(heading), "bold"), guide_style="dim")
    if not rules:
        root.add(Text("no rules", "dim"))
    while by_goal:
        top = next(iter(by_goal))
        queue = [(root, top, by_goal.pop(top))]
        for parent, goal, own in queue:
            branch = parent.add(Text(f"goal: {plain(goal)}", "bold cyan"))
            lines = [plain(str(rule)) for rule in own[:most]]
            if hidden := len(own) - len(lines):
                lines.append(f"… and {counted(hidden, 'more rule')}; see --all")
            for line in lines:
                branch.add(Text(line))
            below = dict.fromkeys(s for rule in own for s in rule.subgoals if s in by_goal)
            queue += [(branch, subgoal, by_goal.pop(subgoal)) for subgoal in below]
    return root
