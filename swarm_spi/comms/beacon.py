"""The one message of the protocol. ``msg/Beacon.msg`` describes each field."""

import math
from dataclasses import dataclass, field
from functools import lru_cache

from swarm_spi.comms.label import PREFER, Epoch, Label

#: The most robots that a beacon lists, and so the most neighbours that a robot keeps.
MOST_NEIGHBOURS = 64
LARGEST_ID = 2**32 - 1
#: Sizes and hops travel in 16 bits.
LARGEST_GROUP = 2**16 - 1
#: The bytes of each set of robots, `behind` and `beside`.
SET_BYTES = 32

#: All the links in a process share one object for each epoch, which makes comparing them fast.
_interned_epoch = lru_cache(maxsize=4096)(Epoch._make)
_from_bytes = int.from_bytes


# It is never changed, but a frozen one is several times slower to build.
@dataclass(slots=True, unsafe_hash=True)
class Beacon:
    """What a robot tells its neighbours on every tick."""

    term: int = 0
    rival: int = 0
    id: int = 0
    boot: int = 0
    counter: int = 0
    leader: int = 0
    leader_boot: int = 0
    sequence: int = 0
    parent: int = 0
    duplicate: int = 0
    duplicate_boot: int = 0
    hops: int = 0
    distance: int = 0
    weight: int = 1
    size: int = 1
    gain: int = 0
    rank: int = 0
    admitted: int = 0
    room: int = 0
    counted: bool = False
    heard: tuple[int, ...] = ()
    behind: bytes = b""
    beside: bytes = b""

    # The rest is not sent. It is worked out once, for all the robots of a process that hear this.
    label: Label = field(init=False, compare=False, repr=False)
    #: Infinite if the beacon is impossible.
    highest_term: float = field(init=False, compare=False, repr=False)
    behind_bits: int = field(init=False, compare=False, repr=False)
    beside_bits: int = field(init=False, compare=False, repr=False)
    _heard_set: frozenset[int] | None = field(default=None, init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        term, rival = self.term, self.rival
        epoch = _interned_epoch((term, self.rank, self.leader, self.leader_boot))
        self.label = epoch, self.sequence, -self.hops
        self.highest_term = (term if term > rival else rival) if self.is_possible() else math.inf
        self.behind_bits = _from_bytes(self.behind[:SET_BYTES], "little")
        self.beside_bits = _from_bytes(self.beside[:SET_BYTES], "little")

    def lists(self, robot_tag: int) -> bool:
        """Whether its sender hears the robot with that tag."""
        if self._heard_set is None:
            self._heard_set = frozenset(self.heard)
        return robot_tag in self._heard_set

    def is_possible(self) -> bool:
        """Whether a robot could have sent this. What passes is safe to add to and pass on."""
        return (
            0 < self.id <= LARGEST_ID
            and 0 < self.leader <= LARGEST_ID
            and 0 <= self.leader_boot <= LARGEST_ID
            and 0 <= self.sequence <= LARGEST_ID
            and 0 <= self.distance <= self.hops < LARGEST_GROUP
            and 0 < self.weight <= LARGEST_GROUP
            and 0 < self.size <= LARGEST_GROUP
            and 0 <= self.rank <= PREFER
            and self.term >= 0
            and len(self.heard) <= MOST_NEIGHBOURS
        )


@lru_cache(maxsize=4096)
def tag(robot_id: int, boot: int) -> int:
    """How beacons name one boot of one robot: 32 well-mixed bits, never 0.

    A rebooted robot has a new tag, so nothing said about its former self applies to it.
    """
    mixed = (robot_id << 32 | boot) * 0x9E3779B97F4A7C15 % 2**64
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93 % 2**64
    return mixed >> 32 or 1
