"""Triangles by the nodes and the ties that they hold. Each tie is listed under its higher end."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Bytes, Ints
from hushgraph.kernels.compiling import inlined_kernel, kernel
from hushgraph.kernels.sparse import degree_ranks, lower_neighbours, prefetch_lists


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


@kernel
def count_by_tie(starts: Ints, members: Ints, counts: Ints, nodes: tuple[int, int]) -> None:
    """Add each triangle whose highest node is in the range to the counts of its three ties."""
    marked, closing = _scratch(starts)
    tie_to = np.empty(len(marked), dtype=np.int32)
    for node in range(*nodes):
        for at in range(starts[node], starts[node + 1]):
            found = _close(starts, members, at, marked, closing)
            counts[at] += found
            for index in range(found):
                counts[closing[index]] += 1
                counts[tie_to[members[closing[index]]]] += 1
            marked[members[at]], tie_to[members[at]] = 1, at
        _unmark(starts, members, node, marked)


@kernel
def count_by_leader(
    starts: Ints, members: Ints, standing: Ints, led: Ints, nodes: tuple[int, int]
) -> None:
    """Add each such triangle to ``led``, at the least of its nodes' standings."""
    marked, closing = _scratch(starts)
    for node in range(*nodes):
        for at in range(starts[node], starts[node + 1]):
            leader = min(standing[node], standing[members[at]])
            for index in range(_close(starts, members, at, marked, closing)):
                led[min(leader, standing[members[closing[index]]])] += 1
            marked[members[at]] = 1
        _unmark(starts, members, node, marked)


@kernel
def list_triangles(starts: Ints, members: Ints, count: int) -> Ints:
    """The three nodes of each of the ``count`` triangles."""
    marked, closing = _scratch(starts)
    found, filled = np.empty((count, 3), dtype=np.int32), 0
    for node in range(len(marked)):
        for at in range(starts[node], starts[node + 1]):
            for index in range(_close(starts, members, at, marked, closing)):
                found[filled, 0], found[filled, 1] = node, members[at]
                found[filled, 2] = members[closing[index]]
                filled += 1
            marked[members[at]] = 1
        _unmark(starts, members, node, marked)
    return found


@inlined_kernel
def _scratch(starts: Ints) -> tuple[Bytes, Ints]:
    return np.zeros(len(starts) - 1, dtype=np.uint8), np.empty(len(starts), dtype=np.int64)


@inlined_kernel
def _close(starts: Ints, members: Ints, at: int, marked: Bytes, closing: Ints) -> int:
    """Put in ``closing`` the ties from the member ``at`` to marked nodes, and say how many."""
    prefetch_lists(starts, members, at)
    found = np.uint64(0)
    # No branch here, which would often be mispredicted. Unsigned indices need no check of sign.
    for far in range(np.uint64(starts[members[at]]), np.uint64(starts[members[at] + 1])):
        closing[found] = far
        found += marked[np.uint32(members[far])]
    return int(np.int64(found))


@inlined_kernel
def _unmark(starts: Ints, members: Ints, node: int, marked: Bytes) -> None:
    for at in range(starts[node], starts[node + 1]):
        marked[members[at]] = 0
