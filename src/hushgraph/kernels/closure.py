"""Triangles by the node and by the tie, from which clustering coefficients follow."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.sparse import degree_ranks, lower_neighbours


def node_triangles(size: int, low: Ints, high: Ints) -> Ints:
    """Count the triangles at each node."""
    ranks = degree_ranks(size, low, high)
    lists = lower_neighbours(ranks, low, high)
    return _tally(*lists, np.zeros(size, dtype=np.int64), 0)[0][ranks]


def common_neighbour_sums(low: Ints, high: Ints, values: Ints, cap: int) -> Ints:
    """Add up, for each tie in some order, the values of its ends' common neighbours, to a cap.

    The cap and any one value must add up to less than 2⁶³.
    """
    ranks = degree_ranks(len(values), low, high)
    ranked = np.empty(len(values), dtype=np.int64)
    ranked[ranks] = values
    return _tally(*lower_neighbours(ranks, low, high), ranked, cap)[1]


@kernel
def _tally(starts: Ints, members: Ints, values: Ints, cap: int) -> tuple[Ints, Ints]:
    counts, sums = np.zeros(len(values), dtype=np.int64), np.zeros(len(members), dtype=np.int64)
    tie_to = np.full(len(values), -1, dtype=np.int32)
    for node in range(len(values)):
        for at in range(starts[node], starts[node + 1]):
            second = members[at]
            for across in range(starts[second], starts[second + 1]):
                third = members[across]
                side = tie_to[third]
                if side >= 0:
                    counts[node] += 1
                    counts[second] += 1
                    counts[third] += 1
                    if cap:
                        sums[at] = min(sums[at] + values[third], cap)
                        sums[side] = min(sums[side] + values[second], cap)
                        sums[across] = min(sums[across] + values[node], cap)
            tie_to[second] = at
        for at in range(starts[node], starts[node + 1]):
            tie_to[members[at]] = -1
    return counts, sums
