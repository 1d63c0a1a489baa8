"""Sums of the values that pairs of nodes hold, in a flat lower triangle or in hashed buckets.

Every list of nodes is sorted and distinct.
"""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Ints, Words
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import popcount


@kernel
def row_start(row: int) -> int:
    """Where a row begins in a packed triangle, whose row r takes ⌈r/64⌉ words."""
    full, rest = (row - 1) >> 6, (row - 1) & 63
    return (32 * full + rest) * (full + 1)


@kernel
def lower_bit_sums(words: Words, rows: Ints, columns: Ints) -> Ints:
    """For each of the rows of a packed triangle, count its set bits in the columns before it."""
    places, masks = np.empty(len(columns), np.int64), np.zeros(len(columns), np.uint64)
    used = 0
    for column in columns:
        if used == 0 or places[used - 1] != column >> 6:
            places[used] = column >> 6
            used += 1
        masks[used - 1] |= np.uint64(1) << np.uint64(column & 63)
    sums = np.zeros(len(rows), np.int64)
    reach = 0
    for index, row in enumerate(rows):
        while reach < used and 64 * places[reach] < row:
            reach += 1
        own, total = words[row_start(row) :], 0
        for at in range(reach):
            total += popcount(own[np.uint64(places[at])] & masks[at])
        sums[index] = total
    return sums


@kernel
def lower_value_sums(values: Ints, rows: Ints, columns: Ints) -> Ints:
    """For each of the rows of a flat triangle, sum its values in the columns before it."""
    sums = np.zeros(len(rows), np.int64)
    reach = 0
    for index, row in enumerate(rows):
        while reach < len(columns) and columns[reach] < row:
            reach += 1
        own, total = values[row * (row - 1) // 2 :], 0
        for at in range(reach):
            total += own[np.uint64(columns[at])]
        sums[index] = total
    return sums


@kernel
def value_row_sums(values: Ints, size: int) -> Ints:
    """Sum each node's pairs in a flat triangle, in its row and in its column."""
    sums = np.zeros(size, np.int64)
    for row in range(size):
        own, total = values[row * (row - 1) // 2 :], 0
        for column in range(row):
            sums[column] += own[column]
            total += own[column]
        sums[row] += total
    return sums


@kernel
def bucket_bit_sums(words: Words, rows: Ints, columns: Ints) -> Ints:
    """For each hash in ``rows``, count the set bits at its XOR with each hash in ``columns``."""
    sums = np.zeros(len(rows), np.int64)
    for index, row in enumerate(rows):
        total = np.uint64(0)
        for column in columns:
            bucket = np.uint64(row ^ column)
            total += (words[bucket >> np.uint64(6)] >> (bucket & np.uint64(63))) & np.uint64(1)
        sums[index] = total
    return sums


@kernel
def bucket_value_sums(values: Ints, rows: Ints, columns: Ints) -> Ints:
    """For each hash in ``rows``, sum the values at its XOR with each hash in ``columns``."""
    sums = np.zeros(len(rows), np.int64)
    for index, row in enumerate(rows):
        total = 0
        for column in columns:
            total += values[np.uint64(row ^ column)]
        sums[index] = total
    return sums


@kernel
def mark_buckets(words: Words, hashes: Ints, low: Ints, high: Ints) -> None:
    """Set the bit of each tie's bucket."""
    for tie in range(len(low)):
        bucket = hashes[low[tie]] ^ hashes[high[tie]]
        words[bucket >> 6] |= np.uint64(1) << np.uint64(bucket & 63)
