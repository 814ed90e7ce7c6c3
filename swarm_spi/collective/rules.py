"""The rules of a robot that has roles, for a person to read."""

from pathlib import Path

from swarm_spi import storage
from swarm_spi.collective.chart import Chart, Role
from swarm_spi.collective.plans import Plans, Saved
from swarm_spi.errors import SwarmError
from swarm_spi.learning import Learner, Rule
from swarm_spi.learning.fs import FS
from swarm_spi.schema import build


def rules_of_roles(plans: Plans, learner: Learner | None) -> list[Rule]:
    """The plans that have worked; then, for roles that need no others, the body's own rules."""
    rules = plans.rules()
    delegated = {rule.goal for rule in rules if rule.subgoals}
    if isinstance(learner, FS):
        for goal in plans.chart.goals:
            if goal not in delegated:
                rules += learner.rules(learner.vocabulary.parse(goal))
    return list(dict.fromkeys(rules))


def saved_rules(path: Path, learned: storage.Learned) -> list[Rule]:
    """The rules that would decide for a robot that loaded this file."""
    learner = storage.learner_of(path, learned)
    if not (state := learned.state.get("roles")):
        return learner.rules() if learner else []
    try:
        roles = [Role(r.name, r.goal, r.subordinates) for r in build(Saved, state).roles]
        plans = Plans(Chart(roles, learned.spaces))
        plans.restore(state)
    except ValueError as error:
        raise SwarmError(f"{path}: its roles cannot be loaded: {error}") from None
    return rules_of_roles(plans, learner)
