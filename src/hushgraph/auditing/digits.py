"""Ways to sort numbers into a few classes by their digits, and a test of two such histograms."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from hushgraph.arrays import Floats, Ints

CLASSES = 64


def _whole(values: Floats) -> Ints:
    return np.floor(np.fmin(np.fmax(values, -(2.0**62)), 2.0**62)).astype(np.int64)


def _special(values: Floats) -> Ints:
    """Tell apart NaN, the two infinities, the two zeros and the two signs."""
    kinds = np.signbit(values) + 2 * (values == 0) + 4 * np.isinf(values)
    return np.where(np.isnan(values), 6, kinds)


def _trailing_zeros(values: Floats) -> Ints:
    bits = values.view(np.int64) | 1 << 52
    return np.bitwise_count((bits & -bits) - 1).astype(np.int64)


def lowest_bit(values: Floats) -> Ints:
    """The power of two of the last set bit. A float sum is on the finer grid of its two terms."""
    return np.where(values == 0, 0, _trailing_zeros(values) + np.frexp(values)[1] - 53)


def _mantissa_end(values: Floats) -> Ints:
    """The last 3 bits of a double, and of a single."""
    bits = values.view(np.int64)
    return bits & 7 | bits >> 26 & 56


def _decimals(values: Floats) -> Ints:
    """The number of decimals up to 6, and the last of them."""
    classes = np.zeros(values.shape, dtype=np.int64)
    for places in range(6, 0, -1):
        scaled = values * 10**places
        ends = np.abs(scaled - np.rint(scaled)) < 1e-6
        classes[ends] = 10 * (places - 1) + _whole(scaled[ends] + 0.5) % 10
    return classes


DIGITS: dict[str, Callable[[Floats], Ints]] = {
    "sign or finiteness": _special,
    "parity": lambda values: _whole(values) & 1,
    "remainder mod 64": lambda values: _whole(values) & 63,
    "remainder mod 63": lambda values: _whole(values) % 63,
    "remainder mod 50": lambda values: _whole(values) % 50,
    "fractional part": lambda values: _whole(values * 32) & 31,
    "lowest set bit": lambda values: lowest_bit(values) % CLASSES,
    "trailing zero bits": _trailing_zeros,
    "last bits": _mantissa_end,
    "last decimal": _decimals,
}


def histograms(classes: Ints) -> Ints:
    """Count the classes in each column."""
    width = classes.shape[1]
    places = classes + CLASSES * np.arange(width)
    return np.bincount(places.ravel(), minlength=CLASSES * width).reshape(width, CLASSES)


def contrast(first: Ints, second: Ints) -> Floats:
    """How far two histograms of one size differ, in deviations: by χ², or in their worst class."""
    squares = (first - second) ** 2 / np.maximum(first + second, 1)
    used = np.count_nonzero(first + second, axis=-1)
    overall = np.sqrt(2 * squares.sum(axis=-1)) - np.sqrt(2 * used - 1)
    return np.maximum(overall, np.sqrt(squares.max(axis=-1)) - 1)
