"""One robot's part in electing a leader and pruning the links to a tree.

``Member`` is a deterministic state machine: beacons and ticks in, beacons out, no socket and no
clock. ``docs/protocol.md`` gives the rules and why they hold.
"""

import secrets
from collections.abc import Mapping
from enum import Enum

from swarm_spi.errors import SettingError
from swarm_spi.hierarchy.beacon import LARGEST_GROUP, LARGEST_ID, Beacon
from swarm_spi.hierarchy.centre import Centre
from swarm_spi.hierarchy.label import NEVER, RANKS, Label, Reign
from swarm_spi.hierarchy.links import Link, LinkTable
from swarm_spi.hierarchy.settings import HierarchySettings, Lead

OUTNUMBER = 1.1


class State(str, Enum):
    """Where a robot stands."""

    ALONE = "alone"
    LEADING = "leading"
    FOLLOWING = "following"
    WAITING = "waiting"
    ORPHANED = "orphaned"
    LEADERLESS = "leaderless"


class Member:
    def __init__(
        self,
        robot_id: int,
        settings: HierarchySettings = HierarchySettings(),  # noqa: B008
        *,
        boot: int | None = None,
        lead: Lead = "allow",
    ) -> None:
        if not 0 < robot_id <= LARGEST_ID:
            raise SettingError(("id",), f"must be from 1 to {LARGEST_ID}, not {robot_id}")
        self.id = robot_id
        self.boot = secrets.randbits(32) if boot is None else boot
        self.settings = settings
        self.lead = lead
        self._links = LinkTable(robot_id, self.boot)
        self._centre = Centre(self._links.tag)
        self._label: Label = ((0, self._rank, self.id, self.boot), 0, 0)
        self._leading = True
        self._parent: Link | None = None
        self._children: list[Link] = []
        self._group: list[Link] = []
        self._stale = self._central = self._steady = self._rival = self._distance = 0
        self._size = self._weight = 1
        self._counted = False

    @property
    def lead(self) -> Lead:
        return self._lead

    @lead.setter
    def lead(self, lead: Lead) -> None:
        self._lead, self._rank = lead, RANKS[lead]

    @property
    def leader(self) -> int | None:
        _, rank, leader, _ = self._label[0]
        return None if rank == NEVER else leader

    @property
    def parent(self) -> int | None:
        return self._parent.id if self._parent else None

    @property
    def children(self) -> tuple[int, ...]:
        return tuple(sorted(link.id for link in self._children))

    @property
    def neighbours(self) -> tuple[int, ...]:
        return tuple(sorted(link.id for link in self._links.mutual))

    @property
    def uppers(self) -> tuple[int, ...]:
        return (self._parent.id,) if self._parent else ()

    @property
    def state(self) -> State:
        if not self._links.heard:
            return State.ALONE
        if self._leading:
            return State.LEADING
        return State.FOLLOWING if self._parent else State.ORPHANED

    @property
    def depth(self) -> int:
        return -self._label[2]

    @property
    def size(self) -> int:
        return self._size

    @property
    def quality(self) -> dict[int, float]:
        return {link.id: link.quality for link in self._links.mutual}

    @property
    def dropped(self) -> Mapping[str, int]:
        return self._links.dropped

    @property
    def duplicates(self) -> frozenset[int]:
        return self._links.duplicates

    def receive(self, beacon: Beacon) -> None:
        self._links.receive(beacon)

    def tick(self, elapsed: int = 1) -> Beacon | None:
        links = self._links
        links.tick(elapsed, self._label[0][0])
        self._stale += 1
        self._follow()
        if not self._leading and self._parent is None and self._stale > links.hold:
            self._size, self._counted = 1, False
            self._become_leader(self._label[0][0] + 1)
        links.parent = self._parent
        reign = self._label[0]
        self._group = [link for link in links.mutual if link.label[0][2:] == reign[2:]]
        self._children = [link for link in self._group if link.beacon.parent == links.tag]
        weight = min(1 + sum(link.beacon.weight for link in self._children), LARGEST_GROUP)
        self._rival = max([self._rival] + [link.beacon.rival for link in self._children])
        if self._leading:
            self._steady = 0 if weight > self._size else self._steady + 1
            if weight >= self._size or self._steady > links.hold:
                self._size = weight
            if self._steady > 2 * links.hold and weight > 1:
                self._counted = True
            if self._rival > reign[0] or reign[1] != self._rank or (self._counted and not reign[0]):
                self._become_leader(max(self._rival, reign[0] + 1))
            self._label = (self._label[0], self._label[1] + 1, 0)
        elif self._parent:
            self._distance = min([self.depth] + [k.beacon.distance + 1 for k in self._group])
            self._centre.weigh(self._group, self._distance, self._size)
            mine = (self._distance, self._centre.gain, self.id)
            best = self._centre.gain and all(
                (k.beacon.distance, k.beacon.gain, k.id) < mine for k in self._group if k.beacon.gain
            )
            self._central = self._central + 1 if best and self._counted else 0
            central = self._central > 4 * links.hold + 2 * self.depth and self._rank == reign[1]
            if central or self._rank > reign[1]:
                self._become_leader(reign[0] + 1)
        (term, rank, leader, leader_boot), sequence, minus_hops = self._label
        return Beacon(
            term, self._rival if self._rival > term else 0, self.id, self.boot, links.now, leader,
            leader_boot, sequence, self._parent.tag if self._parent else 0,
            links.duplicate_to_report(), -minus_hops, min(self._distance, -minus_hops), weight,
            self._size, self._centre.gain, rank, 0, self._counted, True,
            tuple([link.tag for link in links.heard]), self._centre.behind, self._centre.beside,
        )  # fmt: skip

    def _become_leader(self, term: int) -> None:
        self._label = ((term, self._rank, self.id, self.boot), 0, 0)
        self._leading, self._parent = True, None
        self._steady = self._central = self._distance = 0
        self._centre.reset()

    def _follow(self) -> None:
        links, label = self._links, self._label
        offers = [link for link in links.mutual if link.label > label]
        largest = max([link.beacon.size for link in offers if link.beacon.counted], default=0)
        if self._leading and self._counted:
            largest = max(largest, self._size)
        reign: Reign | None = None
        for link in offers:
            theirs = link.label[0]
            small = theirs[2:] != label[0][2:] and link.beacon.size * OUTNUMBER < largest
            if small or theirs[2:] == (self.id, self.boot):
                self._rival = max(self._rival, theirs[0] + 1)
            elif reign is None or theirs > reign:
                reign = theirs
        if reign is None:
            self._parent = None
            return
        parent = max(
            (link for link in offers if link.label[0] == reign),
            key=lambda k: (links.now - k.heard_at <= links.hold // 2, -k.beacon.hops, k.id),
        )
        self._parent, self._leading = parent, False
        self._size, self._counted = parent.beacon.size, parent.beacon.counted
        new = (reign, parent.label[1], parent.label[2] - 1)
        if new > label:
            if new[:2] > label[:2]:
                self._stale = 0
            self._label = new
