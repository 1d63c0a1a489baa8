"""Sorted adjacency lists, and the ways to build them from ties."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Bools, Ints
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import prefetch


class Adjacency(NamedTuple):
    """One sorted list for each row: row r's is ``members[starts[r]:starts[r + 1]]``."""

    starts: Ints
    members: Ints

    def block(self, start: int, stop: int) -> Adjacency:
        """The lists of rows ``start`` to ``stop`` alone."""
        starts = self.starts[start : stop + 1]
        return Adjacency(starts - starts[0], self.members[starts[0] : starts[-1]])

    def keeping(self, kept: Bools) -> Adjacency:
        """The lists with only those members whose entry of ``kept`` is true."""
        if kept.all():
            return self
        return Adjacency(np.append(0, np.cumsum(kept))[self.starts], self.members[kept])

    def rows(self) -> Ints:
        """The row of each member."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def sums(self, values: Ints) -> Ints:
        """Add up, for each row, the values that stand beside its members."""
        totals = np.zeros(len(values) + 1, dtype=np.int64)
        np.cumsum(values, out=totals[1:])
        return np.diff(totals[self.starts])


def adjacency(size: int, rows: Ints, columns: Ints) -> Adjacency:
    """Gather (row, column) pairs into ``size`` sorted lists."""
    keys = rows.astype(np.int64)
    keys <<= 32
    keys |= columns
    return _sorted_lists(range(size), keys)


def neighbours(size: int, low: Ints, high: Ints) -> Adjacency:
    """List each tie under both of its endpoints."""
    return ranked_neighbours(np.arange(size, dtype=np.int32), low, high)


def ranked_neighbours(ranks: Ints, low: Ints, high: Ints, rows: range | None = None) -> Adjacency:
    """Rename the nodes by rank, and list each tie under both of its endpoints, if in ``rows``."""
    return _ranked_lists(ranks, low, high, rows, both_ways=True)


def lower_neighbours(ranks: Ints, low: Ints, high: Ints, rows: range | None = None) -> Adjacency:
    """Rename the nodes by rank, and list each tie under its higher endpoint, if in ``rows``."""
    return _ranked_lists(ranks, low, high, rows, both_ways=False)


def degree_ranks(size: int, low: Ints, high: Ints) -> Ints:
    """Rank the nodes from the highest degree down."""
    ranks = np.empty(size, dtype=np.int32)
    ranks[np.argsort(-_degrees(size, low, high))] = np.arange(size)
    return ranks


@kernel
def prefetch_lists(starts: Ints, members: Ints, at: int) -> None:
    """Ask for the lists of the members that come next, which lie anywhere in memory."""
    last = len(members) - 1
    prefetch(starts, members[min(at + 16, last)])
    prefetch(members, starts[members[min(at + 8, last)]])


def _ranked_lists(
    ranks: Ints, low: Ints, high: Ints, rows: range | None, both_ways: bool
) -> Adjacency:
    keys = np.empty((1 + both_ways, len(low)), dtype=np.int64)
    _fill_keys(ranks, low, high, keys)
    return _sorted_lists(rows or range(len(ranks)), keys.ravel())


def _sorted_lists(rows: range, keys: Ints) -> Adjacency:
    """Sort keys, each row << 32 | column, into the lists of those rows."""
    keys.sort()
    starts = np.searchsorted(keys, np.arange(rows.start, rows.stop + 1, dtype=np.int64) << 32)
    return Adjacency(starts, keys.astype(np.int32)).block(0, len(rows))


@kernel
def _fill_keys(ranks: Ints, low: Ints, high: Ints, keys: Ints) -> None:
    for tie in range(len(low)):
        first, second = np.int64(ranks[low[tie]]), np.int64(ranks[high[tie]])
        keys[-1, tie] = min(first, second) << 32 | max(first, second)
        keys[0, tie] = max(first, second) << 32 | min(first, second)


@kernel
def _degrees(size: int, low: Ints, high: Ints) -> Ints:
    degrees = np.zeros(size, dtype=np.int32)
    for tie in range(len(low)):
        degrees[low[tie]] += 1
        degrees[high[tie]] += 1
    return degrees
