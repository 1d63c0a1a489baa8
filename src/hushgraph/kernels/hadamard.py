"""The Walsh–Hadamard transform, which turns a convolution under XOR into a product."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels.bitmatrix import aligned_words
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import popcount
from hushgraph.kernels.vectors import butterfly, load, store, store_scaled

_ROWS_A_PRODUCT = 4096


def hadamard(values: NDArray[Any]) -> None:
    """Apply the unscaled transform in place, along the first axis, whose length is a power of 2.

    It only adds and subtracts, in a fixed order, so every machine gets the same result.
    """
    flat = values.reshape(-1)
    span = len(flat) // len(values)
    for cache in (1 << 15, 1 << 18, 1 << 22, flat.nbytes):
        block = span
        while 2 * block * flat.itemsize <= min(cache, flat.nbytes):
            block *= min(4, len(flat) // block)
        _butterflies(flat, span, block)
        span = block


@kernel
def _butterflies(values: NDArray[Any], first_span: int, block: int) -> None:
    """Do the stages from a span on, two at a time, in one block after another."""
    step = 64 // values.itemsize
    for left in range(0, len(values), block):
        span = first_span
        while 4 * span <= block:
            for start in range(left, left + block, 4 * span):
                if span % step:
                    for at in range(start, start + span):
                        i, gap = np.uint64(at), np.uint64(span)
                        j, k, m = i + gap, i + gap + gap, i + gap + gap + gap
                        p, q = values[i] + values[j], values[i] - values[j]
                        r, s = values[k] + values[m], values[k] - values[m]
                        values[i], values[j], values[k], values[m] = p + r, q + s, p - r, q - s
                    continue
                for at in range(start, start + span, step):
                    a, b = butterfly(values, load(values, at), load(values, at + span))
                    c, d = load(values, at + 2 * span), load(values, at + 3 * span)
                    c, d = butterfly(values, c, d)
                    (a, c), (b, d) = butterfly(values, a, c), butterfly(values, b, d)
                    store(values, at, a)
                    store(values, at + span, b)
                    store(values, at + 2 * span, c)
                    store(values, at + 3 * span, d)
            span *= 4
        if span < block:
            lower, upper = values[left : left + span], values[left + span : left + block]
            for at in range(span):
                lower[at], upper[at] = lower[at] + upper[at], lower[at] - upper[at]


def group_sums(spectrum: NDArray[Any], hashes: Ints, group_of: Ints, count: int) -> Floats:
    """For each two groups, sum the values at a hash of the one XOR a hash of the other.

    ``spectrum`` is the transform of the M values. With F_a that of group a's hashes, the sum is
    Σ spectrum·F_a·F_b / M, a product of matrices. F is made for a block of frequencies at a time.
    The product is in single precision, and errs by a thousandth or less of what noise in the values
    adds to the sum.
    """
    sizes, lanes = np.bincount(group_of, minlength=count), -(-count // 8) * 8
    kind = np.int16 if sizes.max() < 1 << 15 else np.int32
    height = min(1 << (max(8 * len(hashes), 1 << 18) // lanes).bit_length() - 1, len(spectrum))
    block = aligned_words(height, lanes * kind().itemsize // 8).view(kind)
    scaled = np.empty((min(height, _ROWS_A_PRODUCT), lanes), dtype=np.float32)
    places = hashes % height * np.int64(lanes) + group_of
    order = np.argsort(places)
    places, hashes, sums = places[order], hashes[order], np.zeros((lanes, lanes))
    for first in range(0, len(spectrum), height):
        block[:] = 0
        _add_signs(hashes, places, first, block.reshape(-1))
        hadamard(block)
        block[0] *= first > 0  # frequency 0 would drown the others, and is added below
        for top in range(0, height, len(scaled)):
            split = _scale_rows(block[top:], spectrum[first + top :], scaled)
            sums += scaled[:split].T @ scaled[:split]
            sums -= scaled[split:].T @ scaled[split:]
    return (sums[:count, :count] + float(spectrum[0]) * np.outer(sizes, sizes)) / len(spectrum)


@kernel
def _add_signs(hashes: Ints, places: Ints, frequency: int, block: NDArray[Any]) -> None:
    for at in range(len(hashes)):
        block[np.uint64(places[at])] += 1 - 2 * (popcount(np.uint64(hashes[at] & frequency)) & 1)


@kernel
def _scale_rows(rows: NDArray[Any], weights: NDArray[Any], scaled: NDArray[np.float32]) -> int:
    """Multiply rows by the roots of their weights' sizes. Counts the positive, which come first.

    A matrix times its own transpose takes half the work of another product.
    """
    positive, lanes = 0, rows.shape[1]
    for index in range(len(scaled)):
        is_positive, root = weights[index] > 0, np.sqrt(np.float32(abs(weights[index])))
        place = positive + (1 - is_positive) * (len(scaled) - 1 - index)
        for lane in range(0, lanes, 8):
            store_scaled(scaled, place * lanes + lane, rows, index * lanes + lane, root)
        positive += is_positive
    return positive
