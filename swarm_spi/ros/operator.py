"""Gives a swarm its orders. It needs no executor, so it works on a node that others spin."""

import math
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from rclpy.node import Node

from swarm_spi.floor import trials
from swarm_spi.floor.desk import Desk
from swarm_spi.floor.fingerprint import LAYOUT, fingerprint
from swarm_spi.floor.orders import CLEAR, PAUSE, PLACE, START, STOP, Lesson, Order, Report, Trial
from swarm_spi.geometry import Pose
from swarm_spi.ros.runtime import connection
from swarm_spi.ros.topics import LATCHED, STREAM, Inbox, Outbox, Topic
from swarm_spi.scenario import Scenario
from swarm_spi.wire.names import topic_root

ORDERS = Topic("orders", Order, STREAM)
REPORTS = Topic("reports", Report, STREAM)
#: Seconds between two repeats of an order: a robot bears the loss of six in a row.
PERIOD = 0.15


def lesson_topic(robot: str) -> Topic[Lesson]:
    return Topic(f"lessons/{robot}", Lesson, LATCHED)


class Operator:
    """Call ``poll`` ten times a second or more. Real robots halt when the calls cease."""

    def __init__(self, node: Node, root: str, layout: int | None = None) -> None:
        """``root`` is the start of the swarm's topics, from ``topic_root``."""
        self._node, self._root = node, root
        self.desk = Desk(layout)
        self._orders = Outbox(node, ORDERS.under(root))
        self._other_orders = Inbox(node, ORDERS.under(root))
        self._reports = Inbox(node, REPORTS.under(root))
        self._lessons: list[Outbox[Lesson]] = []
        self._sent_at = -math.inf

    @property
    def reports(self) -> list[Report]:
        """Of the robots that are heard, and on hardware of the arena."""
        return self.desk.reports(_uptime())

    def start(self, trial: Trial | None = None, lessons: Mapping[str, Lesson] = {}) -> None:
        """Go on with the swarm's current trial, unless another is given."""
        self._listen()
        for robot, lesson in lessons.items():
            self._lessons.append(Outbox(self._node, lesson_topic(robot).under(self._root)))
            self._lessons[-1].send(lesson)
        self._give(START, trial=trial or trials.current(self.reports))

    def pause(self) -> None:
        self._give(PAUSE)

    def stop(self) -> None:
        self._give(STOP)

    def place(self, robot: int, pose: Pose) -> None:
        self._give(PLACE, robot=robot, pose=pose)

    def clear(self, robot: int) -> None:
        """Tell the others that this robot is off the floor."""
        self._give(CLEAR, robot=robot)

    def poll(self) -> None:
        self._listen()
        now = _uptime()
        if now - self._sent_at > PERIOD and (order := self.desk.repeat(now)):
            self._orders.send(order)
            self._sent_at = now

    def unconfirmed(self, names: Iterable[str]) -> dict[str, str]:
        """Of these robots, and any other that is heard, why each has not obeyed the last order."""
        return self.desk.unconfirmed(names, _uptime())

    def close(self) -> None:
        self._other_orders.close()
        self._reports.close()
        self._orders.close()
        for outbox in self._lessons:
            outbox.close()

    def _give(
        self, verb: str, trial: Trial | None = None, robot: int = 0, pose: Pose | None = None
    ) -> None:
        self.desk.give(verb, _uptime(), trial=trial, robot=robot, pose=pose)
        self._sent_at = -math.inf
        self.poll()

    def _listen(self) -> None:
        for order in self._other_orders:
            self.desk.hear_order(order)
        for report in self._reports:
            self.desk.hear(report, _uptime())


@contextmanager
def operating(scenario: Scenario, *, real: bool) -> Iterator[Operator]:
    """An operator in a process that has no other use for ROS."""
    with connection(network=real or scenario.ros.network):
        node = Node(
            "operator", namespace="swarm", enable_rosout=False, start_parameter_services=False
        )
        # A simulation's robots all read one scenario, which --set may have changed.
        layout = fingerprint(scenario)[LAYOUT] if real else None
        yield Operator(node, topic_root(scenario.name, real), layout)


def _uptime() -> float:
    """Seconds on a clock that never jumps, and that runs on while a laptop sleeps."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)
