"""Where a robot looks for its role's goal when its rules lead nowhere.

Rules know only what is in view. Poses let a robot go back to where the goal was last reached, and
cover new ground in place of turning on the spot.
"""

import cmath
import math
import random

from swarm_spi.roles.plan_kinds import SEARCH_STEPS
from swarm_spi.roles.worker import Patience, Worker

#: A robot whose forecast has not risen for this many steps has nothing in view that leads on.
LOST_STEPS = 4


class Detour:
    def __init__(self, worker: Worker, rng: random.Random) -> None:
        self._worker, self._clock, self._random = worker, worker.clock, rng
        self._goal: int | None = None
        self._made = 0
        self._place: complex | None = None
        self._patience = Patience(self._clock, LOST_STEPS)

    def reset(self, goal: int | None = None) -> None:
        self._goal, self._made = goal, 0
        self.finish()

    def place(
        self, goal: int, site: complex | None, here: complex, stride: float
    ) -> complex | None:
        """The place to head for now, or None to follow the rules.

        ``site`` is where the goal was last reached. The goal may have gone from there, so ever
        more of the detours go elsewhere.
        """
        if goal != self._goal or self._worker.meets(goal):
            self.reset(goal)
        if self._place is None and self._patience.is_over(self._worker.forecast(goal)):
            self._made += 1
            way = cmath.rect(2 * LOST_STEPS * stride, self._random.uniform(0, math.tau))
            self._place = site if site is not None and self._made.bit_count() == 1 else here + way
            self._patience = Patience(self._clock, SEARCH_STEPS)
        elif self._place is not None and self._patience.is_over():
            self.finish()
        return self._place

    def finish(self) -> None:
        """Go back to following the rules."""
        self._place = None
        self._patience = Patience(self._clock, LOST_STEPS)
