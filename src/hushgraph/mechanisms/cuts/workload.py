"""A list of sets that is known before any noise is drawn."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hushgraph.arrays import Ints, Words
from hushgraph.graph.model import Graph
from hushgraph.system.memory import require_memory

_MOST_COMPARISONS = 4 * 10**9


def memberships(size: int, sets: Sequence[Ints]) -> Words:
    """Pack, for each node, which of the sets it is in."""
    width = len(sets) // 64 + 1
    require_memory(
        f"A list of {len(sets):,} sets",
        size,
        lambda nodes: 32 * width * nodes,
        "Ask fewer at once.",
    )
    rows = np.zeros((size, width), dtype=np.uint64)
    for index, nodes in enumerate(sets):
        rows[nodes, index >> 6] |= np.uint64(1 << (index & 63))
    return rows


def atoms(rows: Words) -> tuple[Words, Ints]:
    """Merge the nodes that are in the same sets. Give each atom's row, and each node's atom."""
    keys = rows.view(f"V{8 * rows.shape[1]}").ravel()
    _, firsts, atom_of = np.unique(keys, return_index=True, return_inverse=True)
    return rows[firsts], atom_of


def most_crossed(rows: Words) -> int:
    """The largest number of the sets that one pair of nodes crosses, whether it is a tie or not.

    Where comparing the pairs would take more than seconds, it is a bound from above.
    """
    from hushgraph.kernels.memberships import widest_distance

    distinct = atoms(rows)[0]
    counts = np.bitwise_count(distinct).sum(axis=1, dtype=np.int64)
    order = np.argsort(-counts)
    varying = np.bitwise_or.reduce(distinct) & ~np.bitwise_and.reduce(distinct)
    limit = int(np.bitwise_count(varying).sum())
    return int(widest_distance(distinct[order], counts[order], limit, _MOST_COMPARISONS))


def true_cuts(graph: Graph, rows: Words, steps: Ints) -> Ints:
    """The exact cut of each set, padded with zeros to whole words. Not for publication."""
    from hushgraph.kernels.memberships import crossing_sums

    return crossing_sums(rows, graph.low, graph.high, steps)
