"""The controller for ``roles: auto``: the plain learner, until the swarm has found roles."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from swarm_spi.behaviours.learner import LearnerController, make_learner
from swarm_spi.behaviours.roles import RoleController
from swarm_spi.comms.service import Service
from swarm_spi.control import GoTo, Move, Percept, RobotView
from swarm_spi.hierarchy import Member
from swarm_spi.learning import Rule
from swarm_spi.learning.fs import FS
from swarm_spi.roles.discovery.service import Discovery
from swarm_spi.roles.plans import Plans
from swarm_spi.roles.service import Roles
from swarm_spi.roles.skills import LearnedSkills
from swarm_spi.roles.tree import RoleTree, roles_under_reward
from swarm_spi.scenario import Scenario
from swarm_spi.tasks import STAY


class DiscoveryController(RoleController):
    discovery: Discovery

    def __init__(self, scenario: Scenario, learner: FS) -> None:
        plans = Plans(RoleTree(roles_under_reward(()), scenario.spaces))
        super().__init__(scenario, learner, plans, LearnedSkills(learner))
        #: The latest percept, and the action that has answered it.
        self._observed: Percept | None = None
        self._action = STAY

    @property
    def has_roles(self) -> bool:
        return len(self.roles.plans.tree) > 1

    def make_services(self, member: Member) -> Sequence[Service[Any]]:
        scenario, others = self._scenario, super().make_services(member)
        ticks = scenario.radio.ticks_per_step
        self.discovery = Discovery(scenario.spaces, member, ticks, self.roles.adopt)
        # Discovery comes first, so that a saved file's roles are in place before their plans load.
        return [self.discovery, *(_IfAny(s, self) if s is self.roles else s for s in others)]

    def step(self, robot: RobotView) -> Move | GoTo | None:
        command = self._kind.step(self, robot)
        if (percept := robot.percept) and percept is not self._observed:
            last = percept.terminated or percept.truncated
            self.discovery.observe(self._action, percept.observation, percept.reward, last)
            self._observed, self._action = percept, STAY
        if isinstance(command, Move):
            self._action = int(command.action)
        return command

    def list_rules(self) -> list[Rule]:
        return self._kind.list_rules(self)

    def status_fields(self) -> dict[str, Any]:
        return self._kind.status_fields(self) | {"problems": []}

    @property
    def _kind(self) -> type[LearnerController]:
        """The class as which it behaves now."""
        return RoleController if self.has_roles else LearnerController


class _IfAny(Service[Any]):
    """The service ``Roles``, which is silent while there are none."""

    name, message_type = Roles.name, Roles.message_type

    def __init__(self, roles: Service[Any], controller: DiscoveryController) -> None:
        self._roles, self._controller = roles, controller
        #: Plans that were loaded for roles which it does not have. They are saved as they came.
        self._unused: Mapping[str, Any] = {}

    def receive(self, sender: int, message: Any) -> None:
        if self._controller.has_roles:
            self._roles.receive(sender, message)

    def tick(self) -> Any:
        return self._roles.tick() if self._controller.has_roles else None

    def status(self) -> dict[str, Any]:
        return self._roles.status() if self._controller.has_roles else {}

    def state(self) -> dict[str, Any]:
        return self._roles.state() if self._controller.has_roles else dict(self._unused)

    def restore(self, state: Mapping[str, Any]) -> None:
        self._roles.restore(state)
        self._unused = {} if self._controller.has_roles else state


def discovery_for(scenario: Scenario, rng: random.Random) -> DiscoveryController | None:
    """None unless roles are to be found, with a tree and a learner that can seek any goal."""
    kind = scenario.learner.cls
    if not (scenario.discovers_roles and scenario.hierarchy and kind and issubclass(kind, FS)):
        return None
    learner = make_learner(scenario, rng)
    assert isinstance(learner, FS)
    return DiscoveryController(scenario, learner)
