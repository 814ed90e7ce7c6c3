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
#: A role with no holder counts as having this load.
VACANT = 10**6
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
        """What else the robot has to do. ``held`` is in the order in which it took the roles.

        Earlier roles weigh on later ones, so a robot hands on what it took last. But the roles
        that a plan needs its body for come before the leaves that no plan needs.
        """
        branches, order = self._tree.branches, list(dict.fromkeys((*held, role)))
        earlier = order[: order.index(role)]
        bodily = [r for r in order if requests.needed >> r & 1 and not branches[r]]
        if role in bodily:
            return BODY_LOAD * bodily.index(role) + sum(bool(branches[r]) for r in earlier)
        is_leaf = role != ROOT and not branches[role]
        return BODY_LOAD * len(bodily) * is_leaf + len(earlier)

    def next_claim(self, held: Collection[int], requests: Requests) -> Claim | None:
        """The role that gains most from this robot, if any does."""
        neighbours, records = self._neighbours, self._records
        # A robot hears how its last claim has fared before it takes on more.
        if held and neighbours.now - self._claimed_at < neighbours.timeout:
            return None
        gains: dict[int, tuple[bool, float]] = {}
        superiors = (role for role in range(len(self._tree)) if records.live(role))
        for role in (r for s in superiors for r in (s, *self._tree.branches[s])):
            holder = records.live(role)
            if role not in held and (not holder or holder.load):
                gain = (holder.load if holder else VACANT) - self.load(role, held, requests)
                # A holder that has yet to find its goal yields to a robot that has come upon it.
                if holder and not (holder.site or self._tree.branches[role] or role == ROOT):
                    gain -= not self._worker.meets(role)
                if gain > 0:
                    gains[role] = bool(requests.needed >> role & 1), gain
        if not gains:
            return None
        most = max(gains.values())
        claims = (self.claim(role) for role, gain in gains.items() if gain == most)
        best = max(claims, key=lambda claim: claim.bid)
        # It would have to hand on another role, so a free robot should win if it can.
        return best._replace(bid=best.bid // (1 + len(held)))

    def claim(self, role: int) -> Claim:
        self._claimed_at, last = self._neighbours.now, self._records.last(role)
        bid = 0 if self._tree.branches[role] else round(HIGHEST_BID * self._worker.forecast(role))
        return Claim(role, min(last.term + 1, 2**32 - 1) if last else 0, bid)
