"""Add random multiples of e_low − e_high to the columns of an n × WIDTH array of sums."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Bytes, Ints, Words
from hushgraph.kernels.compiling import inlined_kernel, kernel

WIDTH = 64
LEVELS = 1 << 15


@kernel
def add_signs(sums: Ints, low: Ints, high: Ints, size: int, bits: Words) -> None:
    """Give each tie ±size in every column, by its word of bits."""
    # Each byte of a node's lanes counts its plus signs in one column, for up to 255 ties.
    lanes, counts = np.zeros((len(sums), 8), np.uint64), np.zeros(len(sums), np.uint8)
    ones = lanes.view(np.uint8)
    for tie in range(len(low)):
        for node, word in ((np.uint64(low[tie]), bits[tie]), (np.uint64(high[tie]), ~bits[tie])):
            for shift in range(8):
                lanes[node, shift] += (word >> np.uint64(shift)) & np.uint64(0x0101010101010101)
            counts[node] += 1
            if counts[node] == 255:
                _flush(sums[node], ones[node], 255, size)
                counts[node] = 0
    for row in range(len(sums)):
        _flush(sums[row], ones[row], counts[row], size)


@kernel
def _flush(sums: Ints, ones: Bytes, count: int, size: int) -> None:
    for column in range(len(sums)):
        sums[column] += size * (2 * np.int64(ones[column]) - count)
        ones[column] = 0


@kernel
def add_thinned(
    sums: Ints, low: Ints, high: Ints, size: int, levels: Ints, draws: NDArray[np.uint16]
) -> None:
    """Give each tie ±size in each column with probability level/LEVELS, by one draw each."""
    # A loop to the constant WIDTH would be unrolled, and then not be vectorised.
    width, step = sums.shape[1], np.int32(size)
    for tie in range(len(low)):
        first, second, level = sums[low[tie]], sums[high[tie]], np.int32(levels[tie])
        own = draws[width * tie :]
        for column in range(width):
            value = _coefficient(own[column], level, step)
            first[column] += value
            second[column] -= value


@kernel
def add_sampled(
    sums: Ints,
    low: Ints,
    high: Ints,
    size: int,
    levels: Ints,
    draws: NDArray[np.uint16],
    gaps: Ints,
    place: int,
) -> int:
    """Do as `add_thinned`, but only at the places that the gaps reach. Return the last.

    Place p is column p % WIDTH of tie p // WIDTH.
    """
    for at in range(len(gaps)):
        place += gaps[at]
        tie, column = np.uint64(place) // np.uint64(WIDTH), np.uint64(place) % np.uint64(WIDTH)
        if tie >= len(low):
            break
        value = _coefficient(draws[at], np.int32(levels[tie]), np.int32(size))
        sums[np.uint64(low[tie]), column] += value
        sums[np.uint64(high[tie]), column] -= value
    return place


@inlined_kernel
def _coefficient(draw: np.uint16, level: np.int32, step: np.int32) -> np.int32:
    sign = np.int32(2 * np.int32(draw & 1) - 1)
    return np.int32(np.int32(np.int32(draw >> 1) < level) * sign * step)
