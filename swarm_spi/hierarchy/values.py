"""Numbers along the tree: the leader's go down to everyone, and everyone's are totalled upwards.

Each robot repeats all that it knows on every tick, so a lost message costs a moment and a repeated
one nothing. A swarm that uses no values sends none.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass

from swarm_spi.hierarchy.heard import Heard
from swarm_spi.hierarchy.member import Member

#: The bounds in ``msg/TreeValues.msg`` and ``msg/Value.msg``, which keep a packet to a datagram.
MOST_NAMES, LONGEST_NAME = 8, 32


@dataclass(frozen=True, slots=True)
class Value:
    name: str
    value: float


@dataclass(frozen=True, slots=True)
class Total:
    name: str
    sum: float
    minimum: float
    maximum: float
    count: int

    def __add__(self, other: "Total") -> "Total":
        extremes = min(self.minimum, other.minimum), max(self.maximum, other.maximum)
        return Total(self.name, self.sum + other.sum, *extremes, (self.count + other.count) % 2**32)


@dataclass(frozen=True, slots=True)
class TreeValues:
    """See ``msg/TreeValues.msg``."""

    boot: int
    serial: int
    parent: int
    announced: tuple[Value, ...]
    totals: tuple[Total, ...]


class Values:
    """Give it every message that arrives, ``tick`` it after its member, and send the result."""

    def __init__(self, member: Member) -> None:
        self._member = member
        self._heard: Heard[TreeValues] = Heard(member)
        self._contributed: dict[str, float] = {}
        self._unconfirmed = self._farewells = 0
        #: What the leader has announced. A new leader keeps what it last heard.
        self.announced: dict[str, float] = {}
        #: Over this robot and all below it: at the leader, the whole group.
        self.totals: dict[str, Total] = {}
        #: Names left out of the totals, because there are too many.
        self.surplus: list[str] = []

    def announce(self, name: str, value: float) -> None:
        """Tell everyone, if this robot leads. NaN withdraws the name."""
        _check(name, value, self.announced)
        if self._member.leader == self._member.id:
            _store(name, value, self.announced)

    def contribute(self, name: str, value: float) -> None:
        """Replace this robot's part in a total. NaN withdraws it."""
        _check(name, value, self._contributed)
        _store(name, value, self._contributed)

    def receive(self, sender: int, message: TreeValues) -> None:
        self._heard.put(sender, message)

    def tick(self) -> TreeValues | None:
        if not (self._heard or self._contributed or self.announced or self._farewells):
            return None
        self._heard.tick()
        self._copy_from_parent()
        self._add_up()
        if self.announced or self.totals:
            self._farewells = self._heard.lifetime
        elif self._farewells:
            # For a while after the last name has gone, say so.
            self._farewells -= 1
        else:
            return None
        return self.message()

    def message(self) -> TreeValues:
        announced = tuple(Value(*named) for named in self.announced.items())
        numbers = self._member.boot, self._heard.now, self._member.parent or 0
        return TreeValues(*numbers, announced, tuple(self.totals.values()))

    def _copy_from_parent(self) -> None:
        parent = self._member.parent
        above = self._heard.get(parent)
        self._unconfirmed = self._unconfirmed + 1 if parent and not above else 0
        if above:
            self.announced = {value.name: value.value for value in above.announced}
        elif self._unconfirmed > self._heard.lifetime:
            self.announced = {}

    def _add_up(self) -> None:
        totals = {name: Total(name, v, v, v, 1) for name, v in self._contributed.items()}
        for child in self._member.children:
            below = self._heard.get(child)
            for total in below.totals if below and below.parent == self._member.id else ():
                totals[total.name] = totals[total.name] + total if total.name in totals else total
        names = sorted(totals)
        self.totals = {name: totals[name] for name in names[:MOST_NAMES]}
        self.surplus = names[MOST_NAMES:]


def _check(name: str, value: float, known: Collection[str]) -> None:
    if not 0 < len(name.encode()) <= LONGEST_NAME:
        raise ValueError(f"a value's name takes 1 to {LONGEST_NAME} bytes, unlike {name[:50]!r}")
    if math.isinf(value):
        raise ValueError(f"{name} must be finite, or NaN to withdraw it")
    if len(known) >= MOST_NAMES and name not in known and not math.isnan(value):
        raise ValueError(
            f"no room for {name}: the tree carries at most {MOST_NAMES} names each way"
        )


def _store(name: str, value: float, values: dict[str, float]) -> None:
    if math.isnan(value):
        values.pop(name, None)
    else:
        values[name] = float(value)
