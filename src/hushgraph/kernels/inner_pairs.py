"""The sampled pairs inside each of a block's lists. A pair's key is later << 32 | earlier."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Bools, Bytes, Ints
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import prefetch
from hushgraph.kernels.sampling import partner_class


@kernel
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


@kernel
def add_runs(counts: Bytes, lengths: Ints, sums: Ints) -> None:
    """Add up consecutive runs of the given lengths."""
    at = 0
    for index, length in enumerate(lengths):
        run, total = counts[at : at + length], 0
        for place in range(length):
            total += run[place]
        sums[index] = total
        at += length


@kernel
def toggle_listed(starts: Ints, members: Ints, keys: Ints, lengths: Ints, bits: Bools) -> None:
    """Invert the bit of each pair whose later node lists the earlier.

    The keys come in runs of the given lengths. A run is sorted, and has one later node.
    """
    # The lists lie far apart in memory, so all are asked for before any is read.
    spans = np.zeros((len(lengths), 2), dtype=np.int64)
    at = 0
    for index, length in enumerate(lengths):
        if length:
            spans[index, 0], spans[index, 1] = starts[keys[at] >> 32], starts[(keys[at] >> 32) + 1]
        at += length
    # A filter over the run turns away nearly every listed node without a search.
    seen_in = np.zeros(1 << 15, dtype=np.uint8)
    at = 0
    for index, length in enumerate(lengths):
        prefetch(members, spans[min(index + 8, len(lengths) - 1), 0])
        run, listed = keys[at : at + length], members[spans[index, 0] : spans[index, 1]]
        stamp = np.uint8(index)
        for place in range(length):
            seen_in[run[place] & 0x7FFF] = stamp
        for place in range(len(listed)):
            if seen_in[listed[place] & 0x7FFF] == stamp:
                key = run[0] >> 32 << 32 | listed[place]
                found = np.searchsorted(run, key)
                if found < length and run[found] == key:
                    bits[at + found] ^= True
        at += length
