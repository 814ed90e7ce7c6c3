"""Which experiences a robot has counted, in bounded memory.

Whatever the ledger can no longer tell apart, it treats as counted. So an experience may be lost,
but is never counted twice.
"""

from collections.abc import Iterable

#: An experience this far behind the latest of its origin is too late.
WINDOW = 2048
#: Lives of robots. Each takes at most 400 bytes, and the experiences of any more are refused.
MOST_ORIGINS = 50_000

_IN_WINDOW = (1 << WINDOW) - 1


class Ledger:
    def __init__(self, latest: Iterable[tuple[int, int]] = ()) -> None:
        """Continue from another ledger's ``latest``: everything up to there is counted."""
        #: For each origin, its latest serial, and a bit for that and for each one before it.
        self._origins = {origin: (serial, _IN_WINDOW) for origin, serial in latest}

    @property
    def latest(self) -> list[tuple[int, int]]:
        return [(origin, serial) for origin, (serial, _) in self._origins.items()]

    def enter(self, origin: int, serial: int) -> bool:
        """Count an experience, and say whether that was the first time."""
        known = self._origins.get(origin)
        if known is None and len(self._origins) >= MOST_ORIGINS:
            return False
        latest, counted = known or (serial, 0)
        age = latest - serial
        if age < 0:
            self._origins[origin] = serial, (counted << min(-age, WINDOW) | 1) & _IN_WINDOW
        elif age >= WINDOW or counted & 1 << age:
            return False
        else:
            self._origins[origin] = latest, counted | 1 << age
        return True
