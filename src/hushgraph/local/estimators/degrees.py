"""What follows from degrees with discrete Laplace noise.

Let c be half the noise's variance. For any f, the mean of f(x) − c·(f(x + 1) − 2f(x) + f(x − 1))
over the noisy degree x is f at the true degree, since that second difference undoes the two
geometric tails. The unbiased estimates below are cases of this.
"""

from __future__ import annotations

import math

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.estimate import Estimate
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.samplers import DiscreteLaplace


def choose(counts: Ints, k: int) -> Floats:
    """C(count, k) for each count, and 0 for a negative one."""
    ways = (counts >= 0).astype(np.float64)
    for taken in range(k):
        ways *= np.maximum(counts - taken, 0) / (taken + 1)
    return ways


def estimate_edges(reports: Ints, noise: DiscreteLaplace, ends: int) -> tuple[float, float]:
    """The ties and that figure's variance, if ``ends`` endpoints, 1 or 2, counted each."""
    return float(reports.sum(dtype=np.float64)) / ends, len(reports) * noise.variance / ends**2


def estimate_stars(reports: Ints, noise: DiscreteLaplace, k: int) -> tuple[float, float]:
    """Σ C(degree, k) without bias, and that figure's variance."""
    half = noise.variance / 2
    degrees, nodes = np.unique(reports, return_counts=True)
    value = nodes @ (choose(degrees, k) - half * choose(degrees - 1, k - 2))

    def variances(at: Ints) -> Floats:
        # The squared estimate, less the unbiased estimate of f², leaves these three squares.
        slopes = choose(at, k - 1) ** 2 + choose(at - 1, k - 1) ** 2
        return half * slopes + (half * choose(at - 1, k - 2)) ** 2

    # The unbiased variance is least when the count is too low. Taking it at degrees lifted by a
    # noise scale for each order past the second keeps the interval honest then.
    lift = round((k - 1) * float(noise.scale) * _LIFT)
    return float(value), float(nodes @ variances(np.maximum(degrees, 0) + lift))


_LIFT = 0.25


def as_estimate(value: float, variance: float, privacy: Guarantee) -> Estimate:
    """Wrap a figure whose error is about normal."""
    return Estimate(value, math.sqrt(variance), privacy)
