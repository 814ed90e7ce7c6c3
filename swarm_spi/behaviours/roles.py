"""The controller for a scenario with roles: the robot's role says which goal its learner seeks."""

import random
from collections.abc import Sequence
from typing import Any

from swarm_spi.behaviours.learner import LearnerController
from swarm_spi.comms.service import Service
from swarm_spi.control import GoTo, Move, Percept, RobotView
from swarm_spi.hierarchy import Member
from swarm_spi.learning import Learner, Rule
from swarm_spi.learning.baselines import Scripted
from swarm_spi.learning.fs import FS
from swarm_spi.roles.conduct import Surroundings
from swarm_spi.roles.plans import FixedPlan, Plans
from swarm_spi.roles.rules import rules_of_roles, waiting_rule
from swarm_spi.roles.service import Roles
from swarm_spi.roles.skills import Coordinated, LearnedSkills, Skills
from swarm_spi.scenario import Scenario
from swarm_spi.tasks import STAY, GridTask


class RoleController(LearnerController):
    roles: Roles

    def __init__(self, scenario: Scenario, learner: Learner, plans: Plans, skills: Skills) -> None:
        super().__init__(scenario, learner)
        self._plans, self._skills = plans, skills
        self._sensed: Percept | None = None

    def make_services(self, member: Member) -> Sequence[Service[Any]]:
        scenario, task = self._scenario, self._scenario.task
        floor = scenario.floor_map if isinstance(task, GridTask) else None
        around = Surroundings(len(scenario.roster), scenario.radio.range, floor, task.drives_freely)
        self.roles = Roles(
            self._plans, self._skills, member, strict=scenario.strict_roles, around=around
        )
        return [self.roles, *super().make_services(member)]

    def step(self, robot: RobotView) -> Move | GoTo | None:
        self.roles.pose = robot.pose
        if not (robot.ready and (percept := robot.percept)):
            return None
        if percept is not self._sensed:
            self._sensed = percept
            if self._gossip:
                self._gossip.feed()
            self.roles.sense(percept.observation, percept.reward, percept.terminated)
            if self._gossip:
                self._gossip.collect()
        if percept.terminated or percept.truncated:
            return Move(STAY)
        decision = self.roles.decide()
        if isinstance(decision, complex):
            return GoTo(decision.real, decision.imag)
        # A robot that waits chooses nothing, so that it can still act if it is asked in this step.
        return None if decision == STAY else Move(decision)

    def list_rules(self) -> list[Rule]:
        return rules_of_roles(self.roles.plans, self.learner)

    def status_fields(self) -> dict[str, Any]:
        fields = super().status_fields()
        fields["problems"] = []
        if isinstance(self.learner, FS) and (rule := waiting_rule(self.roles, self.learner)):
            fields["last_rule"] = str(rule)
        return fields


def roles_for(scenario: Scenario, rng: random.Random) -> RoleController | None:
    """None unless there are roles, a tree to carry them, and a learner that can seek any goal."""
    tree, task, choice = scenario.role_tree, scenario.task, scenario.learner
    if not (tree and scenario.hierarchy):
        return None
    if choice.name == "scripted" and isinstance(task, Coordinated):
        script, idle = (
            task.coordinator(scenario.seed, rng),
            Scripted(scenario.spaces, lambda _: STAY),
        )
        return RoleController(scenario, idle, FixedPlan(tree, script.plan), script)
    if choice.cls and issubclass(choice.cls, FS):
        learner = choice.cls(scenario.spaces, choice.settings, rng.getrandbits(32))
        return RoleController(scenario, learner, Plans(tree), LearnedSkills(learner))
    return None
