"""The degree distribution behind noisy degrees."""

from __future__ import annotations

import math

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels.deconvolution import unblur
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.results.distribution import DegreeDistribution


def fit_counts(reports: Ints, noise: DiscreteLaplace, most: int) -> Floats:
    """Fit how many nodes have each true value from 0 on, given that none is above ``most``."""
    histogram = np.bincount(np.clip(reports, 0, most)).astype(np.float64)
    # The more nodes share a value, the sharper a fit they bear, as far as there is time for it.
    crowd = np.sum(histogram**2) / max(len(reports), 1)
    steps = min(2 + round(1.2 * math.sqrt(crowd)), 5 + 5_000_000 // (1 + len(histogram)))
    return unblur(histogram, math.exp(-1 / noise.scale), steps)


def estimate_distribution(
    reports: Ints, noise: DiscreteLaplace, size: int, privacy: Guarantee
) -> DegreeDistribution:
    """Fit the reporters' distribution, and count its tails without bias, among ``size`` nodes."""
    half = noise.variance / 2
    histogram = np.append(np.bincount(np.clip(reports, -1, size) + 1, minlength=2), 0)[1:]
    below = np.append(0, histogram[:-1])
    # See `estimators.degrees`: f is a step, whose second difference is 0 but on its two sides.
    tails = _tails(histogram) + half * (histogram - below)
    # The added nodes stand for those near the step whose reports fell elsewhere.
    variances = (half + half**2) * (histogram + below + 2.0)
    tails[0], variances[0] = len(reports), 0
    tails, variances = np.append(tails, 0)[: size + 1], np.append(variances, variances[-1])
    variances[size:] = tails[size:] = 0
    fitted = _tails(fit_counts(reports, noise, max(size - 1, 0)))
    return DegreeDistribution.rounded(fitted, privacy, tails, variances[: size + 1])


def _tails(counts: Floats | Ints) -> Floats:
    return np.cumsum(counts[::-1], dtype=np.float64)[::-1]
