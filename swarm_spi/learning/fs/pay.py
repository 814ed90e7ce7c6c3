"""Which rewards are to be sought, and which avoided.

Only differences from the usual pay count, so scaling every reward or adding a cost to every step
changes nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np
from numpy.typing import NDArray

#: With normal noise, this many times the ``_spread`` is two standard deviations.
NOISE = 6.3


@dataclass(frozen=True, slots=True)
class Pay:
    """What a step pays. More than ``high`` is a reward, and less than ``low`` a penalty."""

    usual: float = 0.0
    low: float = 0.0
    high: float = 0.0

    @classmethod
    def of(cls, rewards_by_action: Sequence[NDArray[np.float32]]) -> "Pay":
        """Each action has one vote, so that the usual pay does not rise with the robot's skill."""
        ordered = [np.sort(rewards) for rewards in rewards_by_action if len(rewards)]
        if not ordered:
            return cls()
        least, most = min(float(r[0]) for r in ordered), max(float(r[-1]) for r in ordered)
        medians = [float(rewards[(len(rewards) - 1) // 2]) for rewards in ordered]
        # An action that only spares a cost is no way to a reward.
        usual = max([median_low(medians), *(median for median in medians if median <= 0)])
        if least < usual == most > 0:
            # A robot that nearly always earns the top reward still seeks it.
            usual = max(float(r[r < most].max(initial=least)) for r in ordered)
        noise = NOISE * median_low(map(_spread, ordered))
        low, high = max(usual - noise, (usual + least) / 2), min(usual + noise, (usual + most) / 2)
        return cls(usual, low, high)


def _spread(ordered: NDArray[np.float32]) -> float:
    """How far from the median an eighth of the rewards lie, on the nearer side; 0 without noise."""
    lower, middle, upper = (float(ordered[(len(ordered) - 1) * n // 8]) for n in (3, 4, 5))
    return min(middle - lower, upper - middle)
