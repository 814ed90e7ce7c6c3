"""Tasks whose actions are behaviours that run until they end. See ``docs/rescue.md``."""

from swarm_spi.behaviour_tasks.actions import Approach, Behaviour, Explore, Run, Visit
from swarm_spi.behaviour_tasks.rescue import Rescue
from swarm_spi.behaviour_tasks.task import NO_YES, BehaviourTask, BehaviourWorld, RobotSensor

__all__ = [
    "NO_YES",
    "Approach",
    "Behaviour",
    "BehaviourTask",
    "BehaviourWorld",
    "Explore",
    "Rescue",
    "RobotSensor",
    "Run",
    "Visit",
]
