"""Loops over packed rows that say which sets each node is in."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Ints, Words
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import popcount


@kernel
def widest_distance(rows: Words, counts: Ints, limit: int, effort: int) -> int:
    """The most bits in which two rows differ or, past ``effort`` words, a bound from above.

    Rows are sorted from the most set bits down, with those ``counts``. None differ by over
    ``limit``.
    """
    widest = 0
    for i in range(len(rows) - 1):
        possible = min(counts[i] + counts[i + 1], limit)
        if possible <= widest or effort < 0:
            return max(widest, possible)
        for j in range(i + 1, len(rows)):
            if counts[i] + counts[j] <= widest:
                break
            distance = 0
            for word in range(rows.shape[1]):
                distance += popcount(rows[i, word] ^ rows[j, word])
            widest = max(widest, distance)
            effort -= rows.shape[1]
    return widest


@kernel
def crossing_sums(rows: Words, low: Ints, high: Ints, steps: Ints) -> Ints:
    """For each set, sum the steps of the ties with just one end in it."""
    sums = np.zeros(64 * rows.shape[1], np.int64)
    for tie in range(len(low)):
        for word in range(rows.shape[1]):
            crossed = rows[low[tie], word] ^ rows[high[tie], word]
            while crossed:
                sums[64 * word + popcount(~crossed & (crossed - np.uint64(1)))] += steps[tie]
                crossed &= crossed - np.uint64(1)
    return sums
