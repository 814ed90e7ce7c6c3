"""The body that drives: a base on ``scan``, ``odom`` and ``cmd_vel``, real or in Gazebo."""

import secrets
from collections.abc import Mapping
from dataclasses import replace

from rclpy.node import Node

from swarm_spi.body import STILL
from swarm_spi.collective.claims import Claim
from swarm_spi.robot import Robot
from swarm_spi.ros.base import CONTROL_PERIOD, READINGS, Poses, Sensors, Wheels
from swarm_spi.ros.runtime import Runtime
from swarm_spi.ros.topics import ACTIONS, PERCEPTS, STREAM, Inbox, Topic
from swarm_spi.sim.detector import Detections, PrivateArena
from swarm_spi.sim.host import Host
from swarm_spi.sim.pilot import Pilot
from swarm_spi.sim.placement import Placement, placements
from swarm_spi.status import Status

#: Apart from the radio's topic, so that neither its range nor scripted faults apply.
CLAIMS = Topic("claims", Claim, STREAM)
#: In each robot's own namespace.
DETECTIONS = Topic("detections", Detections, READINGS)
#: Seconds between looks at which message types the base and the localiser use.
SURVEY_PERIOD = 1.0


class DrivenRobot:
    """One robot's pilot and topics. They outlive a scripted death or reboot of its mind."""

    def __init__(self, runtime: Runtime, node: Node, placement: Placement) -> None:
        scenario, settings = runtime.scenario, runtime.scenario.body
        self.pilot = Pilot(scenario, placement, boot=1 + secrets.randbelow(2**32 - 1))
        self.wheels = Wheels(node, runtime.node.get_clock())
        self._sensors = Sensors(node)
        self._claims = runtime.outbox(CLAIMS, node)
        self._poses: Poses | None = None
        if settings.reference == "pose":
            self._poses = Poses(node, settings.pose_topic.format(name=placement.spec.name))
        self._private: PrivateArena | None = None
        if settings.items == "detector":
            self._private = PrivateArena(scenario, placement)
            self._detections = Inbox(node, DETECTIONS)
        self._arena = self._private or runtime.outbox(ACTIONS, node)

    @property
    def stopped(self) -> str:
        return (self._private and self._private.problem) or self.pilot.stopped

    def survey(self) -> None:
        self.wheels.follow_subscriber()
        if self._poses:
            self._poses.follow_publisher()

    def control(self, now: float) -> None:
        driver = self.pilot.driver
        self._sensors.feed(driver, now)
        for pose in self._poses.take() if self._poses else ():
            driver.on_pose(pose, now)
        self.wheels.send(driver.velocity(now))

    def tick(self, robot: Robot | None) -> None:
        if self._private:
            for detections in self._detections:
                if percept := self._private.see(detections, self.pilot.driver.pose):
                    self.pilot.receive(percept)
        if action := self.pilot.tick(robot):
            self._arena.send(action)
        self._claims.send(self.pilot.claims.tick())


class DrivingBody:
    def __init__(self, runtime: Runtime, host: Host, nodes: Mapping[int, Node]) -> None:
        self._runtime, self._host = runtime, host
        placed = placements(runtime.scenario)
        self.robots = {i: DrivenRobot(runtime, node, placed[i]) for i, node in nodes.items()}
        self._claims = runtime.inbox(CLAIMS)
        self._percepts = runtime.inbox(PERCEPTS)
        runtime.every(CONTROL_PERIOD, self._control)
        runtime.every(SURVEY_PERIOD, self._survey, wall=True)
        runtime.cleanup.callback(self._stop)

    def tick(self) -> None:
        for claim in self._claims:
            for driven in self.robots.values():
                driven.pilot.claims.receive(claim)
        for percept in self._percepts:
            if percept.robot in self.robots and self._runtime.scenario.body.items == "arena":
                self.robots[percept.robot].pilot.receive(percept)
        for robot_id, driven in self.robots.items():
            self._host.place(self._host.robots[robot_id], driven.pilot.driver.pose)
            driven.tick(self._host.live.get(robot_id))

    def annotate(self, status: Status) -> Status:
        return replace(status, stopped=self.robots[status.id].stopped)

    def _control(self) -> None:
        now = self._runtime.now()
        for driven in self.robots.values():
            driven.control(now)

    def _survey(self) -> None:
        for driven in self.robots.values():
            driven.survey()

    def _stop(self) -> None:
        for driven in self.robots.values():
            driven.wheels.send(STILL)
