"""Exact draws from a narrow distribution, by inverting its distribution function.

The uniform number's digits are drawn only as needed. The first 16 settle nearly every draw through
a table, and 48 more almost all the rest. A close call draws more still, against a distribution
function of more digits, so rounding never shapes the distribution or cuts off its tail.
"""

from __future__ import annotations

import itertools
import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import lru_cache, partial

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteGaussian, DiscreteLaplace

_OPEN = np.iinfo(np.int32).min
_DRAWS_AT_ONCE = 1 << 16
_WIDEST_VARIANCE = 10**5  # past this, many cells of the table would span several outcomes
_SLACK = 2

Weights = Callable[[int], tuple[int, list[Decimal]]]
"""Maps a number of binary digits d to the first outcome and the weights from there on.

The outcomes that it leaves out have a probability under 2⁻ᵈ/16 in all.
"""


class Inversion:
    """A sampler for the distribution with the given weights."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._first, bounds = self._bounds(62)
        self._edges = np.array(bounds, dtype=np.int64)
        cells = np.arange(1 << 16, dtype=np.int64) << 46
        self._table = self._settle(cells, cells + (1 << 46) - 1)

    def sample(self, count: int, source: Randomness) -> Ints:
        """Draw ``count`` values."""
        values = np.empty(count, dtype=np.int32)
        for start in range(0, count, _DRAWS_AT_ONCE):
            part = values[start : start + _DRAWS_AT_ONCE]
            leading = source.bytes(2 * len(part)).view(np.uint16)
            self._table.take(leading, out=part, mode="wrap")
            unsettled = np.flatnonzero(part == _OPEN)
            trailing = (source.words(len(unsettled)) >> np.uint64(18)).view(np.int64)
            prefixes = leading[unsettled].astype(np.int64) << 46 | trailing
            settled = self._settle(prefixes, prefixes)
            for at in np.flatnonzero(settled == _OPEN):
                settled[at] = self._close_call(int(prefixes[at]), source)
            part[unsettled] = settled
        return values

    def _settle(self, least: Ints, most: Ints) -> Ints:
        """The outcome of each range of 62-digit prefixes, unless an edge lies in it or near."""
        below = np.searchsorted(self._edges, least - _SLACK, side="left")
        clear = below == np.searchsorted(self._edges, most + _SLACK, side="right")
        return np.where(clear, self._first + below - 1, _OPEN).astype(np.int32)

    def _close_call(self, prefix: int, source: Randomness) -> int:
        digits = 62
        while True:
            prefix, digits = prefix << 64 | int(source.words(1)[0]), digits + 64
            first, bounds = self._bounds(digits)
            below = bisect_left(bounds, prefix - _SLACK)
            if below == bisect_right(bounds, prefix + _SLACK):
                return first + below - 1

    def _bounds(self, digits: int) -> tuple[int, list[int]]:
        """Where each outcome begins and the last ends, in units of 2⁻ᵈ, each to within one."""
        with localcontext(prec=digits // 3 + 25):
            first, weights = self._weights(digits)
            sums = list(itertools.accumulate(weights, initial=Decimal(0)))
            unit = 2**digits / sums[-1]
            return first, [round(partial_sum * unit) for partial_sum in sums]


@lru_cache(maxsize=16)
def gaps(rate: Fraction) -> Inversion:
    """The number of trials up to and with the next success, if each succeeds at that rate."""
    return Inversion(partial(_geometric_weights, rate))


@lru_cache(maxsize=16)
def in_bulk(
    noise: DiscreteGaussian | DiscreteLaplace,
) -> Inversion | DiscreteGaussian | DiscreteLaplace:
    """The faster sampler for many draws of the same noise."""
    if not 1e-3 < noise.variance <= _WIDEST_VARIANCE:
        return noise
    if isinstance(noise, DiscreteLaplace):
        return Inversion(partial(_symmetric_weights, noise.scale, 1))
    return Inversion(partial(_symmetric_weights, 2 * noise.sigma_squared, 2))


def _geometric_weights(rate: Fraction, digits: int) -> tuple[int, list[Decimal]]:
    miss = 1 - Decimal(rate.numerator) / rate.denominator
    count = math.ceil((digits + 4) * math.log(2) / rate)
    return 1, list(itertools.accumulate([miss] * count, Decimal.__mul__, initial=Decimal(1)))


def _symmetric_weights(spread: Fraction, power: int, digits: int) -> tuple[int, list[Decimal]]:
    """The weights exp(−|x|^power/spread)."""
    reach = math.ceil((float(spread) * (digits + 6) * math.log(2)) ** (1 / power))
    base = (-Decimal(spread.denominator) / spread.numerator).exp()
    side = [base ** (value**power) for value in range(1, reach + 1)]
    return -reach, [*reversed(side), Decimal(1), *side]
