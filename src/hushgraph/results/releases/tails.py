"""Intervals for a weighted sum of independent noise, which hold far into the tails.

The error of a small cut is mostly a few Laplace draws. A normal interval misses it a little too
often at 95%, and many times too often at the levels that a batch of joint intervals needs.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from hushgraph.arrays import Floats

_TILTS = 1 / (1 + np.exp(-np.linspace(-7, 12, 400)))


@dataclass(frozen=True)
class Noise:
    """One draw with mean 0: a debiased bit, a discrete Laplace or a Gaussian."""

    shape: Literal["bit", "laplace", "gaussian"]
    variance: float
    ones: float = 0.5
    """The probability that a bit is 1, which is at most a half."""

    @property
    def steepest_tilt(self) -> float:
        """The t up to which E exp(t·X) is finite, and within the range of a float."""
        if self.shape == "laplace":
            return 2 * math.asinh(math.sqrt(0.5 / self.variance))
        return 80 / self._jump if self.shape == "bit" else math.inf

    def cumulants(self, tilt: Floats) -> Floats:
        """ln E exp(t·X) and its first two derivatives. A bit is taken in its heavier direction."""
        if self.shape == "gaussian":
            return self.variance * np.array([tilt**2 / 2, tilt, np.ones_like(tilt)])
        if self.shape == "laplace":
            used = 2 * self.variance * np.sinh(tilt / 2) ** 2
            slope = self.variance * np.sinh(tilt) / (1 - used)
            bend = self.variance * np.cosh(tilt) / (1 - used) + slope**2
            return np.array([-np.log1p(-used), slope, bend])
        grown = self.ones * np.expm1(tilt * self._jump)
        moved = (1 - self.ones) * grown / (1 + grown)
        bend = (self.ones + moved) * (1 - self.ones) / (1 + grown) * self._jump**2
        return np.array([np.log1p(grown) - self.ones * tilt * self._jump, moved * self._jump, bend])

    @property
    def _jump(self) -> float:
        return math.sqrt(self.variance / (self.ones * (1 - self.ones)))


class Term(NamedTuple):
    """Independent draws, each times ``coefficient``."""

    noise: Noise
    draws: float
    coefficient: float

    @property
    def variance(self) -> float:
        """The variance of their sum."""
        return self.noise.variance * self.draws * self.coefficient**2


@lru_cache(maxsize=4096)
def half_width(terms: tuple[Term, ...], level: float) -> float:
    """The x for which the sum of the terms lies in [−x, x] with probability ``level``.

    It is the saddlepoint approximation r* of Barndorff-Nielsen, and never below the normal one.
    """
    deviation = math.sqrt(sum(term.variance for term in terms))
    target = -NormalDist().inv_cdf((1 - level) / 2)
    if deviation < 1e-7 or level < 0.8:
        return target * deviation
    terms = tuple(term for term in terms if term.variance > 1e-12 * deviation**2)
    limits = [noise.steepest_tilt / abs(coefficient) for noise, _, coefficient in terms]
    tilt = min(20 / deviation, *limits) * _TILTS
    log_mean, point, bend = sum(
        count * abs(factor) ** np.arange(3)[:, None] * noise.cumulants(tilt * abs(factor))
        for noise, count, factor in terms
    ) * np.ones((3, 1))
    with np.errstate(all="ignore"):
        root = np.sqrt(2 * (tilt * point - log_mean))
        scores = root + np.log(tilt * np.sqrt(bend) / root) / root
    last = np.flatnonzero(~(scores >= target)).max(initial=0)
    # A bounded sum may never reach the target, and then its bound is the answer.
    width = np.interp(target, np.nan_to_num(scores[last : last + 2]), point[last : last + 2])
    return max(target * deviation, float(width))
