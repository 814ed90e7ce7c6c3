"""Who holds which role: any robot may claim one, and the records settle rival claims.

A claim states the robot's *load*, which is how much else it has to do. A robot with a lower load
may take the role over. So roles spread over the robots, and then stay where they are, whatever
becomes of the tree.
"""

from collections.abc import Collection
from typing import NamedTuple

from swarm_spi.comms.neighbours import NeighbourTable
from swarm_spi.roles.records import RoleRecords
from swarm_spi.roles.requests import Requests
from swarm_spi.roles.tree import ROOT, RoleTree
from swarm_spi.roles.worker import Worker

#: The load of a role that needs the robot's body. It outweighs any number of roles that do not.
BODY_LOAD = 100
#: A forecast of 1 bids this.
HIGHEST_BID = 1000


class Claim(NamedTuple):
    role: int
    #: It is one more than that of the last holder that the robot knew.
    term: int
    bid: int


class Auction:
    def __init__(
        self, tree: RoleTree, records: RoleRecords, worker: Worker, neighbours: NeighbourTable
    ) -> None:
        self._tree, self._records, self._worker = tree, records, worker
        self._neighbours = neighbours
        self._claimed_at = 0

    def load(self, role: int, held: Collection[int], requests: Requests) -> int:
        """What else the robot has to do. ``held`` is in the order in which it took the roles."""
        if role == ROOT:
            return 0
        load, is_leaf = 0, not self._tree.branches[role]
        comes_first = False
        for other in held:
            if other == role:
                comes_first = bool(requests.needed >> role & 1)
            else:
                needs_body = requests.needed >> other & 1 and not self._tree.branches[other]
                load += BODY_LOAD if is_leaf and needs_body and not comes_first else 1
        return load

    def next_claim(self, held: Collection[int], requests: Requests) -> Claim | None:
        """The role that gains most from this robot, if any does."""
        neighbours, records = self._neighbours, self._records
        # A robot hears how its last claim has fared before it takes on more.
        if held and neighbours.now - self._claimed_at < neighbours.timeout:
            return None
        gains: dict[int, tuple[bool, float]] = {}
        for superior, branches in enumerate(self._tree.branches):
            for role in branches if records.live(superior) else ():
                holder = records.live(role)
                if role not in held and (not holder or holder.load):
                    gain = (holder.load if holder else BODY_LOAD**2) - self.load(
                        role, held, requests
                    )
                    if gain > 0:
                        gains[role] = bool(requests.needed >> role & 1), gain
        if not gains:
            return None
        most = max(gains.values())
        claims = (self.claim(role) for role, gain in gains.items() if gain == most)
        return max(claims, key=lambda claim: claim.bid)

    def claim(self, role: int) -> Claim:
        self._claimed_at, last = self._neighbours.now, self._records.last(role)
        bid = 0 if self._tree.branches[role] else round(HIGHEST_BID * self._worker.forecast(role))
        return Claim(role, min(last.term + 1, 2**32 - 1) if last else 0, bid)
