"""The rules of a robot that has roles, for a person to read."""

from pathlib import Path

from swarm_spi import storage
from swarm_spi.collective.chart import Chart, Role
from swarm_spi.collective.plans import Plans, Saved
from swarm_spi.learning import Learner, Rule
from swarm_spi.learning.fs import FS
from swarm_spi.schema import build


def rules_of_roles(plans: Plans, learner: Learner | None) -> list[Rule]:
    """The plans that have worked; then, for roles that need no others, the body's own rules."""
    rules = plans.rules()
    if not isinstance(learner, FS):
        return rules
    shown = {rule.goal for rule in rules if rule.subgoals}
    goals = [goal for goal in dict.fromkeys(plans.chart.goals) if goal not in shown]
    shown.update(goals)
    for goal in goals:
        # Roles' goals share sub-goals, whose rules stand once.
        own = learner.rules(learner.vocabulary.parse(goal))
        rules += [rule for rule in own if rule.goal == goal or rule.goal not in shown]
        shown.update(rule.goal for rule in own)
    return rules


def saved_rules(path: Path, learned: storage.Learned) -> list[Rule]:
    """The rules that would decide for a robot that loaded this file."""
    learner = storage.learner_of(path, learned)
    if not (state := learned.state.get("roles")):
        return learner.rules() if learner else []
    with storage.loading(path):
        roles = [Role(r.name, r.goal, r.subordinates) for r in build(Saved, state).roles]
        plans = Plans(Chart(roles, learned.spaces))
        plans.restore(state)
    return rules_of_roles(plans, learner)
