"""Rules in the order of their worth, and which of them is the first to fit a context."""

from collections.abc import Generator, Mapping, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from swarm_spi.learning.fs.experience import Indices
from swarm_spi.learning.fs.predicates import Conjunction, Contexts, Predicate, Vocabulary

#: Long work pauses until the next step after about this many fields, which take a few ms.
FIELDS_PER_STEP = 100_000
#: A rule's rank takes 16 bits.
MOST_RULES = 2**16 - 1


class Premise(NamedTuple):
    action: int
    conditions: Conjunction


class _Admitted(dict[int, int]):
    """For each value of one field, a bit for each rule that has nothing against it."""

    def __init__(self, vocabulary: Vocabulary, needing: Mapping[Predicate, int]) -> None:
        """``needing`` has the predicates about the field, each with the rules that need it."""
        self._needing, self._size = needing, vocabulary.sizes[next(iter(needing)).field]

    def __missing__(self, found: int) -> int:
        admitted = -1
        for (_, value, negated), rules in self._needing.items():
            if (found == value if self._size else found < value) == negated:
                admitted &= ~rules
        # A number has too many values to remember.
        if self._size:
            self[found] = admitted
        return admitted


class RuleList:
    """Premises by action, the best first. Each action's last one has no conditions."""

    def __init__(self, vocabulary: Vocabulary, premises: Sequence[Premise]) -> None:
        self.premises, self._vocabulary = premises, vocabulary
        self.actions = np.array([premise.action for premise in premises])
        self._firsts = np.flatnonzero(np.diff(self.actions, prepend=-1))
        # Each distinct predicate is a test of a field against bounds. The first always holds.
        predicates = sorted({p for premise in premises for p in premise.conditions})
        tests = [(0, 0, 2**32 - 1, False)] + [
            (field, *((value, 0) if vocabulary.sizes[field] else (0, value - 1)), negated)
            for field, value, negated in predicates
        ]
        self._fields, self._lows, self._spans, negated = np.array(tests, np.uint32).T[..., None]
        self._negated = negated > 0
        numbers = {predicate: number for number, predicate in enumerate(predicates, 1)}
        self._tests = np.zeros((max(len(p.conditions) for p in premises), len(premises)), np.intp)
        for rule, premise in enumerate(premises):
            self._tests[: len(premise.conditions), rule] = [numbers[p] for p in premise.conditions]
        self._ranks = np.arange(len(premises), 0, -1, dtype=np.uint16)[:, None]

        # One context is matched faster with a bit for each rule.
        needing = dict.fromkeys(predicates, 0)
        self._of_action = [0] * len(self._firsts)
        for rule, (action, conditions) in enumerate(premises):
            self._of_action[action] |= 1 << rule
            for predicate in conditions:
                needing[predicate] |= 1 << rule
        self._admitted = [
            (field, _Admitted(vocabulary, {p: needing[p] for p in group}))
            for field, group in groupby(predicates, attrgetter("field"))
        ]

    def first(self, context: Sequence[int]) -> list[int]:
        """For each action, the first rule that fits."""
        fitting = -1
        for field, admitted in self._admitted:
            fitting &= admitted[context[field]]
        # A number and its negative share only their lowest bit.
        return [((fit := fitting & rules) & -fit).bit_length() - 1 for rules in self._of_action]

    def firsts(self, contexts: Contexts) -> Indices:
        """The same for many contexts: a row for each action."""
        if len(self._tests):
            true = (contexts[self._fields[:, 0]] - self._lows <= self._spans) ^ self._negated
            # Packed, eight contexts are matched at once.
            packed = np.bitwise_and.reduce(np.packbits(true, axis=1).take(self._tests, axis=0))
            fitting = np.unpackbits(packed, axis=1, count=contexts.shape[1]) * self._ranks
        else:
            fitting = self._ranks.repeat(contexts.shape[1], axis=1)
        if contexts.shape[1] < len(self.premises):
            best = np.maximum.reduceat(fitting, self._firsts)
        else:
            bounds = pairwise([*self._firsts.tolist(), len(fitting)])
            best = np.array([fitting[start:end].max(axis=0) for start, end in bounds])
        found: Indices = len(self.premises) - best.astype(np.intp)
        return found

    def firsts_in_steps(self, contexts: Contexts) -> Generator[None, None, Indices]:
        # Testing a predicate takes about a fiftieth as long as counting a field.
        size, parts = 50 * FIELDS_PER_STEP // (self._tests.size + 1) + 1, list[Indices]()
        for start in range(0, contexts.shape[1], size):
            if parts:
                yield
            parts.append(self.firsts(contexts[:, start : start + size]))
        return np.concatenate(parts, axis=1)
