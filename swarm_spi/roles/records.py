"""The latest record of each role, which every robot passes on.

This is how requests, forecasts and results cross any number of hops. A robot's traffic depends on
the number of roles, and not on the size of the swarm or the shape of the tree.
"""

import math
from dataclasses import dataclass

from swarm_spi.comms.neighbours import NeighbourTable
from swarm_spi.roles.messages import RoleRecord
from swarm_spi.roles.plan_kinds import is_possible
from swarm_spi.roles.tree import RoleTree

#: A record goes no further, so that one from a dead holder cannot circle a ring for ever.
MOST_HOPS = 255
FURTHEST = 1e9


def is_place(*coordinates: float) -> bool:
    """Whether they are numbers that any map could have, and so are safe to calculate with."""
    return all(abs(coordinate) < FURTHEST for coordinate in coordinates)


@dataclass(slots=True)
class _Entry:
    record: RoleRecord
    hops: int
    heard_at: int


class RoleRecords:
    def __init__(self, tree: RoleTree, neighbours: NeighbourTable) -> None:
        self._tree, self._neighbours = tree, neighbours
        self._entries: dict[int, _Entry] = {}
        #: The last record of each role's former holder. Older ones may still be on their way.
        self._former: dict[int, RoleRecord] = {}

    def live(self, role: int) -> RoleRecord | None:
        """The role's record, unless its holder has fallen silent."""
        return self.last(role) if self.age(role) <= self._neighbours.lifetime else None

    def last(self, role: int) -> RoleRecord | None:
        entry = self._entries.get(role)
        return entry.record if entry else None

    def age(self, role: int) -> float:
        """Ticks since news of the role last came."""
        entry = self._entries.get(role)
        return self._neighbours.now - entry.heard_at if entry else math.inf

    def hops(self, role: int) -> int:
        entry = self._entries.get(role)
        return entry.hops if entry else 0

    def publish(self, record: RoleRecord) -> None:
        self._keep(record, 0)

    def withdraw(self, role: int) -> None:
        if (entry := self._entries.get(role)) and entry.record.robot == self._neighbours.id:
            del self._entries[role]

    def receive(self, record: RoleRecord, hops: int) -> None:
        if entry := self._entries.get(record.role):
            known = entry.record
            if _is_outdated(record, known):
                return
            if not _has_same_holder(record, known) and (
                _is_outdated(record, self._former.get(record.role))
                or (self.live(record.role) and record.rank < known.rank)
            ):
                return
        if record.robot != self._neighbours.id and hops < MOST_HOPS and self._is_possible(record):
            self._keep(record, hops + 1)

    def fresh(self) -> list[tuple[RoleRecord, int]]:
        """The records to pass on, with their hops. They stop well before they expire."""
        oldest = self._neighbours.now - self._neighbours.timeout
        return [(e.record, e.hops) for e in self._entries.values() if e.heard_at >= oldest]

    def _keep(self, record: RoleRecord, hops: int) -> None:
        if (last := self.last(record.role)) and not _has_same_holder(record, last):
            self._former[record.role] = last
        self._entries[record.role] = _Entry(record, hops, self._neighbours.now)

    def _is_possible(self, record: RoleRecord) -> bool:
        attempt = record.attempt
        return (
            record.role < len(self._tree)
            and is_place(record.x, record.y, *record.site)
            and len(record.site) in (0, 2)
            and 0 <= record.forecast <= 1
            and (
                not attempt
                or (
                    attempt.done <= len(attempt.plan)
                    and is_possible(attempt.plan, self._tree.branches[record.role])
                )
            )
        )


def _has_same_holder(record: RoleRecord, other: RoleRecord) -> bool:
    return record.robot == other.robot and record.boot == other.boot


def _is_outdated(record: RoleRecord, other: RoleRecord | None) -> bool:
    return bool(other and record.serial <= other.serial and _has_same_holder(record, other))
