"""Choose the scores whose products over the ties give the assortativity. No true tie is read.

A node's score is its true degree up to a limit, plus what its noisy degree suggests lies above
that. A higher limit tells low degrees apart, but lets one tie move the sum further.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.mechanisms.synthetic.counts import STEPS, Scores
from hushgraph.mechanisms.synthetic.figures import end_moments
from hushgraph.mechanisms.synthetic.measurements import NoisyCounts
from hushgraph.privacy.samplers import MAX_SCALE

_MOST_GRID = 1500
_LIMITS = 12
_MOST_SCALE = MAX_SCALE / STEPS / 8  # so that no limit makes the noise too large to draw
# The usual error in the assortativity, for each share of the degrees' variance that is hidden.
_IF_HIDDEN = 0.3


class Scoring(NamedTuple):
    """Scores, in units of the deviation of the degree at a tie's end, and what they miss."""

    scores: Scores
    slope: float
    """How much the score rises with the degree, in a regression. It is 1 if they are the same."""
    hidden: float
    """The share of the degrees' variance that the scores do not explain."""
    trimmed: float
    """The most that the cap takes from the assortativity: if each tie joins equal scores."""


def choose_scoring(noisy: NoisyCounts, sequence: Floats, ties: float, epsilon: float) -> Scoring:
    """Take the limit that promises the least error, from noise and bias together."""
    grid, degrees, chances = _degree_chances(noisy, sequence)
    nodes = np.bincount(np.searchsorted(grid, noisy.values), minlength=len(grid))
    ends = chances * nodes[:, None] * (degrees + 1e-9)  # by noisy degree and true degree
    ends /= ends.sum()
    by_noisy, by_degree = ends.sum(axis=1), ends.sum(axis=0)
    given_noisy = ends / by_noisy[:, None]
    deviation = math.sqrt(max(end_moments(sequence)[1], 0.1))
    centred = (degrees - by_degree @ degrees) / deviation
    variance = max(float(by_degree @ centred**2), 1e-9)

    def scoring(limit: int) -> Scoring:
        counted = np.minimum(degrees, limit) / deviation
        offsets = given_noisy @ (centred - counted)
        values = offsets[:, None] + counted
        squares = values**2
        covariance = float(np.sum(ends * values * centred))
        slope = min(max(covariance / variance, 0.01), 1)
        explained = slope * covariance / max(float(np.sum(ends * squares)), 1e-9)
        cap = min(max(0.01 * ties * epsilon, 2), 100) * slope
        trimmed = float(np.sum(ends * np.maximum(squares - cap, 0))) / slope
        most = max(abs(offsets[0]), abs(offsets[-1] + limit / deviation), 0.01)
        scores = Scores(offsets, 1 / deviation, limit, most, cap)
        return Scoring(scores, slope, 1 - min(max(explained, 0), 1), trimmed)

    def likely_error(one: Scoring) -> float:
        _, rise, limit, most, cap = one.scores
        scale = (cap + 2 * limit * rise * most) / epsilon
        if limit and scale > _MOST_SCALE:
            return math.inf
        noise = math.sqrt(2) * scale / (ties * one.slope**2)
        return math.hypot(noise, _IF_HIDDEN * one.hidden)

    places = np.searchsorted(np.cumsum(by_degree), 1 - 0.65 ** np.arange(1, _LIMITS))
    limits = np.unique(np.append(0, degrees[np.minimum(places, len(degrees) - 1)]))
    best = min(map(scoring, limits.astype(np.int64).tolist()), key=likely_error)
    offsets = np.interp(noisy.values, grid, best.scores.offsets)
    return best._replace(scores=best.scores._replace(offsets=offsets))


def _degree_chances(noisy: NoisyCounts, sequence: Floats) -> tuple[Floats, Floats, Floats]:
    """Some noisy degrees, the true ones, and the chance of each of those given each of these."""
    degrees, counts = np.unique(np.rint(sequence), return_counts=True)
    grid = np.unique(noisy.values)
    grid = grid[np.linspace(0, len(grid) - 1, min(len(grid), _MOST_GRID)).astype(np.int64)]
    scale = max(float(noisy.deviations) / math.sqrt(2), 0.1)
    logs = np.log(counts) - np.abs(grid[:, None] - degrees) / scale
    chances = np.exp(logs - logs.max(axis=1, keepdims=True))
    return grid, degrees, chances / chances.sum(axis=1, keepdims=True)
