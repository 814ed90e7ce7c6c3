"""How long a neighbour may be silent before that means something.

A fixed timeout is either slow on a good radio or wrong on a bad one. So each robot measures how
often an outage starts and how long outages last, and waits until chance is an unlikely excuse.
"""

import math

# Ticks. Three missed beacons are within the jitter of any real network.
SHORTEST_HOLD = 4
# Ticks. Twelve seconds at 5 Hz: a link that is silent for longer is of no use.
LONGEST_HOLD = 60
# The accepted chance, per link and tick, of giving up on a neighbour that is still there.
FALSE_ALARM = 2e-6
# A robot that leaves and returns looks like one long outage. Outages that rare do not justify a
# long hold: it grows by at most this many ticks times the share of beacons that end an outage.
HOLD_PER_OUTAGE_SHARE = 500
# The estimate rests on about this many of the latest beacons.
MEMORY = 600


def hold_for(start: float, persist: float) -> int:
    """The hold for outages that ``start`` and then ``persist`` with these chances per tick."""
    unlikely = 2 + math.log(FALSE_ALARM / start) / math.log(persist)
    justified = SHORTEST_HOLD + HOLD_PER_OUTAGE_SHARE * start
    return max(SHORTEST_HOLD, int(min(unlikely, justified, LONGEST_HOLD)))


class Outages:
    """Running counts over all of a robot's links."""

    def __init__(self) -> None:
        self.beacons = 0.0
        self._outages = 0.0
        self._missed = 0.0

    def note(self, missed: int) -> None:
        """A beacon ended a silence of this many ticks."""
        self._outages += 1
        self._missed += missed

    def quality(self) -> float:
        """The share of ticks in which a typical link brings a beacon."""
        return (self.beacons + 1) / (self.beacons + self._missed + 1)

    def hold(self) -> int:
        """Ticks of silence after which a typical link is given up."""
        if self.beacons > MEMORY:
            keep = MEMORY / self.beacons
            self.beacons *= keep
            self._outages *= keep
            self._missed *= keep
        # The small additions are a cautious guess that the first few beacons outweigh.
        start = (self._outages + 0.2) / (self.beacons + 2)
        persist = (self._missed - self._outages + 3) / (self._missed + 4)
        return hold_for(start, persist)
