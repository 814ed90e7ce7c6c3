"""Two running robots with one id: telling them from a reboot, and which of them stands aside."""

from typing import TypeVar

from swarm_spi.comms.beacon import MOST_NEIGHBOURS
from swarm_spi.comms.timeouts import MAX_TIMEOUT_TICKS

#: A beacon from before a reboot is never this late. Boots that overlap for longer are two robots.
OVERLAP_TICKS = 15

Boot = tuple[int, int]  # (id, boot)
Pair = frozenset[Boot]
Key = TypeVar("Key")


def yields(boot: int, counter: int, other_boot: int, other_counter: int) -> bool:
    """Whether the first of the two robots stands aside: the newcomer, or else the lower boot."""
    if abs(counter - other_counter) > MAX_TIMEOUT_TICKS:
        return counter < other_counter
    return boot < other_boot


class DuplicateIdDetector:
    """The duplicates that a robot knows of. Each is forgotten after ``MAX_TIMEOUT_TICKS``."""

    def __init__(self) -> None:
        self._suspected_since: dict[Pair, int] = {}
        self._suspects: dict[Pair, int] = {}
        self._witnessed: dict[Boot, int] = {}
        self.aside: dict[Boot, int] = {}
        #: Whether there is anything to forget.
        self.has_signs = False

    def overlap(self, pair: Pair, now: int, incumbent_heard_at: int) -> bool:
        """Note two boots of one id. True if both have been heard for too long for a reboot."""
        self.has_signs = True
        if not _note(self._suspects, pair, now):
            return False
        return incumbent_heard_at - self._suspected_since.setdefault(pair, now) > OVERLAP_TICKS

    def witness(self, loser: Boot, now: int) -> None:
        """This robot hears both robots itself, and will tell its neighbours."""
        _note(self._witnessed, loser, now)
        self.learn(loser, now)

    def learn(self, loser: Boot, now: int) -> None:
        self.has_signs = True
        _note(self.aside, loser, now)

    def report(self, now: int) -> Boot:
        """Each witnessed duplicate that should stand aside, in turn, or zeros."""
        return list(self._witnessed)[now % len(self._witnessed)] if self._witnessed else (0, 0)

    def forget(self, now: int) -> None:
        self._suspects = _recent(self._suspects, now)
        self._suspected_since = {pair: self._suspected_since[pair] for pair in self._suspects}
        self._witnessed, self.aside = _recent(self._witnessed, now), _recent(self.aside, now)
        self.has_signs = bool(self._suspects or self.aside)


def _recent(signs: dict[Key, int], now: int) -> dict[Key, int]:
    return {key: then for key, then in signs.items() if now - then <= MAX_TIMEOUT_TICKS}


def _note(signs: dict[Key, int], key: Key, now: int) -> bool:
    fits = key in signs or len(signs) < MOST_NEIGHBOURS
    if fits:
        signs[key] = now
    return fits
