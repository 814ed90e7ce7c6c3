"""Which links to keep when more robots are in range than a beacon can list."""

import heapq
from collections.abc import Collection

from swarm_spi.comms.beacon import MOST_NEIGHBOURS, Beacon, tag
from swarm_spi.comms.link import Link, pair_number

#: At most this many links to real robots are given up in a tick, which keeps the table stable.
EVICTIONS_PER_TICK = 4
#: Robots turned away are remembered, up to this many, to tell them from a flood of new ids.
MOST_REFUSED = 4096

#: Real robots rank first, then links into another group, then two-way links. Ties go by a number
#: that both ends compute alike, so they agree on which links to keep. The id comes last.
Rank = tuple[bool, bool, bool, int, int]


class EvictionPolicy:
    def __init__(self, our_tag: int) -> None:
        self._tag = our_tag
        self._first_heard: dict[int, int] = {}
        self.tick(0, 0, None)

    def tick(self, now: int, leader: int, parent: Link | None) -> None:
        self._now, self._leader, self._parent = now, leader, parent
        self._evictions = 0
        self._weakest: list[Rank] | None = None  # a heap, made when first needed

    def displaced_by(self, newcomer: Beacon, links: Collection[Link]) -> int | None:
        """The id of a link that has a lower rank than this newcomer, if there is one."""
        if len(self._first_heard) >= MOST_REFUSED:
            self._first_heard.clear()
        if self._weakest is None:
            self._weakest = self._rank(links)
        real = self._first_heard.setdefault(newcomer.id, self._now) < self._now
        if not self._weakest or self._evictions == EVICTIONS_PER_TICK:
            return None
        pair = pair_number(tag(newcomer.id, newcomer.boot), self._tag)
        rank = real, newcomer.leader != self._leader, newcomer.lists(self._tag), pair, newcomer.id
        if rank < self._weakest[0]:
            return None
        was_real, *_, displaced = heapq.heapreplace(self._weakest, rank)
        self._evictions += was_real
        return displaced

    def _rank(self, links: Collection[Link]) -> list[Rank]:
        """Tree links are never evicted, and two-way links only while they fill half the table."""
        plenty = sum([link.mutual for link in links]) > MOST_NEIGHBOURS // 2
        ours, leader, first_heard = self._tag, self._leader, self._first_heard.get
        ranks = [
            (
                # A real robot is heard repeatedly, unlike a flood's ids. A new link gets one tick.
                link.heard_at > link.since
                or link.heard_at > first_heard(link.id, link.since)
                or link.since == self._now - 1,
                link.epoch.leader != leader,
                link.mutual,
                link.pair,
                link.id,
            )
            for link in links
            if not link.mutual
            or (plenty and link is not self._parent and link.beacon.parent != ours)
        ]
        heapq.heapify(ranks)
        return ranks
