"""Labels: the order that keeps parents from forming a cycle.

A robot's label never falls, and it takes as its parent only a robot whose label is higher. So
labels rise strictly along every chain of parents, however late the beacons that told of them.
"""

from swarm_spi.hierarchy.settings import Lead

# (term, the leader's rank, its id, its boot): who leads. Of two reigns the higher prevails.
Reign = tuple[int, int, int, int]
# (reign, sequence, minus hops): within a reign, fresher news is higher, and then a shorter path.
Label = tuple[Reign, int, int]

NEVER, ALLOW, PREFER = range(3)
RANKS: dict[Lead, int] = {"never": NEVER, "allow": ALLOW, "prefer": PREFER}
