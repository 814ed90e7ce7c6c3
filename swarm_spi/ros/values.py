"""The tree's values as topics in each robot's namespace, for a user's own node.

=============  ==========  ====================================================================
Topic          Message     Meaning
=============  ==========  ====================================================================
``announce``   Value       in: for everyone to know. Only the leader's is taken.
``contribute`` Value       in: this robot's part in a total.
``values``     TreeValues  out, latched: what is announced, and the totals from here down.
=============  ==========  ====================================================================
"""

from collections.abc import Mapping
from dataclasses import replace

from rclpy.node import Node
from rclpy.qos import QoSProfile

from swarm_spi.hierarchy.values import TreeValues, Value
from swarm_spi.ros.runtime import Runtime
from swarm_spi.ros.topics import LATCHED, Inbox, Outbox, Topic
from swarm_spi.sim.host import Host

#: Reliable, since a value may be sent only once; and deep enough for a burst of every name.
_COMMANDS = QoSProfile(depth=64)
ANNOUNCE = Topic("announce", Value, _COMMANDS)
CONTRIBUTE = Topic("contribute", Value, _COMMANDS)
VALUES = Topic("values", TreeValues, LATCHED)
#: Seconds between complaints about bad values, which a node may repeat at any rate.
COMPLAINT_PERIOD = 5.0


class ValueTopics:
    def __init__(self, runtime: Runtime, host: Host, nodes: Mapping[int, Node]) -> None:
        self._host = host
        self._nodes = nodes
        self._announced = {i: Inbox(node, ANNOUNCE) for i, node in nodes.items()}
        self._contributed = {i: Inbox(node, CONTRIBUTE) for i, node in nodes.items()}
        self._outboxes = {i: Outbox(node, VALUES) for i, node in nodes.items()}
        self._published: dict[int, TreeValues] = {}
        # At the protocol's own rate, however much a simulation is sped up.
        runtime.every(1 / runtime.scenario.radio.rate, self._exchange)

    def _exchange(self) -> None:
        for robot_id, robot in self._host.live.items():
            if not (values := robot.values):
                continue
            given = [(values.announce, value) for value in self._announced[robot_id]]
            given += [(values.contribute, value) for value in self._contributed[robot_id]]
            for take, value in given:
                try:
                    take(value.name, value.value)
                except ValueError as error:
                    logger = self._nodes[robot_id].get_logger()
                    logger.warning(str(error), throttle_duration_sec=COMPLAINT_PERIOD)
            message = values.message()
            if self._published.get(robot_id) != (content := replace(message, serial=0)):
                self._published[robot_id] = content
                self._outboxes[robot_id].send(message)
