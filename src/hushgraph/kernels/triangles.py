"""Exact counts of triangles and of common neighbours.

The nodes of highest degree are compared as rows of bits, as far as those rows are dense, and the
others by their lists. A few always take the first way, so that any graph compiles both.
"""

from __future__ import annotations

import itertools
from functools import partial

import numpy as np

from hushgraph.arrays import Ints, Words
from hushgraph.kernels.bitmatrix import aligned_words, pair_overlaps, row_words, toggle
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.sparse import (
    Adjacency,
    degree_ranks,
    lower_neighbours,
    prefetch_lists,
    ranked_neighbours,
)
from hushgraph.system.workers import THREADS, Workers

# Rows of bits are faster than lists, for each of the two counts, from one set bit in so many.
_DENSE_FOR_TRIANGLES, _DENSE_FOR_OVERLAPS = 6, 16
_LEAST_HUBS = 16
_LEAST_ROWS_A_TASK, _LEAST_WORDS_A_TASK = 64, 1 << 20  # less is not worth a thread


def count_triangles(size: int, low: Ints, high: Ints, workers: Workers = THREADS) -> int:
    """Count exactly the triangles among distinct ties."""
    # With hubs ranked first, no list is longer than √(2m).
    lists = lower_neighbours(degree_ranks(size, low, high), low, high)
    is_dense = 2 * _DENSE_FOR_TRIANGLES * lists.starts >= np.arange(size + 1) ** 2
    rows, blocks, ranges = _split(lists, np.flatnonzero(is_dense)[-1], None, workers)
    among_hubs = sum(workers.run(partial(_closed_bits, rows), blocks, "Counting"))
    return among_hubs + sum(workers.run(partial(_closed_pairs, *lists), ranges, "Counting"))


def _split(
    lists: Adjacency, hubs: int | np.intp, columns: int | None, workers: Workers
) -> tuple[Words, list[slice], list[tuple[int, int]]]:
    """Pack the first lists as rows of bits, by default square. Give their tasks and the others'."""
    hubs = min(max(int(hubs), _LEAST_HUBS), len(lists.starts) - 1)
    rows = aligned_words(hubs, row_words(columns or hubs))
    toggle(rows, *lists)
    ranges = [(max(first, hubs), max(stop, hubs)) for first, stop in row_ranges(lists, workers)]
    step = max(_LEAST_ROWS_A_TASK, _LEAST_WORDS_A_TASK // max(rows.size, 1))
    return rows, [slice(first, first + step) for first in range(0, hubs, step)], ranges


def row_ranges(lists: Adjacency, workers: Workers) -> list[tuple[int, int]]:
    """Cut the rows into ranges of about as many members each."""
    count = max(len(lists.members) // 500_000, workers.threads if workers.is_remote else 1)
    shares = np.linspace(0, len(lists.members), count + 1)
    cuts = np.searchsorted(lists.starts, shares[1:-1]).tolist()
    return list(itertools.pairwise([0, *cuts, len(lists.starts) - 1]))


def _closed_bits(rows: Words, block: slice) -> int:
    own, others = rows[block], rows[: block.stop]
    tied = np.unpackbits(own.view(np.uint8), axis=1, count=len(others), bitorder="little")
    return int((pair_overlaps(own, others) * tied).sum())


@kernel
def _closed_pairs(starts: Ints, members: Ints, nodes: tuple[int, int]) -> int:
    size = len(starts) - 1
    marked = np.zeros(size, dtype=np.uint8)
    total = 0
    for node in range(*nodes):
        own = members[starts[node] : starts[node + 1]]
        for at in range(starts[node], starts[node + 1]):
            prefetch_lists(starts, members, at)
            theirs = members[starts[members[at]] : starts[members[at] + 1]]
            for place in range(len(theirs)):
                total += marked[theirs[place]]
            marked[members[at]] = 1
        for member in own:
            marked[member] = 0
    return total


def most_common_neighbours(size: int, low: Ints, high: Ints, workers: Workers = THREADS) -> int:
    """The most neighbours that any two nodes share, whether they are tied or not."""
    if not len(low):
        return 0
    lists = ranked_neighbours(degree_ranks(size, low, high), low, high)
    hubs = np.count_nonzero(_DENSE_FOR_OVERLAPS * np.diff(lists.starts) >= size)
    rows, blocks, ranges = _split(lists, hubs, size, workers)
    # The hubs usually hold the answer, and then spare the other nodes their search.
    among_hubs = max(workers.run(partial(_most_shared_bits, rows), blocks, "Bounding the noise"))
    search = partial(_largest_overlap, *lists, among_hubs)
    return max(workers.run(search, ranges, "Bounding the noise"))


def _most_shared_bits(rows: Words, block: slice) -> int:
    overlaps = pair_overlaps(rows[block], rows[: block.stop])
    np.fill_diagonal(overlaps[:, block.start :], 0)
    return int(overlaps.max())


@kernel
def _largest_overlap(starts: Ints, members: Ints, best: int, nodes: tuple[int, int]) -> int:
    size = len(starts) - 1
    # Counts for a node lie above its base, so that earlier nodes' counts need no clearing.
    counts = np.zeros(size, dtype=np.uint32)
    for node in range(*nodes):
        base = starts[node]
        if starts[node + 1] - base <= best:
            break  # the degrees only fall from here
        for at in range(base, starts[node + 1]):
            prefetch_lists(starts, members, at)
            for other in members[starts[members[at]] : starts[members[at] + 1]]:
                if other >= node:
                    break
                counts[other] = max(counts[other], base) + 1
                best = max(best, counts[other] - base)
    return best
