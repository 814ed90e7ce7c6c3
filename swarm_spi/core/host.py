"""The robots that share one process, and the one loop that steps them.

A simulation hosts the whole swarm and hands every packet straight back to ``hear``. A ROS process
hosts some of it, and packets come back through a topic.
"""

import gc
import math
import random
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

from swarm_spi.behaviours import make_controller
from swarm_spi.common.outputs import Contents
from swarm_spi.comms.encoding import unpack_message
from swarm_spi.comms.packet import PROTOCOL, Packet
from swarm_spi.comms.radio import Radio
from swarm_spi.control.watchdog import Watchdog
from swarm_spi.core import saved_state
from swarm_spi.core.faults import Faults
from swarm_spi.core.robot import Robot
from swarm_spi.core.saving import save_folder
from swarm_spi.core.status import Status
from swarm_spi.geometry import Pose, Velocity
from swarm_spi.learning import storage
from swarm_spi.scenario import RobotSpec, Scenario

#: More objects than a robot makes and lets go of in a step.
OBJECTS_PER_ROBOT = 500
#: About as many robots as fit a processor core's cache, with their packets.
ROBOTS_IN_CACHE = 150


class Body(Protocol):
    """The bodies of all the hosted robots. A reboot replaces a ``Robot``, so look it up by id."""

    def sense(self) -> None:
        """Give each robot its new percept, if there is one, and ``Host.place`` it."""

    def is_paused(self, robot: int) -> bool:
        """Whether the robot has been told to stand, so that its controller should wait."""

    def act(self) -> None:
        """Carry out what ``Robot.act`` gives."""


def check_folders(scenario: Scenario, load: Path | None, save: Path | None) -> None:
    """Refuse now, not after the run, what cannot be built, loaded or saved."""
    if load or any(map(scenario.runs_own_code, scenario.roster)):
        Host(scenario, scenario.roster, random.Random(), load)
    if save:
        save_folder(save, (spec.name for spec in scenario.roster), load)


def _collect_less_often(robots: int) -> None:
    """Python looks for garbage after a fixed number of new objects, which one tick can exceed."""
    if threshold := gc.get_threshold()[0]:
        gc.set_threshold(max(threshold, OBJECTS_PER_ROBOT * robots))


class Host:
    def __init__(
        self,
        scenario: Scenario,
        specs: Sequence[RobotSpec],
        boots: random.Random,
        load: Path | None = None,
    ) -> None:
        """``boots`` draws the robots' boot numbers. They start from what ``load`` holds."""
        self._boots = boots
        self._supervised = {spec.id for spec in specs if scenario.runs_own_code(spec)}
        self._watchdog = Watchdog(scenario.controller_timeout) if self._supervised else None
        self._postponed: deque[tuple[int, Callable[[], object]]] = deque()
        _collect_less_often(len(specs))
        self._start(scenario, specs, load)

    def restart(self, scenario: Scenario, load: Path | None) -> None:
        """New robots in the same places, with nothing left on the air. An error changes nothing."""
        specs = [replace(robot.spec, start=robot.pose) for robot in self.robots.values()]
        self._start(scenario, specs, load)

    def tick(
        self, body: Body, transmit: Callable[[Packet], None], seconds: float | None = None
    ) -> None:
        """One period of every robot. Beacons go out first, so that nothing can delay them.

        It waits for users' controllers for at most that many seconds or, with None, until they end.
        """
        body.sense()
        for _ in range(len(self._postponed)):
            self.between_steps(*self._postponed.popleft())
        robots = [robot for robot in self.live.values() if robot.pose]
        on_air = robots if self._scenario.uses_radio else []
        arrived = self._radio.deliver()
        beacons = {}
        for robot in self._by_area(on_air):
            robot.receive(arrived.pop(robot.id, ()))
            beacons[robot.id] = robot.beacon()
        for robot in on_air:
            transmit(beacons[robot.id])
        supervised = []
        for robot in robots:
            if robot.failure or body.is_paused(robot.id):
                continue
            if robot.id in self._supervised:
                supervised.append(robot)
            else:
                robot.control()
        if self._watchdog:
            self._watchdog.run(supervised, seconds)
        for robot in on_air:
            for packet in robot.broadcast():
                transmit(packet)
        body.act()

    def between_steps(self, robot_id: int, work: Callable[[], object]) -> None:
        """Do it now or, if that robot's controller is in a step, before the next one."""
        if self.robots[robot_id].is_stepping:
            self._postponed.append((robot_id, work))
        else:
            work()

    def place(self, robot: Robot, pose: Pose, velocity: Velocity | None = None) -> None:
        robot.locate(pose, velocity)
        self._radio.place(robot.id, pose.x, pose.y)

    def hear(self, packet: Packet) -> None:
        """Put a packet on the air, for the next tick of the hosted robots in range of it."""
        if packet.protocol != PROTOCOL:
            self._dropped["another protocol version"] += 1
        elif packet.swarm != self._scenario.name:
            self._dropped["another swarm"] += 1
        elif not math.isfinite(packet.x + packet.y + packet.yaw + packet.vx + packet.vy):
            self._dropped["no valid position"] += 1
        elif beacon := packet.beacon:
            self._radio.send(packet.sender, packet.x, packet.y, packet)
            # The radio brings nothing to its sender's id, but another robot may be using that id.
            if (own := self.live.get(packet.sender)) and beacon.boot != own.neighbours.boot:
                own.neighbours.receive(beacon)
        elif packet.message or self._unpack(packet):
            self._radio.send(packet.sender, packet.x, packet.y, packet)

    def apply_faults(self, faults: Faults) -> None:
        for robot_id, count in zip(faults.rebooted, faults.reboots, strict=False):
            if robot_id in self.robots and self._reboots.get(robot_id) != count:
                self._reboots[robot_id] = count
                before = self.robots[robot_id]
                spec = replace(before.spec, start=before.pose)
                self.robots[robot_id] = self._boot(self._scenario, spec)
                self.robots[robot_id].unused_state = before.unused_state
                self.robots[robot_id].failure = before.failure
        self.live = {i: robot for i, robot in self.robots.items() if i not in faults.down}
        sides = dict(zip(faults.apart, faults.sides, strict=False))
        self._radio.split(sides.get if sides else None)

    def status(self, robot: Robot) -> Status:
        status = robot.status()
        dropped = [f"dropped {count} packets: {cause}" for cause, count in self._dropped.items()]
        return replace(status, problems=(*status.problems, *dropped)) if dropped else status

    def files(self) -> Contents:
        """Each robot's file, in the order of ``robots``, as it is when its content is asked for."""

        def content(robot_id: int) -> bytes:
            return storage.encode(self.capture(robot_id))

        names = {i: storage.file_of(Path(), robot.name).name for i, robot in self.robots.items()}
        return {name: partial(content, robot_id) for robot_id, name in names.items()}

    def capture(self, robot_id: int) -> storage.Learned:
        """What the robot has learned, once the step that its controller may be in is over."""
        if self._watchdog and self.robots[robot_id].is_stepping:
            self._watchdog.run((), None)
        return saved_state.capture(self.robots[robot_id])

    def _by_area(self, robots: list[Robot]) -> list[Robot]:
        """Neighbours read the same packets, which is faster while those are still in the cache."""
        if len(robots) <= ROBOTS_IN_CACHE:
            return robots
        width = 3 * self._scenario.radio.range
        return sorted(robots, key=lambda r: (r.view.pose.x // width, r.view.pose.y))

    def _boot(self, scenario: Scenario, spec: RobotSpec) -> Robot:
        return Robot(scenario, spec, make_controller(scenario, spec), self._boots.getrandbits(32))

    def _start(self, scenario: Scenario, specs: Sequence[RobotSpec], load: Path | None) -> None:
        robots = {spec.id: self._boot(scenario, spec) for spec in specs}
        if load:
            for robot in robots.values():
                saved_state.load(robot, load)
        self._scenario = scenario
        self._radio: Radio[Packet] = Radio(scenario.radio, scenario.seed + specs[0].id)
        self._reboots: dict[int, int] = {}
        self._dropped: Counter[str] = Counter()
        self._message_types = {
            name: service.message_type
            for r in robots.values()
            for name, service in r.services.items()
        }
        #: Every hosted robot by id, dead or alive.
        self.robots: dict[int, Robot] = robots
        self.live = dict(robots)
        for robot in robots.values():
            if robot.pose:
                self._radio.place(robot.id, robot.pose.x, robot.pose.y)

    def _unpack(self, packet: Packet) -> bool:
        """Read the payload once for all the hosted robots, and say whether any can use it."""
        try:
            if kind := self._message_types.get(packet.service):
                packet.message = unpack_message(kind, packet.payload)
        except ValueError:
            self._dropped["damaged payload"] += 1
        return packet.message is not None
