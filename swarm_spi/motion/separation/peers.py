"""What one robot knows of the others: who is on the floor, and which regions each has named.

``claims`` votes on this knowledge, which must hold through silence and restarts.

The last messages of a robot that falls silent reach only some of the others, who would then refuse
what the rest ask for. So robots *relay* the regions that they last heard from a silent robot, and
take over any later ones. That is no different from hearing the later message itself, late.

A robot that starts remembers nothing of what it agreed to. So it agrees to nothing until each of
the others has told it where it is, in a message that provably came after that start. Nor does it
trust its saved pose: it names no regions until a measurement shows where its body is, and until
then the others keep those that it last named. A power cut may therefore lose any number of saved
poses, on every robot at once. A robot that has measured and cannot find itself says that it is
lost. It could be anywhere, so no one agrees to any claim.

The one thing that a robot does take from its disk is its *sighting* of each other robot: the last
message that it heard from it, and whether the operator has since taken it away. Robots tell each
other their sightings of those that are silent. So one that missed the operator's order learns of
it, and one that missed a return learns of that before it agrees to anything. Where two sightings
cannot be put in order, the robot counts as present.

A robot that returns is not answered until the disk has its return too. It needs answers to be
granted a region, so any group that later grants one includes a robot that knows it to be back.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from swarm_spi.common.errors import SwarmError
from swarm_spi.motion.separation.message import MOST_HELD, MOST_PENDING, MOST_ROBOTS, Claim
from swarm_spi.motion.separation.occupants import Claimant, Occupant, Occupants
from swarm_spi.motion.separation.regions import Region, flatten, unflatten

#: Ticks without a message after which a robot counts as silent. That frees nothing.
SILENT_AFTER = 10


@dataclass(frozen=True, slots=True)
class Sighting:
    """A robot's last known message, if any, and whether it was taken away after that."""

    boot: int = 0
    serial: int = 0
    away: bool = False

    def is_up_to(self, other: "Sighting") -> bool:
        """Whether it is surely no later than the other. Boots have no order."""
        return not self.boot or (self.boot == other.boot and self.serial <= other.serial)


@dataclass(slots=True)
class Peer:
    occupant: Occupant
    #: Its place in the arrays of a message.
    index: int
    #: The boot and serial of the last message that arrived, and of the last that was believed.
    heard: tuple[int, int] = (0, 0)
    believed: tuple[int, int] = (0, 0)
    #: The same of the message whose regions are in our view. It may have been relayed.
    shown: tuple[int, int] = (0, 0)
    #: Our own serial when we first believed that boot, and when we last believed a message.
    since: int = 0
    last: int = 0
    #: The tickets of the pending regions in that message to which we agree.
    agreed: Collection[int] = ()
    #: The sighting that we have from the disk, the operator or a third robot, until it is heard.
    recalled: Sighting | None = None
    #: The last sighting that had it away, which another robot may still hold.
    departure: Sighting | None = None

    @property
    def sighting(self) -> Sighting:
        return self.recalled or Sighting(*self.heard)


class PeerTracker(Claimant):
    """The part of ``Claims`` that follows the other robots' messages."""

    def __init__(self, robot: int, roster: Collection[int], boot: int, period: float) -> None:
        if len(roster) > MOST_ROBOTS:
            raise SwarmError(f"at most {MOST_ROBOTS} robots can keep apart over a radio")
        super().__init__(robot, Occupants())
        self._robot, self._boot, self._period = robot, boot, period
        self._roster = sorted(roster)
        self._index = self._roster.index(robot)
        self._peers = {i: Peer(Occupant(i), n) for n, i in enumerate(self._roster) if i != robot}
        #: The robots that the operator has taken off the floor, and that have not returned.
        self._away: set[int] = set()
        #: The robots on the floor that have not said where they are since this one started.
        self._unknown = set(self._peers)
        #: Counts the messages that this robot has sent.
        self._serial = 0
        #: The sightings that this robot might find on its disk if it restarted now.
        self.saved: Collection[Mapping[int, Sighting]] = ()

    @property
    def others(self) -> dict[int, tuple[Region, ...]]:
        """For each other robot, the regions that it was last heard to hold or ask for."""
        return {i: p.occupant.regions for i, p in self._peers.items() if p.occupant.regions}

    @property
    def is_lost(self) -> bool:
        return self._robot in self.lost

    @property
    def away(self) -> list[int]:
        return sorted(self._away)

    @property
    def knows_everyone(self) -> bool:
        """Each robot on the floor has said where it is since this one started."""
        return not self._unknown

    @property
    def sightings(self) -> dict[int, Sighting]:
        return {robot: peer.sighting for robot, peer in self._peers.items()}

    def age(self, occupant: Occupant) -> float:
        return (self._serial - self._peers[occupant.id].last) * self._period

    def is_silent(self, robot: int) -> bool:
        last = self._peers[robot].last
        return not last or self._serial - last > SILENT_AFTER

    def clear(self, robot: int) -> None:
        """The operator has taken a silent robot off the floor. It counts again once it is heard."""
        if robot in self._peers:
            self.recall(robot, replace(self._peers[robot].sighting, away=True))

    def recall(self, robot: int, sighting: Sighting) -> None:
        """Take a sighting from the disk or from another robot as our own."""
        peer = self._peers[robot]
        peer.recalled = sighting
        if sighting.away:
            self._view.set(peer.occupant, (), ())
            self._view.lost.discard(robot)
            self._unknown.discard(robot)
            self._away.add(robot)
            peer.departure, peer.agreed = sighting, ()
        else:
            self._count_as_present(robot)

    def _believe(self, message: Claim) -> Peer | None:
        """Take in what it says, and give its sender. None if it is malformed or may be old."""
        robot, peer = message.robot, self._peers.get(message.robot)
        if peer is None or not (told := message.sender) or len(message.boots) != len(self._roster):
            return None
        version = message.boot, message.serial
        if message.boot == peer.believed[0] and version <= peer.believed:
            return None
        peer.heard, peer.recalled = version, None
        self._count_as_present(robot)
        if message.boot != peer.believed[0]:
            # Boots have no order. But only a later one can have heard what we sent since.
            if self._echo_in(message) <= peer.since:
                return None
            peer.since, peer.agreed = self._serial, ()
        peer.believed, peer.last = version, self._serial
        if held := told.held:
            occupant = peer.occupant
            self._view.set(occupant, held, told.pending)
            peer.shown = version
            occupant.position, occupant.radius = told.position, told.radius
            occupant.velocity, occupant.intent = told.velocity, told.intent
            self._unknown.discard(robot)
        if held or message.lost:
            (self._view.lost.add if message.lost else self._view.lost.discard)(robot)
        if self._away or any(message.sightings[3::4]):  # Sightings matter only if one is away.
            self._compare_sightings(message)
        if message.relayed:
            self._take_relayed(message)
        return peer

    def _echo_in(self, message: Claim) -> int:
        """The serial of our last message that its sender has heard, or 0."""
        return message.serials[self._index] if message.boots[self._index] == self._boot else 0

    def _relay(self, robots: Sequence[int]) -> tuple[tuple[int, ...], tuple[float, ...]]:
        """The fields of a message that tell of one of these robots, which take turns."""
        peers = [self._peers[robot] for robot in robots if robot not in self.lost]
        if not (peers := [peer for peer in peers if peer.occupant.held]):
            return (), ()
        peer = peers[self._serial % len(peers)]
        occupant = peer.occupant
        return (occupant.id, *peer.shown, len(occupant.held)), flatten(occupant.regions)

    def _take_relayed(self, message: Claim) -> None:
        """Boots have no order, so only a later message of the same boot replaces our own."""
        try:
            robot, boot, serial, held = message.relayed
            peer = self._peers.get(robot)
            if not peer or robot in self._away or not self.is_silent(robot):
                return
            if boot != peer.shown[0] or serial <= peer.shown[1]:
                return
            regions = unflatten(message.relayed_regions)
        except ValueError:
            return
        if 0 < held <= min(len(regions), MOST_HELD) and len(regions) <= held + MOST_PENDING:
            peer.shown = boot, serial
            self._view.set(peer.occupant, regions[:held], regions[held:])

    def _count_as_present(self, robot: int) -> None:
        if robot in self._away:
            self._away.remove(robot)
            self._unknown.add(robot)

    def _compare_sightings(self, message: Claim) -> None:
        rows = zip(*[iter(message.sightings)] * 4, strict=False)
        told = {robot: Sighting(boot, serial, bool(away)) for robot, boot, serial, away in rows}
        for robot in (self._away | told.keys()) & self._peers.keys() - {message.robot}:
            ours, index = self._peers[robot].sighting, self._peers[robot].index
            theirs = told.get(robot) or Sighting(message.boots[index], message.serials[index])
            is_taken_away = theirs.away and ours.is_up_to(theirs)
            may_be_back = ours.away and not theirs.away and not theirs.is_up_to(ours)
            if is_taken_away or may_be_back:
                self.recall(robot, theirs)

    def _might_be_recalled_as_away(self, robot: int) -> bool:
        if (departure := self._peers[robot].departure) is None:
            return False
        saved = (sightings.get(robot, Sighting()) for sightings in self.saved)
        return any(one.away or one.is_up_to(departure) for one in saved)
