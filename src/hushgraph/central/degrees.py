"""What a holder of the whole graph can say of its degrees."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.estimate import Estimate
from hushgraph.graph.model import Graph
from hushgraph.local.estimators.degrees import as_estimate, estimate_stars
from hushgraph.local.randomizers.degrees import both_ends_noise, randomize_degrees
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.smooth import SmoothNoise
from hushgraph.results.distribution import DegreeDistribution

# A degree lies this many noise scales above its noisy value with a chance below 10⁻¹⁰.
_CAP_SCALES = 23


def noisy_edges(
    graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee
) -> Estimate:
    """Release the number of ties.

    Privacy
    -------
    Pure ``epsilon``: a tie changes it by 1.
    """
    noise = DiscreteLaplace(1 / epsilon)
    value = graph.edge_count + int(noise.sample(1, source)[0])
    return Estimate(float(value), math.sqrt(noise.variance), privacy, half_width=noise.half_width)


def noisy_distribution(
    graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee
) -> DegreeDistribution:
    """Release, for each d from 1 to n − 1, how many nodes have degree d or more.

    The fit is the nearest falling sequence, as in Hay, Li, Miklau and Jensen (2009).

    Privacy
    -------
    Pure ``epsilon``. An endpoint whose degree rises to d adds 1 to the count for d and to no other,
    so the L1 sensitivity is 2.
    """
    from scipy.optimize import isotonic_regression

    size, noise = graph.size, both_ends_noise(epsilon)
    tails = (size - np.cumsum(np.bincount(graph.degrees, minlength=size)))[:-1]
    noisy = (tails + noise.sample(len(tails), source)).astype(np.float64)
    fitted = np.clip(isotonic_regression(noisy, increasing=False).x, 0, size) if size > 1 else noisy
    return DegreeDistribution.rounded(
        np.append(size, fitted),
        privacy,
        np.hstack([size, noisy, 0]),
        np.hstack([0, np.full(len(noisy), noise.variance), 0]),
        noise.half_width,
    )


def noisy_stars(
    graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee, k: int = 2
) -> Estimate:
    """Release Σ C(degree, k), with noise fitted to the two highest degrees.

    Privacy
    -------
    Pure ``epsilon``. A share buys the highest degree, which a tie moves by at most 1. The cap, the
    choice of method and the error bar depend on that noisy value alone. The rest of ε goes either
    to noisy degrees, or to `SmoothNoise`, whose conditions `star_tally` meets for any cap.
    """
    if graph.size <= k:
        return Estimate(0.0, 0.0, privacy)
    bar_epsilon = epsilon * Fraction(min(max(150 // math.isqrt(graph.size), 3), 10), 100)
    bar_noise, rest = DiscreteLaplace(1 / bar_epsilon), epsilon - bar_epsilon
    highest = max(int(graph.degrees.max() + bar_noise.sample(1, source)[0]), 0)
    cap = min(highest + k + math.ceil(_CAP_SCALES * bar_noise.scale), graph.size - 1)
    # Too narrow a bar loses more coverage than too wide a one gains, so it leans upward.
    leaning = min(highest + math.ceil(0.7 * bar_noise.scale), cap)
    unit = 2 * math.comb(cap - 1, k - 2)
    likely_bound = 2 * math.comb(leaning, k - 1) / unit
    if k > 3 and likely_bound * rest < 1:
        # A cap far above the degrees makes the least smooth noise larger than that of the degrees.
        degree_noise = both_ends_noise(rest)
        reports = randomize_degrees(graph.degrees, degree_noise, source)
        return as_estimate(*estimate_stars(reports, degree_noise, k), privacy)

    noise = SmoothNoise(rest)
    count, bound = star_tally(graph, k, cap)
    value = noise.release(np.array([count / unit]), np.array([bound / unit]), source)[0]
    std_error = unit * math.sqrt(noise.variance(np.array(likely_bound)))
    half_width = partial(_half_width, noise, likely_bound, unit)
    return Estimate(unit * float(value), std_error, privacy, half_width=half_width)


def star_tally(graph: Graph, k: int, cap: int) -> tuple[int, int]:
    """The secret count and its bound, before noise.

    A node's tie number d + 1 adds s(d) = C(min(d, cap), k − 1) stars, which is exact up to the cap.
    A new tie thus adds s at its endpoints' degrees, and the bound, s at the two highest degrees, is
    at least that with the tie and without. Each of those two degrees rises by at most 1, and s by
    at most C(cap − 1, k − 2) with it. Twice that is the unit in which both are released.
    """
    nodes = np.bincount(graph.degrees)
    count = sum(
        int(nodes[degree])
        * (math.comb(min(degree, cap), k) + max(degree - cap, 0) * math.comb(cap, k - 1))
        for degree in np.flatnonzero(nodes).tolist()
    )
    two_highest = np.partition(graph.degrees, -2)[-2:].tolist()
    return count, sum(math.comb(min(degree, cap), k - 1) for degree in two_highest)


def _half_width(noise: SmoothNoise, bound: float, unit: int, level: float) -> float:
    return unit * noise.half_width(bound, level)
