"""The sampled pairs inside each of a block's lists. A pair's key is later << 32 | earlier."""

from __future__ import annotations

import numpy as np
from numba import njit

from hushgraph.arrays import Bools, Ints
from hushgraph.kernels.sampling import partner_class


@njit(cache=True, nogil=True)
def list_pairs(
    starts: Ints, members: Ints, strides: Ints, offsets: Ints, first: int, keys: Ints, pairs: Ints
) -> tuple[int, int]:
    """Pair each member, from index ``first`` on, with those before it, until ``keys`` is full.

    Writes each member's number of pairs. Returns the index to go on from, and the number of keys.
    """
    row = np.searchsorted(starts, first, side="right") - 1
    filled = 0
    for at in range(first, len(members)):
        while starts[row + 1] <= at:
            row += 1
        before = members[starts[row] : at]
        if filled + len(before) > len(keys):
            return at, filled
        later, target = np.int64(members[at]) << 32, keys[filled:]
        if strides[row] == 1:
            count = len(before)
            for index in range(count):
                target[index] = later | before[index]
        else:
            count, wanted = 0, partner_class(members[at], strides[row], offsets[row])
            for earlier in before:
                target[count] = later | earlier
                count += (earlier >> 3) % strides[row] == wanted
        pairs[at] = count
        filled += count
    return len(members), filled


@njit(cache=True, nogil=True)
def add_runs(bits: Bools, lengths: Ints, sums: Ints) -> None:
    """Count the true bits in consecutive runs of the given lengths."""
    at = 0
    for index, length in enumerate(lengths):
        run, total = bits[at : at + length], 0
        for place in range(length):
            total += run[place]
        sums[index] = total
        at += length


@njit(cache=True, nogil=True)
def toggle_listed(starts: Ints, members: Ints, keys: Ints, bits: Bools) -> None:
    """Invert the bit of each pair whose later node lists the earlier."""
    # A small filter over the later node's list turns away nearly all pairs without a search.
    seen_in = np.full(1 << 12, -1, dtype=np.int32)
    later, listed = -1, members[:0]
    for index, key in enumerate(keys):
        if key >> 32 != later:
            later = key >> 32
            listed = members[starts[later] : starts[later + 1]]
            for member in listed:
                seen_in[member & 0xFFF] = later
        earlier = key & 0xFFFFFFFF
        if seen_in[earlier & 0xFFF] == later:
            at = np.searchsorted(listed, earlier)
            bits[index] ^= at < len(listed) and listed[at] == earlier


@njit(cache=True, nogil=True)
def largest_classes(starts: Ints, members: Ints, strides: Ints) -> Ints:
    """The most members of each list that the sample can pair with one node."""
    largest = np.diff(starts)
    for row in np.flatnonzero((strides > 1) & (largest > 1)):
        classes = np.sort((members[starts[row] : starts[row + 1]] >> 3) % strides[row])
        largest[row] = (np.searchsorted(classes, classes, "right") - np.arange(len(classes))).max()
    return largest
