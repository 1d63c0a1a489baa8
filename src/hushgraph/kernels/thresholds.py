"""Compare many numbers with one threshold, and pack the outcomes as bits."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Bytes, Words
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import compare_bytes, popcount


@kernel
def compare_leading(first: Bytes, leading: int, below: Words, level: Words) -> int:
    """Mark the bytes that are below ``leading``, and those level with it. Counts the level ones."""
    count = 0
    for word in range(len(below)):
        below[word], level[word] = compare_bytes(first, 64 * word, np.uint8(leading))
        count += popcount(level[word])
    return count


@kernel
def compare_trailing(rest: Words, trailing: int, below: Words, level: Words) -> None:
    """Settle each level bit in turn, by the top 56 bits of the next of ``rest``."""
    at = 0
    for word in range(len(below)):
        left = level[word]
        while left:
            others = left & (left - np.uint64(1))
            below[word] |= (left ^ others) * np.uint64(
                np.int64(rest[at] >> np.uint64(8)) < trailing
            )
            left, at = others, at + 1
