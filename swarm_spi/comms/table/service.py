"""How the shared table's records reach every robot.

A robot broadcasts a record that is new to it at once, and repeats it a few times. It also
broadcasts a digest of its whole copy. Neighbours whose digests differ compare the digests of their
buckets, and send each other the records of the buckets that differ.

A record is dated by a clock that counts ticks and moves up to any higher clock that is heard. So a
write wins over everything that its robot had seen, and otherwise the later of two writes wins.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from swarm_spi.comms.encoding import UInt64
from swarm_spi.comms.neighbours import NeighbourTable
from swarm_spi.comms.packet import batches
from swarm_spi.comms.service import Service
from swarm_spi.comms.table.records import Record, Records
from swarm_spi.comms.table.view import TableView
from swarm_spi.settings.schema import build

#: Ticks for which a new record is repeated. At 30% loss, one link in 400 misses every copy.
REPEATS = 4
#: Ticks between digests when there is nothing else to send, and between the buckets' digests.
IDLE_PERIOD, COMPARISON_PERIOD = 5, 2
#: Packets in one tick for new records, and as many again for the buckets that differ.
PACKETS_PER_TICK = 2
#: A clock that is further ahead than this, which is 7,000 years at 5 Hz, is damaged.
LONGEST_LEAD = 2**40


@dataclass(frozen=True, slots=True)
class TableUpdate:
    clock: UInt64
    #: Of the sender's whole copy, and of each of its buckets if it wants them compared.
    digest: UInt64
    bucket_digests: tuple[int, ...]
    records: tuple[Record, ...]


class SharedTable(Service[TableUpdate]):
    """It sends nothing until some robot has written to it."""

    name = "table"
    message_type = TableUpdate

    def __init__(self, neighbours: NeighbourTable) -> None:
        self._neighbours = neighbours
        #: What controllers and users' nodes read and write.
        self.view = TableView()
        self._records = Records()
        self._clock = 0
        #: Ordered sets of the keys to send: those that have changed, and those of unequal buckets.
        self._changed: dict[bytes, None] = {}
        self._repairs: dict[bytes, None] = {}
        self._repeats: deque[list[Record]] = deque(maxlen=REPEATS)
        #: What it wrote before it heard any other robot's clock; None once it has heard one.
        self._early_writes: dict[bytes, None] | None = {}
        self._differs = False
        self._sent_at = self._compared_at = -IDLE_PERIOD
        self._damaged = 0

    @property
    def digest(self) -> int:
        """It is equal on two robots whose copies agree."""
        return self._records.digest

    def receive(self, sender: int, message: TableUpdate) -> None:
        if message.clock > self._clock + LONGEST_LEAD:
            self._damaged += 1
            return
        self._advance_clock(message.clock)
        records = self._records
        for record in message.records:
            known = records.by_key.get(record.key)
            if known is None or (known is not record and record > known):
                if record.clock <= self._clock and record.is_well_formed:
                    self._store(record)
                else:
                    self._damaged += 1
        # A robot that cannot hear this one would ask for the same repairs for ever.
        if message.digest != records.digest and self._neighbours.is_mutual(sender):
            self._differs = True
            pairs = zip(message.bucket_digests, records.bucket_digests, strict=False)
            for bucket, (theirs, ours) in enumerate(pairs):
                if theirs != ours:
                    self._repairs |= records.buckets[bucket]

    def tick(self) -> list[TableUpdate] | None:
        self._clock += 1
        if self.view.writes:
            self._commit_writes()
        if not (self._records.by_key or self._differs):
            return None
        now, clock, digest = self._neighbours.now, self._clock, self.digest
        updates = [TableUpdate(clock, digest, (), batch) for batch in self._batches()]
        if self._differs and now - self._compared_at >= COMPARISON_PERIOD:
            self._differs, self._compared_at = False, now
            updates.append(TableUpdate(clock, digest, tuple(self._records.bucket_digests), ()))
        if not updates and now - self._sent_at >= IDLE_PERIOD:
            updates.append(TableUpdate(clock, digest, (), ()))
        if updates:
            self._sent_at = now
        return updates

    def status(self) -> dict[str, Any]:
        problems = [f"dropped {self._damaged} table records: damaged"] * bool(self._damaged)
        return {"table_size": len(self.view), "table_digest": self.digest, "problems": problems}

    def state(self) -> dict[str, Any]:
        records = self._records.by_key.values()
        rows = [[r.clock, r.author, r.key.hex(), r.value.hex()] for r in records]
        return {"records": rows} if rows else {}

    def restore(self, state: Mapping[str, Any]) -> None:
        for clock, author, key, value in build(_Saved, state).records:
            record = Record(clock, author, bytes.fromhex(key), bytes.fromhex(value))
            if not (0 <= clock < LONGEST_LEAD and 0 <= author < 2**32 and record.is_well_formed):
                raise ValueError("a record of the shared table is damaged")
            self._clock = max(self._clock, clock)
            self._store(record)

    def _advance_clock(self, heard: int) -> None:
        """A robot that has just booted learns the time, and dates its own writes by it."""
        lead = max(0, heard - self._clock)
        self._clock += lead
        if lead and self._early_writes:
            for own in list(self._current(self._early_writes)):
                self._store(replace(own, clock=own.clock + lead))
        self._early_writes = None

    def _commit_writes(self) -> None:
        writes = self.view.writes
        while writes:
            key, value = writes.popitem()
            if self._early_writes is not None:
                self._early_writes[key] = None
            self._store(Record(self._clock, self._neighbours.id, key, value))

    def _store(self, record: Record) -> None:
        self._changed[record.key] = None
        self.view.apply(record.key, record.value)
        for forgotten in self._records.put(record):
            for keys in self._changed, self._repairs, self._early_writes or {}:
                keys.pop(forgotten, None)

    def _batches(self) -> list[tuple[Record, ...]]:
        """New records go first, and repeats take what room is left. Repairs have their own room."""
        repeats = filter(self._records.is_current, chain(*self._repeats))
        fresh = batches(chain(self._current(self._changed), repeats), PACKETS_PER_TICK)
        sent = list(chain(*fresh))
        self._repeats.appendleft([record for record in sent if record.key in self._changed])
        for record in sent:
            self._changed.pop(record.key, None)
            self._repairs.pop(record.key, None)
        repairs = batches(self._current(self._repairs), PACKETS_PER_TICK)
        for record in chain(*repairs):
            del self._repairs[record.key]
        return fresh + repairs

    def _current(self, keys: Iterable[bytes]) -> Iterator[Record]:
        return map(self._records.by_key.__getitem__, keys)


@dataclass(frozen=True)
class _Saved:
    records: tuple[tuple[int, int, str, str], ...]
