"""The δ of many independent copies of a mechanism, and the noise that a projection needs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.errors import InputError
from hushgraph.privacy.calibration import least_noise, target

_DEVIATIONS = 15  # the mass beyond is under 10⁻⁴⁸, far inside the margin of any δ allowed
_LEAST_VARIANCE = 0.05
_MOST_VARIANCE = 1e8
_PRECISION = 1e-4


class Losses(NamedTuple):
    """One copy's privacy loss ln(P/Q) at each outcome, and the outcome's probability under P."""

    masses: Floats
    losses: Floats


class Coefficient(NamedTuple):
    """A tie's coefficient in a row: ±``size``, with probability ``rate`` times its weight, or 0."""

    rate: Fraction
    size: int = 1


def composed_delta(one: Losses, copies: int, epsilon: float, negligible: float) -> float:
    """Bound from above δ = E (1 − exp(ε − L))₊, where L is the sum of the copies' losses.

    Each step errs upward:

    - Outcomes with a mass under ``negligible`` count as a full breach.
    - Each loss is split between the two grid points beside it, keeping its mass under both P and
      Q. Merging the two again is post-processing, so the split pair is the less private.
    - The sum is a circular convolution, by FFT. Mass that wraps around can only add to δ, and
      what lies above the window is bounded by Chernoff's inequality.
    - The masses are first tilted by exp(λ·loss), to centre the sum on ε. So the FFT's rounding, for
      which an allowance is added, is small beside δ, however small that is.
    """
    kept = one.masses > negligible
    breach = copies * float(one.masses[~kept].sum())
    masses, losses = one.masses[kept], one.losses[kept]
    epsilon -= 1e-15 * copies  # the rounding of each loss
    if copies * losses.max() <= epsilon:
        return breach
    tilt, deviation = _saddle(masses, losses, copies, epsilon)
    half = max(30 / tilt, 10 * deviation)
    points = 1 << math.ceil(math.log2(1000 * math.sqrt(max(copies, 250))))
    spacing = 2 * half / points
    below = np.floor(losses / spacing)
    upper = (np.expm1(below * spacing - losses) / math.expm1(-spacing)).clip(0, 1)
    places = np.concatenate([below, below + 1])
    highest = tilt * spacing * places.max()
    tilted = np.concatenate([masses * (1 - upper), masses * upper])
    tilted *= np.exp(tilt * spacing * places - highest)
    log_chernoff = copies * (math.log(tilted.sum()) + highest) - tilt * epsilon
    circle = np.bincount(places.astype(np.int64) % points, tilted / tilted.sum(), points)
    spectrum = np.fft.rfft(circle)
    alive = np.abs(spectrum) > 1e-30 ** (1 / copies)
    spectrum[alive], spectrum[~alive] = spectrum[alive] ** copies, 0
    window = math.ceil(epsilon / spacing) + np.arange(points // 2)
    over = (window * spacing - epsilon).clip(0)
    inside = np.fft.irfft(spectrum)[window % points].clip(0) @ (
        np.exp(-tilt * over) * -np.expm1(-over)
    )
    allowance = math.exp(-tilt * over[-1]) + 1e-11 + 1e-13 * copies
    return min(breach + math.exp(min(log_chernoff, 100)) * (float(inside) + allowance), 1.0)


def node_noise_losses(variance: float, coefficient: Coefficient) -> tuple[Losses, Losses]:
    """Both directions for one row with discrete Gaussian noise Z on each node.

    Against no tie, a tie u, v of weight 1 with rate q and size k has the likelihood ratio

        1 − q + q·exp(−k²/σ²)·cosh(k·D/σ²),   D = Z_u − Z_v.

    P(D) is exp(−D²/4σ²) times Σ exp(−(j + D/2)²/σ²) over whole j, which depends on D's parity.
    """
    rate, size = float(coefficient.rate), coefficient.size
    gaps = np.arange(2 * size + math.ceil(_DEVIATIONS * math.sqrt(2 * variance)) + 2)
    whole = np.arange(-len(gaps), len(gaps) + 1.0)
    by_parity = np.log([np.exp(-((whole + half) ** 2) / variance).sum() for half in (0, 0.5)])
    logs = by_parity[gaps % 2] - gaps**2 / (4 * variance) + math.log(2) * (gaps > 0)
    logs -= np.logaddexp.reduce(logs)
    ratios = _log_cosh(size * gaps / variance) - size**2 / variance
    if rate < 1:
        ratios = np.logaddexp(math.log1p(-rate), math.log(rate) + ratios)
    return Losses(np.exp(logs + ratios), ratios), Losses(np.exp(logs), -ratios)


def normal_losses(variance: float, bins: int) -> tuple[Losses, Losses]:
    """Both directions for N(±1, σ²), the sign at random, against N(0, σ²).

    The ratio exp(−1/2σ²)·cosh(x/σ²) grows with |x|. Each bin of |x| takes its worst loss.
    """
    from scipy.special import ndtr

    shift = variance**-0.5
    edges = np.linspace(0, shift + _DEVIATIONS, bins + 1)
    ratios = _log_cosh(shift * edges) - shift**2 / 2
    moved = -np.diff(ndtr(-edges - shift)) + np.where(
        edges[1:] < shift, np.diff(ndtr(edges - shift)), -np.diff(ndtr(shift - edges))
    )
    return Losses(moved, ratios[1:]), Losses(-2 * np.diff(ndtr(-edges)), -ratios[:-1])


def rows_delta(directions: Sequence[Losses], rows: int, epsilon: float, scale: float) -> float:
    """The worst δ of the directions over that many rows. ``scale`` is about the δ of interest."""
    negligible = 1e-5 * scale / rows
    deltas = [
        composed_delta(one, rows, epsilon, negligible / len(one.masses)) for one in directions
    ]
    return 1.0 if np.isnan(deltas).any() else max(deltas)  # max would pass over a NaN


@lru_cache(maxsize=256)
def node_variance(
    epsilon: Fraction, delta: Fraction, rows: int, coefficients: tuple[Coefficient, ...]
) -> Fraction:
    """The σ² on each node that gives (ε, δ) over the rows, whichever coefficient a tie has."""

    def directions(variance: float) -> list[Losses]:
        return [one for each in coefficients for one in node_noise_losses(variance, each)]

    return Fraction(_least_variance(directions, epsilon, delta, rows, 2 * coefficients[0].rate))


@lru_cache(maxsize=256)
def normal_variance(epsilon: Fraction, delta: Fraction, rows: int) -> float:
    """The σ² of normal noise that gives (ε, δ) over the rows, for a coefficient of ±1."""
    bins = round(600 * math.sqrt(max(rows, 100)))
    return _least_variance(partial(normal_losses, bins=bins), epsilon, delta, rows)


def _least_variance(
    directions: Callable[[float], Sequence[Losses]],
    epsilon: Fraction,
    delta: Fraction,
    rows: int,
    guess_factor: Fraction | int = 1,
) -> float:
    """Search for the σ² at which one row's ``directions`` give (ε, δ) over all the rows."""
    goal, allowed = target(epsilon, delta)

    def delta_at(variance: float) -> float:
        if variance > _MOST_VARIANCE:
            raise InputError("ε and δ are too small for a projection. Raise them, or lower rows.")
        return rows_delta(directions(variance), rows, goal, allowed)

    guess = min(math.sqrt(rows * -math.log(allowed)) / goal, 1e6) * float(guess_factor)
    return least_noise(delta_at, allowed, guess, _LEAST_VARIANCE, _PRECISION)


def _log_cosh(values: Floats) -> Floats:
    return np.logaddexp(values, -values) - math.log(2)


def _saddle(masses: Floats, losses: Floats, copies: int, epsilon: float) -> tuple[float, float]:
    """A tilt that about centres the sum on ε, and the tilted sum's deviation. Any tilt is sound."""
    spread = math.sqrt(copies * float(masses @ losses**2))
    low, high = 0.3 / spread, 3000 / spread
    for _ in range(10):
        tilt = math.sqrt(low * high)
        tilted = masses * np.exp(tilt * (losses - losses.max()))
        mean = float(np.average(losses, weights=tilted))
        low, high = (tilt, high) if copies * mean < epsilon else (low, tilt)
    return tilt, math.sqrt(copies * np.average((losses - mean) ** 2, weights=tilted))
