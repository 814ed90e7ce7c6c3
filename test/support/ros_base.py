"""The bases of ``support.base`` behind real topics, in a thread of their own."""

import math
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from support.base import PERIOD
from support.ros import ros_node

from swarm_spi.ros.topics import RawInbox

RELIABLE = QoSProfile(depth=10)
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
#: Where stamps start, so that a base's ``stamp_offset`` may be negative.
EPOCH = 1.7e9


@dataclass(frozen=True)
class Wiring:
    command_type: type
    commands: QoSProfile
    odometry: QoSProfile
    scans: QoSProfile


TB3_HUMBLE = Wiring(Twist, RELIABLE, RELIABLE, BEST_EFFORT)
TB3_JAZZY = Wiring(TwistStamped, RELIABLE, RELIABLE, BEST_EFFORT)
TB4_JAZZY = Wiring(TwistStamped, BEST_EFFORT, BEST_EFFORT, RELIABLE)


class RosBase:
    def __init__(self, node, namespace, base, wiring):
        self.base = base
        #: Replace these to break a sensor; None is a message that never came.
        self.read_scan = base.scan
        self.read_odometry = lambda: base.odometry
        #: Every command so far, as (the base's time, speed, turn rate).
        self.commands = []
        self.trail = [base.pose]
        self._inbox = RawInbox(node, wiring.command_type, f"{namespace}/cmd_vel", wiring.commands)
        self._odometry = node.create_publisher(Odometry, f"{namespace}/odom", wiring.odometry)
        self._scans = node.create_publisher(LaserScan, f"{namespace}/scan", wiring.scans)

    def tick(self):
        base = self.base
        for message in self._inbox:
            twist = getattr(message, "twist", message)
            self.commands.append((base.time, twist.linear.x, twist.angular.z))
            base.command(twist.linear.x, twist.angular.z)
        base.advance(PERIOD)
        self.trail.append(base.pose)
        if pose := self.read_odometry():
            message = Odometry()
            fill_pose(message.pose.pose, pose)
            _fill_stamp(message.header.stamp, EPOCH + base.stamp)
            self._odometry.publish(message)
        if len(self.trail) % 4 == 0 and (scan := self.read_scan()):
            message = LaserScan(**{name: getattr(scan, name) for name in scan.__slots__})
            _fill_stamp(message.header.stamp, EPOCH + base.stamp)
            self._scans.publish(message)


def fill_pose(message, pose):
    message.position.x, message.position.y = float(pose.x), float(pose.y)
    message.orientation.z, message.orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)


def _fill_stamp(stamp, seconds):
    stamp.sec, stamp.nanosec = divmod(round(seconds * 1e9), 10**9)


@contextmanager
def ros_bases(bases, speed=None):
    """``bases`` maps a namespace to a ``Base`` and its ``Wiring``; this yields their ``RosBase``.

    With a ``speed`` they publish ``/clock``, which runs at most that much faster than real time.
    """
    ending = threading.Event()
    with ros_node("bases") as node:
        wired = {name: RosBase(node, name, *both) for name, both in bases.items()}
        clock = speed and node.create_publisher(Clock, "/clock", 1)

        def run():
            message, due = Clock(), time.monotonic()
            while not ending.wait(due - time.monotonic()):
                due = max(due + PERIOD / (speed or 1), time.monotonic() + PERIOD / (speed or 1) / 2)
                for one in wired.values():
                    one.tick()
                if clock:
                    _fill_stamp(message.clock, one.base.time)
                    clock.publish(message)

        thread = threading.Thread(target=run)
        thread.start()
        try:
            yield wired
        finally:
            ending.set()
            thread.join()
