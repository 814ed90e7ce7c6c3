"""The lengths of paths between a roadmap's nodes, from as few searches as will do.

A search from a start serves all the goals of one robot. A search from a goal serves all the robots
of a process, wherever they drive. So a goal that keeps causing searches gets one of its own.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from swarm_spi.motion.planning.roadmap import Roadmap

#: A goal gets its own search once it has been asked for from this many new starts.
STARTS_PER_GOAL = 3
#: Searches that are kept: from starts, and from goals. Those from goals also have a limit in bytes.
STARTS_KEPT, GOALS_KEPT, GOAL_BYTES = 64, 1024, 32 * 2**20

Costs = NDArray[np.float32]


class Searches:
    def __init__(self, roadmap: Roadmap) -> None:
        # No answer may depend on which searches have been kept, or runs would not repeat.
        roadmap.make_sums_exact()
        self._roadmap = roadmap
        self._of_starts: dict[int, Costs] = {}
        self._of_goals: dict[int, Costs] = {}
        self._goals_kept = min(GOALS_KEPT, 1 + GOAL_BYTES // (4 * len(roadmap.points) + 1))
        self._misses: Counter[int] = Counter()

    def between(self, start: int, goal: int) -> float:
        if (costs := self._of_goals.get(goal)) is not None:
            return costs.item(start)
        if start not in self._of_starts:
            self._misses[goal] = (self._misses[goal] + 1) % STARTS_PER_GOAL
            if not self._misses[goal]:
                return self._search(goal, self._of_goals, self._goals_kept).item(start)
        return self.from_start(start).item(goal)

    def from_start(self, start: int) -> Costs:
        """The cost of the way to each node."""
        return self._search(start, self._of_starts, STARTS_KEPT)

    def _search(self, node: int, kept: dict[int, Costs], most: int) -> Costs:
        """The search that was used longest ago makes room."""
        costs = kept.pop(node, None)
        kept[node] = costs = self._roadmap.search(node).costs if costs is None else costs
        if len(kept) > most:
            kept.pop(next(iter(kept)), None)
        return costs
