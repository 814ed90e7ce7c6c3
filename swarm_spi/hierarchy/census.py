"""The size of a group: counted by its leader from the weights, and copied down the tree."""

from swarm_spi.hierarchy.beacon import Beacon


class Census:
    """``size`` is the count so far. Only once it is ``counted`` may it outnumber another group.

    Otherwise the claimants to a dead leader's place would each grow, and overrule each other.
    """

    def __init__(self) -> None:
        self.size = 1
        self.counted = False
        self.restart()

    def restart(self) -> None:
        """Count anew under a new leader. The size that it inherits stands until that is done."""
        self._record = self._since_record = self._ticks_short = 0

    def copy(self, parent: Beacon) -> None:
        self.size, self.counted = parent.size, parent.counted

    def count(self, weight: int, hold: int) -> None:
        """As the leader, take this tick's weight."""
        if self._since_record <= 2 * hold:
            self._since_record = 0 if weight > self._record else self._since_record + 1
            self._record = max(self._record, weight)
            self.size = max(self.size, weight)
            return
        # A subtree that changes parents goes uncounted for a moment, so a fall must last.
        self._ticks_short = self._ticks_short + 1 if weight < self.size else 0
        if weight > self.size or weight == 1 or self._ticks_short > hold:
            self.size = weight
        self.counted = self.size > 1
