"""What can become a sub-goal: a sensor takes a value, or a number crosses a threshold."""

import math
import zlib
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from swarm_spi.learning import Range, Spaces
from swarm_spi.learning.fs.predicates import Predicate, Vocabulary, to_field
from swarm_spi.learning.learner import LEVELS, Observation, Sensor

Flags = NDArray[np.bool_]

#: With a bit for each of this many predicates, a packet still has room for two steps.
MOST_PREDICATES = 2048


class Events:
    """The predicates of a robot's sensors, by number. An event is one of them becoming true."""

    def __init__(self, spaces: Spaces) -> None:
        self._vocabulary = vocabulary = Vocabulary(spaces, memory=0)
        every = [p for field, s in enumerate(spaces.sensors) for p in _predicates(field, s)]
        self._predicates = every[:MOST_PREDICATES]
        self.left_out = len(every) - len(self._predicates)
        #: For each predicate: its words as a role's goal, and the number of its sensor.
        self.goals = [vocabulary.text((predicate,)) for predicate in self._predicates]
        self.sensors = np.array([predicate.field for predicate in self._predicates], np.intp)
        self.signature = zlib.crc32(ascii((self.goals, spaces.actions)).encode())

    def __len__(self) -> int:
        return len(self._predicates)

    def truth(self, observations: Sequence[Observation]) -> Flags:
        """A row for each observation, and a column for each predicate."""
        vocabulary = self._vocabulary
        contexts = np.array(list(map(vocabulary.fields, observations)), np.uint32).T
        columns = [vocabulary.holds(predicate, contexts) for predicate in self._predicates]
        return np.array(columns, bool).reshape(len(self), len(observations)).T


def _predicates(field: int, sensor: Sensor) -> Iterator[Predicate]:
    if not isinstance(bounds := sensor.values, Range):
        yield from (Predicate(field, value) for value in range(len(bounds)))
        return
    for share in (level / LEVELS for level in range(1, LEVELS)):
        if bounds.is_bounded:
            threshold = bounds.low + share * (bounds.high - bounds.low)
        else:
            threshold = round(math.tan((share - 0.5) * math.pi), 1)
        # A goal travels as its text, which has seven digits.
        value = to_field(float(f"{threshold:.6g}"))
        yield from (Predicate(field, value), Predicate(field, value, negated=True))
