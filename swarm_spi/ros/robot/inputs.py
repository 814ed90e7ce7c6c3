"""What other nodes tell a robot that drives: a velocity, or a place to go to.

Neither can be signed, so a real robot hears them only from nodes on its own computer.
"""

import math
from dataclasses import astuple
from typing import Any

from geometry_msgs import msg
from rclpy.node import Node
from rclpy.qos import QoSProfile

from swarm_spi.control import GoTo, RobotView, Twist
from swarm_spi.geometry.frames import is_finite
from swarm_spi.ros.base import READINGS, pose_of, velocity_of
from swarm_spi.ros.topics import RawInbox
from swarm_spi.wire.names import WORLD_FRAME

#: These are in each robot's own namespace.
EXTERNAL = {"cmd_vel_external": msg.Twist, "cmd_vel_external_stamped": msg.TwistStamped}
GOAL = "goal_pose"
#: Seconds for which an external velocity holds.
EXTERNAL_LIFE = 0.5


class Inputs:
    def __init__(self, node: Node, *, takes_any_goal: bool) -> None:
        """With ``takes_any_goal`` it also hears the topic that RViz's goal tool has by default."""
        self._log = node.get_logger()
        self._velocities = [RawInbox(node, kind, name, READINGS) for name, kind in EXTERNAL.items()]
        # A goal is sent only once, so it must arrive reliably.
        names = [GOAL, f"/{GOAL}"] if takes_any_goal else [GOAL]
        self._goals = [RawInbox(node, msg.PoseStamped, one, QoSProfile(depth=1)) for one in names]
        self._external: Twist | None = None
        self._goal: GoTo | None = None
        self._polled_at = self._heard_at = -math.inf

    def show(self, view: RobotView, now: float) -> None:
        """Call on each tick."""
        # Messages count as of the last call: after a hold-up, they are old.
        since, self._polled_at = self._polled_at, now
        for inbox in self._velocities:
            for message in inbox:
                self._external, self._heard_at = _twist_of(message), since
        for inbox in self._goals:
            for message in inbox:
                self._take_goal(message)
        view.external = self._external if abs(now - self._heard_at) <= EXTERNAL_LIFE else None
        view.goal = self._goal

    def _take_goal(self, message: Any) -> None:
        frame, pose = message.header.frame_id.lstrip("/"), pose_of(message)
        if frame not in ("", WORLD_FRAME):
            self._log.warning(f"ignored a goal in the frame {frame!r}; use {WORLD_FRAME!r}")
        elif not is_finite(pose):
            self._log.warning("ignored a goal that is not a number, or has no orientation")
        else:
            self._goal = GoTo(pose.x, pose.y, pose.yaw)


def _twist_of(message: Any) -> Twist | None:
    speed, turn = astuple(velocity_of(message))
    return Twist(speed, turn) if math.isfinite(speed + turn) else None
