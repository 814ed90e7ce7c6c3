"""The neighbour table: whom a robot hears, how well, and who hears it in return."""

import heapq
from collections import Counter
from enum import Enum

from swarm_spi.hierarchy.beacon import LARGEST_GROUP, LARGEST_ID, MOST_NEIGHBOURS, Beacon, tag
from swarm_spi.hierarchy.label import PREFER, Label, Reign
from swarm_spi.hierarchy.silence import Outages, hold_for
from swarm_spi.hierarchy.twins import Twins, yields

# A link's quality is its share of ticks with a beacon, over about the last 30.
QUALITY_KEPT = 1 - 1 / 30
# Churn counts the neighbours lost in about the last 300 ticks, a minute at 5 Hz.
CHURN_KEPT = 1 - 1 / 300
# No counter honestly gains this much at once, and 64-bit terms outlast 2**44 such leaps.
LONGEST_LEAP = 2**20
# A full table changes by at most this many links a tick, so that a crowd's links stay calm.
EVICTIONS_PER_TICK = 4
# Robots turned away by a full table are remembered, up to this many, to tell them from a flood.
MOST_STRANGERS = 4096

Worth = tuple[bool, bool, bool, int]


class Drop(str, Enum):
    """Why a beacon was not used."""

    STALE = "stale"  # repeated, overtaken, or from either side of a reboot
    ABSURD = "absurd"
    DUPLICATE_ID = "duplicate_id"
    TABLE_FULL = "table_full"


class Link:
    """One boot of one robot within earshot, as of its latest beacon."""

    __slots__ = (
        "beacon", "head", "heard_at", "id", "label", "mutual", "news_at", "quality", "since", "tag",
    )  # fmt: skip

    beacon: Beacon
    mutual: bool  # whether it hears us
    head: tuple[int, int]  # the id and boot of its leader

    def __init__(self, beacon: Beacon, now: int, quality: float) -> None:
        self.id = beacon.id
        self.tag = tag(beacon.id, beacon.boot)
        self.label: Label = ((0, 0, 0, 0), 0, 0)
        self.quality = quality
        self.since = self.heard_at = now
        self.news_at = now  # when it last brought a new sequence or reign


class LinkTable:
    """At most ``MOST_NEIGHBOURS`` links. ``tick`` brings the public attributes up to date."""

    def __init__(self, robot_id: int, boot: int) -> None:
        self._id = robot_id
        self._boot = boot
        self._links: dict[int, Link] = {}
        self._outages = Outages()
        self._highest_term = LONGEST_LEAP
        self._leader = robot_id
        self._parent: Link | None = None
        self._strangers: set[int] = set()
        self._weakest: list[tuple[Worth, int]] | None = None
        self.tag = tag(robot_id, boot)
        self.now = 0
        self.hold = self._outages.hold()
        self.churn = 0.0
        self.heard: list[Link] = []
        self.mutual: list[Link] = []
        self.twins = Twins()
        self.aside = False  # whether another robot has the better claim to this one's id
        self.dropped: Counter[str] = Counter()

    @property
    def patience(self) -> int:
        """Ticks of silence after which a link is suspect, though not yet given up."""
        return self.hold * 3 // 5

    def receive(self, beacon: Beacon) -> None:
        link = self._links.get(beacon.id)
        if self._is_absurd(beacon):
            drop: Drop | None = Drop.ABSURD
        elif link is None or link.beacon.boot != beacon.boot:
            drop = self._meet(beacon, link)
        elif 0 < beacon.counter - link.beacon.counter < LONGEST_LEAP:
            self._update(link, beacon)
            return
        else:
            drop = Drop.STALE if beacon.counter <= link.beacon.counter else Drop.ABSURD
        if drop:
            self.dropped[drop.value] += 1

    def tick(self, elapsed: int, reign: Reign, parent: Link | None) -> None:
        """Age the links. The robot's reign and parent decide what is absurd and what is kept."""
        if elapsed > 1:
            self._excuse_delay(elapsed - 1)
        now = self.now = self.now + elapsed
        hold = self.hold = self._outages.hold()
        self._highest_term = max(self._highest_term, reign[0] + LONGEST_LEAP)
        self._leader, self._parent, self._weakest = reign[2], parent, None
        self.churn *= CHURN_KEPT
        self.heard = [link for link in self._links.values() if now - link.heard_at <= hold]
        if len(self.heard) < len(self._links):
            self._review_silent_links()
        self.twins.forget(now)
        self.aside = (self._id, self._boot) in self.twins.aside
        self.mutual = [] if self.aside else [link for link in self.heard if link.mutual]

    def _excuse_delay(self, ticks: int) -> None:
        """What arrived while this robot was held up counts as having arrived just now."""
        for link in self._links.values():
            if link.heard_at == self.now:
                link.heard_at += ticks
                link.news_at += ticks

    def _review_silent_links(self) -> None:
        """A link worse than the rest is held for longer. Any is remembered for twice its hold."""
        for link in list(self._links.values()):
            silent = self.now - link.heard_at
            if silent > self.hold:
                loss = min(max(1 - link.quality, 0.001), 0.999)
                hold = max(self.hold, hold_for(loss, loss))
                if silent <= hold:
                    self.heard.append(link)
                elif silent > 2 * hold:
                    self.churn += link.mutual
                    del self._links[link.id]

    def _is_absurd(self, beacon: Beacon) -> bool:
        if beacon.term > self._highest_term or beacon.rival > self._highest_term:
            # The bound gives way slowly, so a swarm that really is far ahead can still be joined.
            if self.tag in beacon.heard:
                self._highest_term += LONGEST_LEAP
            return True
        return not (
            0 < beacon.id <= LARGEST_ID
            and 0 < beacon.leader <= LARGEST_ID
            and 0 <= beacon.leader_boot <= LARGEST_ID
            and 0 <= beacon.sequence <= LARGEST_ID
            and 0 <= beacon.distance <= beacon.hops < LARGEST_GROUP
            and 0 < beacon.weight <= LARGEST_GROUP
            and 0 < beacon.size <= LARGEST_GROUP
            and 0 <= beacon.rank <= PREFER
            and len(beacon.heard) <= MOST_NEIGHBOURS
        )

    def _update(self, link: Link, beacon: Beacon) -> None:
        now = self.now
        if silent := now - link.heard_at:
            self._outages.beacons += 1
            if silent > 1:
                self._outages.note(silent - 1)
            link.quality = link.quality * QUALITY_KEPT**silent + (1 - QUALITY_KEPT)
            link.heard_at = now
        reign = (beacon.term, beacon.rank, beacon.leader, beacon.leader_boot)
        if beacon.sequence != link.label[1] or reign != link.label[0]:
            link.news_at = now
        link.beacon = beacon
        link.mutual = self.tag in beacon.heard
        link.head = reign[2:]
        link.label = (reign, beacon.sequence, -beacon.hops)
        if beacon.duplicate:
            self.twins.learn((beacon.duplicate, beacon.duplicate_boot), now)

    def _meet(self, beacon: Beacon, namesake: Link | None) -> Drop | None:
        """Open a link to a boot that is not in the table, or say why not."""
        if beacon.id == self._id:
            if beacon.boot == self._boot:
                return None  # our own echo
            return self._contest(beacon, self._boot, self.now, self.now) or Drop.DUPLICATE_ID
        if namesake is None:
            if len(self._links) >= MOST_NEIGHBOURS and not self._make_room(beacon):
                return Drop.TABLE_FULL
        elif self.now - namesake.heard_at <= self.patience:
            known = namesake.beacon
            if drop := self._contest(beacon, known.boot, known.counter, namesake.heard_at):
                return drop
        link = self._links[beacon.id] = Link(beacon, self.now, self._outages.quality())
        self._update(link, beacon)
        return None

    def _contest(self, beacon: Beacon, boot: int, counter: int, heard_at: int) -> Drop | None:
        """Judge a beacon against another boot of its id that is still heard. None if it wins."""
        if not self.twins.overlap((beacon.id, beacon.boot), self.now, heard_at):
            return Drop.STALE
        loses = yields(beacon.boot, beacon.counter, boot, counter)
        self.twins.witness((beacon.id, beacon.boot if loses else boot), self.now)
        return Drop.DUPLICATE_ID if loses else None

    def _make_room(self, beacon: Beacon) -> bool:
        """Evict a link worth less than one to this stranger, but never a link of the tree."""
        if beacon.id not in self._strangers:
            if len(self._strangers) >= MOST_STRANGERS:
                self._strangers.clear()
            self._strangers.add(beacon.id)
            return False
        if self._weakest is None:
            spare = (
                (self._worth(link.beacon, link.tag, link.heard_at > link.since), link.id)
                for link in self._links.values()
                if link is not self._parent and link.beacon.parent != self.tag
            )
            self._weakest = heapq.nsmallest(EVICTIONS_PER_TICK, spare)
        if not self._weakest:
            return False
        if self._worth(beacon, tag(beacon.id, beacon.boot), True) <= self._weakest[0][0]:
            return False
        del self._links[self._weakest.pop(0)[1]]
        return True

    def _worth(self, beacon: Beacon, their_tag: int, heard_twice: bool) -> Worth:
        """First robots that exist, then ways into another group, then two-way links.

        Ties go by a number that both ends compute alike, so they agree on which links to keep.
        """
        pair = their_tag * self.tag % LARGEST_ID
        return heard_twice, beacon.leader != self._leader, self.tag in beacon.heard, pair
