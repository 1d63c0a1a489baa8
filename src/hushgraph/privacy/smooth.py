"""Unbiased pure-ε noise, scaled to a smooth upper bound on a value's local sensitivity.

This is the idea of smooth sensitivity (Nissim, Raskhodnikova and Smith, 2007). Here the bound may
change by at most 1 between neighbours, and not by a factor, and the distribution is our own.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from hushgraph.arrays import Bools, Floats, Words
from hushgraph.privacy import exponentials
from hushgraph.privacy.exponentials import DEEP, MARGIN
from hushgraph.privacy.randomness import Randomness

# The share of ε that is held back to cover float error in the values and their bounds.
_RESERVE = 1e-4
_GRID_STEPS = 256


@dataclass(frozen=True)
class SmoothNoise:
    """Release a value f with noise of deviation about √2·(L + 1.7/ε)/ε, for a private bound L.

    The caller must make sure that between any two neighbouring inputs

    - f changes by no more than the smaller of their two bounds, and
    - the bound changes by no more than 1.

    Float error may break either by up to 10⁻⁵ times max(L, 1/ε) or 1, which `_RESERVE` pays for.
    The bound is as secret as the input: nothing made from it may be published.

    Privacy
    -------
    Pure ``epsilon``. Put x = εL and w = max(1, √(x² + 0.7)). The noise is ±y/ε², where y ≥ 0 has
    the density F(y, w)/Z(w), with

        F = e^(s − w)/(s + 1),   s = √(w² − 2y)              for y ≤ w − 1/2,
        F = e^(w − m − 1)/m,     m = √(w² + 2y + 2) − 1      beyond.

    Move f and L in a straight line from one input to its neighbour. Then x moves at a rate of at
    most ε, and y at most εx, so it is enough that u = ln(F/Z) has |∂u/∂x| + x·|∂u/∂y| ≤ 1.

    F is continuous. With λ = |∂ln F/∂y|, which is 1/(s + 1) or 1/m and so at most 1/w,
    differentiating gives |∂ln F/∂w| = 1 − wλ in both pieces. Where w is held at 1 the sum is
    xλ < 1. Elsewhere dw/dx = x/w, so with z = |Z′/Z| the sum is at most (x/w)(1 + z).

    It remains to bound z. Substituting gives Z = 1 − ∫μ(v)/(w + v) dv, where μ is 2·sinh(v)/e on
    [0, 1] and −e^(−1 − v) beyond. This μ has mass M = 1 − 2/e and first moment 0, and changes sign
    only at 1, so 0 ≤ ∫μφ ≤ M·φ(0) for any convex, falling, positive φ: compare φ with φ(1), and
    with its chord over [0, 1]. Hence 0 ≤ Z′ ≤ M/w² and Z ≥ 1 − M/w, and so
    1/(1 + z) ≥ 1 − 0.283/w² ≥ √(1 − 0.7/w²) = x/w.

    The release is f plus that noise, rounded to a public grid. It is sampled exactly, in the way
    of `exponentials`, so its low bits and far tails are those of the real-valued mechanism.
    """

    epsilon: Fraction

    def release(self, values: Floats, bounds: Floats, source: Randomness) -> Floats:
        """Add independent noise to each value, by its own bound."""
        unit = self._rate**-2
        grid = 2.0 ** math.floor(math.log2(unit / _GRID_STEPS))
        centres, widths = values / grid + 0.5, self.widths(bounds)
        cells = np.empty(len(values))
        waiting = np.arange(len(values))
        while len(waiting):
            kept, drawn = _propose(centres[waiting], widths[waiting], unit / grid, source)
            cells[waiting] = drawn
            waiting = waiting[~kept]
        return cells * grid

    def variance(self, bounds: Floats) -> Floats:
        """The variance of the noise at each bound."""
        widths = self.widths(bounds)
        return 2 * (widths + np.interp(1 / widths, *_extra_widths())) ** 2 / self._rate**4

    def half_width(self, bound: float, level: float) -> float:
        """The size that the noise at a bound stays within with probability ``level``."""
        distances, masses = _table(float(self.widths(np.array(bound))))
        return float(np.interp(level, np.cumsum(masses) - masses / 2, distances)) / self._rate**2

    def widths(self, bounds: Floats) -> Floats:
        """The w of each bound."""
        return np.maximum(1, np.sqrt((self._rate * bounds) ** 2 + 0.7))

    @property
    def _rate(self) -> float:
        return float(self.epsilon) * (1 - _RESERVE)


def _shape(time: Any, width: Any, in_tail: Any) -> tuple[Any, Any]:
    """Turn an exponential variate t into a distance y, and the chance of keeping it.

    With s = w − t up to t = 1, and m = w + t − 1 beyond, F·dy/dt is e^(−t) times s/(s + 1) or
    (m + 1)/m. Within each piece y rises with t and the chance falls. Takes arrays or fractions.
    """
    point = width - time + in_tail * (2 * time - 1)
    distance = time * (width - time / 2) + in_tail * (time - 1) * (time + 1)
    return distance, (point + in_tail) / (point + 1 - in_tail) * width / (width + 1)


def _propose(
    centres: Floats, widths: Floats, stretch: float, source: Randomness
) -> tuple[Bools, Floats]:
    """Draw ⌊centre ± stretch·y⌋ for each centre, and whether to keep it."""
    words: Words = source.words(3 * len(centres)).reshape(3, -1)
    times, coins = exponentials.approximate(words[0]), words[1] * 2.0**-64
    stretches = np.where(words[2] & np.uint64(1), stretch, -stretch)
    distances, chances = _shape(times, widths, times > 1)
    points = centres + stretches * distances
    kept, cells = coins < chances, np.floor(points)

    error = stretch * (widths + DEEP + 1) * MARGIN + np.abs(centres) * 2.0**-50
    close = (np.abs(points - cells - 0.5) >= 0.5 - error) | (np.abs(coins - chances) < 2 * MARGIN)
    for index in np.flatnonzero(close | (np.abs(times - 1) < MARGIN) | (times > DEEP)):
        exact = (Fraction(float(row[index])) for row in (centres, widths, stretches))
        kept[index], cells[index] = _settle(
            int(words[0, index]), int(words[1, index]), source, *exact
        )
    return kept, cells


def _settle(
    time_word: int, coin_word: int, source: Randomness, *exact: Fraction
) -> tuple[bool, int]:
    """Decide one proposal of `_propose` with as many random digits as it takes."""
    centre, width, stretch = exact
    times = exponentials.bounds(time_word, source)
    coins = exponentials.uniform_bounds(coin_word, source)
    while True:
        (early, late), (least, most) = next(times), next(coins)
        if early <= 1 <= late:
            continue
        (near, likeliest), (far, unlikeliest) = (_shape(t, width, t > 1) for t in (early, late))
        cell = math.floor(centre + stretch * near)
        if least >= likeliest:
            return False, cell
        if most <= unlikeliest and cell == math.floor(centre + stretch * far):
            return True, cell


def _table(width: float) -> tuple[Floats, Floats]:
    """Distances on a fine grid, and the probability around each."""
    times = np.arange(0.005, 40, 0.01)
    distances, chances = _shape(times, width, times > 1)
    masses = np.exp(-times) * chances
    return distances, masses / masses.sum()


@cache
def _extra_widths() -> tuple[Floats, Floats]:
    """Tabulate, against 1/w, how far the deviation of y over √2 exceeds w."""
    inverses = np.linspace(0.01, 1, 12)
    tables = map(_table, 1 / inverses)
    deviations = np.sqrt([np.sum(masses * distances**2) / 2 for distances, masses in tables])
    return inverses, deviations - 1 / inverses
