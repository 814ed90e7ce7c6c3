"""One robot: its controller, its radio services, and its steps.

It has no ROS, sockets or clock. Percepts, ticks and neighbours' packets go in, and actions and
packets come out. The same object runs in a simulation, in Gazebo and on a real robot.
"""

import logging
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

from swarm_spi.behaviour_tasks.runner import runner_for
from swarm_spi.common.errors import SwarmError
from swarm_spi.common.text import plain
from swarm_spi.comms.json_values import from_json, to_json
from swarm_spi.comms.messages import Messages
from swarm_spi.comms.neighbours import NeighbourTable
from swarm_spi.comms.packet import PROTOCOL, Packet
from swarm_spi.comms.service import Service
from swarm_spi.comms.table import SharedTable
from swarm_spi.control import Controller, RobotView
from swarm_spi.control.controller import action_of, drive_command
from swarm_spi.control.failure import ControllerError, Failure, user_code
from swarm_spi.control.stepping import Action, Stepper
from swarm_spi.control.watchdog import BLOCKED, call_within
from swarm_spi.core.status import MOST_CORNERS, ReportedValue, Status
from swarm_spi.geometry import Pose, Velocity
from swarm_spi.hierarchy import Member
from swarm_spi.hierarchy.values import Values
from swarm_spi.learning import Rule
from swarm_spi.motion.commands import DriveCommand, GoTo
from swarm_spi.scenario import RobotSpec, Scenario
from swarm_spi.settings.schema import build
from swarm_spi.tasks import GridTask

T = TypeVar("T")
_log = logging.getLogger(__name__)
#: What the status says of a ``GoTo`` that cannot be carried out.
_HINDRANCES = {
    "no way": "there is no way",
    "too unsure": "it is too unsure of its pose to fit through the way",
}


class Robot:
    def __init__(
        self, scenario: Scenario, spec: RobotSpec, controller: Controller, boot: int
    ) -> None:
        """``boot`` is a random 32-bit number that differs each time that this robot starts."""
        self.scenario, self.spec, self.controller = scenario, spec, controller
        self.id, self.name = spec.id, spec.name
        radio, tree = scenario.radio, scenario.tree
        self.member = member = Member(spec.id, tree, boot=boot, lead=spec.lead) if tree else None
        self.neighbours = member.neighbour_table if member else NeighbourTable(spec.id, boot)
        self.values = Values(member) if member else None
        self.messages = Messages(spec.id, boot)
        self.table = SharedTable(self.neighbours)
        own = controller.make_services(member) if member else ()
        services: list[Service[Any] | None] = [*own, self.values, self.messages, self.table]
        self.services = {service.name: service for service in services if service}
        self.stepper = Stepper(spec.id, scenario.world_spaces, radio.ticks_per_step, scenario.steps)
        self._runner = runner_for(scenario.task, scenario.spaces, self.stepper)
        self.view = RobotView(
            spec.name,
            radio,
            scenario.body.profile(spec.model),
            random.Random(f"{scenario.seed} controller {spec.id}"),
            self._runner or self.stepper,
            self.neighbours,
            self.messages,
            self.table.view,
            member,
            self.values,
            scenario.floor_map if isinstance(scenario.task, GridTask) else None,
        )
        #: Until this is known, the robot can neither use the radio nor run its controller.
        self.pose: Pose | None = spec.start
        self.view.pose = spec.start or self.view.pose
        #: Whether the controller is still in its step, and why it has been stopped for good.
        self.busy = False
        self.failure: Failure | None = None
        #: The parts of a loaded file that this run has no use for. They are saved as they came.
        self.unused_state: Mapping[str, Mapping[str, Any]] = {}
        #: The corners of the path that its body is driving along.
        self.path: Sequence[complex] = ()
        self._ticks_since_located: int | None = None
        self._command: DriveCommand | None = None
        self._blocked_calls: dict[str, ControllerError] = {}

    def locate(self, pose: Pose, velocity: Velocity | None = None) -> None:
        """Take the body's word for where the robot is, and for its velocity if that is measured."""
        if velocity:
            self.view.velocity = velocity
        elif self.pose and self._ticks_since_located:
            rate = self.scenario.radio.rate / self._ticks_since_located
            self.view.velocity = Velocity(
                rate * (pose.x - self.pose.x), rate * (pose.y - self.pose.y)
            )
        self.pose = self.view.pose = pose
        self._ticks_since_located = 0

    @property
    def command(self) -> DriveCommand | None:
        """How the controller wants to drive now. It is None while a slow step is under way."""
        return None if self.busy or self.failure else self._command

    @property
    def is_stepping(self) -> bool:
        """Whether its controller may be at work on another thread."""
        return self.busy and not self.failure

    def receive(self, packets: Iterable[Packet]) -> None:
        if self.busy or self.table.view.held:
            self.table.view.hold(self.is_stepping)
        for packet in packets:
            if packet.beacon:
                self.neighbours.receive(packet.beacon, packet)
            elif service := self.services.get(packet.service):
                service.receive(packet.sender, packet.message)

    def beacon(self) -> Packet:
        """Begin a tick: bring the neighbours and the tree up to date, and tell of both."""
        view = self.view
        pose, velocity = view.pose, view.velocity
        beacon = self.member.tick() if self.member else self.neighbours.tick_without_election()
        origin = PROTOCOL, self.scenario.name, self.id, pose.x, pose.y
        return Packet(*origin, beacon, pose.yaw, velocity.x, velocity.y)

    def control(self) -> None:
        """Step the controller, and take its command."""
        self.view.advance()
        if self._runner:
            self._command = self._runner.step(self.view, self.controller)
            return
        command = self.controller.step(self.view)
        if isinstance(command, DriveCommand):
            self._command = drive_command(command, self.controller.step)
            return
        self._command = None
        if command is not None and not self.failure:
            self.stepper.choose(action_of(command, self.scenario.spaces, self.controller.step))

    def fail(self, failure: Failure) -> None:
        if not self.failure:
            self.failure = failure
            _log.error("%s has stopped: %s\n%s", self.name, failure, failure.calls)

    def broadcast(self) -> list[Packet]:
        """End a tick: what the services have to say."""
        if self.busy:
            self.table.view.hold(self.is_stepping)
        packets: list[Packet] = []
        # Whatever a robot with a duplicate id said would be taken for the other's.
        for name, service in () if self.neighbours.aside else self.services.items():
            if sent := service.tick():
                pose = self.view.pose
                for message in sent if isinstance(sent, list) else (sent,):
                    packet = Packet(PROTOCOL, self.scenario.name, self.id, pose.x, pose.y)
                    packet.service, packet.message = name, message
                    packets.append(packet)
        return packets

    def act(self) -> Action | None:
        """What to tell the body on this tick. It waits for a controller that is slow."""
        if self._ticks_since_located is not None:
            self._ticks_since_located += 1
        return None if self.is_stepping else self.stepper.tick()

    def call(self, method: Callable[..., T], *arguments: object) -> T:
        """Call the controller outside its step. A method that has blocked is not called again."""
        if not self.scenario.runs_own_code(self.spec):
            return method(*arguments)
        if earlier := self._blocked_calls.get(method.__name__):
            raise earlier
        try:
            return call_within(self.scenario.controller_timeout, lambda: method(*arguments))
        except ControllerError as error:
            if error.failure.cause == BLOCKED:
                self._blocked_calls[method.__name__] = error
            raise

    def rules(self) -> list[Rule]:
        rules = self.call(self.controller.list_rules)
        return _checked(rules) if self.scenario.runs_own_code(self.spec) else rules

    def status(self) -> Status:
        fields: dict[str, Any] = {}
        problems: list[str] = []
        if isinstance(goal := self.command, GoTo) and (
            why := _HINDRANCES.get(self.view.navigation)
        ):
            problems.append(f"{why} to x {goal.x:g}, y {goal.y:g}")
        parts = [self.member.status() if self.member else {}, self._controller_status()]
        parts += [self.neighbours.status()] if self.scenario.uses_radio else []
        for part in *parts, *(s.status() for s in self.services.values()):
            problems += part.pop("problems", ())
            fields |= part
        return Status(
            self.id,
            self.name,
            self.view.pose,
            step=self.stepper.steps,
            reward=self.stepper.reward,
            stopped=f"its controller has failed: {self.failure}" if self.failure else "",
            failure=str(self.failure or ""),
            problems=tuple(problems),
            controller=self.scenario.controller_of(self.spec).name,
            reports=tuple(ReportedValue(*report) for report in self.view.reports.copy().items()),
            path=tuple(xy for at in self.path[:MOST_CORNERS] for xy in (at.real, at.imag)),
            **fields,
        )

    def _controller_status(self) -> dict[str, Any]:
        try:
            with user_code():
                return self.controller.status_fields()
        except SwarmError as error:
            return {"problems": [str(error)]}


def _checked(rules: Any) -> list[Rule]:
    """A user's rules in plain numbers and text, so that files and messages can hold them."""
    try:
        return list(build(tuple[Rule, ...], from_json(to_json(list(map(asdict, rules))))))
    except (TypeError, ValueError) as error:
        raise SwarmError(plain(f"rules() must return a list of valid Rules: {error}")) from None
