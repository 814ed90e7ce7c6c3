"""The bundled controllers, and the choice of one for each robot."""

import random

from swarm_spi.behaviours.aggregate import Aggregate
from swarm_spi.behaviours.courier import courier_for
from swarm_spi.behaviours.discovery import discovery_for
from swarm_spi.behaviours.disperse import Disperse
from swarm_spi.behaviours.flock import Flock
from swarm_spi.behaviours.follow import Follow
from swarm_spi.behaviours.formation import Formation
from swarm_spi.behaviours.gradient import Gradient
from swarm_spi.behaviours.jobs import Jobs, setup_of
from swarm_spi.behaviours.learner import learner_for
from swarm_spi.behaviours.roles import roles_for
from swarm_spi.behaviours.script import script_for
from swarm_spi.behaviours.vote import Vote
from swarm_spi.behaviours.wander import Wander
from swarm_spi.control import Controller
from swarm_spi.control.failure import user_code
from swarm_spi.scenario import RobotSpec, Scenario

__all__ = [
    "Aggregate",
    "Disperse",
    "Flock",
    "Follow",
    "Formation",
    "Gradient",
    "Vote",
    "Wander",
    "make_controller",
]


def make_controller(scenario: Scenario, spec: RobotSpec) -> Controller:
    """A new instance of the class that the scenario names or, with none, one for its learner."""
    rng = random.Random(f"{scenario.seed} learner {spec.id}")
    with user_code():
        controller = (
            scenario.controller_of(spec).make()
            or courier_for(scenario, rng)
            or script_for(scenario, spec, rng)
            or discovery_for(scenario, rng)
            or roles_for(scenario, rng)
            or learner_for(scenario, rng)
        )
    if isinstance(controller, Jobs):
        controller.join(setup_of(scenario))
    return controller
