"""One simulated base behind ``cmd_vel``, ``odom`` and ``scan``, as its maker would set them up."""

import math
from array import array
from dataclasses import dataclass
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan

from swarm_spi.geometry import Pose
from swarm_spi.motion import BaseVelocity, Scan
from swarm_spi.ros.base import fill_pose, velocity_of
from swarm_spi.ros.topics import RawInbox, raw_publisher
from swarm_spi.sim.wheels.simulator import SimulatedBase

RELIABLE = QoSProfile(depth=10)
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)


@dataclass(frozen=True)
class Wiring:
    command_type: type
    commands: QoSProfile
    odometry: QoSProfile
    scans: QoSProfile


TB3_HUMBLE = Wiring(Twist, RELIABLE, RELIABLE, BEST_EFFORT)
TB3_JAZZY = Wiring(TwistStamped, RELIABLE, RELIABLE, BEST_EFFORT)
TB4_JAZZY = Wiring(TwistStamped, BEST_EFFORT, BEST_EFFORT, RELIABLE)
#: For simulations: it suits every reader, and every writer.
UNIVERSAL = Wiring(TwistStamped, BEST_EFFORT, RELIABLE, RELIABLE)


class BaseTopics:
    def __init__(
        self, node: Node, namespace: str, base: SimulatedBase, wiring: Wiring, epoch: float = 0.0
    ) -> None:
        """Stamps count from ``epoch``, in seconds."""
        self.base, self._epoch = base, epoch
        self._frames = f"{namespace}/".lstrip("/")
        self._commands = RawInbox(
            node, wiring.command_type, f"{namespace}/cmd_vel", wiring.commands
        )
        self._odometry = raw_publisher(node, Odometry, f"{namespace}/odom", wiring.odometry)
        self._scans = raw_publisher(node, LaserScan, f"{namespace}/scan", wiring.scans)
        self._truth = [raw_publisher(node, Odometry, f"{namespace}/ground_truth", RELIABLE)]
        self._node = node

    def also_tell_pose_on(self, topic: str) -> None:
        """Stand in for a localiser or for motion capture."""
        if topic != self._truth[0].topic_name:
            self._truth.append(raw_publisher(self._node, Odometry, topic, RELIABLE))

    def obey(self) -> list[BaseVelocity]:
        """Give the base the commands that have come, and return them."""
        commands = list(map(velocity_of, self._commands))
        for command in commands:
            if math.isfinite(command.speed + command.turn_rate):
                self.base.command(command.speed, command.turn_rate)
        return commands

    def publish(self) -> None:
        """The odometry and the true pose, and a scan if one is due and anybody reads it."""
        base = self.base
        self.send_odometry(base.odometry)
        if base.take_revolution() and self._scans.get_subscription_count():
            self.send_scan(base.scan())
        for publisher in self._truth:
            if publisher.get_subscription_count():
                publisher.publish(self._odometry_of(base.pose, "map"))

    def send_odometry(self, pose: Pose) -> None:
        self._odometry.publish(self._odometry_of(pose, f"{self._frames}odom"))

    def send_scan(self, scan: Scan) -> None:
        message = LaserScan(
            angle_min=scan.angle_min,
            angle_max=scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1),
            angle_increment=scan.angle_increment,
            scan_time=1 / self.base.profile.lidar.rate,
            range_min=float(scan.range_min),
            range_max=float(scan.range_max),
            ranges=array("f", np.asarray(scan.ranges, np.float32).tobytes()),
        )
        self._fill_header(message, f"{self._frames}base_scan")
        self._scans.publish(message)

    def _odometry_of(self, pose: Pose, frame: str) -> Odometry:
        message = Odometry(child_frame_id=f"{self._frames}base_link")
        self._fill_header(message, frame)
        fill_pose(message.pose.pose, pose)
        twist = message.twist.twist
        twist.linear.x, twist.angular.z = self.base.speed, self.base.turn_rate
        return message

    def _fill_header(self, message: Any, frame: str) -> None:
        message.header.frame_id = frame
        fill_stamp(message.header.stamp, self._epoch + self.base.stamp)


def fill_stamp(stamp: Any, seconds: float) -> None:
    stamp.sec, stamp.nanosec = divmod(round(seconds * 1e9), 10**9)
