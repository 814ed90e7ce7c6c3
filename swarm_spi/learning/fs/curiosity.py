"""What to try when no rule promises much: the actions least tried among the things now sensed."""

from collections import deque
from collections.abc import Sequence

from swarm_spi.learning.fs.predicates import OUTCOMES, Conjunction, each
from swarm_spi.learning.fs.theory import Theory

#: A rule needs about this many cases to stand out from chance.
TRIES = 3
#: Each further try waits for this many more records, so that the first steps go to first tries.
RECORDS_PER_TRY = 200
#: A planned action with this share of the greatest novelty is experiment enough.
NOVEL_ENOUGH = 0.1
#: How many of the robot's own steps show which actions bring things into view.
RECENT = 64
#: The appeal of an action that never has, against up to 1 for one that always does.
LEAST_APPEAL = 0.003


class Curiosity:
    """Counts, up to ``TRIES``, how often each action has met each sensor value."""

    def __init__(self, theory: Theory) -> None:
        self._theory = theory
        #: By action: the values that it has met at least once, at least twice, and so on.
        self._met = [[0] * TRIES for _ in theory.evidence]
        #: By action: how many records it had. Fewer means that it has changed, and is new again.
        self._records = [0] * len(theory.evidence)
        #: By action: how many of its records had been digested at the last ``recount``.
        self._counted = [0] * len(theory.evidence)
        self._recent: deque[tuple[Conjunction, int, Conjunction]] = deque(maxlen=RECENT)
        #: Empty until it is needed after a ``recount``.
        self._appeal: list[float] = []

    def note(self, before: Conjunction, action: int, after: Conjunction) -> None:
        self._recent.append((before, action, after))
        met = self._met[action]
        if before & ~met[-1]:
            for tries, values in enumerate(met):
                met[tries], before = values | before, values & before

    def recount(self) -> None:
        """What other robots have tried need not be tried again."""
        self._appeal = []
        for action, evidence in enumerate(self._theory.evidence):
            if evidence.digested == self._counted[action]:
                continue
            met, self._counted[action] = self._met[action], evidence.digested
            if evidence.kept < self._records[action]:
                met[:] = [0] * TRIES
            self._records[action] = evidence.kept
            for value in each(self._theory.vocabulary.sensed & ~met[-1]):
                if cases := evidence.before[value.bit_length() - 1 - OUTCOMES]:
                    for tries in range(min(TRIES, cases.bit_count())):
                        met[tries] |= value

    def most_novel(
        self, sensed: Conjunction, actions: Sequence[int], planned: int | None, wait: int
    ) -> list[int]:
        """The actions most worth trying in place of the planned one, if there are any.

        The better the plan, the more tries' worth of records an experiment should ``wait`` for.
        """
        wanted = min(TRIES, 1 - wait + sum(self._records) // RECORDS_PER_TRY)
        if wanted < 1:
            return [action for action in actions if not self._records[action]]
        novelty: dict[int, float] = {}
        for action in actions:
            met = self._met[action]
            if sensed & ~met[wanted - 1]:
                # Each try halves a value's interest.
                novelty[action] = sum((sensed & ~m).bit_count() / 2**n for n, m in enumerate(met))
        if not novelty:
            return []
        if planned is None:
            appeal = self.appeal()
            novelty = {action: value * appeal[action] for action, value in novelty.items()}
        most = max(novelty.values())
        if planned is not None and novelty.get(planned, 0) >= most * NOVEL_ENOUGH:
            return []
        return [action for action, value in novelty.items() if value == most]

    def appeal(self) -> list[float]:
        """For each action, how apt it is to take more sensors off their commonest values.

        Such an action reveals things, while the others only show again what is known.
        """
        if self._appeal:
            return self._appeal
        commonest = self._theory.commonest()
        # An untried action starts as if one step in five had revealed something.
        gains, tries = [0.2] * len(self._met), [1] * len(self._met)
        for before, action, after in self._recent:
            tries[action] += 1
            gains[action] += (after & commonest).bit_count() < (before & commonest).bit_count()
        self._appeal = [LEAST_APPEAL + (g / n) ** 3 for g, n in zip(gains, tries, strict=True)]
        return self._appeal
