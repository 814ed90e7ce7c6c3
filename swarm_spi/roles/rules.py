"""The rules of a robot that has roles, for a person to read."""

from pathlib import Path

from swarm_spi.learning import Learner, Rule, storage
from swarm_spi.learning.fs import FS
from swarm_spi.roles.messages import Tally
from swarm_spi.roles.plans import Plans, Saved
from swarm_spi.roles.service import Roles
from swarm_spi.roles.skills import READY_CHANCE, RISKY_CHANCE
from swarm_spi.roles.tree import Role, RoleTree
from swarm_spi.settings.schema import build

#: The goals under which the rules for waiting and for holding back are printed.
IN_TURN, KEPT = "sub-goals in turn", "sub-goals kept"


def rules_of_roles(plans: Plans, learner: Learner | None) -> list[Rule]:
    """The plans that have worked, the body's own rules for the other goals, and its restraints."""
    rules = plans.rules()
    if not isinstance(learner, FS):
        return rules
    tree = plans.tree
    shown = {rule.goal for rule in rules if rule.subgoals}
    followed = {
        role: tally.plan
        for role, branches in enumerate(tree.branches)
        if branches and (tally := plans.best(role)[0]).hits and tally.plan
    }
    # Where the free robots work for a superior's goal, their own rules for it decide too.
    shown -= {tree.goals[role] for role, plan in followed.items() if plan.together}
    goals = [goal for goal in dict.fromkeys(tree.goals) if goal not in shown]
    shown.update(goals)
    for goal in goals:
        # Roles' goals share sub-goals, whose rules stand once.
        own = learner.rules(learner.vocabulary.parse(goal))
        rules += [rule for rule in own if rule.goal == goal or rule.goal not in shown]
        shown.update(rule.goal for rule in own)
    kept = 0
    for role, plan in followed.items():
        if plan.together or kept >> role & 1:
            kept |= sum(1 << branch for branch in plan)
            rules += [keeping_rule(tree.goals[b], plans.tally(role, plan)) for b in plan]
        else:
            leaves = (branch for branch in tree.branches[role] if not tree.branches[branch])
            rules += [rule for leaf in leaves for rule in restraints(learner, tree.goals[leaf])]
    return rules


def restraints(learner: FS, goal: str) -> list[Rule]:
    """When the goal's holder waits, and when the other robots hold back from the goal.

    Each has the figures of the rule which says that the action would reach the goal.
    """
    reaching = [r for r in learner.rules(learner.vocabulary.parse(goal)) if r.goal == goal]
    reaching.sort(key=lambda rule: -rule.probability * rule.support)
    return [
        Rule(
            (*rule.conditions, *rule.subgoals, whose),
            (),
            (action or f"not {rule.actions[0]}",),
            IN_TURN,
            rule.probability,
            rule.support,
        )
        for rule in reaching
        for least, whose, action in (
            (READY_CHANCE, f"not yet asked for {goal}", "wait"),
            (RISKY_CHANCE, f"{goal} is another's", ""),
        )
        if rule.probability >= least
    ]


def keeping_rule(goal: str, plan: Tally) -> Rule:
    """It has the figures of the plan that needs the goal kept."""
    chance = plan.hits / max(plan.trials, 1)
    return Rule((goal, "the plan goes on"), (), ("wait",), KEPT, chance, plan.trials)


def waiting_rule(roles: Roles, learner: FS) -> Rule | None:
    """The rule by which the robot is standing still for its role, if it is."""
    conduct, goal = roles.conduct, roles.plans.tree.goals[roles.conduct.goal]
    if not conduct.is_waiting or conduct.occupation:
        return None
    if conduct.is_early:
        return next(iter(restraints(learner, goal)), None)
    return keeping_rule(goal, plan) if (plan := roles.served_plan(conduct.goal)) else None


def saved_rules(path: Path, learned: storage.Learned) -> list[Rule]:
    """The rules that would decide for a robot that loaded this file."""
    if printed := learned.state.get(storage.RULES):
        with storage.loading(path):
            return list(build(tuple[Rule, ...], printed["rules"]))
    learner = storage.learner_of(path, learned)
    if not (state := learned.state.get("roles")):
        return learner.rules() if learner else []
    with storage.loading(path):
        roles = [Role(r.name, r.goal, r.subordinates) for r in build(Saved, state).roles]
        plans = Plans(RoleTree(roles, learned.spaces))
        plans.restore(state)
    return rules_of_roles(plans, learner)
