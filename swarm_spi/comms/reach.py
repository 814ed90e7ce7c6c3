"""Who is in range of whom, for all the senders at once."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

#: Senders are taken in strips of this many. Each is compared only with the receivers near it.
STRIP_SENDERS = 64


def within_reach(
    senders: Sequence[tuple[int, float, float]],
    receivers: Mapping[int, tuple[float, float]],
    reach: float,
) -> list[list[int]]:
    """For each sender's id and position, the ids of the other receivers in reach, in order."""
    audiences: list[list[int]] = [[]] * len(senders)
    if not receivers:
        return audiences
    in_order = sorted(receivers)
    ids, places = np.array(in_order), np.array([receivers[r] for r in in_order], float).T
    table = np.array(senders, float).T
    sender_ids, origins = table[0], table[1:]
    with np.errstate(over="ignore"):
        if len(senders) > STRIP_SENDERS and np.ptp(origins[1]) > np.ptp(origins[0]):
            origins, places = origins[::-1], places[::-1]
        order = origins[0].argsort()
        for start in range(0, len(order), STRIP_SENDERS):
            strip = order[start : start + STRIP_SENDERS]
            x, y = origins[:, strip]
            near = np.flatnonzero((x[0] - places[0] <= reach) & (places[0] - x[-1] <= reach))
            across = abs(y[:, None] - places[1, near])
            rows, columns = np.nonzero(across <= reach)
            metres = np.hypot(x[rows] - places[0, near][columns], across[rows, columns])
            hearers = ids[near][columns]
            hears = (metres <= reach) & (hearers != sender_ids[strip][rows])
            listed = hearers[hears].tolist()
            bounds = rows[hears].searchsorted(np.arange(len(strip) + 1)).tolist()
            for sender, (first, last) in zip(strip.tolist(), pairwise(bounds), strict=True):
                audiences[sender] = listed[first:last]
    return audiences
