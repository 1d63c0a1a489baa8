"""Packed random bits, and the parameters of randomized response."""

from __future__ import annotations

import itertools
import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Bytes, Ints, Words
from hushgraph.privacy.randomness import KeyedFunction, Randomness

_ONE = 1 << 64
_WORDS_AT_ONCE = 1 << 15


class BernoulliBytes:
    """Draws bytes whose bits are each 1 with a probability p, independently, in integer steps.

    Privacy
    -------
    p is rounded up to a multiple of 2⁻⁶⁴. A byte with k bits set must have the probability
    P = pᵏ(1 − p)⁸⁻ᵏ, which is then a multiple of 2⁻⁵¹². Lay 2¹⁶ cells in a row, and give each byte
    ⌊2¹⁶·P⌋ whole ones. The fractions that remain fill the last cells, end to end. A uniform point
    on that row falls on each byte with exactly its P. The point's first 16 binary digits name its
    cell, and settle 99.6% of the draws or more. The others take up to 512 more.
    """

    def __init__(self, probability: Fraction) -> None:
        one = math.ceil(probability * _ONE)
        shares = [one**ones * (_ONE - one) ** (8 - ones) << 16 for ones in range(9)]
        wholes, rests = zip(
            *(divmod(shares[b.bit_count()], _ONE**8) for b in range(256)), strict=True
        )
        self._table = np.arange(256, dtype=np.uint8).repeat(wholes)
        self._ends = list(itertools.accumulate(rests))
        self._short_ends = np.array([end >> 456 for end in self._ends], dtype=np.uint64)

    def fill(self, found: Bytes, digits: Bytes, more: Callable[[Ints, int], Words]) -> None:
        """Draw each byte from two uniform ones, and ``more(places, i)``, its ith uniform word."""
        from hushgraph.kernels.tables import look_up

        cells, beyond = digits.view(np.uint16), np.empty(len(found), dtype=np.int64)
        places = beyond[: look_up(self._table, cells, found, beyond)]
        if not len(places):
            return
        lasts, words = cells[places].astype(np.uint64) - len(self._table), more(places, 0)
        points = lasts << 56 | words >> 8
        found[places] = outcomes = np.searchsorted(self._short_ends, points)
        for at in np.flatnonzero(self._short_ends[outcomes] == points):
            point = int(lasts[at]) << 64 | int(words[at])
            for index in range(1, 8):
                point = point << 64 | int(more(places[at : at + 1], index)[0])
            found[places[at]] = bisect_right(self._ends, point)


_bernoulli_bytes = lru_cache(maxsize=16)(BernoulliBytes)


def bernoulli_words(probability: Fraction, count: int, source: Randomness) -> Words:
    """Draw ``count`` words of `BernoulliBytes`."""
    words, sampler = np.empty(count, dtype=np.uint64), _bernoulli_bytes(probability)
    for start in range(0, count, _WORDS_AT_ONCE):
        part = words[start : start + _WORDS_AT_ONCE].view(np.uint8)
        sampler.fill(part, source.bytes(2 * len(part)), lambda at, _: source.words(len(at)))
    return words


@dataclass(frozen=True)
class RandomizedResponse:
    """Flip each bit with a probability q below 1/2; (bit − q)/(1 − 2q) is then unbiased.

    Privacy
    -------
    A true bit changes the odds of its report by (1 − q)/q, which `at` keeps within e^ε.
    """

    flip_probability: Fraction

    @classmethod
    def at(cls, epsilon: Fraction) -> RandomizedResponse:
        """Take q = 1/(1 + e^ε), rounded up to a multiple of 2⁻⁶⁴, so never 0."""
        bounded = min(epsilon, Fraction(64))
        with localcontext(prec=60):
            odds = (Decimal(bounded.numerator) / bounded.denominator).exp()
            scaled = _ONE / (1 + odds) + Decimal("1e-30")  # above the error of 60 digits
        return cls(Fraction(math.ceil(scaled), _ONE))

    @property
    def gain(self) -> Fraction:
        """1 − 2q: how far a true bit moves the mean of its report."""
        return 1 - 2 * self.flip_probability

    @property
    def variance(self) -> float:
        """The variance of one debiased bit, whatever its true value."""
        return float(self.flip_probability * (1 - self.flip_probability) / self.gain**2)

    def flips(self, words: int, source: Randomness) -> Words:
        """Draw the packed flips for ``64 * words`` bits."""
        return bernoulli_words(self.flip_probability, words, source)

    def flips_at(self, keys: Ints, function: KeyedFunction) -> NDArray[np.uint32]:
        """Look up the 32 flips of each key from 0 to 2⁵⁸ − 1. They are the same every time.

        Privacy
        -------
        No value of the function serves two draws. That at a key starts its four bytes. The ith
        further word of byte b is the value at ~(32·key + 8b + i), which is negative and so no key.
        """

        def more(places: Ints, index: int) -> Words:
            return function(~(keys[places >> 2] << 5 | (places & 3) << 3 | index))

        flips, digits = np.empty(len(keys), dtype=np.uint32), function(keys).copy().view(np.uint8)
        _bernoulli_bytes(self.flip_probability).fill(flips.view(np.uint8), digits, more)
        return flips
