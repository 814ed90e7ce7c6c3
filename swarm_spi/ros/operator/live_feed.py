"""Feeds a running swarm to the inspector."""

import gc
import time
from dataclasses import replace

from rclpy.context import Context

from swarm_spi.core.listings import Listings, Request, with_latest
from swarm_spi.inspector.events import restarted
from swarm_spi.inspector.feed import Feed
from swarm_spi.inspector.frame import Frame
from swarm_spi.ros.listings import ListingClient
from swarm_spi.ros.operator.discovery import listening_for, running_swarms, watcher
from swarm_spi.ros.operator.remote import OperatorRemote
from swarm_spi.ros.watch import Watch

#: Seconds between frames: about as often as robots report.
FRAME_PERIOD = 0.25
#: Seconds of CPU that one poll may spend on messages, so that a backlog cannot freeze the window.
SLICE = 0.02
#: How many of the latest listings are kept.
MOST_LISTINGS = 20


class Live(Feed):
    """Has a node of its own, which no executor spins.

    So nothing happens on another thread, and closing cannot race with rqt's executor.
    """

    # 20 to 50 MB, so memory stops growing within a few minutes.
    room = 20_000
    live = True
    remote: OperatorRemote | None = None

    def __init__(self, context: Context | None = None) -> None:
        self.node = watcher("inspector", context)
        self.listening = listening_for()
        self._began = time.monotonic()
        self._swarm = ""
        self._clients: tuple[Watch, ListingClient] | None = None
        self._listings: Listings = {}
        self._last: Frame | None = None
        self._ready: list[Frame] = []

    def swarms(self) -> list[str]:
        return running_swarms(self.node) if self.node.context.ok() else []

    def choose(self, swarm: str) -> None:
        self._close_remote()
        self._began = time.monotonic()
        self._swarm, self.remote = swarm, OperatorRemote(self.node, swarm)
        self._resubscribe()

    def poll(self) -> list[Frame]:
        """Takes in messages, gives a frame to draw or collects garbage, so these never add up."""
        if not (self.remote and self.node.context.ok()):
            return []
        self.remote.poll()
        known = self._last.snapshot.robots if self._last else ()
        self.notice = self.remote.outcome([robot.name for robot in known])
        if frames := self._ready:
            self._ready = []
        elif _is_collection_near():
            gc.collect()
        else:
            self._ready = self._listen()
        return frames

    def ask(self, request: Request) -> None:
        if self._clients and self.node.context.ok():
            self._clients[1].ask(request)

    def close(self) -> None:
        self._close_remote()
        self._clients = None
        self.node.destroy_node()

    def _close_remote(self) -> None:
        if self.remote:
            self.remote.close(connected=self.node.context.ok())
            self.remote = None

    def _resubscribe(self) -> None:
        for end in self._clients or ():
            end.close()
        self._listings, self._last, self._ready = {}, None, []
        self._clients = Watch(self.node, self._swarm), ListingClient(self.node, self._swarm)

    def _listen(self) -> list[Frame]:
        assert self._clients
        watch, client = self._clients
        now, last = time.monotonic() - self._began, self._last
        snapshot = watch.snapshot(SLICE)
        for listing in client.take():
            self._listings = dict([*with_latest(self._listings, listing).items()][-MOST_LISTINGS:])
        if not snapshot.robots or (last and now - last.time < FRAME_PERIOD):
            return []
        # A run that ended as planned stays on show as it was, and does not fade into silence.
        ended = last and all(s.arena and s.arena.finished for s in (last.snapshot, snapshot))
        if (
            last
            and ended
            and (snapshot.robots, self._listings) == (last.snapshot.robots, last.listings)
        ):
            return []
        frame = self._last = Frame.of(replace(snapshot, time=now), self._listings)
        if last and restarted(last, frame):
            self._resubscribe()  # This forgets the robots of the last run.
            return []
        return [frame]


def _is_collection_near() -> bool:
    """Whether Python will soon look through the whole history for garbage, at whatever moment.

    Its threshold is 0 where it collects a little at a time.
    """
    return 0 < gc.get_threshold()[2] <= gc.get_count()[2]
