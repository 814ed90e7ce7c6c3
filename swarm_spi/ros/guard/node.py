"""The guard's process, which publishes ``cmd_vel`` for one real base or all of Gazebo's."""

import time
from dataclasses import replace

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Empty

from swarm_spi.bodies.interlock import Drive, GuardState, Interlock
from swarm_spi.fleet import checks
from swarm_spi.fleet.orders import Finding
from swarm_spi.motion import STILL, Guard
from swarm_spi.motion.velocity import CONTROL_PERIOD
from swarm_spi.ros.base import COMMANDS, READINGS, Sensors, Wheels, type_names, velocity_of
from swarm_spi.ros.runtime import Runtime, running
from swarm_spi.ros.topics import STREAM, Inbox, Outbox, RawInbox, Topic

NODE = "guard"
#: These three are in each robot's own namespace.
DRIVE = Topic("guard/drive", Drive, STREAM)
GUARD_STATE = Topic("guard/state", GuardState, COMMANDS)
BRAKE = "guard/brake"
#: For teleop.
MANUAL = {"cmd_vel_manual": Twist, "cmd_vel_manual_stamped": TwistStamped}
#: Seconds between looks at the base's topics.
SURVEY_PERIOD = 1.0
#: Half a second's worth, for a base that is slow to read or has only best-effort delivery.
LAST_ZEROS = 10
#: The bound in ``msg/GuardState.msg``.
MOST_FINDINGS = 4


class GuardedBase:
    def __init__(self, runtime: Runtime, node: Node, name: str) -> None:
        self._node, self._real, scenario = node, runtime.real, runtime.scenario
        self._guard = Guard(scenario.body.profile(scenario.robot(name).model), scenario.floor_map)
        self._interlock = Interlock(self._guard, needs_brake=runtime.real)
        self._sensors = Sensors(node)
        self._wheels = Wheels(node, runtime.node.get_clock())
        self._drives = Inbox(node, DRIVE)
        self._manual = [RawInbox(node, kind, name, READINGS) for name, kind in MANUAL.items()]
        self._brake = RawInbox(node, Empty, BRAKE, READINGS) if runtime.real else ()
        self._states = Outbox(node, GUARD_STATE)
        self._told: GuardState | None = None
        self._findings: tuple[Finding, ...] = ()
        self._others: set[str] = set()
        self._rivals: list[str] = []
        self._controlled_at = runtime.now()
        runtime.every(CONTROL_PERIOD, lambda: self._control(runtime.now()))
        runtime.every(SURVEY_PERIOD, self._survey)
        if runtime.real:
            runtime.cleanup.callback(leave_still, self._wheels)
        else:  # Gazebo ends with the guard, and may not be there to acknowledge
            runtime.cleanup.callback(self._wheels.send, STILL)

    def _control(self, now: float) -> None:
        # Commands count as of the last call: after a hold-up, they are old.
        since, self._controlled_at = self._controlled_at, now
        self._sensors.feed(self._guard, now)
        for drive in self._drives:
            self._interlock.on_drive(drive, since)
        for _ in self._brake:
            self._interlock.on_brake(since)
        for message in (message for inbox in self._manual for message in inbox):
            self._interlock.on_manual(velocity_of(message), since)
        velocity, state = self._interlock.decide(now)
        self._wheels.send(velocity)
        findings = *checks.of_motion(self._guard.fault, self._rivals), *self._findings
        state = replace(state, findings=findings[:MOST_FINDINGS])
        if self._real or state != self._told:  # the brake takes each as a sign of life
            self._states.send(state)
            self._told = state

    def _survey(self) -> None:
        node, publisher = self._node, self._wheels.publisher
        takers = type_names(node.get_subscriptions_info_by_topic(publisher.topic_name))
        is_connected = publisher.get_subscription_count() > 0
        commands = checks.Peers(publisher.topic_name, takers, is_connected)
        self._wheels.follow_subscriber()
        if self._wheels.publisher is not publisher:
            return
        scan, odometry = self._publishers("scan"), self._publishers("odom")
        senses = self._guard.sensor_problem(self._controlled_at)
        self._findings = tuple(checks.of_base(commands, scan, odometry, senses))
        others = self._other_publishers()
        # A publisher is discovered a moment before its node's name, so it must be seen twice.
        self._rivals, self._others = sorted(others & self._others), others
        self._told = None

    def _publishers(self, name: str) -> checks.Peers:
        topic = self._node.resolve_topic_name(name)
        return checks.Peers(topic, type_names(self._node.get_publishers_info_by_topic(topic)), True)

    def _other_publishers(self) -> set[str]:
        node = self._node
        ours = {f"{node.get_namespace()}/{name}" for name in (NODE, "brake")}
        publishers = node.get_publishers_info_by_topic(self._wheels.publisher.topic_name)
        return {f"{one.node_namespace.rstrip('/')}/{one.node_name}" for one in publishers} - ours


def leave_still(wheels: Wheels) -> None:
    """Send zeros for a while before the process ends: a single one could be lost with it."""
    for _ in range(LAST_ZEROS):
        wheels.send(STILL)
        time.sleep(CONTROL_PERIOD)
    wheels.publisher.wait_for_all_acked(Duration(seconds=1))


def main(names: list[str], *, real: bool) -> None:
    with running(NODE, names[0], real=real, network=False) as runtime:
        for name, node in zip(names, runtime.nodes_for(names), strict=True):
            GuardedBase(runtime, node, name)
        runtime.spin()
