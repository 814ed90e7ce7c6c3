"""One step of experience as a few bytes that mean the same to every like-built learner.

A record is a little-endian integer of bit fields, then the reward as a 32-bit float. From the
lowest bit up: the sensors after the action; then, for that step and each remembered one before
it, the sensors and the action. Actions count from 1, and 0 marks a step before the episode began.
"""

import math
import struct
from functools import lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from swarm_spi.learning.fs.predicates import Vocabulary
from swarm_spi.learning.learner import Spaces

_REWARD = struct.Struct("<f")
LARGEST_REWARD = float(np.finfo(np.float32).max)


def as_recorded(reward: float) -> float:
    """Rounded as in a record, so that it compares equal to one."""
    rounded: float = _REWARD.unpack(_REWARD.pack(reward))[0]
    return rounded


class RecordFormat:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, spaces = vocabulary, vocabulary.spaces
        sensors = [len(sensor.values) for sensor in spaces.sensors]
        step = [*sensors, len(spaces.actions) + 1]
        counts = sensors + step * (vocabulary.memory + 1)
        widths = [max(1, (count - 1).bit_length()) for count in counts]
        *starts, bits = accumulate(widths, initial=0)
        self._bytes = (bits + 7) // 8
        self.length = self._bytes + _REWARD.size
        #: One look-up per sensor gives a value's predicate and, above it, its field of a record.
        self.codes = [
            {value: bit | value << (start + vocabulary.size) for value, bit in enumerate(bits)}
            for bits, start in zip(vocabulary.readings, starts, strict=False)
        ]
        self._observation_bits = starts[len(sensors)]
        self._action_bits = widths[-1]
        self._trail = (1 << (bits - self._observation_bits)) - 1
        self._bits = bits
        # Adding its headroom to a field carries into the next one only if it is out of range.
        fields = list(zip(counts, widths, starts, strict=True))
        self._headroom = sum(((1 << width) - count) << start for count, width, start in fields)
        self._carries = sum(1 << (start + width) for _, width, start in fields)

        # A row of `truths` is a predicate: some field has some value, in a step that happened.
        rows = [(field, value) for field, count in enumerate(sensors) for value in range(count)]
        happened = [2 * len(sensors)] * len(rows)
        for first in range(len(sensors), len(counts), len(step)):
            action = first + len(sensors)
            rows += [(first + field, value) for field, value in rows[: vocabulary.values]]
            rows += [(action, value) for value in range(1, step[-1])]
            happened += [action] * vocabulary.frame
        self._row_fields, self._row_values = np.array(rows, np.uint32).T
        self._row_actions = np.array(happened)
        self._field_bytes = np.array(starts)[:, None] // 8 + np.arange(4)
        self._field_shifts = np.array(starts, np.uint32) % 8
        self._field_masks = (1 << np.array(widths, np.uint32)) - 1

    def extend(self, trail: int, observation: int, action: int) -> int:
        """The packed steps that are remembered, with one more."""
        older = (trail << self._action_bits | action + 1) << self._observation_bits
        return (older | observation) & self._trail

    def pack(self, trail: int, observation: int, reward: float) -> bytes:
        """The record of the trail's last step, given what followed it."""
        fields = trail << self._observation_bits | observation
        return fields.to_bytes(self._bytes, "little") + _REWARD.pack(reward)

    def action(self, record: bytes) -> int | None:
        """The action that a record tells of, or None if it is malformed."""
        if len(record) != self.length:
            return None
        fields = int.from_bytes(record[: self._bytes], "little")
        action = fields >> 2 * self._observation_bits & (1 << self._action_bits) - 1
        carries = (fields + self._headroom ^ fields ^ self._headroom) & self._carries
        if carries or fields >> self._bits or not action:
            return None
        return action - 1 if math.isfinite(_REWARD.unpack_from(record, self._bytes)[0]) else None

    def unpack(self, records: bytearray) -> tuple[list[int], NDArray[np.float32]]:
        """For each predicate, the records in which it holds, as bits; and the rewards.

        The sensors' values after the action come first, then the frames of the ``Vocabulary``.
        """
        raw = np.frombuffer(records, np.uint8).reshape(-1, self.length)
        words = raw.take(self._field_bytes, axis=1).view("<u4")[..., 0]
        fields = np.ascontiguousarray((words >> self._field_shifts & self._field_masks).T)
        truths = fields[self._row_fields] == self._row_values[:, None]
        truths &= (fields > 0)[self._row_actions]
        return bit_sets(truths), raw[:, self._bytes :].copy().view("<f4")[:, 0]


@lru_cache(maxsize=8)
def format_for(spaces: Spaces, memory: int) -> RecordFormat:
    """One for all the like-built learners in a process."""
    return RecordFormat(Vocabulary(spaces, memory))


def bit_sets(truths: NDArray[np.bool_]) -> list[int]:
    """Each row as an integer whose lowest bit is the row's last entry."""
    packed = np.packbits(truths[:, ::-1], axis=1, bitorder="little")
    width, raw = packed.shape[1], packed.tobytes()
    return [int.from_bytes(raw[i * width : (i + 1) * width], "little") for i in range(len(packed))]
