"""Triangles by the nodes and the ties that they hold. Each tie is listed under its higher end."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.kernels.compiling import kernel


@kernel
def count_by_tie(starts: Ints, members: Ints, counts: Ints, nodes: tuple[int, int]) -> None:
    """Add each triangle whose highest node is in the range to the counts of its three ties."""
    tie_to = np.full(len(starts) - 1, -1, dtype=np.int32)
    for node in range(*nodes):
        for at in range(starts[node], starts[node + 1]):
            for far in range(starts[members[at]], starts[members[at] + 1]):
                closing = tie_to[members[far]]
                if closing >= 0:
                    counts[at] += 1
                    counts[far] += 1
                    counts[closing] += 1
            tie_to[members[at]] = at
        tie_to[members[starts[node] : starts[node + 1]]] = -1


@kernel
def count_by_leader(
    starts: Ints, members: Ints, standing: Ints, led: Ints, nodes: tuple[int, int]
) -> None:
    """Add each such triangle to ``led``, at the least of its nodes' standings."""
    marked = np.full(len(starts) - 1, -1, dtype=np.int32)
    for node in range(*nodes):
        for at in range(starts[node], starts[node + 1]):
            leader = min(standing[node], standing[members[at]])
            for far in range(starts[members[at]], starts[members[at] + 1]):
                third = marked[members[far]]
                if third >= 0:
                    led[min(leader, third)] += 1
            marked[members[at]] = standing[members[at]]
        marked[members[starts[node] : starts[node + 1]]] = -1


@kernel
def list_triangles(starts: Ints, members: Ints, count: int) -> Ints:
    """The three nodes of each of the ``count`` triangles."""
    marked = np.zeros(len(starts) - 1, dtype=np.bool_)
    found, filled = np.empty((count, 3), dtype=np.int32), 0
    for node in range(len(starts) - 1):
        for at in range(starts[node], starts[node + 1]):
            for far in range(starts[members[at]], starts[members[at] + 1]):
                if marked[members[far]]:
                    found[filled, 0], found[filled, 1] = node, members[at]
                    found[filled, 2] = members[far]
                    filled += 1
            marked[members[at]] = True
        marked[members[starts[node] : starts[node + 1]]] = False
    return found
