"""Exact arithmetic modulo the prime 2⁶¹ − 1, on arrays of 64-bit words below it."""

from __future__ import annotations

from typing import Any

import numpy as np

from hushgraph.arrays import Floats, Words
from hushgraph.kernels.compiling import inlined_kernel, kernel

PRIME = 2**61 - 1
MAX_TERMS = 8192
"""So many products of two limbs, each at most 2²⁰ in size, add up exactly in a float."""

_P = np.uint64(PRIME)
_LIMB_BITS = 21
_LOW = np.uint64(2**31 - 1)


def reduced(words: Words) -> Words:
    """Any words, modulo the prime."""
    _reduce(words.ravel(), result := np.empty(words.size, dtype=np.uint64))
    return result.reshape(words.shape)


def from_signed(numbers: Any) -> Words:
    """Integers of either sign."""
    return (np.asarray(numbers, dtype=np.int64) % PRIME).astype(np.uint64)


def to_signed(elements: Words) -> list[int]:
    """The integers nearest to 0 that the elements stand for."""
    return [x - PRIME if x > PRIME // 2 else x for x in elements.tolist()]


def add(first: Words, second: Words) -> Words:
    """The sum, with NumPy's broadcasting."""
    total = np.add(first, second, order="C")
    _reduce(flat := total.reshape(-1), flat)
    return total


def subtract(first: Words, second: Words) -> Words:
    """The difference, with NumPy's broadcasting."""
    return add(first, _P - second)


def combine(first: Words, weight: int, second: Words, other_weight: int) -> Words:
    """weight·first + other_weight·second, for two arrays of one shape."""
    weights = np.uint64(weight % PRIME), np.uint64(other_weight % PRIME)
    result = np.empty(first.shape, dtype=np.uint64)
    _combine(first.ravel(), second.ravel(), *weights, result.reshape(-1))
    return result


def scale(elements: Words, weight: int) -> Words:
    """weight·elements."""
    return combine(elements, weight, elements, 0)


def multiply(first: Words, second: Words) -> Words:
    """The product of each entry. ``second`` has the shape of ``first``, or of one of its rows."""
    result = np.empty_like(rows := _as_rows(first))
    _multiply(rows, _as_rows(second), result)
    return result.reshape(first.shape)


def inner(first: Words, second: Words) -> Words:
    """The sum of each row of `multiply`. A vector is one row."""
    result = np.empty(len(rows := _as_rows(first)), dtype=np.uint64)
    _inner(rows, _as_rows(second), result)
    return result


def row_sums(elements: Words) -> Words:
    """The sum of each row. A vector is one row."""
    return inner(elements, np.ones(elements.shape[-1], dtype=np.uint64))


def row_products(first: Words, second: Words) -> Words:
    """first·secondᵀ. Each is cut into three limbs, and BLAS finds the nine products at once."""
    if first.shape[1] > MAX_TERMS:
        raise ValueError(f"A sum of more than {MAX_TERMS:,} products may not be exact.")
    result = np.empty((len(first), len(second)), dtype=np.uint64)
    _join_limbs(_limbs(first) @ _limbs(second).T, result)
    return result


def lower_product(first: Words, second: Words) -> Words:
    """The product of two lower triangular matrices, by blocks, of which most are 0."""
    size, columns = len(first), np.ascontiguousarray(second.T)
    result, step = np.zeros_like(first), max(64, -(-size // 8))
    for top in range(0, size, step):
        for left in range(0, top + 1, step):
            rows, others = slice(top, top + step), slice(left, left + step)
            terms = slice(left, top + step)
            result[rows, others] = row_products(first[rows, terms], columns[others, terms])
    return result


def _as_rows(elements: Words) -> Words:
    return np.ascontiguousarray(np.atleast_2d(elements))


def _limbs(elements: Words) -> Floats:
    limbs = np.empty((3 * len(elements), elements.shape[1]))
    _cut_limbs(_as_rows(elements), limbs)
    return limbs


@inlined_kernel
def _fold(word: Any) -> Any:
    word = (word & _P) + (word >> np.uint64(61))
    return min(word, word - _P)


@inlined_kernel
def _times(first: Any, second: Any) -> Any:
    """Halves of 31 bits multiply in vector registers, and 2⁶¹ counts as 1."""
    high, low = first >> np.uint64(31), first & _LOW
    other_high, other_low = second >> np.uint64(31), second & _LOW
    middle = high * other_low + low * other_high
    wrapped = (middle >> np.uint64(30)) + ((middle << np.uint64(31)) & _P)
    return _fold(((high * other_high) << np.uint64(1)) + wrapped + low * other_low)


@kernel
def _reduce(words: Words, result: Words) -> None:
    for at in range(len(words)):
        result[at] = _fold(words[at])


@kernel
def _combine(first: Words, second: Words, weight: Any, other_weight: Any, result: Words) -> None:
    for at in range(len(first)):
        result[at] = _fold(_times(first[at], weight) + _times(second[at], other_weight))


@kernel
def _multiply(first: Words, second: Words, result: Words) -> None:
    for row in range(len(first)):
        left, right, products = first[row], second[row % len(second)], result[row]
        for at in range(len(left)):
            products[at] = _times(left[at], right[at])


@kernel
def _inner(first: Words, second: Words, result: Words) -> None:
    for row in range(len(first)):
        left, right = first[row], second[row % len(second)]
        # Halves add up without a reduction, for up to 2³³ terms.
        high = low = np.uint64(0)
        for at in range(len(left)):
            product = _times(left[at], right[at])
            high += product >> np.uint64(31)
            low += product & _LOW
        result[row] = _fold(_times(_fold(high), np.uint64(2**31)) + _fold(low))


@kernel
def _cut_limbs(elements: Words, limbs: Floats) -> None:
    half, mask = 1 << (_LIMB_BITS - 1), (1 << _LIMB_BITS) - 1
    for row in range(len(elements)):
        low, middle, high = limbs[3 * row], limbs[3 * row + 1], limbs[3 * row + 2]
        for at in range(elements.shape[1]):
            shifted = np.int64(elements[row, at]) + half + (half << _LIMB_BITS)
            low[at] = (shifted & mask) - half
            middle[at] = ((shifted >> _LIMB_BITS) & mask) - half
            high[at] = shifted >> (2 * _LIMB_BITS)


@kernel
def _join_limbs(products: Floats, result: Words) -> None:
    for row in range(len(result)):
        for column in range(result.shape[1]):
            total = np.uint64(0)
            for power in range(4, -1, -1):
                part = np.int64(PRIME)
                for limb in range(max(power - 2, 0), min(power, 2) + 1):
                    part += np.int64(products[3 * row + limb, 3 * column + power - limb])
                total = _fold(_times(total, np.uint64(1 << _LIMB_BITS)) + np.uint64(part))
            result[row, column] = total
