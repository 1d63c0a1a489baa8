"""Sums of the noisy 2-paths between the members of lists."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats, Ints, Words
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import column_overlaps, popcount

_COLUMNS = 64  # their rows stay in the cache while all rows pass
_STEPS = 2.0**20  # 2¹⁶ multiples of 1/_STEPS, each up to 2¹⁶, add up exactly


def running_counts(rows: Words) -> Ints:
    """For each row, the set bits before each word, and last those of the whole row."""
    counts = np.zeros((len(rows), rows.shape[1] + 1), dtype=np.int32)
    np.cumsum(np.bitwise_count(rows), axis=1, out=counts[:, 1:])
    return counts


@kernel
def _paths(rows: Words, counts: Ints, flip: float, earlier: int, later: int, both: int) -> float:
    """Σ (bit − q)(bit − q) over the middles of a pair: twice if before ``later``, else once.

    ``both`` counts the middles with both bits set, and twice those in the words before ``later``'s.
    """
    word, place = later >> 6, np.uint64(later & 63)
    one, other = rows[earlier, word], rows[later, word]
    before = (np.uint64(1) << place) - np.uint64(1)
    both += popcount(one & other & before)
    either = -3 * (np.int64(one >> place) & 1)  # the pair's own bit joins it to no middle
    either += counts[earlier, -1] + counts[earlier, word] + popcount(one & before)
    either += counts[later, -1] + counts[later, word] + popcount(other & before)
    return both - flip * either + flip * flip * (len(rows) - 3 + later)


@kernel
def path_sums(
    starts: Ints, members: Ints, rows: Words, counts: Ints, flip: float, first: int, stop: int
) -> tuple[Floats, Floats, float]:
    """Sum W_jk = (`_paths` − (1 − 2q)²)/2 over the members j ≠ k of each list, for some columns k.

    List r holds nodes before r, and ``first`` is a multiple of 64. Gives, for each list, the total
    of those sums over its own members k, and the largest size of one over all k before r; and then
    the largest |W_jk| that was met.
    """
    size = len(rows)
    totals, largest, step = np.zeros(size), np.zeros(size), 0.0
    columns, sums = np.zeros((size, _COLUMNS)), np.zeros(_COLUMNS)
    early, late = np.zeros(_COLUMNS, dtype=np.int64), np.zeros(_COLUMNS, dtype=np.int64)
    for left in range(first, stop, _COLUMNS):
        width = min(_COLUMNS, stop - left)
        tile = np.zeros((rows.shape[1], _COLUMNS), dtype=np.uint64)
        tile[:, :width] = rows[left : left + width].T
        for node in range(size):
            split = max(node, left) >> 6
            column_overlaps(rows[node, :split], tile, early)
            column_overlaps(rows[node, split:], tile[split:], late)
            for at in range(width):
                earlier, later = min(node, left + at), max(node, left + at)
                paths = _paths(rows, counts, flip, earlier, later, 2 * early[at] + late[at])
                entry = (paths - (1 - 2 * flip) ** 2) / 2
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
