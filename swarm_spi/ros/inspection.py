"""Finds the swarms that are running, and feeds one of them to the inspector."""

import os
import secrets
import time
from collections.abc import Mapping
from dataclasses import replace

from rclpy.context import Context
from rclpy.node import Node

from swarm_spi.inspector.events import restarted
from swarm_spi.inspector.feed import Feed, is_root
from swarm_spi.inspector.frame import Frame
from swarm_spi.ros.rules import RuleAsker
from swarm_spi.ros.watch import Watch
from swarm_spi.rule_pages import RuleTable
from swarm_spi.wire.names import STATUS_TOPIC, topic_root

#: Seconds between frames: about as often as robots report.
FRAME_PERIOD = 0.25
#: How many robots' rule tables are remembered.
TABLES = 20


def watcher(purpose: str, context: Context | None = None) -> Node:
    """A node that needs no executor, and whose name is its own however many there are."""
    return Node(
        f"{purpose}_{secrets.token_hex(3)}",
        namespace="swarm",
        context=context,
        use_global_arguments=False,
        enable_rosout=False,
        start_parameter_services=False,
    )


def running_swarms(node: Node) -> list[str]:
    """The root of each one's topics, hardware first."""
    topics = (name.rpartition("/") for name, _ in node.get_topic_names_and_types())
    roots = [root for root, _, last in topics if last == STATUS_TOPIC and is_root(root)]
    return sorted(root for root in roots if node.count_publishers(f"{root}/{STATUS_TOPIC}"))


def listening_for() -> str:
    domain = os.environ.get("ROS_DOMAIN_ID") or 0
    either = (f"{topic_root('*', real)}/{STATUS_TOPIC}" for real in (False, True))
    return f"Listening in ROS domain {domain} for {' and '.join(either)}"


class Live(Feed):
    """Has a node of its own, which no executor spins.

    So nothing happens on another thread, and closing cannot race with rqt's executor.
    """

    # About 20 MB, so memory stops growing within a few minutes.
    room = 20_000
    live = True

    def __init__(self, context: Context | None = None) -> None:
        self.node = watcher("inspector", context)
        self.absence = listening_for()
        self._began = time.monotonic()
        self._swarm = ""
        self._ends: tuple[Watch, RuleAsker] | None = None
        self._tables: Mapping[int, RuleTable] = {}
        self._last: Frame | None = None

    def swarms(self) -> list[str]:
        return running_swarms(self.node) if self.node.context.ok() else []

    def choose(self, swarm: str) -> None:
        for end in self._ends or ():
            end.close()
        self._swarm, self._tables, self._last = swarm, {}, None
        self._ends = Watch(self.node, swarm), RuleAsker(self.node, swarm)

    def poll(self) -> list[Frame]:
        if not (self._ends and self.node.context.ok()):
            return []
        watch, rules = self._ends
        now, last = time.monotonic() - self._began, self._last
        snapshot = watch.snapshot()
        for table in rules.take():
            others = [(i, other) for i, other in self._tables.items() if i != table.robot]
            self._tables = dict([*others[1 - TABLES :], (table.robot, table)])
        if not snapshot.robots or (last and now - last.time < FRAME_PERIOD):
            return []
        # A run that ended as planned stays on show as it was, and does not fade into silence.
        ended = last and all(s.arena and s.arena.finished for s in (last.snapshot, snapshot))
        if (
            last
            and ended
            and (snapshot.robots, self._tables) == (last.snapshot.robots, last.tables)
        ):
            return []
        frame = self._last = Frame.of(replace(snapshot, time=now), self._tables)
        if last and restarted(last, frame):
            self.choose(self._swarm)  # to forget the robots of the last run
            return []
        return [frame]

    def ask(self, robot: int) -> None:
        if self._ends and self.node.context.ok():
            self._ends[1].ask(robot)

    def close(self) -> None:
        self._ends = None
        self.node.destroy_node()
