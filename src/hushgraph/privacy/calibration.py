"""The least Gaussian noise that gives (ε, δ). Numerical error always goes toward more noise."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

import numpy as np

from hushgraph.errors import InputError
from hushgraph.privacy.samplers import DiscreteGaussian, DiscreteLaplace

MIN_DELTA = 1e-30
SMOOTHING_VARIANCE = 4
"""Rounding with a discrete Gaussian of this variance turns a normal into a discrete Gaussian.

Draw x from N(μ, σ²) for a whole μ, then an integer with probability ∝ exp(−(k − x)²/8). By Poisson
summation the normalising sum is within 1 ± 3·exp(−8π²) < 1 ± 10⁻³³ of a constant, so each outcome
has the probability of the discrete Gaussian with σ² + 4, up to a factor that near to 1 (Peikert's
convolution theorem). Over 10¹⁶ draws these factors still vanish inside `MARGIN`.
"""
MARGIN = 1e-7
"""ε and δ are both lowered by this share before a search, which covers the rounding of floats."""

_MOST_TERMS = 200_000
_MOST_EPSILON = 500.0


def target(epsilon: Fraction | float, delta: Fraction | float) -> tuple[float, float]:
    """The ε and δ to search for: a little below those given, and within the range of floats."""
    if float(delta) < MIN_DELTA:
        raise InputError(f"delta must be at least {MIN_DELTA:g} for this method. Try 1e-6.")
    return min(float(epsilon), _MOST_EPSILON) * (1 - MARGIN), float(delta) * (1 - MARGIN)


def least_noise(
    delta_at: Callable[[float], float], delta: float, guess: float, floor: float, precision: float
) -> float:
    """Find about the least noise, from ``floor`` up, at which ``delta_at`` is within ``delta``.

    The value returned has itself passed that test, so no monotonicity is relied on.
    """

    def excess(noise: float) -> float:
        return math.log(max(delta_at(noise), 1e-300) / delta)

    high = low = max(guess, floor)
    at_high = at_low = excess(high)
    while not at_high <= 0:
        low, at_low, high = high, at_high, 2 * high
        at_high = excess(high)
    while at_low <= 0:
        if low == floor:
            return floor
        high, at_high, low = low, at_low, max(low / 2, floor)
        at_low = excess(low)
    while high > low * (1 + precision):
        # ln δ is nearly linear in the variance. Keeping off the ends makes both of them move.
        middle = low + (high - low) * min(max(at_low / (at_low - at_high), 0.05), 0.95)
        if (at_middle := excess(middle)) <= 0:
            high, at_high = middle, at_middle
        else:
            low, at_low = middle, at_middle
    return high


def normal_delta(epsilon: float, variance: float) -> float:
    """The δ of normal noise at L2 sensitivity 1 (Balle and Wang, 2018), rounded up."""
    sigma = math.sqrt(variance)
    first, second = (
        math.erfc((epsilon * sigma + side / sigma) / math.sqrt(2)) / 2 for side in (-0.5, 0.5)
    )
    return first * (1 + 1e-12) - math.exp(epsilon) * second


def discrete_gaussian_delta(epsilon: float, variance: float, shift: int) -> float:
    """The δ between a discrete Gaussian and itself moved by ``shift``, summed term by term."""
    reach = math.ceil(15 * math.sqrt(variance)) + 1  # what lies beyond is under 10⁻⁴⁸
    values = np.arange(-reach, reach + 1.0)
    weights = np.exp(-(values**2) / (2 * variance))
    losses = (2 * values + shift) * shift / (2 * variance)
    return float(np.average(-np.expm1(np.minimum(epsilon - losses, 0)), weights=weights))


@lru_cache(maxsize=256)
def gaussian_variance(epsilon: Fraction, delta: Fraction, shift: int, entries: int = 1) -> Fraction:
    """The σ² of discrete Gaussian noise, when up to ``entries`` integers move by up to ``shift``.

    For one entry δ is summed over the discrete distribution itself. Its likelihood ratio is
    monotone, so a smaller move is harder to tell, and it is symmetric, so one direction suffices.
    For several entries, or where that sum would be too long, see `SMOOTHING_VARIANCE`.
    """
    goal, allowed = target(epsilon, delta)
    normal = least_noise(lambda variance: normal_delta(goal, variance), allowed, 1, 1e-4, 1e-9)
    normal *= entries * shift**2
    if entries > 1 or 30 * math.sqrt(normal) > _MOST_TERMS:
        return Fraction(normal) + SMOOTHING_VARIANCE
    return Fraction(
        least_noise(lambda v: discrete_gaussian_delta(goal, v, shift), allowed, normal, 1e-2, 1e-7)
    )


def quietest_noise(
    epsilon: Fraction, delta: Fraction, shift: int, entries: int
) -> DiscreteLaplace | DiscreteGaussian:
    """The noise of least variance, when up to ``entries`` integers move by up to ``shift``.

    It is Gaussian, and so spends δ, only if that makes it less.
    """
    laplace = DiscreteLaplace(entries * shift / epsilon)
    if delta and (variance := gaussian_variance(epsilon, delta, shift, entries)) < laplace.variance:
        return DiscreteGaussian(variance)
    return laplace
