"""A differential-drive base's topics, however its maker has set them up."""

import math
from typing import Any

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.clock import Clock
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan

from swarm_spi.bodies.pilot import Pilot
from swarm_spi.geometry import Pose
from swarm_spi.motion import BaseVelocity, Guard, Scan
from swarm_spi.ros.topics import RawInbox, raw_publisher

#: A best-effort reader hears either kind of writer, and only the latest reading is of use.
READINGS = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
#: A reliable writer reaches either kind of reader.
COMMANDS = QoSProfile(depth=1)
#: Stands for a message that holds a placeholder, such as a quaternion of zeros.
NO_POSE = Pose(math.nan, math.nan, math.nan)


class Sensors:
    """``scan`` and ``odom`` in the node's namespace."""

    def __init__(self, node: Node) -> None:
        self._odometry = RawInbox(node, Odometry, "odom", READINGS)
        self._scans = RawInbox(node, LaserScan, "scan", READINGS)
        #: The last odometry, and the frame of the last scan.
        self.odometry: Odometry | None = None
        self.scan_frame: str | None = None

    def feed(self, reader: Pilot | Guard, now: float) -> None:
        for message in self._odometry:
            self.odometry = message
            reader.on_odometry(pose_of(message), seconds_of(message.header.stamp), now)
        for scan in self._scans:
            self.scan_frame = scan.header.frame_id
            limits = scan.range_min, scan.range_max
            angles, stamp = (scan.angle_min, scan.angle_increment), seconds_of(scan.header.stamp)
            reader.on_scan(Scan(*angles, *limits, scan.ranges, stamp), now)


class Wheels:
    """A velocity topic, as Twist or TwistStamped: whichever its subscriber takes."""

    def __init__(self, node: Node, clock: Clock, topic: str = "cmd_vel") -> None:
        self._node, self._clock = node, clock
        # A discovery server tells a node only of the topics that it already uses.
        self.publisher = raw_publisher(node, TwistStamped, topic, COMMANDS)

    def follow_subscriber(self) -> None:
        """Call about once a second: the base may come up later than we do."""
        node, topic = self._node, self.publisher.topic_name
        wanted = _type_among(node.get_subscriptions_info_by_topic(topic), TwistStamped, Twist)
        if wanted and wanted is not self.publisher.msg_type:
            node.destroy_publisher(self.publisher)
            self.publisher = raw_publisher(node, wanted, topic, COMMANDS)

    def send(self, velocity: BaseVelocity) -> None:
        message = twist = self.publisher.msg_type()
        if isinstance(message, TwistStamped):
            message.header.stamp, twist = self._clock.now().to_msg(), message.twist
        twist.linear.x, twist.angular.z = float(velocity.speed), float(velocity.turn_rate)
        self.publisher.publish(message)


class Poses:
    """A localiser's or motion capture's topic, of whichever usual type its publisher has."""

    def __init__(self, node: Node, topic: str) -> None:
        self._node = node
        self._inbox = RawInbox(node, PoseStamped, topic, READINGS)
        #: Metres by which the last pose says that it may be wrong: two standard deviations.
        self.uncertainty = 0.0

    def follow_publisher(self) -> None:
        """Call about once a second."""
        node, current = self._node, self._inbox.subscription
        topic, publishers = current.topic_name, node.get_publishers_info_by_topic
        wanted = _type_among(publishers(topic), PoseStamped, PoseWithCovarianceStamped, Odometry)
        if wanted and wanted is not current.msg_type:
            self._inbox.close()
            self._inbox = RawInbox(node, wanted, topic, READINGS)

    def take(self) -> list[Pose]:
        messages = list(self._inbox)
        for message in filter(_is_estimate, messages):
            self.uncertainty = 2 * math.sqrt(max(_variances(message)))
        return [pose_of(one) if _is_estimate(one) else NO_POSE for one in messages]


def pose_of(message: Any) -> Pose:
    """Of a PoseStamped, a PoseWithCovarianceStamped or an Odometry."""
    pose = getattr(message.pose, "pose", message.pose)
    q = pose.orientation
    if not 0.9 < math.hypot(q.x, q.y, q.z, q.w) < 1.1:
        return NO_POSE
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)
    return Pose(pose.position.x, pose.position.y, yaw)


def velocity_of(message: Any) -> BaseVelocity:
    """Of a Twist or a TwistStamped."""
    twist = getattr(message, "twist", message)
    return BaseVelocity(twist.linear.x, twist.angular.z)


def fill_pose(message: Any, pose: Pose) -> None:
    message.position.x, message.position.y = float(pose.x), float(pose.y)
    fill_yaw(message.orientation, pose.yaw)


def fill_yaw(quaternion: Any, yaw: float) -> None:
    quaternion.z, quaternion.w = math.sin(yaw / 2), math.cos(yaw / 2)


def _is_estimate(message: Any) -> bool:
    """Drivers mark a pose that they do not know by a negative or a huge variance of x or y."""
    return all(0 <= variance < 1 for variance in _variances(message))


def _variances(message: Any) -> tuple[float, float]:
    covariance = getattr(message.pose, "covariance", None)
    return (0.0, 0.0) if covariance is None else (covariance[0], covariance[7])


def seconds_of(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


def type_names(endpoints: list[Any]) -> tuple[str, ...]:
    """Such as ``Twist``, for each of a topic's publishers or subscribers."""
    return tuple(endpoint.topic_type.rpartition("/")[2] for endpoint in endpoints)


def _type_among(endpoints: list[Any], *preferred: type) -> type | None:
    return next((kind for kind in preferred if kind.__name__ in type_names(endpoints)), None)
