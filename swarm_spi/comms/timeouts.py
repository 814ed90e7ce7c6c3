"""How long a neighbour may be silent before it is given up.

A fixed timeout is either slow on a good radio or wrong on a bad one. So each robot measures how
often an outage starts and how long outages last, and waits until random loss is an unlikely cause.
"""

import math

#: Three missed beacons are within the jitter of any real network.
MIN_TIMEOUT_TICKS = 4
#: Twelve seconds at 5 Hz: a link that is silent for longer is of no use.
MAX_TIMEOUT_TICKS = 60
#: The accepted chance, per link and tick, of giving up on a neighbour that is still there.
FALSE_ALARM = 2e-6
#: A robot that leaves and returns looks like one long outage. Outages that rare do not justify a
#: long timeout: it grows by at most this many ticks times the share of beacons that end an outage.
TICKS_PER_OUTAGE_SHARE = 500
#: The estimate rests on about this many of the latest beacons: enough to fix the timeout within a
#: few ticks, and few enough to follow a change in the radio within a minute.
WINDOW_BEACONS = 600
#: A link is poor below this share of the typical quality, which chance alone seldom brings.
POOR_QUALITY = 2 / 3


def _timeout_for(start: float, persist: float) -> int:
    """The timeout for outages that ``start`` and then ``persist`` with these chances per tick."""
    if (extra := TICKS_PER_OUTAGE_SHARE * start) < 1.0:
        return MIN_TIMEOUT_TICKS
    justified = MIN_TIMEOUT_TICKS + int(extra)
    unlikely = 2 + int(math.log(FALSE_ALARM / start, persist))
    return max(MIN_TIMEOUT_TICKS, min(unlikely, justified, MAX_TIMEOUT_TICKS))


def suspect_timeout_for(timeout: int) -> int:
    """Ticks after which a link is suspect. The rest of the timeout is for finding another."""
    return timeout * 3 // 5


class Outages:
    """Running counts over all of a robot's links."""

    def __init__(self) -> None:
        self.beacons = 0.0
        self._outages = 0.0
        self._missed = 0.0

    def note_outage(self, missed: int) -> None:
        """A link brought a beacon after missing this many."""
        self.beacons += 1
        self._outages += 1
        self._missed += missed

    def quality(self, prior: int = 1) -> float:
        """The share of ticks in which a typical link brings a beacon, after ``prior`` good ones."""
        return (self.beacons + prior) / (self.beacons + self._missed + prior)

    def timeout(self) -> int:
        """Ticks of silence after which a typical link is given up."""
        if self.beacons > WINDOW_BEACONS:
            keep = WINDOW_BEACONS / self.beacons
            self.beacons *= keep
            self._outages *= keep
            self._missed *= keep
        # The additions are a cautious first guess, which a few beacons outweigh: one beacon in
        # ten ends an outage, and an outage lasts four ticks.
        start = (self._outages + 0.2) / (self.beacons + 2)
        persist = (self._missed - self._outages + 3) / (self._missed + 4)
        return _timeout_for(start, persist)

    def timeout_if_poor(self, quality: float) -> int:
        """The timeout for a link of this quality if it is much worse than the rest, else 0."""
        loss = 1 - quality
        return _timeout_for(loss, loss) if quality < POOR_QUALITY * self.quality() else 0
