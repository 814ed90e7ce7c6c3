"""Each robot estimates how central it is, so that the most central one can take over as leader.

A robot's weight is the set of robots that have a shortest path to the leader through it. It passes
that to every neighbour nearer the leader, not only to its parent, because in a grid one tree has
too few of the shortest paths to show the centre. Each robot is hashed to one bit of the set, so it
counts once however many paths it arrives by.
"""

import math

from swarm_spi.comms.beacon import SET_BYTES
from swarm_spi.comms.link import Link
from swarm_spi.comms.neighbours import NeighbourTable

#: Enough to count a few hundred robots within a few percent.
BITS = 8 * SET_BYTES
#: A takeover must lower the mean distance to the leader by this much for each hop that the lead
#: moves. That outweighs a robot counted twice, and still leaves the leader close to the best.
MARGIN = 0.1
#: The gain must also exceed the error of counting by bits, by this many standard deviations.
DEVIATIONS = 2.5
#: A robot takes over after being the best placed for this many timeouts, plus a round trip to
#: the leader: by then the weights have settled.
TIMEOUTS_TO_WEIGH = 2
#: Among moving robots the centre moves too, and a change of leader costs more than it gains. Each
#: neighbour lately lost lengthens the wait by this many times, up to the longest.
WAIT_PER_CHURN = 4
LONGEST_WAIT_TICKS = 600

#: About how many robots it takes to set so many bits (linear counting).
_ROBOTS = [-BITS * math.log(1 - min(bits, BITS - 1) / BITS) for bits in range(BITS + 1)]


def _least_gain(size: int) -> float:
    load = min(size / BITS, 10)  # beyond this the error exceeds any gain
    error = math.sqrt(BITS * (math.exp(load) - load - 1))
    return max(MARGIN * size + 0.5, DEVIATIONS * error)


class Centre:
    """One robot's share of the weights. The attributes are those of the beacon."""

    def __init__(self, table: NeighbourTable) -> None:
        self._table = table
        self._bit = 1 << table.tag % BITS
        self.reset()

    def reset(self) -> None:
        """Forget the weights, which hold for one leader only."""
        self.behind = self.beside = b""
        self.distance = self.gain = self._ticks_best = 0
        self._inputs: tuple[int, int, int, int, bool] | None = None

    def weigh(self, group: list[Link], depth: int, size: int, may_lead: bool) -> None:
        """Gather the weights of the neighbours in the ``group``, and work out the gain."""
        # The tree can be deeper than the graph, under a link limit or to avoid a poor link.
        distance = depth
        for link in group:
            if link.beacon.distance < distance:
                distance = link.beacon.distance + 1
        behind, beside = self._bit, 0
        for link in group:
            beacon = link.beacon
            if beacon.distance > distance:
                behind |= beacon.behind_bits
                beside |= beacon.beside_bits
            elif beacon.distance == distance:
                beside |= beacon.behind_bits
        if (inputs := (behind, beside, distance, size, may_lead)) != self._inputs:
            self._inputs = inputs
            self._work_out_gain(behind, beside | behind, distance, size, may_lead)
        self._ticks_best = self._ticks_best + 1 if self.gain and self._is_best(group) else 0

    def _work_out_gain(
        self, behind: int, beside: int, distance: int, size: int, may_lead: bool
    ) -> None:
        self.distance = distance
        self.behind = behind.to_bytes(SET_BYTES, "little")
        self.beside = beside.to_bytes(SET_BYTES, "little")
        # Were this robot to lead, those behind it would be `distance` hops nearer to the leader,
        # those beside it at least `distance - 1` nearer, and the rest at most `distance` further.
        near = _ROBOTS[beside.bit_count()]
        saved = 2 * near - size - (near - _ROBOTS[behind.bit_count()]) / distance
        self.gain = round(saved) if may_lead and saved > 0 and saved > _least_gain(size) else 0

    def is_due(self) -> bool:
        """Whether this robot has been better placed than the leader for long enough."""
        if not self._ticks_best:
            return False
        settled = TIMEOUTS_TO_WEIGH * self._table.timeout + 2 * self.distance
        return self._ticks_best > min(
            settled * (1 + WAIT_PER_CHURN * self._table.churn), max(settled, LONGEST_WAIT_TICKS)
        )

    def _is_best(self, group: list[Link]) -> bool:
        """Of neighbours that would gain, the furthest from the leader goes, to save steps."""
        mine = (self.distance, self.gain, self._table.tag)
        return all(
            (link.beacon.distance, link.beacon.gain, link.tag) < mine
            for link in group
            if link.beacon.gain
        )
