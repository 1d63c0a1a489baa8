"""What follows from degrees with discrete Laplace noise.

Let c be half the noise's variance. For any f, the mean of f(x) − c·(f(x + 1) − 2f(x) + f(x − 1))
over the noisy degree x is f at the true degree, since that second difference undoes the two
geometric tails. The unbiased estimates below are cases of this.
"""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.results.sums import NoisySum


def choose(counts: Ints, k: int) -> Floats:
    """C(count, k) for each count, and 0 for a negative one."""
    ways = (counts >= 0).astype(np.float64)
    for taken in range(k):
        ways *= np.maximum(counts - taken, 0) / (taken + 1)
    return ways


def estimate_edges(reports: Ints, noise: DiscreteLaplace, ends: int) -> NoisySum:
    """The ties, if ``ends`` endpoints, 1 or 2, counted each."""
    total = float(reports.sum(dtype=np.float64))
    return NoisySum(total / ends, len(reports) * noise.variance / ends**2, 1 / ends)


def estimate_stars(reports: Ints, noise: DiscreteLaplace, k: int) -> NoisySum:
    """Σ C(degree, k) without bias."""
    half = noise.variance / 2
    degrees, nodes = np.unique(reports, return_counts=True)
    value = nodes @ (choose(degrees, k) - half * choose(degrees - 1, k - 2))
    # The unbiased variance is least just when the count is too low, so the degrees are lifted.
    lifted = np.maximum(degrees, 0) + round((k - 1) * noise.scale / 4)
    step = float(choose(lifted, k - 1).max(initial=0))
    return NoisySum(float(value), float(nodes @ _star_variances(lifted, noise, k)), step)


def star_variance(degree: int, noise: DiscreteLaplace, k: int) -> float:
    """About the variance of the estimated stars of one node with this true degree."""
    shifts = np.arange(-200, 201) * max(1, round(noise.scale / 5))
    chances = np.exp(-np.abs(shifts) / float(noise.scale))
    return float(np.average(_star_variances(degree + shifts, noise, k), weights=chances))


def _star_variances(reports: Ints, noise: DiscreteLaplace, k: int) -> Floats:
    """Estimate, without bias, the variance of each node's estimated stars."""
    # The squared estimate, less the unbiased estimate of f², leaves these three squares.
    half = noise.variance / 2
    slopes = choose(reports, k - 1) ** 2 + choose(reports - 1, k - 1) ** 2
    return half * slopes + (half * choose(reports - 1, k - 2)) ** 2
