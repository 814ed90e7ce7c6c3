"""The neighbour table: whom a robot hears, how well, and who hears it in return."""

from collections import Counter
from enum import Enum

from swarm_spi.hierarchy.beacon import LARGEST_GROUP, LARGEST_ID, MOST_NEIGHBOURS, Beacon, tag
from swarm_spi.hierarchy.label import PREFER, Label
from swarm_spi.hierarchy.silence import LONGEST_HOLD, Outages, hold_for

# A link's quality is its share of ticks with a beacon, over about the last 30.
QUALITY_KEPT = 1 - 1 / 30
# No counter honestly gains this much at once, and 64-bit terms outlast 2**44 such leaps.
LONGEST_LEAP = 2**20
# Ticks. A beacon of a former boot may be this late; after that, its sender is still running.
LATEST_ARRIVAL = 8


class Drop(str, Enum):
    """Why a beacon was not used."""

    STALE = "stale"
    ABSURD = "absurd"
    DUPLICATE_ID = "duplicate_id"
    TABLE_FULL = "table_full"


class Link:
    """One boot of one robot within earshot, as of its latest beacon."""

    __slots__ = ("beacon", "heard_at", "id", "label", "mutual", "quality", "since", "tag")

    beacon: Beacon
    label: Label
    mutual: bool

    def __init__(self, beacon: Beacon, now: int, quality: float) -> None:
        self.id = beacon.id
        self.tag = tag(beacon.id, beacon.boot)
        self.since = self.heard_at = now
        self.quality = quality


class LinkTable:
    """At most ``MOST_NEIGHBOURS`` links. ``tick`` brings the public attributes up to date."""

    def __init__(self, robot_id: int, boot: int) -> None:
        self._id = robot_id
        self._boot = boot
        self.tag = tag(robot_id, boot)
        self.now = 0
        self._links: dict[int, Link] = {}
        self._outages = Outages()
        self._highest_term = LONGEST_LEAP
        self._weakest: list[tuple[tuple[bool, int], int]] | None = None
        self._twins: dict[int, int] = {}
        self._reported: dict[int, int] = {}
        self.hold = self._outages.hold()
        self.heard: list[Link] = []
        self.mutual: list[Link] = []
        self.parent: Link | None = None
        self.dropped: Counter[str] = Counter()

    @property
    def duplicates(self) -> frozenset[int]:
        """Ids that this robot, or a neighbour, has lately heard two robots use."""
        return frozenset((*self._twins, *self._reported))

    def duplicate_to_report(self) -> int:
        """Each id that this robot hears two robots use, in turn, or 0."""
        return list(self._twins)[self.now % len(self._twins)] if self._twins else 0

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

    def tick(self, elapsed: int, term: int) -> None:
        """Age the links. ``term`` is the robot's own, by which others are judged absurd."""
        if elapsed > 1:
            for link in self._links.values():
                if link.heard_at == self.now:  # it arrived at some time during the delay
                    link.heard_at += elapsed - 1
        now = self.now = self.now + elapsed
        hold = self.hold = self._outages.hold()
        self._highest_term = max(self._highest_term, term + LONGEST_LEAP)
        self._weakest = None
        self.heard = [link for link in self._links.values() if now - link.heard_at <= hold]
        if len(self.heard) < len(self._links):
            self._review_silent_links()
        self.mutual = [link for link in self.heard if link.mutual]
        for ids in (self._twins, self._reported):
            if ids:
                for robot_id in [i for i, then in ids.items() if now - then > LONGEST_HOLD]:
                    del ids[robot_id]

    def _review_silent_links(self) -> None:
        """A link worse than the rest is held for longer. Any is remembered for twice its hold."""
        for link in list(self._links.values()):
            silent = self.now - link.heard_at
            if silent > self.hold:
                loss = min(max(1 - link.quality, 1e-3), 0.99)
                hold = max(self.hold, hold_for(loss, loss))
                if silent <= hold:
                    self.heard.append(link)
                elif silent > 2 * hold:
                    del self._links[link.id]

    def _is_absurd(self, beacon: Beacon) -> bool:
        if beacon.term > self._highest_term or beacon.rival > self._highest_term:
            # The bound gives way slowly, so a swarm that really is far ahead can still be joined.
            self._highest_term += LONGEST_LEAP
            return True
        return not (
            0 < beacon.id <= LARGEST_ID
            and 0 < beacon.leader <= LARGEST_ID
            and 0 <= beacon.leader_boot <= LARGEST_ID
            and 0 <= beacon.sequence <= LARGEST_ID
            and 0 <= beacon.distance <= beacon.hops < LARGEST_GROUP
            and 0 < beacon.size <= LARGEST_GROUP
            and beacon.weight > 0
            and 0 <= beacon.rank <= PREFER
            and len(beacon.heard) <= MOST_NEIGHBOURS
        )

    def _update(self, link: Link, beacon: Beacon) -> None:
        silent = self.now - link.heard_at
        if silent:
            self._outages.beacons += 1
            if silent > 1:
                self._outages.note(silent - 1)
            link.quality = link.quality * QUALITY_KEPT**silent + (1 - QUALITY_KEPT)
            link.heard_at = self.now
        link.beacon = beacon
        link.mutual = self.tag in beacon.heard
        reign = (beacon.term, beacon.rank, beacon.leader, beacon.leader_boot)
        link.label = (reign, beacon.sequence, -beacon.hops)
        if beacon.duplicate:
            self._remember(self._reported, beacon.duplicate)

    def _meet(self, beacon: Beacon, namesake: Link | None) -> Drop | None:
        """Open a link to a boot that is not in the table, or say why not."""
        if beacon.id == self._id:
            if beacon.boot == self._boot:
                return None  # our own echo
            return self._note_twin(beacon.id, since=0)
        if namesake:
            if drop := self._judge_namesake(beacon, namesake):
                return drop
        elif len(self._links) >= MOST_NEIGHBOURS and not self._make_room(beacon):
            return Drop.TABLE_FULL
        link = self._links[beacon.id] = Link(beacon, self.now, self._outages.quality())
        self._update(link, beacon)
        return None

    def _judge_namesake(self, beacon: Beacon, namesake: Link) -> Drop | None:
        """Another boot of a known id is a reboot, a late beacon from before one, or a twin."""
        older = (beacon.counter, beacon.boot) > (namesake.beacon.counter, namesake.beacon.boot)
        if self.now - namesake.heard_at > self.hold:
            return None
        if beacon.id in self._twins:
            # Of twins, every neighbour keeps the one that has run for longer.
            self._twins[beacon.id] = self.now
            far_older = beacon.counter > namesake.beacon.counter + LONGEST_HOLD
            return None if far_older else Drop.DUPLICATE_ID
        return self._note_twin(beacon.id, namesake.since) if older else None

    def _note_twin(self, robot_id: int, since: int) -> Drop:
        if self.now - since <= LATEST_ARRIVAL:
            return Drop.STALE
        self._remember(self._twins, robot_id)
        return Drop.DUPLICATE_ID

    def _remember(self, ids: dict[int, int], robot_id: int) -> None:
        if robot_id in ids or len(ids) < MOST_NEIGHBOURS:
            ids[robot_id] = self.now

    def _make_room(self, beacon: Beacon) -> bool:
        """Evict a link that is worth less than the stranger's, never a link of the tree.

        Two-way links come first, so a flood of ids displaces no neighbour. Ties go by a number
        that both ends compute alike, so in a crowd they agree on which links to keep.
        """
        if self._weakest is None:
            self._weakest = sorted(
                (
                    ((link.mutual, link.tag ^ self.tag), link.id)
                    for link in self._links.values()
                    if link is not self.parent and link.beacon.parent != self.tag
                ),
                reverse=True,
            )
        worth = (self.tag in beacon.heard, tag(beacon.id, beacon.boot) ^ self.tag)
        if not self._weakest or worth <= self._weakest[-1][0]:
            return False
        del self._links[self._weakest.pop()[1]]
        return True
