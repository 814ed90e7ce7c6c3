"""The bounded table of counted steps from which everything else is worked out.

A *situation* is what the sensors show at one moment, with each number reduced to one of a few
levels. A *pair* is a situation and an action.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, compress, filterfalse, repeat
from statistics import median_high
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from swarm_spi.learning.fs.acceptor import NOTHING, Acceptor
from swarm_spi.learning.fs.predicates import Contexts
from swarm_spi.learning.fs.records import RecordFormat

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Key = TypeVar("Key")

#: Records wait to be taken in together, which is much faster, but never more than this many.
MOST_WAITING = 1024
#: A full table is thinned to this share of its rows.
THINNED = 0.75
#: A kind of step with less than this share of the rows is spared. Sparing more would skew the odds.
RARE = 0.01


class Experience:
    """Each row is a distinct record with its count. A row whose count is 0 is free."""

    def __init__(self, record_format: RecordFormat, window: int, seed: int) -> None:
        self._format, self.vocabulary = record_format, record_format.vocabulary
        self.actions, sensors = len(self.vocabulary.spaces.actions), self.vocabulary.spaces.sensors
        self.capacity, self._random = window * self.actions, np.random.default_rng(seed)
        self.waiting: list[bytes] = []
        #: How many steps have been taken in.
        self.time = 0
        #: How often an action has been found to have changed.
        self.changes = 0

        self._rows = _Numbering[bytes]()
        self.fields: Contexts = np.zeros((len(self.vocabulary.sizes) + len(sensors) + 1, 0), "u4")
        #: For each row: its action, its situations before and after, and when it was first seen.
        self._indices: Indices = np.zeros((4, 0), np.intp)
        #: For each row: its count, its reward, whether the episode went on, and whether every
        #: sensor stayed as it was.
        self._amounts: Floats = np.zeros((4, 0))

        self._situations = _Numbering[tuple[int, ...]]()
        #: The robot's own situation, which is never forgotten.
        self.present = 0
        *self._firsts, values = accumulate((sensor.size for sensor in sensors), initial=1)
        #: For each situation: when it got its number, and the numbers of its sensors' values.
        #: Every situation also has the value numbered 0.
        self.numbered: Indices = np.zeros(0, np.intp)
        self._values: Indices = np.zeros((len(sensors) + 1, 0), np.intp)
        #: For each pair: its tries, and what ``interest`` last gave.
        self.tries: Floats = np.zeros((self.actions, 0))
        self.interests: Floats = np.zeros((2 * self.actions, 0))
        #: For each sensor value: each action's tries plus one, and then the share of each one's
        #: pairs that had a harmless effect.
        self._ratings: Floats = np.ones((values, 2 * self.actions))
        #: For each sensor value and action, the share of its pairs that had no effect.
        self._futility: Floats = np.zeros((values, self.actions))
        #: For each pair, how often it had no effect; and the time at which that was worked out.
        self._inertia: Floats = np.zeros((self.actions, 0))
        self._reviewed = 0
        #: For each action: the acceptor of the situations that it leads to, and that of rewards.
        self._acceptors = [(Acceptor(), Acceptor()) for _ in range(self.actions)]

        #: Of the rewards. A step that earns more than ``high`` meets the goal ``reward``, and one
        #: that earns no more than ``low`` is penalised.
        self.least, self.usual, self.most = math.inf, 0.0, -math.inf
        self.low, self.high = -math.inf, math.inf
        #: For each action, the share of its repeated pairs that have always had one result.
        self.regularity: Floats = np.ones(self.actions)
        #: About the rest of that share, but never 0 in a world where anything varies.
        self.variability: Floats = np.zeros(self.actions)
        #: The same for all actions together, and never 0.
        self.doubt = 1.0
        self._place_pairs()

    @property
    def size(self) -> int:
        """The number of rows, free or not."""
        return len(self.pairs)

    @property
    def indices(self) -> Indices:
        return self._indices[:, : len(self.pairs)]

    @property
    def amounts(self) -> Floats:
        return self._amounts[:, : len(self.pairs)]

    def _place_pairs(self) -> None:
        """Call this when there are new rows, or room for more situations."""
        actions, before = self._indices[:2, : len(self._rows.keys)]
        #: Each row's pair, as a place in ``tries.flat``.
        self.pairs: Indices = actions * len(self.numbered) + before

    def contexts(self, rows: slice | Indices) -> tuple[Contexts, Contexts]:
        """Those before and after each of these steps."""
        fields, step = self.fields[:, rows], self.vocabulary.sensors + 1
        return fields[step:], fields[:-step]

    def counted(self) -> Counter[bytes]:
        """Every record, waiting or not, with its count."""
        counts = self._amounts[0].astype(int).tolist()
        counted = Counter({record: counts[row] for record, row in self._rows.numbers.items()})
        shaped = list(filter(self._format.has_shape, self.waiting))
        counted.update(compress(shaped, self._format.unpack(shaped).sound))
        return counted

    def situation(self, sensed: tuple[int, ...]) -> int:
        """The number of the situation in which the sensors have these fields."""
        if self.vocabulary.numbers:
            sensed = self.vocabulary.levels(sensed)
        if (number := self._situations.numbers.get(sensed)) is None:
            number = self._situations.add(sensed)
            if number == len(self.numbered):
                self._values, self.numbered, self.tries, self.interests = (
                    widened(array, number + 1)
                    for array in (self._values, self.numbered, self.tries, self.interests)
                )
                self._place_pairs()
            self.numbered[number] = self.time
            self._values[1:, number] = list(map(int.__add__, self._firsts, sensed))
        return number

    def interest(self, situations: int | slice | Indices) -> Floats:
        """Each action's tries plus one, and then each one's chance of an effect that does no harm.

        The first is judged by the least tried of the sensors' values, the second by the worst.
        """
        least: Floats = self._ratings.take(self._values[:, situations], axis=0).min(axis=0).T
        return least

    def inertia(self, situation: int, action: int) -> float:
        """How often the pair has left the situation as it was, up to the last review."""
        known = situation < self._inertia.shape[1] and self.numbered[situation] < self._reviewed
        return self._inertia.item(action, situation) if known else 0.5

    def futility(self, rows: Indices) -> Floats:
        """How surely some sensor value keeps each step's action from having any effect."""
        actions, situations = self._indices[:2].take(rows, axis=1)
        most: Floats = self._futility[self._values.take(situations, axis=1), actions].max(axis=0)
        return most

    def add(self, records: Iterable[bytes]) -> None:
        """Any that are malformed will be skipped."""
        self.waiting += records
        if len(self.waiting) >= MOST_WAITING:
            self.take_in()

    def take_in(self) -> None:
        records, self.waiting = self.waiting, []
        if records:
            self._watch(self.count(records))
        if max(len(self._rows.numbers), len(self._situations.numbers) / 2) > self.capacity:
            self._thin()

    def count(self, records: Sequence[bytes], counts: Sequence[int] | None = None) -> Indices:
        """Count the records that are well formed, by default once each, and return their rows."""
        known = self._rows.numbers
        new = dict.fromkeys(filterfalse(known.__contains__, records))
        if shaped := list(filter(self._format.has_shape, new)):
            self._insert(shaped)
        rows = np.fromiter(map(known.get, records, repeat(-1)), np.intp, len(records))
        added = (np.ones(len(rows)) if counts is None else np.array(counts, float))[rows >= 0]
        rows = rows[rows >= 0]
        np.add.at(self._amounts[0], rows, added)
        self.time += int(added.sum())

        actions, before, after = self._indices[:3].take(rows, axis=1)
        np.add.at(self.tries.ravel(), self.pairs[rows], added)
        cells = self._values.take(before, axis=1) * 2 * self.actions + actions
        np.add.at(self._ratings.ravel(), cells.ravel(), np.tile(added, len(cells)))
        touched = np.bincount(np.concatenate([before, after])).nonzero()[0]
        self.interests[:, touched] = self.interest(touched)
        return rows

    def review(self) -> None:
        """Work out the usual reward, and how regular each action is."""
        (actions, before, after, _), (counts, rewards, went_on, _) = self.indices, self.amounts
        # Each action has one vote, so the usual reward does not rise with the robot's skill.
        order, totals = np.lexsort((rewards, actions)), np.bincount(actions, counts)
        middles = counts[order].cumsum().searchsorted((totals.cumsum() - totals / 2)[totals > 0])
        medians = rewards[order[middles]].tolist() or [0.0]
        # An action that only spares a cost is no way to a reward.
        middle = median_high(medians)
        self.usual = max(m for m in medians if m <= max(middle, (middle + self.most) / 2))
        self._judge_rewards()

        pairs, results, one = self.pairs, after + 1j * rewards, np.zeros(self.tries.size, complex)
        one[pairs[counts > 0]] = results[counts > 0]
        varied = np.bincount(pairs, counts * (one[pairs] != results), len(one)) > 0
        repeated = (self.tries > 1).sum(axis=1) + 1
        varying = varied.reshape(self.actions, -1).sum(axis=1)
        self.regularity = 1 - varying / repeated
        # An action that has hardly been repeated may well vary as the others do.
        self.variability = (varying + varying.sum() / repeated.sum()) / repeated
        self.doubt = (varying.sum() + 1) / repeated.sum()

        harmless = (rewards > self.low) & (before != after) & (went_on > 0)
        stays, effects = (
            self.per_pair(before == after),
            self.per_pair(harmless | (rewards > self.high)),
        )
        tried = self._per_value(self.tries > 0) + 1
        self._futility = self._per_value(stays) / tried
        self._ratings[:, self.actions :] = (self._per_value(effects) + 1) / tried
        self.interests[:] = self.interest(slice(None))
        self._inertia, self._reviewed = (stays * self.tries + 0.5) / (self.tries + 1), self.time

    def per_pair(self, values: Floats | Flags) -> Floats:
        """The mean of the rows' values for each pair."""
        sums = np.bincount(self.pairs, self.amounts[0] * values, self.tries.size)
        means: Floats = sums.reshape(self.tries.shape) / np.maximum(self.tries, 1)
        return means

    def _per_value(self, values: Floats | Flags) -> Floats:
        """The sum of the pairs' values for each sensor value and action."""
        cells, spread = self._values.ravel(), np.tile(values, len(self._values))
        return np.array([np.bincount(cells, row, len(self._ratings)) for row in spread]).T

    def _judge_rewards(self) -> None:
        least, usual, most = self.least, self.usual, self.most
        # A robot that nearly always earns the top reward still seeks it.
        if (high := ((usual if usual < most else least) + most) / 2) != self.high:
            self.high, self._acceptors = high, [(moves, Acceptor()) for moves, _ in self._acceptors]
        self.low = (usual + least) / 2 if least < usual else -math.inf

    def _insert(self, records: list[bytes]) -> None:
        fields, rewards, sound = self._format.unpack(records)
        if not sound.all():
            if sound.any():
                self._insert(list(compress(records, sound)))
            return
        sensors = self.vocabulary.sensors
        before, after = fields[sensors + 1 : 2 * sensors + 1], fields[:sensors]
        situations = [
            list(map(self.situation, map(tuple, sensed.T.tolist()))) for sensed in (before, after)
        ]
        rows = np.array(list(map(self._rows.add, records)))
        if (size := len(self._rows.keys)) > self.fields.shape[1]:
            self.fields, self._indices, self._amounts = (
                widened(array, size) for array in (self.fields, self._indices, self._amounts)
            )
        self.fields[:, rows] = fields
        self._indices[:, rows] = fields[sensors] - 1, *situations, [self.time] * len(rows)
        went_on = [len(record) == self._format.length for record in records]
        self._amounts[1:, rows] = rewards, went_on, (before == after).all(axis=0)
        self._place_pairs()
        self.least = min(self.least, float(rewards.min()))
        self.most = max(self.most, float(rewards.max()))
        self._judge_rewards()

    def _watch(self, rows: Indices) -> None:
        """Compare the latest steps with what was expected, and forget any action that changed."""
        began, rewarded = self.time - len(rows), (self._amounts[1, rows] > self.high).tolist()
        steps = zip(*self._indices[:3, rows].tolist(), rewarded, strict=True)
        for time, (action, before, after, reward) in enumerate(steps, began):
            moves, rewards = self._acceptors[action]
            # A robot may circle through a place that only looks familiar, or stand blocked.
            since = moves.compare(before, NOTHING if after == before else after, before, began)
            if reward or before in rewards.expected:
                occasion = -before if after == before else time
                since = rewards.compare(before, reward or NOTHING, occasion, began) or since
            if since:
                self._forget(action, since)

    def _forget(self, action: int, since: int) -> None:
        """Drop what was known of an action before it changed."""
        self.changes += 1
        self._acceptors[action] = Acceptor(), Acceptor()
        self._ratings[:, action :: self.actions] = 1
        counts = self.amounts[0]
        self._set_counts(counts * ((self.indices[0] != action) | (self.indices[3] >= since)))

    def _thin(self) -> None:
        """Make room by forgetting steps at random, which leaves the odds of results as they were.

        Steps whose kind of reward is rare for their action, such as a first success, are spared.
        """
        counts, rewards = self.amounts[0].astype(int), self.amounts[1]
        kinds = 3 * self.indices[0] + (rewards > self.high) + (rewards > self.low)
        while (excess := np.count_nonzero(counts) - THINNED * self.capacity) > 0:
            sizes = np.bincount(kinds, counts > 0)[kinds]
            common = (sizes >= min(sizes.max(), RARE * self.capacity)) & (counts > 0)
            kept = np.clip(1 - 1.2 * excess / common.sum(), 0.5, 0.95)
            counts[common] = self._random.binomial(counts[common], kept)
        self._set_counts(counts)
        unused = np.ones(len(self._situations.keys), bool)
        unused[self.indices[1:3, counts > 0]] = unused[self.present] = False
        for situation in self._situations.free(np.flatnonzero(unused)):
            for acceptor in chain(*self._acceptors):
                acceptor.expected.pop(situation, None)

    def _set_counts(self, counts: NDArray[Any]) -> None:
        self.amounts[0] = counts
        self._rows.free(np.flatnonzero(counts == 0))
        self.tries.flat = np.bincount(self.pairs, counts, self.tries.size)


class _Numbering(Generic[Key]):
    """Gives keys small numbers, and uses those that were freed again."""

    def __init__(self) -> None:
        self.numbers: dict[Key, int] = {}
        #: None for a number that is free.
        self.keys: list[Key | None] = []
        self._free: list[int] = []

    def add(self, key: Key) -> int:
        if self._free:
            self.keys[number := self._free.pop()] = key
        else:
            number = len(self.keys)
            self.keys.append(key)
        self.numbers[key] = number
        return number

    def free(self, numbers: Indices) -> list[int]:
        """Return those that were in use."""
        freed = []
        for number in numbers.tolist():
            if (key := self.keys[number]) is not None:
                del self.numbers[key]
                self.keys[number] = None
                freed.append(number)
        self._free += freed
        return freed


def widened(array: NDArray[Any], width: int, spare: bool = True) -> NDArray[Any]:
    """With at least that many columns. New ones are 0, and by default some are to spare."""
    if array.shape[-1] >= width:
        return array
    wider = np.zeros((*array.shape[:-1], width + (width // 8 + 8) * spare), array.dtype)
    wider[..., : array.shape[-1]] = array
    return wider
