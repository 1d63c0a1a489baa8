"""Packed random bits, and the parameters of randomized response."""

from __future__ import annotations

import math
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Bools, Ints, Words
from hushgraph.privacy.randomness import KeyedFunction, Randomness

_ONE = 1 << 64
_WORDS_AT_ONCE = 4096  # 256 KiB of keystream, which stays in the cache


def bernoulli_words(probability: Fraction, count: int, source: Randomness) -> Words:
    """Draw ``count`` words whose bits are each 1 with the given probability, independently.

    The probability is below 1, and is rounded up to a multiple of 2⁻⁶⁴. Each bit compares a uniform
    64-bit number with it. The first byte settles all but 1 in 256, and only those draw the rest.
    """
    from hushgraph.kernels.thresholds import compare_leading, compare_trailing

    leading, trailing = divmod(math.ceil(probability * _ONE), 1 << 56)
    words = np.empty(count, dtype=np.uint64)
    level = np.empty(min(count, _WORDS_AT_ONCE), dtype=np.uint64)
    buffer = np.empty(64 * len(level), dtype=np.uint8)
    for start in range(0, count, _WORDS_AT_ONCE):
        part = words[start : start + _WORDS_AT_ONCE]
        source.fill(buffer[: 64 * len(part)])
        undecided = compare_leading(buffer, leading, part, level)
        compare_trailing(source.words(undecided), trailing, part, level)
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

    def flips_at(self, keys: Ints, function: KeyedFunction) -> Bools:
        """Look up the flip of each key. It is the same whenever it is asked for."""
        return function(keys) < math.ceil(self.flip_probability * _ONE)
