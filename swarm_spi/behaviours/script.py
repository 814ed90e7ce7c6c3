"""The controller for ``learner: scripted`` in a task with behaviours. It needs no roles."""

import random
from typing import Any

from swarm_spi.behaviour_tasks import BehaviourTask
from swarm_spi.behaviours.learner import LearnerController
from swarm_spi.learning.baselines import Scripted
from swarm_spi.scenario import RobotSpec, Scenario


class ScriptController(LearnerController):
    def status_fields(self) -> dict[str, Any]:
        return super().status_fields() | {"problems": []}


def script_for(scenario: Scenario, spec: RobotSpec, rng: random.Random) -> ScriptController | None:
    if not (scenario.learner.name == "scripted" and isinstance(scenario.task, BehaviourTask)):
        return None
    policy = scenario.task.script_for([robot.id for robot in scenario.roster].index(spec.id), rng)
    return ScriptController(scenario, Scripted(scenario.spaces, policy))
