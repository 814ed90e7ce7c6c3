"""What to do when no rule promises much: the action least tried among the things now sensed."""

from swarm_spi.learning.fs.evidence import Evidence
from swarm_spi.learning.fs.predicates import OUTCOMES, Conjunction, Vocabulary

#: A rule needs about this many cases to stand out from chance.
TRIES = 3


class Curiosity:
    """Counts, up to ``TRIES``, how often each action has met each sensor value."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._values = vocabulary.values
        #: By action: the values that it has met at least once, at least twice, and so on.
        self._met = [[0] * TRIES for _ in vocabulary.spaces.actions]

    def novelty(self, sensed: Conjunction) -> list[float]:
        """For each action, how much is new. Each try halves a value's interest."""
        return [
            sum((sensed & ~values).bit_count() / 2**tries for tries, values in enumerate(met))
            if sensed & ~met[-1]
            else 0.0
            for met in self._met
        ]

    def note(self, action: int, sensed: Conjunction) -> None:
        met = self._met[action]
        if sensed & ~met[-1]:
            for tries, values in enumerate(met):
                met[tries], sensed = values | sensed, values & sensed

    def count_in(self, action: int, evidence: Evidence) -> None:
        """What other robots have tried need not be tried again."""
        met = self._met[action]
        for index in range(self._values):
            if not met[-1] >> (OUTCOMES + index) & 1:
                for tries in range(min(TRIES, evidence.before[index].bit_count())):
                    met[tries] |= 1 << (OUTCOMES + index)

    def forget(self, action: int) -> None:
        self._met[action] = [0] * TRIES
