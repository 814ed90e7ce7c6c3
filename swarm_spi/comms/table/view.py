"""One robot's copy of the shared table, as a dict."""

from collections.abc import ItemsView, Iterator, MutableMapping, ValuesView
from functools import lru_cache
from typing import Any

from swarm_spi.comms.encoding import pack_value, unpack_value

#: A robot adds no key to a table of this size. Merged tables may be larger, and lose nothing.
MOST_ENTRIES = 4096
#: Bytes of a packed key.
LONGEST_KEY = 100
#: Stands in a record for the value of a key that was deleted. No value packs to it.
DELETED = b""

Key = str | int | tuple[str | int, ...]


class TableView(MutableMapping[Key, Any]):
    """Reading gives a copy of the value, so only assigning and deleting change the table.

    A slow controller may use it from another thread, so each change is one operation on a dict.
    """

    def __init__(self) -> None:
        self._values: dict[bytes, bytes] = {}
        #: It differs after every change, so a reader can tell when there is nothing new.
        self.revision = 0
        #: What has been written since the last tick, packed.
        self.writes: dict[bytes, bytes] = {}
        #: While a step outlasts a tick, records wait, so that the step sees one state of the table.
        self.held = False
        self._waiting: dict[bytes, bytes] = {}
        self._subscribers: list[dict[bytes, bytes]] = []

    def subscribe(self) -> dict[bytes, bytes]:
        """A dict that gathers each changed key and its value, packed. The caller empties it."""
        self._subscribers.append(changes := dict(self._values))
        return changes

    def put(self, key: Key, packed: bytes) -> None:
        """Write a packed value even to a full table, for a caller with a limit of its own."""
        self._write(_pack_key(key), packed)

    def apply(self, key: bytes, value: bytes) -> None:
        """Show a record that has won."""
        if self.held:
            self._waiting[key] = value
        else:
            self._show(key, value)

    def hold(self, held: bool) -> None:
        self.held = held
        if not held:
            self.catch_up()

    def catch_up(self) -> None:
        """Show the records that have waited, except where a newer write is yet to be sent."""
        for _ in range(len(self._waiting)):
            key, value = self._waiting.popitem()
            if key not in self.writes:
                self._show(key, value)

    def _show(self, key: bytes, value: bytes) -> None:
        self._set(key, value)
        for changes in self._subscribers:
            changes[key] = value

    def _write(self, key: bytes, value: bytes) -> None:
        self._set(key, value)
        self.writes[key] = value

    def _set(self, key: bytes, value: bytes) -> None:
        if value == DELETED:
            self._values.pop(key, None)
        else:
            self._values[key] = value
        self.revision += 1

    def __getitem__(self, key: Key) -> Any:
        if (value := self._values.get(_pack_key(key))) is None:
            raise KeyError(key)
        return unpack_value(value)

    def __setitem__(self, key: Key, value: Any) -> None:
        packed_key, packed = _pack_key(key), pack_value(value)
        if not _is_key(unpack_value(packed_key, lists=False)):
            raise TypeError(f"a key is text, a whole number or a tuple of those, not {key!r:.50}")
        if len(packed_key) > LONGEST_KEY:
            raise ValueError(f"the key takes {len(packed_key)} bytes; the limit is {LONGEST_KEY}")
        known = self._values.get(packed_key)
        if known is None and len(self._values) >= MOST_ENTRIES:
            raise ValueError(f"the table is full, with {MOST_ENTRIES:,} entries")
        if packed != known:
            self._write(packed_key, packed)

    def __delitem__(self, key: Key) -> None:
        if (packed_key := _pack_key(key)) not in self._values:
            raise KeyError(key)
        self._write(packed_key, DELETED)

    def __iter__(self) -> Iterator[Key]:
        """In the same order on every robot."""
        return map(unpack_key, sorted(self._values))

    def items(self) -> ItemsView[Key, Any]:
        """As they are now. The table may be changed while they are read."""
        return {unpack_key(k): unpack_value(v) for k, v in sorted(self._values.items())}.items()

    def values(self) -> ValuesView[Any]:
        return dict(self.items()).values()

    def by_id(self, topic: str) -> dict[int, bytes]:
        """The packed value of each key that is that topic and a number, in order of the keys."""
        prefix, values = _pack_key((topic, 0))[:-1], self._values.copy()
        keys = sorted([key for key in values if key.startswith(prefix)])
        return {number: values[key] for key in keys if (number := _number_in(key)) is not None}

    def packed(self) -> list[tuple[bytes, bytes]]:
        """Each key and its value as they travel, in the order of the keys."""
        return sorted(self._values.items())

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(dict(self))


@lru_cache(maxsize=2 * MOST_ENTRIES)
def unpack_key(packed: bytes) -> Key:
    """Raises ``ValueError`` unless these are the bytes that some key packs to."""
    key: Key = unpack_value(packed, lists=False)
    if not _is_key(key) or pack_value(key) != packed:
        raise ValueError("damaged key")
    return key


@lru_cache(maxsize=2 * MOST_ENTRIES)
def _number_in(packed_pair: bytes) -> int | None:
    number = unpack_value(packed_pair)[1]
    return number if isinstance(number, int) else None


def _pack_key(key: Key) -> bytes:
    return _pack_text(key) if type(key) is str else pack_value(key)


_pack_text = lru_cache(maxsize=2 * MOST_ENTRIES)(pack_value)


def _is_key(key: object) -> bool:
    return all(type(part) in (str, int) for part in (key if isinstance(key, tuple) else [key]))
