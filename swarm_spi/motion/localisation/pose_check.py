"""Finds out that a robot is not where it believes, as after it was carried or put down wrongly.

An obstacle only shortens beams. If many pass through walls, the pose is wrong or the walls are
missing. The robot then stands and searches the map. It is lost if another pose explains the scan
much better, or if the walls that it just saw have gone. Otherwise the map is at fault.
"""

from collections.abc import Iterator

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import Points, between, length
from swarm_spi.motion.localisation.locating import (
    GOOD,
    SCORE_MARGIN,
    Hypothesis,
    TooManyError,
    hypotheses,
)
from swarm_spi.motion.localisation.walls import Fit, Walls

#: The share of a scan that may pass through walls, beyond what is known to be missing.
TOLERATED = 0.08
#: Suspicious scans in a row after which a moving robot stands. One may just have been late.
MOST_MISFITS = 2
#: The share by which a gap in the walls may grow, and is forgotten, in each metre of travel.
GROWTH, FORGETTING = 1.0, 0.05


class PoseCheck:
    def __init__(self, walls: Walls) -> None:
        self._walls = walls
        self._missing = 0.0
        self._misfits, self._bar = 0, GOOD
        self._last: Pose | None = None
        self._trusted = self._doubted = Fit()
        self._search: Iterator[Hypothesis | None] | None = None

    @property
    def is_suspicious(self) -> bool:
        """The robot must stand until the search is over."""
        return self._misfits >= MOST_MISFITS

    def bears_out(self, pose: Pose, points: Points, is_at_rest: bool) -> bool:
        """Whether the scan agrees with the pose, as far as the map can be believed."""
        fit = self._walls.fit(pose, points)
        if fit.through_walls <= self._missing + TOLERATED:
            travel, self._last = length(between(self._last or pose, pose)), pose
            change = fit.through_walls - self._missing
            self._missing += max(-FORGETTING * travel, min(change, GROWTH * travel))
            self._trusted, self._misfits, self._search = fit, 0, None
            return True
        self._misfits += 1
        if is_at_rest and self.is_suspicious and not self._search:
            self._doubted, self._bar = fit, max(GOOD, fit.score + SCORE_MARGIN)
            self._search = hypotheses(self._walls, points, self._bar)
        return False

    def has_found_it_lost(self) -> bool:
        """Do a little of any search, and say whether it has ended against the pose."""
        if not self._search:
            return False
        if self._doubted.on_walls < self._trusted.on_walls / 2 - SCORE_MARGIN:
            return True
        try:
            rival = next(self._search)
        except (StopIteration, TooManyError):
            self._missing, self._misfits, self._search = self._doubted.through_walls, 0, None
            return False
        return rival is not None and rival.fit.score > self._bar
