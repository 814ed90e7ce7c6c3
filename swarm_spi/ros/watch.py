"""Listens to a running swarm. It may join late, and gives no orders."""

import math
import time
from dataclasses import replace

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node

from swarm_spi.core.listener import Listener
from swarm_spi.core.listings import TableCopy
from swarm_spi.core.polling import ListingPoller
from swarm_spi.core.status import Snapshot
from swarm_spi.jobs.outcomes import Row
from swarm_spi.ros.listings import ListingClient
from swarm_spi.ros.signing import SwarmTopics
from swarm_spi.ros.topics import ARENA, LATCHED, STATUSES, RawInbox
from swarm_spi.wire import occupancy
from swarm_spi.wire.names import MAP_TOPIC


class Watch:
    """Needs no executor: each ``snapshot`` takes what has arrived since the last."""

    def __init__(
        self, node: Node, root: str, topics: SwarmTopics | None = None, *, table: bool = False
    ) -> None:
        """``root`` is from ``topic_root``. It believes anyone, unless given topics with a key.

        With ``table``, it asks robots for their copies of the shared table, which are not signed.
        """
        self._client = ListingClient(node, root) if table else None
        self._poller = self._client and ListingPoller(self._client, rules=False)
        self._copies: dict[int, set[Row]] = {}
        # A map is not signed, so it is only for those who believe anyone.
        self._maps = (
            None if topics else RawInbox(node, OccupancyGrid, f"{root}/{MAP_TOPIC}", LATCHED)
        )
        topics = topics or SwarmTopics(node, root)
        self._statuses, self._states = topics.inbox(STATUSES), topics.inbox(ARENA)
        self._started = time.monotonic()
        self._listener = Listener()

    def snapshot(self, effort: float = math.inf) -> Snapshot:
        """Messages that would take more than ``effort`` seconds of CPU are left for the next."""
        enough = time.thread_time() + effort
        now = time.monotonic() - self._started
        for floor in filter(None, map(occupancy.decode, self._maps or ())):
            self._listener.hear(floor, now)
        for inbox in self._states, self._statuses:
            for message in inbox:
                self._listener.hear(message, now)
                if time.thread_time() > enough:
                    break
        snapshot = self._listener.snapshot(now)
        if not self._poller:
            return snapshot
        for copy in self._poller.poll(snapshot):
            if isinstance(copy, TableCopy) and any(r.id == copy.robot for r in snapshot.robots):
                self._copies[copy.robot] = copy.packed
        return replace(snapshot, table_rows=set().union(*self._copies.values()))

    def close(self) -> None:
        self._statuses.close()
        self._states.close()
        if self._maps:
            self._maps.close()
        if self._client:
            self._client.close()


def has_everyone(snapshot: Snapshot) -> bool:
    """Whether the arena has been heard, and each of its robots that is not down."""
    heard, arena = {robot.id for robot in snapshot.robots}, snapshot.arena
    return arena is not None and heard.union(arena.down).issuperset(arena.robots)
