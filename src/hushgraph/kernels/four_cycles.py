"""Exact counts of 4-cycles, in a sparse graph and in a bit matrix.

Each cycle is counted at its top node, as a pair of that node's 2-paths with the same far end.
"""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Ints, Words
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import popcount
from hushgraph.kernels.sparse import degree_ranks, ranked_neighbours


def count_four_cycles(size: int, low: Ints, high: Ints) -> int:
    """Count the 4-cycles among distinct ties, with or without chords."""
    # With hubs on top, each tie costs the lesser of its endpoints' degrees.
    ranks = size - 1 - degree_ranks(size, low, high)
    return int(_path_pairs(*ranked_neighbours(ranks, low, high)))


@kernel
def _path_pairs(starts: Ints, members: Ints) -> int:
    size = len(starts) - 1
    # Counts for a node lie above its base, so that earlier nodes' counts need no clearing.
    counts = np.zeros(size, dtype=np.uint32)
    total = 0
    for top in range(size):
        base = starts[top]
        for middle in members[base : starts[top + 1]]:
            if middle > top:
                break
            for far in members[starts[middle] : starts[middle + 1]]:
                if far >= top:
                    break
                reached = max(counts[far], base)
                total += reached - base
                counts[far] = reached + 1
    return total


@kernel
def band_four_cycles(start: int, words: Words, rows: Words, degrees: Ints) -> tuple[int, int]:
    """Give a band's part of the 4-cycles, and of the paths of three ties, twice over.

    ``rows`` holds the full row of every node. A middle tie j–k extends in (d_j − 1)(d_k − 1) ways,
    less one for each triangle on it. A triangle has three such ties, and its top node sees two.
    """
    cycles = paths = 0
    width = (start + len(words) + 511) // 512 * 8
    for far in range(start + len(words) - 1):
        row = rows[far, :width]
        for index in range(max(far + 1 - start, 0), len(words)):
            own = words[index, :width]
            common = 0
            for word in range(len(row)):
                common += popcount(own[word] & row[word])
            cycles += common * (common - 1)
            tied = np.int64(own[far >> 6] >> np.uint64(far & 63)) & 1
            paths += tied * (2 * (degrees[far] - 1) * (degrees[start + index] - 1) - 3 * common)
    return cycles, paths
