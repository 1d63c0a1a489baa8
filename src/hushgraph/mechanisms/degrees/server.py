"""The protocols of noisy degrees, and the collector's side of them.

Let c be half the noise's variance. For any f, the mean of f(x) − c·(f(x + 1) − 2f(x) + f(x − 1))
over the noisy degree x is f at the true degree, since that second difference undoes the two
geometric tails. The unbiased estimates below are cases of this.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.mechanisms.degrees.client import Degrees, EarlierDegrees
from hushgraph.mechanisms.local.outliers import flagged, largest
from hushgraph.mechanisms.local.protocol import Collector, LocalProtocol
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.results.distribution import DegreeDistribution
from hushgraph.results.estimate import Estimate, NoisySum
from hushgraph.results.nodes import NodeValues


def edges_by_later_end(size: int, epsilon: Fraction) -> LocalProtocol[Estimate]:
    """Have each tie counted by its later end."""
    return _summed(EarlierDegrees(size, epsilon), partial(estimate_edges, ends=1))


def edges_by_both_ends(size: int, epsilon: Fraction) -> LocalProtocol[Estimate]:
    """Have each end count half of a tie, which needs no agreement between their lists."""
    return _summed(Degrees(size, epsilon), partial(estimate_edges, ends=2))


def local_stars(size: int, epsilon: Fraction, k: int = 2) -> LocalProtocol[Estimate]:
    """Estimate the stars from each node's noisy degree."""
    return _summed(Degrees(size, epsilon), partial(estimate_stars, k=k))


def local_degrees(size: int, epsilon: Fraction) -> LocalProtocol[NodeValues]:
    """Publish the noisy degrees as they are."""
    degrees = Degrees(size, epsilon)

    def collect(collector: Collector) -> NodeValues:
        reports, error = collector.ask()["degree"], math.sqrt(degrees.noise.variance)
        named = collector.by_label(reports, collector.answered[0])
        return NodeValues("degree", *named, collector.job.privacy, error)

    return LocalProtocol([[degrees]], collect)


def local_distribution(size: int, epsilon: Fraction) -> LocalProtocol[DegreeDistribution]:
    """Fit a distribution to the noisy degrees."""
    degrees = Degrees(size, epsilon)

    def collect(collector: Collector) -> DegreeDistribution:
        reports, privacy = collector.ask()["degree"], collector.job.privacy
        return estimate_distribution(reports, degrees.noise, len(collector.roster), privacy)

    return LocalProtocol([[degrees]], collect)


def _summed(
    degrees: Degrees, total: Callable[[Ints, DiscreteLaplace], NoisySum]
) -> LocalProtocol[Estimate]:
    def collect(collector: Collector) -> Estimate:
        reports, privacy = collector.ask()["degree"], collector.job.privacy
        whole = total(reports, degrees.noise).estimate(privacy)
        if collector.is_simulated:
            return whole
        return flagged(whole, total(reports[~largest(reports)], degrees.noise).estimate(privacy))

    return LocalProtocol([[degrees]], collect)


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
    # Low reports would understate the count and its variance at once, so they are shifted up.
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


def fit_counts(reports: Ints, noise: DiscreteLaplace, most: int) -> Floats:
    """Fit how many nodes have each true value from 0 on, given that none is above ``most``."""
    from hushgraph.kernels.deconvolution import unblur  # the counts need no numba

    histogram = np.bincount(np.clip(reports, 0, most)).astype(np.float64)
    # Take more steps of deconvolution when many nodes share a value, up to a cap on the time.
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
    # Here f is a step, whose second difference is 0 but on its two sides.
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
