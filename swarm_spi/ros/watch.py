"""Listens to a running swarm. It may join late, and sends nothing."""

import time

from rclpy.node import Node

from swarm_spi.listener import Listener
from swarm_spi.ros.topics import ARENA, STATUSES, Inbox
from swarm_spi.status import Snapshot


class Watch:
    """Needs no executor: each ``snapshot`` takes what has arrived since the last."""

    def __init__(self, node: Node, root: str) -> None:
        """``root`` is the start of the swarm's topics, from ``topic_root``."""
        self._statuses = Inbox(node, STATUSES.under(root))
        self._states = Inbox(node, ARENA.under(root))
        self._started = time.monotonic()
        self._listener = Listener()

    def snapshot(self) -> Snapshot:
        now = time.monotonic() - self._started
        for inbox in self._states, self._statuses:
            for message in inbox:
                self._listener.hear(message, now)
        return self._listener.snapshot(now)

    def close(self) -> None:
        self._statuses.close()
        self._states.close()
