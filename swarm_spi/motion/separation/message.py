"""The message that each robot broadcasts to claim floor and to answer the others' claims."""

import math
from dataclasses import dataclass
from functools import cached_property

from swarm_spi.motion.separation.intent import Intent
from swarm_spi.motion.separation.occupants import Occupant
from swarm_spi.motion.separation.regions import unflatten

#: The bounds on the arrays in ``msg/Claim.msg``. A vote has one bit for each pending region.
MOST_ROBOTS, MOST_HELD, MOST_PENDING = 1024, 32, 8


@dataclass(frozen=True)
class Claim:
    """See ``msg/Claim.msg``."""

    robot: int
    boot: int
    serial: int
    held: tuple[float, ...]
    pending: tuple[float, ...]
    tickets: tuple[int, ...]
    boots: tuple[int, ...]
    serials: tuple[int, ...]
    votes: tuple[int, ...]
    lost: bool = False
    sightings: tuple[int, ...] = ()
    relayed: tuple[int, ...] = ()
    relayed_regions: tuple[float, ...] = ()
    body: tuple[float, ...] = (0.0,) * 5
    intent: tuple[float, ...] = ()

    @cached_property
    def sender(self) -> Occupant | None:
        """What it says of its sender, or None if it is malformed. All receivers share the work."""
        try:
            held, pending = unflatten(self.held), unflatten(self.pending)
            x, y, radius, vx, vy = self.body
        except ValueError:
            return None
        sizes = {len(self.boots), len(self.serials), len(self.votes)}
        if len(sizes) > 1 or len(pending) != len(self.tickets) or not math.isfinite(sum(self.body)):
            return None
        body = complex(x, y), radius, complex(vx, vy)
        return Occupant(
            self.robot, held, pending, held + pending, *body, Intent.unpack(self.intent)
        )
