"""Sums of the noisy 2-paths between the members of lists."""

from __future__ import annotations

import numpy as np
from numba import njit

from hushgraph.arrays import Floats, Ints, Words
from hushgraph.kernels.intrinsics import popcount

_COLUMNS = 64  # their rows stay in the cache while all rows pass
_STEPS = 2.0**20  # 2¹⁶ multiples of 1/_STEPS, each up to 2¹⁶, add up exactly


def running_counts(rows: Words) -> Ints:
    """For each row, the set bits before each word, and last those of the whole row."""
    counts = np.zeros((len(rows), rows.shape[1] + 1), dtype=np.int32)
    np.cumsum(np.bitwise_count(rows), axis=1, out=counts[:, 1:])
    return counts


@njit(cache=True, nogil=True, inline="always")
def _overlap(first: Words, second: Words) -> int:
    common = 0
    for word in range(len(first)):
        common += popcount(first[word] & second[word])
    return common


@njit(cache=True, nogil=True, inline="always")
def _paths(rows: Words, counts: Ints, flip: float, earlier: int, later: int) -> float:
    """Σ (bit − q)(bit − q) over the middles of a pair: twice if before ``later``, else once."""
    one, other = rows[earlier], rows[later]
    word, place = later >> 6, np.uint64(later & 63)
    before = (np.uint64(1) << place) - np.uint64(1)
    # Whole vectors are split off, and the one that holds `later` is counted word by word.
    split = word & -8
    both = 2 * _overlap(one[:split], other[:split]) + _overlap(one[split:], other[split:])
    both += popcount(one[word] & other[word] & before)
    for at in range(split, word):
        both += popcount(one[at] & other[at])
    either = -3 * (np.int64(one[word] >> place) & 1)  # the pair's own bit joins it to no middle
    either += counts[earlier, -1] + counts[earlier, word] + popcount(one[word] & before)
    either += counts[later, -1] + counts[later, word] + popcount(other[word] & before)
    return both - flip * either + flip * flip * (len(rows) - 3 + later)


@njit(cache=True, nogil=True)
def path_sums(
    starts: Ints, members: Ints, rows: Words, counts: Ints, flip: float, first: int, stop: int
) -> tuple[Floats, Floats, float]:
    """Sum W_jk = (`_paths` − (1 − 2q)²)/2 over the members j ≠ k of each list, for some columns k.

    List r holds nodes before r. Gives, for each list, the total of those sums over its own members
    k, and the largest size of one over all k before r; and then the largest |W_jk| that was met.
    """
    size = len(rows)
    totals, largest, step = np.zeros(size), np.zeros(size), 0.0
    columns, sums = np.zeros((size, _COLUMNS)), np.zeros(_COLUMNS)
    for left in range(first, stop, _COLUMNS):
        width = min(_COLUMNS, stop - left)
        for node in range(size):
            for at in range(width):
                earlier, later = min(node, left + at), max(node, left + at)
                entry = (_paths(rows, counts, flip, earlier, later) - (1 - 2 * flip) ** 2) / 2
                entry = np.rint(entry * _STEPS) / _STEPS if earlier < later else 0.0
                columns[node, at] = entry
                step = max(step, abs(entry))
        for node in range(left + 1, size):
            own = members[starts[node] : starts[node + 1]]
            sums[:] = 0
            for member in own:
                for at in range(_COLUMNS):
                    sums[at] += columns[member, at]
            for member in own:
                if left <= member < left + width:
                    totals[node] += sums[member - left]
            for at in range(min(width, node - left)):
                largest[node] = max(largest[node], abs(sums[at]))
    return totals, largest, step
