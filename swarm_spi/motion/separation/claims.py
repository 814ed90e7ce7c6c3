"""Keeping robots apart: a robot enters floor only after the others have agreed.

Each robot broadcasts the regions that it *holds*, which cover all the floor that its body may be
on, and those that are *pending*: it has asked for them, and may not enter them yet. Several are
pending at once, so that it need not stop to wait. It agrees to another's pending region if, as far
as it has heard, that overlaps no held or pending region of a third robot or of its own. A region is
granted once every robot on the floor has agreed, or else a majority of the whole roster, which
answers for those that are silent. Any two such groups share a robot. That robot keeps the first of
two overlapping regions in its view until their claimant gives it up, so it never agrees to the
second. Only its holder or the operator frees a region, and no timeout does, so no delay or loss can
undo this. A region may shrink without a vote, and ``driver`` keeps each body inside what it holds.

A robot also *takes* floor without a vote: all that its body may be on, whenever its regions do not
cover that. This happens at its start, after ``place``, and when its estimate jumps or grows unsure.
Taken floor gives no right to drive, and the robot leaves it only for a region that was granted. It
may overlap another's, and then neither robot is granted the overlap or drives further into it. If
only the estimate has changed, the true body is still on floor that no other robot was granted, so
it does not matter when the others hear. A robot that was put down is protected only once they have.

``peers`` explains how this holds when robots fall silent, restart or are taken away.

Rivals do not block each other for ever. Of two robots whose pending regions overlap, the one with
the higher id withdraws. If they cannot hear each other, both give up and try after a random pause.
"""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from swarm_spi.motion.separation.message import MOST_HELD, MOST_PENDING, Claim
from swarm_spi.motion.separation.peers import SILENT_AFTER, Peer, PeerTracker
from swarm_spi.motion.separation.regions import Region, flatten

#: Ticks for which a claim that has been answered, but not granted, is kept up.
TICKS_TO_GIVE_UP = 10
#: The ticks that a question and its answer take at the least, and the most that are planned for.
ROUND_TRIP, LONGEST_ROUND_TRIP = 2, 10


@dataclass(slots=True)
class _Request:
    region: Region
    #: Counts this robot's requests, and gives each its bit in a vote.
    ticket: int
    #: Our first serial to carry it.
    serial: int
    answered: set[int] = field(default_factory=set)
    agreed: set[int] = field(default_factory=set)
    ticks_denied: int = 0


class Claims(PeerTracker):
    """One robot's side of the protocol. Call ``stand`` once the robot knows where it is.

    ``roster`` holds every robot's id. ``boot`` is a positive 32-bit number that differs each time
    this robot starts. ``period`` is the seconds between calls of ``tick``.
    """

    def __init__(self, robot: int, roster: Collection[int], boot: int, period: float) -> None:
        super().__init__(robot, roster, boot, period)
        self._requests: list[_Request] = []
        self._ticket = self._paused_until = 0
        self._random = random.Random(boot)
        self.latency = ROUND_TRIP * period if self._peers else 0.0

    @property
    def waiting_for(self) -> list[int]:
        """The robots that have never said where they are, or else long owe us an answer."""
        oldest = self._requests[0].serial if self._requests else self._serial
        if self._unknown or self._serial - oldest <= SILENT_AFTER:
            return sorted(self._unknown)
        return sorted(self._peers.keys() - self._away - self._requests[0].answered)

    @property
    def has_given_up(self) -> bool:
        return self._serial < self._paused_until

    def stand(self, *regions: Region, lost: bool = False) -> None:
        distinct = tuple(dict.fromkeys(regions))
        super().stand(*distinct[:MOST_HELD], lost=lost or len(distinct) > MOST_HELD)

    def ask(self, region: Region) -> None:
        requests = self._requests
        if not self.held or len(self.held) >= MOST_HELD or self.has_given_up:
            return
        if requests and requests[-1].serial > self._serial:  # No one has heard of it yet.
            self._ticket = requests.pop().ticket - 1
        if not requests or self._ticket + 1 - requests[0].ticket < MOST_PENDING:
            self._ticket += 1
            requests.append(_Request(region, self._ticket, self._serial + 1))
        self._show()
        self._decide(requests[-1])

    def withdraw(self) -> None:
        if self._requests:
            self._requests = []
            self._show()

    def keep(self, regions: tuple[Region, ...], path: Sequence[complex]) -> None:
        for request in self._requests:
            request.region = request.region.trimmed(path)
        super().keep(regions, path)
        self._show()

    def receive(self, message: Claim) -> None:
        """Take in whatever the radio delivered: late, twice, out of order."""
        if peer := self._believe(message):
            self._vote(peer, message.tickets if message.held else ())
            self._count(message.robot, self._echo_in(message), message.votes[self._index])

    def tick(self) -> Claim:
        """The message to broadcast, once per period."""
        self._review_requests()
        self._serial += 1
        me, size, informed = self._me, len(self._roster), self._is_informed()
        boots, serials, votes = [0] * size, [0] * size, [0] * size
        sightings: list[int] = []
        for robot, peer in self._peers.items():
            is_answered = not self._might_be_recalled_as_away(robot)
            if is_answered:
                boots[peer.index], serials[peer.index] = peer.heard
                if informed and peer.heard == peer.believed:
                    for ticket in peer.agreed:
                        votes[peer.index] |= _bit(ticket)
            if self.is_silent(robot) or not is_answered:
                sighting = peer.sighting
                sightings += robot, sighting.boot, sighting.serial, int(sighting.away)
        return Claim(
            self._robot,
            self._boot,
            self._serial,
            flatten(self.held),
            flatten(self._me.pending),
            tuple(request.ticket for request in self._requests),
            tuple(boots),
            tuple(serials),
            tuple(votes),
            self.is_lost,
            tuple(sightings),
            *self._relay(sightings[::4]),
            (me.position.real, me.position.imag, me.radius, me.velocity.real, me.velocity.imag),
            me.intent.pack() if me.intent else (),
        )

    def _vote(self, peer: Peer, tickets: Sequence[int]) -> None:
        """A region that we have agreed to can only have shrunk since."""
        occupant, earlier = peer.occupant, peer.agreed
        peer.agreed = [
            ticket
            for ticket, region in zip(
                tickets if self._is_informed() else (), occupant.pending, strict=False
            )
            if ticket in earlier or self._view.is_free(region, occupant)
        ]

    def _count(self, voter: int, echo: int, vote: int) -> None:
        """The voter has heard our message ``echo``, and answers the requests that were in it."""
        for request in reversed(self._requests):
            if echo >= request.serial:
                request.answered.add(voter)
                if vote & _bit(request.ticket):
                    request.agreed.add(voter)
                    if self._decide(request):
                        return

    def _decide(self, request: _Request) -> bool:
        """Grant it if a quorum agrees. It then replaces the requests that came before it."""
        if not self._is_quorum(request.agreed, and_me=self._is_informed()):
            return False
        if not self._view.is_free(request.region, self._me):
            return False
        ticks = min(self._serial + 1 - request.serial, LONGEST_ROUND_TRIP)
        self.latency = max(ticks * self._period, 0.9 * self.latency)
        self._requests = [later for later in self._requests if later.ticket > request.ticket]
        self.add_granted(request.region)
        self._show()
        return True

    def _review_requests(self) -> None:
        for request in reversed(self._requests):
            if self._decide(request):
                break
        for request in self._requests:
            request.ticks_denied += self._is_informed() and self._is_quorum(
                request.answered, and_me=True
            )
        self._requests = [one for one in self._requests if not self._must_yield(one.region)]
        if any(request.ticks_denied > TICKS_TO_GIVE_UP for request in self._requests):
            self._requests = []
            self._paused_until = self._serial + 2 + self._random.randrange(TICKS_TO_GIVE_UP)
        self._show()

    def _must_yield(self, region: Region) -> bool:
        """To a robot that holds some of it, or that asks for some too and has a lower id."""
        rivals = self._view.touching(region, self._me)
        return any(
            occupant.id < self._robot or other in occupant.held for occupant, other in rivals
        )

    def _show(self) -> None:
        """Bring our own pending regions up to date in our view."""
        self._view.set(self._me, self.held, tuple(request.region for request in self._requests))

    def _is_quorum(self, others: set[int], *, and_me: bool) -> bool:
        # Of two exact halves, the one with the lowest id is the majority.
        has_lowest = and_me if self._index == 0 else self._roster[0] in others
        if 2 * (len(others) + and_me) + has_lowest > len(self._roster):
            return True
        return and_me and len(others | self._away if self._away else others) == len(self._peers)

    def _is_informed(self) -> bool:
        return bool(self.held) and not self._unknown and not self.lost


def _bit(ticket: int) -> int:
    return 1 << ticket % MOST_PENDING
