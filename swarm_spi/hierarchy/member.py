"""One robot's part in electing a leader and pruning the links to a tree.

``Member`` is a deterministic state machine: beacons and ticks in, beacons out, no socket and no
clock. ``docs/protocol.md`` gives the rules and why they hold.
"""

import secrets
from enum import Enum
from typing import Any

from swarm_spi.common.errors import SettingError
from swarm_spi.comms.beacon import LARGEST_GROUP, LARGEST_ID, Beacon
from swarm_spi.comms.label import NEVER, Epoch
from swarm_spi.comms.link import Link
from swarm_spi.comms.neighbours import NeighbourTable
from swarm_spi.hierarchy.admission import ChildAdmission
from swarm_spi.hierarchy.centre import Centre
from swarm_spi.hierarchy.parent import ParentSelector
from swarm_spi.hierarchy.settings import RANKS, HierarchySettings, Lead
from swarm_spi.hierarchy.size import SizeEstimator


class State(str, Enum):
    """A robot's state in the election."""

    ALONE = "alone"  # hears nobody
    UNHEARD = "unheard"  # hears others, but none of them hears it
    LEADING = "leading"
    FOLLOWING = "following"
    WAITING = "waiting"  # follows a leader, but no neighbour has room for it under the link limit
    ORPHANED = "orphaned"  # has lost its parent, and is about to find another or claim the lead
    LEADERLESS = "leaderless"  # nobody in its group may lead
    DUPLICATE = "duplicate"  # stands aside, because another robot has its id


class Member:
    """One robot's part in the election and the tree. Give it every beacon that arrives, call
    ``tick`` once a period, and broadcast the result.

    ``boot`` tells this run of the robot from earlier ones, and must differ from theirs.
    What the properties show changes only in ``tick``.
    """

    def __init__(
        self,
        robot_id: int,
        settings: HierarchySettings = HierarchySettings(),  # noqa: B008 (frozen)
        *,
        boot: int | None = None,
        lead: Lead = "allow",
    ) -> None:
        if not 0 < robot_id <= LARGEST_ID:
            raise SettingError(("id",), f"must be from 1 to {LARGEST_ID}, not {robot_id}")
        if boot is not None and not 0 <= boot <= LARGEST_ID:
            raise SettingError(("boot",), f"must be from 0 to {LARGEST_ID}, not {boot}")
        self.id = robot_id
        self.boot = secrets.randbits(32) if boot is None else boot
        self.settings = settings
        self.lead = lead
        self.neighbour_table = NeighbourTable(self.id, self.boot)
        epoch = Epoch(0, RANKS[lead], self.id, self.boot)
        self._selector = ParentSelector(self.neighbour_table, epoch, limited=settings.links > 0)
        self._admission = ChildAdmission(settings.links)
        self._estimator = SizeEstimator()
        self._centre = Centre(self.neighbour_table)
        self._group: list[Link] = []  # the neighbours that have our leader
        self._weight = 1
        self._rival = 0
        self._has_heard = False

    @property
    def lead(self) -> Lead:
        """This robot's wish to lead. It may change at any time, as when the battery runs low."""
        return self._lead

    @lead.setter
    def lead(self, lead: Lead) -> None:
        if lead not in RANKS:
            raise SettingError(("lead",), f"must be one of {', '.join(RANKS)}, not {lead!r}")
        self._lead = lead

    @property
    def leader(self) -> int | None:
        """The leader's id. It is None where nobody may lead, and while this id is a duplicate."""
        epoch = self._selector.epoch
        return None if epoch.rank == NEVER or self.neighbour_table.aside else epoch.leader

    @property
    def parent(self) -> int | None:
        """The id of the robot above it in the tree, or None."""
        selector, parent = self._selector, self._selector.parent
        return parent.id if parent and self.leader and selector.is_admitted_by(parent) else None

    @property
    def children(self) -> tuple[int, ...]:
        """The ids of the robots directly below it."""
        return _ids(self._admission.children) if self.leader else ()

    @property
    def uppers(self) -> tuple[int, ...]:
        """The parent and, in a tree that is not pruned, the other neighbours nearer the leader."""
        parent = self.parent
        if parent is None:
            return ()
        if self.settings.prune:
            return (parent,)
        nearer = [link for link in self._group if link.beacon.hops < self.depth]
        uppers = [parent, *(upper for upper in reversed(_ids(nearer)) if upper != parent)]
        if self.settings.links:
            del uppers[self.settings.links - len(self._admission.children) :]
        return tuple(sorted(uppers))

    @property
    def state(self) -> State:
        """Its state in the election, such as ``leading`` or ``following``."""
        if self.neighbour_table.aside:
            return State.DUPLICATE
        if not self.neighbour_table.mutual:
            return State.UNHEARD if self.neighbour_table.heard else State.ALONE
        if self.leader is None:
            return State.LEADERLESS
        if self._selector.leading:
            return State.LEADING
        if self._selector.parent is None:
            return State.ORPHANED
        return State.FOLLOWING if self.parent else State.WAITING

    @property
    def depth(self) -> int:
        """Tree links between this robot and its leader."""
        return self._selector.hops

    @property
    def size(self) -> int:
        """Robots in the group, by the leader's latest count."""
        return self._estimator.size

    def status(self) -> dict[str, Any]:
        """Its fields of the robot's status."""
        return {
            "state": self.state.value,
            "leader": self.leader or 0,
            "parent": self.parent or 0,
            "children": self.children,
            "uppers": self.uppers,
        }

    def is_adjacent(self, robot: int) -> bool:
        """Whether that robot is this one's parent or child."""
        return robot == self.parent or robot in self.children

    def receive(self, beacon: Beacon) -> None:
        """Take a beacon: late, twice or out of order."""
        self.neighbour_table.receive(beacon)

    def tick(self) -> Beacon:
        """Advance one period. Ticks are the only time, so no jump of a clock expires a link."""
        table, selector = self.neighbour_table, self._selector
        table.tick(selector.epoch, selector.parent)
        if not self._has_heard and table.heard:
            self._join_election()
        selector.follow(self._estimator)
        if not selector.leading:
            self._tick_follower()
        self._gather()
        if selector.leading:
            self._tick_leader()
        else:
            estimator = self._estimator
            may_lead = estimator.counted and RANKS[self._lead] == selector.epoch.rank != NEVER
            self._centre.weigh(self._group, selector.hops, estimator.size, may_lead)
        return self._beacon()

    def _join_election(self) -> None:
        """Stand for election, unless the first robots that we hear have begun one without us."""
        self._has_heard = True
        if not any(link.epoch.term for link in self.neighbour_table.heard):
            self._become_leader(1)

    def _tick_follower(self) -> None:
        selector = self._selector
        if selector.parent:
            self._estimator.copy(selector.parent.beacon)
            if RANKS[self._lead] > selector.epoch.rank or self._centre.is_due():
                self._become_leader(selector.epoch.term + 1)
        elif selector.ticks_without_news >= self.neighbour_table.timeout:
            self._estimator = SizeEstimator()
            self._become_leader(selector.epoch.term + 1)

    def _become_leader(self, term: int) -> None:
        if not self._selector.leading:
            self._estimator.restart()
            self._centre.reset()
        self._selector.lead(Epoch(term, RANKS[self._lead], self.id, self.boot))

    def _gather(self) -> None:
        """Take in what flows up the tree: children, their weights and their rivals."""
        selector, table = self._selector, self.neighbour_table
        group, tag = selector.group, table.tag
        same_group, candidates, weight, rival = [], [], 1, selector.rival
        for link in table.mutual:
            if link.group == group:
                same_group.append(link)
            if link.beacon.parent == tag:
                candidates.append(link)
                if link.group == group and table.now - link.heard_at <= table.suspect_timeout:
                    weight += link.beacon.weight
                    if link.beacon.rival > rival:
                        rival = link.beacon.rival
        self._group = same_group
        self._weight = weight if weight < LARGEST_GROUP else LARGEST_GROUP
        self._rival = rival if rival > selector.epoch.term else 0
        attached = selector.is_admitted_by(selector.parent) if selector.parent else selector.leading
        self._admission.assign(candidates, selector.leading, attached, table.timeout)

    def _tick_leader(self) -> None:
        table, epoch, estimator = self.neighbour_table, self._selector.epoch, self._estimator
        term = epoch.term if epoch.rank == RANKS[self._lead] else epoch.term + 1
        if estimator.count(self._weight, table.timeout, table.suspect_timeout):
            # So the larger part of a split group tends to have the higher term, and when the
            # parts meet again, the smaller joins without a rival's round trip to this leader.
            term += estimator.size
        if estimator.is_confirmed_by(self._weight):
            term = max(term, self._rival)
        if term > epoch.term:
            self._become_leader(term)
        self._selector.announce()

    def _beacon(self) -> Beacon:
        table, selector, centre = self.neighbour_table, self._selector, self._centre
        admitted = self._admission.children if self.settings.links else []
        heard = table.heard_tags
        if admitted:
            heard = tuple([link.tag for link in dict.fromkeys(admitted + table.heard)])
        term, rank, leader, leader_boot = selector.epoch
        duplicate, duplicate_boot = table.duplicates.report(table.now)
        # In the order of its fields, since naming so many takes as long as the rest of building it.
        return Beacon(
            term,
            self._rival,
            self.id,
            self.boot,
            table.now % 2**32,
            leader,
            leader_boot,
            selector.sequence,
            selector.parent.tag if selector.parent else 0,
            duplicate,
            duplicate_boot,
            selector.hops,
            centre.distance,
            self._weight,
            self._estimator.size,
            centre.gain,
            rank,
            len(admitted),
            self._admission.room,
            self._estimator.counted,
            () if table.aside else heard,
            centre.behind,
            centre.beside,
        )


def _ids(links: list[Link]) -> tuple[int, ...]:
    return tuple(sorted([link.id for link in links]))
