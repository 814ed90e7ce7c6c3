"""Keeping robots apart: a robot enters a cell only after the others have agreed.

Each robot broadcasts the cell that it stands in and the cell that it claims. It agrees to
another's claim if, as far as it has heard, no one else stands in or claims that cell. A claim is
granted once every robot on the floor has agreed, or else a majority of the whole roster, which
answers for those that are silent. Any two such groups share a robot, and that robot never agrees
to two claims on one cell. No timeout frees a cell, so no delay or loss can undo this.

A robot that starts remembers nothing of what it agreed to. So it agrees to nothing until each of
the others has told it where it is, in a message that provably came after that start.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import Enum

from swarm_spi.errors import SwarmError
from swarm_spi.geometry import Cell

#: The bound on the arrays in ``msg/Claim.msg``.
MOST_ROBOTS = 1024
#: Ticks for which a claim that has been answered, but not granted, is kept up.
PATIENCE = 10


@dataclass(frozen=True, slots=True)
class Claim:
    """See ``msg/Claim.msg``."""

    robot: int
    boot: int
    serial: int
    cells: tuple[int, ...]
    boots: tuple[int, ...]
    serials: tuple[int, ...]
    agreed: tuple[bool, ...]


class Answer(Enum):
    WAIT = "wait"
    GRANTED = "granted"
    REFUSED = "refused"


@dataclass(slots=True)
class _Peer:
    #: The boot and serial of the last message that arrived, and of the last that was believed.
    heard: tuple[int, int] = (0, 0)
    believed: tuple[int, int] = (0, 0)
    #: Our own serial when we first believed that boot.
    since: int = 0
    #: Where it stands, then what it claims.
    cells: tuple[Cell, ...] = ()
    cleared: bool = False


@dataclass(slots=True)
class _Request:
    cell: Cell
    #: Our first serial to carry it.
    serial: int
    answer: Answer = Answer.WAIT
    answered: set[int] = field(default_factory=set)
    agreed: set[int] = field(default_factory=set)
    ticks_denied: int = 0


class Claims:
    """One robot's side of the protocol.

    ``roster`` holds every robot's id. ``boot`` is a positive 32-bit number that differs each time
    this robot starts. Call ``stand`` once the robot knows its cell, and after every move.
    """

    def __init__(self, robot: int, roster: Collection[int], boot: int) -> None:
        if len(roster) > MOST_ROBOTS:
            raise SwarmError(f"at most {MOST_ROBOTS} robots can keep apart by claiming cells")
        self._robot, self._boot, self._serial = robot, boot, 0
        self._peers = {other: _Peer() for other in sorted(roster)}
        self._me = self._peers[robot]
        self._index = list(self._peers).index(robot)
        self._holders: Counter[Cell] = Counter()
        self._request: _Request | None = None

    @property
    def others(self) -> dict[int, tuple[Cell, ...]]:
        """For each other robot, the cell that it was last heard in, then any that it claims."""
        return {i: p.cells for i, p in self._peers.items() if p.cells and p is not self._me}

    @property
    def waiting_for(self) -> list[int]:
        """The robots that have never said where they are, or else have not answered our claim."""
        present = self._present()
        unknown = [robot for robot in present if not self._peers[robot].cells]
        if unknown or not self._request or self._request.answer is not Answer.WAIT:
            return unknown
        return [robot for robot in present if robot not in self._request.answered]

    def stand(self, cell: Cell) -> None:
        """The robot is wholly inside this cell. Any other is given up."""
        self._request = None
        self._hold(self._me, (cell,))

    def claim(self, cell: Cell) -> Answer:
        """Ask for a cell, again and again until the answer is not ``WAIT``.

        A granted cell is held until ``stand``. A refusal is a blocked move, and is told once.
        """
        if not self._me.cells:
            return Answer.WAIT
        if self._request is None or self._request.cell != cell:
            self.stand(self._me.cells[0])
            if self._holders[cell]:
                return Answer.REFUSED
            self._request = _Request(cell, self._serial + 1)
            self._hold(self._me, (*self._me.cells, cell))
        request = self._request
        self._decide(request)
        if request.answer is Answer.REFUSED:
            self._request = None
        return request.answer

    def clear(self, robot: int) -> None:
        """The operator has taken a silent robot off the floor. It counts again once it is heard."""
        if robot in self._peers and robot != self._robot:
            self._hold(self._peers[robot], ())
            self._peers[robot].cleared = True

    def receive(self, message: Claim) -> None:
        """Take in whatever the radio delivered: late, twice, out of order."""
        peer = self._peers.get(message.robot)
        if peer is None or peer is self._me or not self._is_well_formed(message):
            return
        version = message.boot, message.serial
        if message.boot == peer.believed[0] and version <= peer.believed:
            return
        peer.heard = version
        echo = message.serials[self._index] if message.boots[self._index] == self._boot else 0
        if message.boot != peer.believed[0]:
            # Boots have no order. But only a later one can have heard what we sent since.
            if echo <= peer.since:
                return
            peer.since = self._serial
        peer.believed, peer.cleared = version, False
        if cells := message.cells:
            self._hold(peer, tuple(zip(cells[::2], cells[1::2], strict=True)))
        if self._request and echo >= self._request.serial:
            self._request.answered.add(message.robot)
            if message.agreed[self._index]:
                self._request.agreed.add(message.robot)

    def tick(self) -> Claim:
        """The message to broadcast, once per period."""
        if request := self._request:
            request.ticks_denied += self._is_quorum(request.answered) and self._is_informed()
            self._decide(request)
        self._serial += 1
        informed, peers = self._is_informed(), self._peers.values()
        return Claim(
            self._robot,
            self._boot,
            self._serial,
            tuple(index for cell in self._me.cells for index in cell),
            tuple(peer.heard[0] for peer in peers),
            tuple(peer.heard[1] for peer in peers),
            tuple(informed and p.heard == p.believed and self._is_unrivalled(p) for p in peers),
        )

    def _decide(self, request: _Request) -> None:
        if request.answer is not Answer.WAIT:
            return
        request.answered.add(self._robot)
        if self._is_unrivalled(self._me):
            if self._is_informed():
                request.agreed.add(self._robot)
            if self._is_quorum(request.agreed):
                request.answer = Answer.GRANTED
                return
        if request.ticks_denied > PATIENCE or self._must_yield(request.cell):
            request.answer = Answer.REFUSED
            self._hold(self._me, self._me.cells[:1])

    def _must_yield(self, cell: Cell) -> bool:
        """To a robot that stands there, or that claims it too and has a lower id."""
        return self._holders[cell] > 1 and any(
            cells[0] == cell or (cell in cells and robot < self._robot)
            for robot, cells in self.others.items()
        )

    def _is_quorum(self, robots: set[int]) -> bool:
        # Of two exact halves, the one with the lowest id is the majority.
        votes = 2 * len(robots) + (next(iter(self._peers)) in robots)
        return votes > len(self._peers) or robots.issuperset(self._present())

    def _is_informed(self) -> bool:
        return all(peer.cells or peer.cleared for peer in self._peers.values())

    def _is_unrivalled(self, peer: _Peer) -> bool:
        return len(peer.cells) == 2 and self._holders[peer.cells[1]] == 1

    def _is_well_formed(self, message: Claim) -> bool:
        sizes = len(message.boots), len(message.serials), len(message.agreed)
        return sizes == (len(self._peers),) * 3 and len(message.cells) in (0, 2, 4)

    def _present(self) -> list[int]:
        return [robot for robot, peer in self._peers.items() if not peer.cleared]

    def _hold(self, peer: _Peer, cells: tuple[Cell, ...]) -> None:
        if cells != peer.cells:
            self._holders.subtract(peer.cells)
            self._holders.update(cells)
            peer.cells = cells
