"""Loops over adjacency lists."""

from __future__ import annotations

import itertools
from functools import partial
from typing import NamedTuple

import numpy as np
from numba import njit

from hushgraph.arrays import Bools, Ints
from hushgraph.kernels.intrinsics import prefetch
from hushgraph.tasks import run_tasks, task_count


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
    return _sorted_lists(size, keys)


def neighbours(size: int, low: Ints, high: Ints) -> Lists:
    """List each tie under both of its endpoints."""
    return _ranked_lists(np.arange(size, dtype=np.int32), low, high, both_ways=True)


def lower_neighbours(ranks: Ints, low: Ints, high: Ints) -> Lists:
    """Rename the nodes by rank, and list each tie under its higher endpoint."""
    return _ranked_lists(ranks, low, high, both_ways=False)


def degree_ranks(size: int, low: Ints, high: Ints) -> Ints:
    """Rank the nodes from the highest degree down."""
    ranks = np.empty(size, dtype=np.int32)
    ranks[np.argsort(-_degrees(size, low, high))] = np.arange(size)
    return ranks


def _ranked_lists(ranks: Ints, low: Ints, high: Ints, both_ways: bool) -> Lists:
    keys = np.empty((1 + both_ways, len(low)), dtype=np.int64)
    _fill_keys(ranks, low, high, keys)
    return _sorted_lists(len(ranks), keys.ravel())


def _sorted_lists(size: int, keys: Ints) -> Lists:
    """Sort keys, each row << 32 | column, into lists."""
    keys.sort()
    starts = np.searchsorted(keys, np.arange(size + 1, dtype=np.int64) << 32)
    return Lists(starts, keys.astype(np.int32))


@njit(cache=True, nogil=True)
def _fill_keys(ranks: Ints, low: Ints, high: Ints, keys: Ints) -> None:
    for tie in range(len(low)):
        first, second = np.int64(ranks[low[tie]]), np.int64(ranks[high[tie]])
        keys[-1, tie] = min(first, second) << 32 | max(first, second)
        keys[0, tie] = max(first, second) << 32 | min(first, second)


@njit(cache=True, nogil=True)
def _degrees(size: int, low: Ints, high: Ints) -> Ints:
    degrees = np.zeros(size, dtype=np.int32)
    for tie in range(len(low)):
        degrees[low[tie]] += 1
        degrees[high[tie]] += 1
    return degrees


def count_triangles(size: int, low: Ints, high: Ints) -> int:
    """Count exactly the triangles among distinct ties."""
    # With hubs ranked first, no list is longer than √(2m).
    lists = lower_neighbours(degree_ranks(size, low, high), low, high)
    return sum(run_tasks(partial(_closed_pairs, *lists), _ranges(lists), "Counting"))


def _ranges(lists: Lists) -> list[tuple[int, int]]:
    """Cut the rows into ranges of about as many members each."""
    shares = np.linspace(0, len(lists.members), task_count(len(lists.members) / 500_000) + 1)
    cuts = np.searchsorted(lists.starts, shares[1:-1]).tolist()
    return list(itertools.pairwise([0, *cuts, len(lists.starts) - 1]))


@njit(cache=True, nogil=True)
def _closed_pairs(starts: Ints, members: Ints, nodes: tuple[int, int]) -> int:
    size = len(starts) - 1
    marked = np.zeros(size, dtype=np.uint8)
    total = 0
    for node in range(*nodes):
        own = members[starts[node] : starts[node + 1]]
        for at in range(starts[node], starts[node + 1]):
            _prefetch_ahead(starts, members, at)
            theirs = members[starts[members[at]] : starts[members[at] + 1]]
            for place in range(len(theirs)):
                total += marked[theirs[place]]
            marked[members[at]] = 1
        for member in own:
            marked[member] = 0
    return total


def most_common_neighbours(size: int, low: Ints, high: Ints) -> int:
    """The most neighbours that any two nodes share, whether they are tied or not."""
    lists = _ranked_lists(degree_ranks(size, low, high), low, high, both_ways=True)
    # The hubs usually hold the answer, and then spare the other nodes their search.
    among_hubs = _largest_overlap(*lists, 0, (0, min(size, 16)))
    search = partial(_largest_overlap, *lists, among_hubs)
    return max(run_tasks(search, _ranges(lists), "Bounding the noise"))


@njit(cache=True, nogil=True)
def _largest_overlap(starts: Ints, members: Ints, best: int, nodes: tuple[int, int]) -> int:
    size = len(starts) - 1
    # Counts for a node lie above its base, so that earlier nodes' counts need no clearing.
    counts = np.zeros(size, dtype=np.uint32)
    for node in range(*nodes):
        base = starts[node]
        if starts[node + 1] - base <= best:
            break  # the degrees only fall from here
        for at in range(base, starts[node + 1]):
            _prefetch_ahead(starts, members, at)
            for other in members[starts[members[at]] : starts[members[at] + 1]]:
                if other >= node:
                    break
                counts[other] = max(counts[other], base) + 1
                best = max(best, counts[other] - base)
    return best


@njit(cache=True, nogil=True)
def _prefetch_ahead(starts: Ints, members: Ints, at: int) -> None:
    """Ask for the lists of the members that come next, which lie anywhere in memory."""
    last = len(members) - 1
    prefetch(starts, members[min(at + 16, last)])
    prefetch(members, starts[members[min(at + 8, last)]])
