"""The body that drives: a base on ``scan``, ``odom`` and ``cmd_vel``, real or in Gazebo."""

from collections.abc import Mapping
from dataclasses import replace

from rclpy.node import Node

from swarm_spi.bodies.detector import Detections, PrivateArena
from swarm_spi.bodies.exchange import ClaimRadio
from swarm_spi.bodies.interlock import Drive, GuardState
from swarm_spi.bodies.pilot import Pilot
from swarm_spi.core.host import Host
from swarm_spi.core.robot import Robot
from swarm_spi.core.status import Status
from swarm_spi.geometry import Pose
from swarm_spi.motion.separation.message import Claim
from swarm_spi.motion.velocity import CONTROL_PERIOD
from swarm_spi.ros.base import READINGS, Poses, Sensors
from swarm_spi.ros.guard.node import DRIVE, GUARD_STATE, SURVEY_PERIOD
from swarm_spi.ros.robot.frames import FramePublisher
from swarm_spi.ros.robot.inputs import Inputs
from swarm_spi.ros.runtime import Runtime
from swarm_spi.ros.topics import ACTIONS, PERCEPTS, STREAM, Inbox, Outbox, Topic
from swarm_spi.scenario.placement import Placement, placements
from swarm_spi.wire.ids import new_id

#: Claims do not use the radio's topic, so that its range does not apply.
CLAIMS = Topic("claims", Claim, STREAM)
#: In each robot's own namespace.
DETECTIONS = Topic("detections", Detections, READINGS)
NO_GUARD = GuardState(fault="no word from its guard")


class DrivenRobot:
    """One robot's pilot and topics. They outlive a scripted death or reboot of the ``Robot``."""

    def __init__(self, runtime: Runtime, node: Node, placement: Placement) -> None:
        scenario, settings = runtime.scenario, runtime.scenario.body
        self.pilot = Pilot(scenario, placement, boot=new_id())
        self.pilot.guard = NO_GUARD
        self._guard_heard_at = 0.0
        onboard = runtime.onboard(node)
        self._drives = Outbox(onboard, DRIVE)
        self._guard_states = Inbox(onboard, GUARD_STATE)
        self._sensors = Sensors(onboard)
        self._frames = FramePublisher(runtime, node, self._sensors, placement.profile.lidar)
        first = next((r for r in scenario.roster if scenario.controller_of(r).name == "goto"), None)
        self._inputs = Inputs(onboard, takes_any_goal=placement.spec == first and not runtime.real)
        self._now = runtime.now
        self._claims = runtime.outbox(CLAIMS, node)
        self._poses: Poses | None = None
        if settings.reference == "pose":
            # An absolute name is for motion capture, which publishes from another machine.
            topic = settings.pose_topic.format(name=placement.spec.name)
            self._poses = Poses(node if topic.startswith("/") else onboard, topic)
            runtime.every(SURVEY_PERIOD, self._poses.follow_publisher, wall=True)
        self._private: PrivateArena | None = None
        if settings.items == "detector":
            self._private = PrivateArena(scenario, placement)
            self._detections = Inbox(onboard, DETECTIONS)
        self._arena = self._private or runtime.outbox(ACTIONS, node)
        runtime.every(CONTROL_PERIOD, lambda: self._control(runtime.now()))
        runtime.cleanup.callback(self.stop_base)

    @property
    def stopped(self) -> str:
        pilot = self.pilot
        is_held = pilot.lost or pilot.hold or pilot.guard.fault or pilot.guard.manual
        return (not is_held and self._private and self._private.problem) or pilot.stopped

    def _control(self, now: float) -> None:
        pilot = self.pilot
        self._sensors.feed(pilot, now)
        if self._poses:
            for pose in self._poses.take():
                pilot.on_pose(pose, now)
            pilot.estimator.reference_uncertainty = self._poses.uncertainty
        for state in self._guard_states:
            pilot.guard, self._guard_heard_at = state, now
        if abs(now - self._guard_heard_at) > 3 * SURVEY_PERIOD:
            pilot.guard = NO_GUARD
        self._drives.send(pilot.drive(now))
        if not pilot.reservation.is_searching:
            self._frames.publish(pilot.estimator)

    def stop_base(self) -> None:
        """Have the guard stop the base now, before the process ends or turns to a long job."""
        self._drives.send(Drive(0.0, 0.0, "the robot's node is busy or ending"))

    def sense(self, robot: Robot | None) -> None:
        if self._private:
            for detections in self._detections:
                if percept := self._private.see(detections, self.pilot.estimator.pose):
                    self.pilot.steps.receive(percept)
        if robot:
            self._inputs.show(robot.view, self._now())
        self.pilot.sense(robot)

    def act(self) -> None:
        if action := self.pilot.act():
            self._arena.send(action)
        self._claims.send(self.pilot.claims.tick())


class DrivingBody:
    def __init__(self, runtime: Runtime, host: Host, nodes: Mapping[int, Node]) -> None:
        self._runtime, self._host = runtime, host
        placed = placements(runtime.scenario)
        self.robots = {i: DrivenRobot(runtime, node, placed[i]) for i, node in nodes.items()}
        self._claims = runtime.inbox(CLAIMS)
        voters = {i: driven.pilot.claims for i, driven in self.robots.items()}
        self.radio = ClaimRadio(voters, runtime.scenario.radio, runtime.scenario.seed + min(voters))
        self._percepts = runtime.inbox(PERCEPTS)

    def sense(self) -> None:
        self.radio.carry(self._claims)
        for percept in self._percepts:
            if percept.robot in self.robots and self._runtime.scenario.body.items == "arena":
                self.robots[percept.robot].pilot.steps.receive(percept)
        for robot_id, driven in self.robots.items():
            driven.sense(self._host.live.get(robot_id))
            self._host.place(self._host.robots[robot_id], driven.pilot.estimator.pose)

    def is_paused(self, robot: int) -> bool:
        return bool(self.robots[robot].pilot.hold)

    def act(self) -> None:
        for driven in self.robots.values():
            driven.act()

    def annotate(self, status: Status) -> Status:
        """Add what only the body knows: why it has stopped."""
        return replace(status, stopped=status.stopped or self.robots[status.id].stopped)

    def hold(self, robot: int, reason: str) -> None:
        """Stand still and take no step, until the reason is empty."""
        self.robots[robot].pilot.hold = reason

    def is_held(self, robot: int) -> bool:
        """Whether the base has obeyed ``hold``."""
        pilot = self.robots[robot].pilot
        return bool(pilot.hold) and pilot.guard.held

    def place(self, robot: int, pose: Pose) -> None:
        """The robot is there. Raises ``SwarmError`` if it cannot be."""
        self.robots[robot].pilot.place(pose)

    def clear(self, robot: int) -> None:
        """That robot, of any process, has been taken off the floor."""
        for driven in self.robots.values():
            driven.pilot.clear(robot)
