"""Loops over adjacency lists."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit

from hushgraph.arrays import Bools, Ints


class Lists(NamedTuple):
    """One sorted list for each row: row r's is ``members[starts[r]:starts[r + 1]]``."""

    starts: Ints
    members: Ints

    def block(self, start: int, stop: int) -> Lists:
        """The lists of rows ``start`` to ``stop`` alone."""
        starts = self.starts[start : stop + 1]
        return Lists(starts - starts[0], self.members[starts[0] : starts[-1]])

    def keeping(self, kept: Bools) -> Lists:
        """The lists with only those members whose entry of ``kept`` is true."""
        if kept.all():
            return self
        return Lists(np.append(0, np.cumsum(kept))[self.starts], self.members[kept])

    def sums(self, values: Ints) -> Ints:
        """Add up, for each row, the values that stand beside its members."""
        totals = np.zeros(len(values) + 1, dtype=np.int64)
        np.cumsum(values, out=totals[1:])
        return np.diff(totals[self.starts])


def adjacency(size: int, rows: Ints, columns: Ints) -> Lists:
    """Gather (row, column) pairs into ``size`` sorted lists."""
    keys = rows.astype(np.int64)
    keys <<= 32
    keys |= columns
    keys.sort()
    starts = np.searchsorted(keys, np.arange(size + 1, dtype=np.int64) << 32)
    return Lists(starts, keys.astype(np.int32))


def neighbours(size: int, low: Ints, high: Ints) -> Lists:
    """List each tie under both of its endpoints."""
    return adjacency(size, np.concatenate([low, high]), np.concatenate([high, low]))


def lower_neighbours(ranks: Ints, low: Ints, high: Ints) -> Lists:
    """Rename the nodes by rank, and list each tie under its higher endpoint."""
    first, second = ranks[low], ranks[high]
    return adjacency(len(ranks), np.maximum(first, second), np.minimum(first, second))


def degree_ranks(size: int, low: Ints, high: Ints) -> Ints:
    """Rank the nodes from the highest degree down."""
    degrees = np.bincount(low, minlength=size) + np.bincount(high, minlength=size)
    ranks = np.empty(size, dtype=np.int32)
    ranks[np.argsort(-degrees, kind="stable")] = np.arange(size)
    return ranks


def count_triangles(size: int, low: Ints, high: Ints) -> int:
    """Count exactly the triangles among distinct ties."""
    # With hubs ranked first, no list is longer than √(2m).
    return int(_closed_pairs(*lower_neighbours(degree_ranks(size, low, high), low, high)))


@njit(cache=True, nogil=True)
def _closed_pairs(starts: Ints, members: Ints) -> int:
    size = len(starts) - 1
    marked = np.zeros(size, dtype=np.uint8)
    total = 0
    for node in range(size):
        own = members[starts[node] : starts[node + 1]]
        for member in own:
            for at in range(starts[member], starts[member + 1]):
                total += marked[members[at]]
            marked[member] = 1
        for member in own:
            marked[member] = 0
    return total


def most_common_neighbours(size: int, low: Ints, high: Ints) -> int:
    """The most neighbours that any two nodes share, whether they are tied or not."""
    ranks = degree_ranks(size, low, high)
    return int(_largest_overlap(*neighbours(size, ranks[low], ranks[high])))


@njit(cache=True, nogil=True)
def _largest_overlap(starts: Ints, members: Ints) -> int:
    size = len(starts) - 1
    # Counts for a node lie above its base, so that earlier nodes' counts need no clearing.
    counts = np.zeros(size, dtype=np.uint32)
    best = 0
    for node in range(size):
        base = starts[node]
        if starts[node + 1] - base <= best:
            break  # the degrees only fall from here
        for middle in members[base : starts[node + 1]]:
            for other in members[starts[middle] : starts[middle + 1]]:
                if other >= node:
                    break
                counts[other] = max(counts[other], base) + 1
                best = max(best, counts[other] - base)
    return best
