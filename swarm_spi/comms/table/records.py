"""One copy of the shared table as a set of records, with digests by which copies are compared.

Each key has one record, and of two records for a key the later one wins. A deletion is a record
too, a tombstone, so that a copy which missed it cannot bring the key back. Merging therefore gives
the same result in any order and any number of times, so loss, repeats and splits do no harm.
"""

import heapq
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

from swarm_spi.comms.encoding import LARGEST_VALUE, UInt64, unpack_value
from swarm_spi.comms.table.view import DELETED, LONGEST_KEY, unpack_key

#: The oldest tombstones beyond these are forgotten, which bounds the memory.
MOST_TOMBSTONES = 10_000
#: Keys are hashed into this many buckets, whose digests fill two thirds of a packet.
BUCKETS = 128


@dataclass(frozen=True, order=True)
class Record:
    """The key and the value are packed. Of two records for one key, the greater wins.

    The robots of one process share a record, and so what is worked out from it.
    """

    clock: UInt64
    author: int
    key: bytes
    value: bytes

    @cached_property
    def size(self) -> int:
        return len(self.key) + len(self.value) + 20

    @cached_property
    def bucket(self) -> int:
        return zlib.crc32(self.key) % BUCKETS

    @cached_property
    def digest(self) -> int:
        content = struct.pack("<QI", self.clock, self.author) + self.key + self.value
        return int.from_bytes(blake2b(content, digest_size=8).digest(), "little")

    @cached_property
    def is_well_formed(self) -> bool:
        try:
            unpack_key(self.key)
            if self.value != DELETED:
                unpack_value(self.value)
        except ValueError:
            return False
        return len(self.key) <= LONGEST_KEY and len(self.value) <= LARGEST_VALUE


class Records:
    def __init__(self) -> None:
        self.by_key: dict[bytes, Record] = {}
        #: The keys in each bucket, as an ordered set.
        self.buckets: dict[int, dict[bytes, None]] = defaultdict(dict)
        #: Two copies that hold the same records have the same digests.
        self.digest = 0
        self.bucket_digests = [0] * BUCKETS
        #: A heap, which may still hold tombstones that have been overwritten.
        self._tombstones: list[Record] = []
        self._tombstone_count = 0

    def is_current(self, record: Record) -> bool:
        return self.by_key.get(record.key) is record

    def put(self, record: Record) -> list[bytes]:
        """Replace the key's record by one that wins over it. Return any keys that are forgotten."""
        if known := self.by_key.get(record.key):
            self._count(known, -1)
        self._count(record, +1)
        self.by_key[record.key] = record
        self.buckets[record.bucket][record.key] = None
        if record.value != DELETED:
            return []
        heapq.heappush(self._tombstones, record)
        return list(self._forget_old_tombstones())

    def _count(self, record: Record, sign: int) -> None:
        digest = record.digest
        self.digest ^= digest
        self.bucket_digests[record.bucket] ^= digest % 2**32
        self._tombstone_count += sign * (record.value == DELETED)

    def _forget_old_tombstones(self) -> Iterator[bytes]:
        if len(self._tombstones) > 2 * MOST_TOMBSTONES:
            self._tombstones = sorted(filter(self.is_current, self._tombstones))
        while self._tombstone_count > MOST_TOMBSTONES:
            if self.is_current(oldest := heapq.heappop(self._tombstones)):
                self._count(oldest, -1)
                del self.by_key[oldest.key], self.buckets[oldest.bucket][oldest.key]
                yield oldest.key
