"""Packed random bits, and the parameters of randomized response."""

from __future__ import annotations

import math
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Ints, Masks, Words
from hushgraph.privacy.randomness import KeyedFunction, Randomness

_ONE = 1 << 64
_WORDS_AT_ONCE = 4096  # 256 KiB of keystream, which stays in the cache


def bernoulli_words(probability: Fraction, count: int, source: Randomness) -> Words:
    """Draw ``count`` words whose bits are each 1 with the given probability, independently.

    The probability is below 1, and is rounded up to a multiple of 2⁻⁶⁴. Each bit compares a uniform
    64-bit number with it. The first byte settles all but 1 in 256, and only those draw the rest.
    """
    from hushgraph.kernels.thresholds import compare_leading, compare_trailing

    leading, trailing = _digits(probability)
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

    def flips_at(self, cells: Ints, masks: Masks, function: KeyedFunction) -> Masks:
        """Look up those of each cell's 16 flips that its mask names. Cells are from 0 to 2⁵⁹ − 1.

        A flip is the same whenever it is asked for. Flip b of cell c compares a uniform 64-bit
        number with q, as `bernoulli_words` does. Its first byte is byte b of the function at c.
        The rest is from the function at ~(16c + b), which is negative and so is no cell.
        """
        from hushgraph.kernels.thresholds import compare_leading, compare_trailing

        leading, trailing = _digits(self.flip_probability)
        first = function.blocks(np.append(cells, np.zeros(-len(cells) % 4, dtype=np.int64)))
        below, level = both = np.empty((2, len(first) // 4), dtype=np.uint64)
        compare_leading(first.view(np.uint8).ravel(), leading, below, level)
        flips, undecided = both.view(np.uint16)
        undecided[: len(masks)] &= masks
        undecided[len(masks) :] = 0
        at = np.flatnonzero(undecided != 0)
        bits = np.flatnonzero(np.unpackbits(undecided[at].view(np.uint8), bitorder="little") != 0)
        rest = function(~(cells[at[bits >> 4]] << 4 | bits & 15))
        compare_trailing(rest.copy(), trailing, below, level)
        return flips[: len(masks)] & masks


def _digits(probability: Fraction) -> tuple[int, int]:
    """The first 8 binary digits and the next 56, rounded up."""
    return divmod(math.ceil(probability * _ONE), 1 << 56)
