"""The grid body: percepts come from the arena or a user's own node, and actions go back."""

from collections.abc import Mapping
from dataclasses import replace

from rclpy.node import Node

from swarm_spi.errors import SwarmError
from swarm_spi.geometry import Pose
from swarm_spi.ros.runtime import Runtime
from swarm_spi.ros.topics import ACTIONS, PERCEPTS
from swarm_spi.sim.exchange import RobotEnd
from swarm_spi.sim.host import Host
from swarm_spi.status import Status


class GridBody:
    def __init__(self, runtime: Runtime, host: Host, nodes: Mapping[int, Node]) -> None:
        self._host = host
        self._percepts = runtime.inbox(PERCEPTS)
        self._actions = {i: runtime.outbox(ACTIONS, node) for i, node in nodes.items()}
        self._ends: dict[int, RobotEnd] = {}
        self._stopped = dict.fromkeys(nodes, "no percept yet: is the arena running?")
        self._held = dict.fromkeys(nodes, "")

    def tick(self) -> None:
        known = self._ends
        self._ends = ends = {
            i: known[i] if i in known and known[i].robot is robot else RobotEnd(robot)
            for i, robot in self._host.live.items()
        }
        for percept in self._percepts:
            try:
                if (end := ends.get(percept.robot)) and end.receive(percept):
                    self._host.place(end.robot, percept.pose)
                    self._stopped[percept.robot] = ""
            except ValueError as error:
                self._stopped[percept.robot] = f"bad percept: {error}"
        for robot, end in ends.items():
            if not self._held[robot] and (action := end.tick()):
                self._actions[robot].send(action)

    def annotate(self, status: Status) -> Status:
        return replace(status, stopped=self._held[status.id] or self._stopped[status.id])

    def hold(self, robot: int, reason: str) -> None:
        self._held[robot] = reason

    def is_held(self, robot: int) -> bool:
        return bool(self._held[robot])

    def place(self, robot: int, pose: Pose) -> None:
        raise SwarmError("it has a grid body, which the arena places")

    def clear(self, robot: int) -> None:
        """Grid bodies claim no cells."""
