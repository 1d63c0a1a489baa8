"""Exact functions of exponential variates, at the speed of floats.

A variate is E = −ln U, for a uniform real U whose digits are drawn only as needed. Floats settle a
question about E whenever the first 64 digits leave a wide margin. The rare close call draws more
digits and uses arbitrary precision, so rounding never shapes a distribution or cuts off its tail.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints, Words
from hushgraph.privacy.randomness import Randomness

# Up to DEEP, the unread digits of U move E by under 2⁻⁴², and a logarithm that is 100 units in the
# last place off moves it by as little. Both together stay well within MARGIN.
DEEP = 15.0
MARGIN = 2.0**-39


def floor_scaled(scale: Fraction, count: int, source: Randomness) -> Ints:
    """Draw ⌊scale·E⌋, which is geometric with ratio exp(−1/scale)."""
    words = source.words(count)
    variates = approximate(words)
    floors = ((variates - MARGIN) * float(scale)).astype(np.int64)
    close = ((variates + MARGIN) * float(scale) >= floors + 1) | (variates > DEEP)
    for index in np.flatnonzero(close):
        floors[index] = next(
            math.floor(high * scale)
            for low, high in bounds(int(words[index]), source)
            if math.floor(low * scale) == math.floor(high * scale)
        )
    return floors


def exceeds(thresholds: Floats, exact: Callable[[int], Fraction], source: Randomness) -> Bools:
    """Draw whether E exceeds each threshold t, which it does with probability exp(−t).

    ``exact(i)`` is threshold i. Its float must be within 2⁻⁴² of it, unless both are above 16.
    """
    words = source.words(len(thresholds))
    variates = approximate(words)
    above = variates > thresholds
    for index in np.flatnonzero((np.abs(variates - thresholds) < MARGIN) | (variates > DEEP)):
        threshold = exact(int(index))
        above[index] = next(
            low > threshold
            for low, high in bounds(int(words[index]), source)
            if not low <= threshold <= high
        )
    return above


def approximate(words: Words) -> Floats:
    """The variates whose U start with these words. Those up to DEEP are right to within MARGIN."""
    uniform = words.astype(np.float64)
    uniform += 0.5
    uniform *= 2.0**-64
    return np.negative(np.log(uniform, out=uniform), out=uniform)


def uniform_bounds(word: int, source: Randomness) -> Iterator[tuple[Fraction, Fraction]]:
    """Yield ever tighter bounds on the uniform real that starts with the digits of ``word``."""
    prefix, scale = word, 2**64
    while True:
        yield Fraction(prefix, scale), Fraction(prefix + 1, scale)
        prefix, scale = prefix << 64 | int(source.words(1)[0]), scale << 64


def bounds(word: int, source: Randomness) -> Iterator[tuple[Fraction, Fraction]]:
    """Yield ever tighter bounds on the variate whose U starts with the digits of ``word``."""
    for least, most in uniform_bounds(word, source):
        if least:
            width = most - least
            with localcontext(prec=width.denominator.bit_length() // 2 + 20):
                low, high = (
                    -(Decimal(end.numerator) / end.denominator).ln() for end in (most, least)
                )
            yield max(Fraction(low) - width, Fraction(0)), Fraction(high) + width
