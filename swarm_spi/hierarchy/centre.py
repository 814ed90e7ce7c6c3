"""Weights that flow inward from the edge, and tell a robot whether it would lead better.

A robot passes its weight to every neighbour that is nearer the leader, not only to its parent:
in a grid, one tree holds too few of the shortest paths to show where the centre is. To be counted
once however many ways it flows, a weight is a set of robots, hashed to one bit each.
"""

import math

from swarm_spi.hierarchy.links import Link

BITS = 256
BYTES = BITS // 8
# A takeover must bring this share of the group a hop nearer, net, for each hop that the lead moves.
MARGIN = 0.1
# It must also exceed the error of counting by bits, by this many standard deviations.
DEVIATIONS = 2.5


def _count(robots: int) -> float:
    """About how many robots set these bits (linear counting)."""
    return -BITS * math.log(1 - min(robots.bit_count(), BITS - 1) / BITS)


class Centre:
    """One robot's share of the weights."""

    def __init__(self, tag: int) -> None:
        self._bit = 1 << tag % BITS
        self.reset()

    def reset(self) -> None:
        """Forget the weights, which hold for one leader only."""
        self.behind = self.beside = b""
        self.gain = 0

    def weigh(self, group: list[Link], distance: int, size: int) -> None:
        """Gather the weights of the neighbours in the ``group``, and work out the gain."""
        behind = self._bit
        beside = 0
        for link in group:
            beacon = link.beacon
            if beacon.distance > distance:
                behind |= int.from_bytes(beacon.behind[:BYTES], "little")
                beside |= int.from_bytes(beacon.beside[:BYTES], "little")
            elif beacon.distance == distance:
                beside |= int.from_bytes(beacon.behind[:BYTES], "little")
        beside |= behind
        self.behind = behind.to_bytes(BYTES, "little")
        self.beside = beside.to_bytes(BYTES, "little")
        # Were this robot to lead, those behind it would be `distance` hops nearer to the leader,
        # those beside it at least `distance - 1` nearer, and the rest at most `distance` further.
        near = _count(beside)
        saved = (_count(behind) - near) / distance + 2 * near - size
        self.gain = round(saved) if saved > MARGIN * size + 0.5 and saved > _error(size) else 0


def _error(size: int) -> float:
    load = min(size / BITS, 10)
    return DEVIATIONS * math.sqrt(BITS * (math.exp(load) - load - 1))
