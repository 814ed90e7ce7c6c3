"""The neighbour table: whom a robot hears, who hears it in return, and what each last said.

Beacons keep it up to date. The election, every service and the controller all read this one table.
"""

import math
from collections import Counter
from enum import Enum
from typing import Any, Protocol, TypeVar

from swarm_spi.comms.beacon import MOST_NEIGHBOURS, Beacon, tag
from swarm_spi.comms.duplicates import DuplicateIdDetector, yields
from swarm_spi.comms.eviction import EvictionPolicy
from swarm_spi.comms.label import NEVER, Epoch
from swarm_spi.comms.link import Link
from swarm_spi.comms.packet import Packet
from swarm_spi.comms.timeouts import Outages, suspect_timeout_for

#: A link's quality is its share of ticks with a beacon, over about the last 30.
QUALITY_DECAY = 1 - 1 / 30
_QUALITY_GAIN = 1 - QUALITY_DECAY
#: Churn counts the neighbours lost in about the last 300 ticks, a minute at 5 Hz.
CHURN_DECAY = 1 - 1 / 300
#: Churn above this means that more than one neighbour has left lately.
HIGH_CHURN = 1.0
#: No valid counter or term rises this much at once, and 64 bits allow 2**40 such jumps.
LARGEST_JUMP = 2**24


class Numbered(Protocol):
    """A message that is complete in itself, so that only its sender's latest matters."""

    @property
    def boot(self) -> int: ...

    @property
    def serial(self) -> int: ...


M = TypeVar("M", bound=Numbered)


class Drop(str, Enum):
    """Why a beacon was not used."""

    STALE = "stale"  # repeated, overtaken, or from either side of a reboot
    ABSURD = "absurd"
    DUPLICATE_ID = "duplicate_id"
    TABLE_FULL = "table_full"


class NeighbourTable:
    """At most ``MOST_NEIGHBOURS`` links. ``tick`` brings the public attributes up to date."""

    def __init__(self, robot_id: int, boot: int) -> None:
        self.id = robot_id
        self.boot = boot
        self.tag = tag(robot_id, boot)
        self._links: dict[int, Link] = {}
        self._outages = Outages()
        self._eviction = EvictionPolicy(self.tag)
        self._highest_term = LARGEST_JUMP
        self.now = 0
        #: Ticks of silence after which a neighbour is given up, and after which it is suspect.
        self.timeout = self._outages.timeout()
        self.suspect_timeout = suspect_timeout_for(self.timeout)
        self.churn = 0.0
        #: The links to the robots that this one hears, and to those that also hear it.
        self.heard: list[Link] = []
        self.mutual: list[Link] = []
        #: The tags of ``heard``, for the beacon. It stays the same object until they change.
        self.heard_tags: tuple[int, ...] = ()
        self.duplicates = DuplicateIdDetector()
        self.aside = False  # whether another robot has the better claim to this one's id
        self.dropped: Counter[Drop] = Counter()

    def receive(self, beacon: Beacon, packet: Packet | None = None) -> None:
        """This runs for each neighbour on each tick, so its usual path makes no other call."""
        link, now = self._links.get(beacon.id), self.now
        if (term := beacon.highest_term) > self._highest_term:
            self.dropped[Drop.ABSURD] += 1
            # The bound gives way slowly, so a swarm that really is far ahead can still be joined.
            self._highest_term += LARGEST_JUMP * (term < math.inf and beacon.lists(self.tag))
            return
        if link is None or (last := link.beacon).boot != beacon.boot:
            if drop := self._open_link(beacon, packet, link):
                self.dropped[drop] += 1
            return
        if not 0 < (ahead := beacon.counter - last.counter) < LARGEST_JUMP:
            self.dropped[Drop.STALE if ahead <= 0 else Drop.ABSURD] += 1
            return
        if (silent := now - link.heard_at) == 1:
            self._outages.beacons += 1.0
            link.quality = link.quality * QUALITY_DECAY + _QUALITY_GAIN
        elif silent:
            self._outages.note_outage(silent - 1)
            link.quality = link.quality * QUALITY_DECAY**silent + _QUALITY_GAIN
        if (epoch := beacon.label[0]) is not link.epoch and epoch != link.epoch:
            link.take_epoch(beacon)
            link.news_at = now
        elif beacon.sequence != last.sequence:
            link.news_at = now
        if beacon.heard is not last.heard:
            link.mutual = beacon.lists(self.tag)
        if beacon.duplicate:
            self.duplicates.learn((beacon.duplicate, beacon.duplicate_boot), now)
        link.beacon, link.packet, link.heard_at = beacon, packet, now

    def tick(self, epoch: Epoch, parent: Link | None) -> None:
        """Age the links. The robot's epoch and parent decide what is absurd and what is kept."""
        now = self.now = self.now + 1
        # Where neighbours keep leaving, one more silence is likely to be one more departure.
        timeout = self.timeout = self._outages.timeout() - (self.churn > HIGH_CHURN)
        self.suspect_timeout = suspect_timeout_for(timeout)
        self.churn *= CHURN_DECAY
        if epoch.term + LARGEST_JUMP > self._highest_term:
            self._highest_term = epoch.term + LARGEST_JUMP
        self._eviction.tick(now, epoch.leader, parent)
        before, oldest = self.heard, now - timeout
        self.heard = [link for link in self._links.values() if link.heard_at >= oldest]
        if len(self.heard) < len(self._links):
            self._review_silent_links()
        if self.heard != before:
            self.heard_tags = tuple([link.tag for link in self.heard])
        if self.duplicates.has_signs:
            self.duplicates.forget(now)
            self.aside = (self.id, self.boot) in self.duplicates.aside
        self.mutual = [] if self.aside else [link for link in self.heard if link.mutual]

    def tick_without_election(self) -> Beacon:
        """``tick``, for a robot with no hierarchy. Its beacon only says whom it hears."""
        self.tick(Epoch(0, NEVER, self.id, self.boot), None)
        duplicate, duplicate_boot = self.duplicates.report(self.now)
        return Beacon(
            id=self.id,
            boot=self.boot,
            counter=self.serial,
            leader=self.id,
            leader_boot=self.boot,
            duplicate=duplicate,
            duplicate_boot=duplicate_boot,
            heard=() if self.aside else self.heard_tags,
        )

    @property
    def serial(self) -> int:
        """The number of this tick, as messages carry it."""
        return self.now % 2**32

    @property
    def reception(self) -> float:
        """The share of ticks in which a typical link brings a beacon. A bad start barely shows."""
        return self._outages.quality(prior=20)

    @property
    def lifetime(self) -> int:
        """Ticks until a kept message expires. The tree has reacted to a silence by then."""
        return 2 * self.timeout

    @property
    def mutual_ids(self) -> tuple[int, ...]:
        return tuple([link.id for link in self.mutual])

    @property
    def duplicate_ids(self) -> set[int]:
        """The ids that this robot or a neighbour has lately heard two robots use."""
        return {robot for robot, _ in self.duplicates.aside}

    def is_mutual(self, robot: int) -> bool:
        return robot in self._links and self._links[robot].mutual

    def keep(self, sender: int, message: Numbered) -> None:
        """Remember a neighbour's message, unless a later one of its type has come."""
        if (link := self._links.get(sender)) and link.beacon.boot == message.boot:
            last, heard_at = link.latest.get(type(message), (None, 0))
            if not last or message.serial > last.serial or self.now - heard_at > self.lifetime:
                link.latest[type(message)] = message, self.now

    def latest(self, sender: int | None, kind: type[M]) -> M | None:
        link = self._links.get(sender or 0)
        message, heard_at = link.latest.get(kind, (None, 0)) if link else (None, 0)
        return message if self.now - heard_at <= self.lifetime else None

    def all_latest(self, kind: type[M]) -> list[tuple[M, int]]:
        """The latest such message from each robot that is heard, with its age in ticks."""
        kept = [link.latest[kind] for link in self.heard if kind in link.latest]
        now, lifetime = self.now, self.lifetime
        return [(message, now - then) for message, then in kept if now - then <= lifetime]

    def status(self) -> dict[str, Any]:
        """Its fields of the robot's status."""
        problems = []
        if not (self.mutual or self.aside):
            unheard = "hears other robots, but none hears it"
            problems.append(unheard if self.heard else "hears no other robot")
        problems += [f"two robots have id {robot}" for robot in sorted(self.duplicate_ids)]
        for cause, count in self.dropped.items():
            if cause is not Drop.STALE:
                problems.append(f"dropped {count} beacons: {cause.value}")
        return {
            "neighbours": self.mutual_ids,
            "quality": tuple(link.quality for link in self.mutual),
            "problems": problems,
        }

    def _review_silent_links(self) -> None:
        """A poor link gets a longer timeout. A link is deleted after twice its timeout."""
        for link in list(self._links.values()):
            silent = self.now - link.heard_at
            if silent > self.timeout:
                timeout = max(self.timeout, self._outages.timeout_if_poor(link.quality))
                if silent <= timeout:
                    self.heard.append(link)
                elif silent > 2 * timeout:
                    self.churn += link.mutual
                    del self._links[link.id]

    def _open_link(
        self, beacon: Beacon, packet: Packet | None, present: Link | None
    ) -> Drop | None:
        """Open a link to a boot that is not in the table, or say why not."""
        if beacon.id == self.id:
            if beacon.boot == self.boot:
                return None  # our own echo
            return self._arbitrate(beacon, self.boot, self.now, self.now) or Drop.DUPLICATE_ID
        if present is None and len(self._links) >= MOST_NEIGHBOURS:
            displaced = self._eviction.displaced_by(beacon, self._links.values())
            if displaced is None:
                return Drop.TABLE_FULL
            del self._links[displaced]
        elif present and self.now - present.heard_at <= self.suspect_timeout:
            known = present.beacon
            if drop := self._arbitrate(beacon, known.boot, known.counter, present.heard_at):
                return drop
        self._links[beacon.id] = Link(beacon, packet, self.now, self._outages.quality(), self.tag)
        return None

    def _arbitrate(self, beacon: Beacon, boot: int, counter: int, heard_at: int) -> Drop | None:
        """Judge a beacon against another boot of its id that is still heard. None if it wins."""
        pair = frozenset([(beacon.id, beacon.boot), (beacon.id, boot)])
        if not self.duplicates.overlap(pair, self.now, heard_at):
            return Drop.STALE
        loses = yields(beacon.boot, beacon.counter, boot, counter)
        self.duplicates.witness((beacon.id, beacon.boot if loses else boot), self.now)
        return Drop.DUPLICATE_ID if loses else None
