"""Numbers along the tree: the leader's go down to everyone, and everyone's are totalled upwards.

Each robot repeats all that it knows on every tick, so a lost message only causes a delay, and a
repeated one does no harm. A swarm that uses no values sends none.

Totals are taken in rounds, so that a robot that changes parent is never counted twice. The leader
opens a round, which spreads down the tree. A robot that joins the round names the parent that is to
take its totals, and keeps that parent until the round ends. It adds up its totals when all the
robots that named it have added up theirs. When the leader has done so, it opens the next round.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from swarm_spi.comms.beacon import tag
from swarm_spi.comms.service import Service
from swarm_spi.hierarchy.member import Member

#: The bounds in ``msg/TreeValues.msg`` and ``msg/Value.msg``, which keep a packet to a datagram.
MOST_NAMES, LONGEST_NAME = 8, 32
#: For how many rounds a robot remembers whom it named, in case it comes back to one.
ROUNDS_KEPT = 16


@dataclass(frozen=True, slots=True)
class Value:
    name: str
    value: float


@dataclass(frozen=True, slots=True)
class Total:
    """What the robots have contributed under one name, and how many of them did."""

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
    round: int = 0
    totals_round: int = 0
    contributing: bool = False


class Values(Service[TreeValues]):
    """Announcements down the tree and totals up it, for one ``Member``. Give it every message that
    arrives, ``tick`` it after its member, and send the result.
    """

    name = "values"
    message_type = TreeValues

    def __init__(self, member: Member) -> None:
        self._member = member
        self._neighbours = member.neighbour_table
        #: The tick until which some neighbour is known to use values.
        self._used_until = 0
        self._contributed: dict[str, float] = {}
        self._ticks_unconfirmed = self._withdrawal_ticks = 0
        self._round = self._totals_round = 0
        #: Who takes this robot's totals in the present round, and in each recent one.
        self._parent = 0
        self._parents: dict[int, int] = {}
        self._contributing = self._count_fell = False
        #: What the leader has announced. A new leader keeps what it last heard.
        self.announced: dict[str, float] = {}
        #: Over this robot and all below it: at the leader, the whole group.
        self.totals: dict[str, Total] = {}
        #: Names left out of the totals, because there are too many.
        self.surplus: list[str] = []

    def announce(self, name: str, value: float) -> bool:
        """Tell everyone if this robot leads, and say whether it does. NaN withdraws the name."""
        _check(name, value, self.announced)
        if leads := self._member.leader == self._member.id:
            _store(name, value, self.announced)
        return leads

    def contribute(self, name: str, value: float) -> None:
        """Replace this robot's part in a total. NaN withdraws it."""
        _check(name, value, self._contributed)
        _store(name, value, self._contributed)

    def receive(self, sender: int, message: TreeValues) -> None:
        """Take a neighbour's message, which may be late, repeated or out of order."""
        self._neighbours.keep(sender, message)
        self._used_until = self._neighbours.now + self._neighbours.lifetime + 1

    def tick(self) -> TreeValues | None:
        """Advance by one tick, and return the message to broadcast, if there is one."""
        is_own = self._contributed or self.announced or self._withdrawal_ticks
        if not (is_own or self._neighbours.now <= self._used_until):
            return None
        self._copy_from_parent()
        self._join_round()
        self._add_up()
        if self.announced or self._contributing:
            self._withdrawal_ticks = self._neighbours.lifetime
        elif self._withdrawal_ticks:
            # Empty messages go out for a while after the last name is withdrawn, in case of loss.
            self._withdrawal_ticks -= 1
        else:
            return None
        return self.message()

    def message(self) -> TreeValues:
        announced = tuple(Value(*named) for named in self.announced.copy().items())
        numbers = self._member.boot, self._neighbours.serial, self._parent
        progress = self._round, self._totals_round, self._contributing
        return TreeValues(*numbers, announced, tuple(self.totals.values()), *progress)

    def status(self) -> dict[str, Any]:
        return {
            "problems": [f"has no room to total {', '.join(self.surplus)}"] * bool(self.surplus)
        }

    def _latest(self, sender: int | None) -> TreeValues | None:
        return self._neighbours.latest(sender, TreeValues)

    def _copy_from_parent(self) -> None:
        parent = self._member.parent
        above = self._latest(parent)
        self._ticks_unconfirmed = self._ticks_unconfirmed + 1 if parent and not above else 0
        if above:
            self.announced = {value.name: value.value for value in above.announced[:MOST_NAMES]}
        elif self._ticks_unconfirmed > self._neighbours.lifetime:
            self.announced = {}

    def _join_round(self) -> None:
        """Join the parent's round or, with nobody to follow, open the next one."""
        member, neighbours = self._member, self._neighbours.mutual_ids
        follows = member.leader not in (None, member.id) and self._parent in neighbours
        # A new parent may have added up already, whereas the former one waits for this robot.
        if parents := [p for p in (member.parent, self._parent if follows else 0) if p]:
            for parent in parents:
                if (above := self._latest(parent)) and above.totals_round != above.round:
                    self._enter(above.round, parent)
                    break
        elif self._parent or self._totals_round == self._round:
            if self._parent:
                # A branch's totals must not pass for the whole group's.
                self.totals = {}
            self._enter(tag(member.id, member.boot ^ self._neighbours.serial), 0)

    def _enter(self, number: int, parent: int) -> None:
        self._round, self._parent = number, self._parents.setdefault(number, parent)
        if len(self._parents) > ROUNDS_KEPT:
            del self._parents[next(iter(self._parents))]

    def _add_up(self) -> None:
        member, number = self._member, self._round
        children = member.children
        neighbours = sorted(self._neighbours.mutual_ids)
        heard = {n: m for n in neighbours if (m := self._latest(n)) and m.contributing}
        below = [m for n, m in heard.items() if m.parent == member.id or n in children]
        self._contributing = bool(self._contributed or below)
        if not self._contributing:
            self.totals, self.surplus = {}, []
            return
        # One that has joined this round under another robot is counted there.
        ours = [m for m in below if m.round != number or m.parent == member.id]
        is_complete = all(m.round == m.totals_round == number for m in ours)
        if number == self._totals_round or not is_complete:
            return
        totals = {name: Total(name, v, v, v, 1) for name, v in self._contributed.copy().items()}
        for total in (total for message in ours for total in message.totals):
            totals[total.name] = totals[total.name] + total if total.name in totals else total
        self._totals_round = number
        # A robot may reach its new parent just too late for a round. So the leader accepts that
        # there are fewer only when a second round agrees.
        self._count_fell = not (self._parent or self._count_fell) and any(
            name not in totals or totals[name].count < last.count
            for name, last in self.totals.items()
        )
        if not self._count_fell:
            names = sorted(totals)
            self.totals = {name: totals[name] for name in names[:MOST_NAMES]}
            self.surplus = names[MOST_NAMES:]


def _check(name: str, value: float, known: Collection[str]) -> None:
    if not (isinstance(name, str) and 0 < len(name.encode()) <= LONGEST_NAME):
        raise ValueError(f"a value's name takes 1 to {LONGEST_NAME} bytes, unlike {name!r:.50}")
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
