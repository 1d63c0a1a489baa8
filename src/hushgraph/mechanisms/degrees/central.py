"""What a holder of the whole graph can say of its degrees."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.degrees.server import estimate_stars, star_variance
from hushgraph.mechanisms.smooth_counts import error_bar_share, release_count
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.smooth import SmoothNoise
from hushgraph.privacy.units import TIE
from hushgraph.results.distribution import DegreeDistribution
from hushgraph.results.estimate import Estimate

# A degree lies this many noise scales above its noisy value with a chance below 10⁻¹⁰.
_CAP_SCALES = 23


def noisy_edges(graph: Graph, epsilon: Fraction, job: Job) -> Estimate:
    """Release the number of ties.

    Privacy
    -------
    Pure ``epsilon``: a tie changes it by 1.
    """
    noise = TIE.sum_noise(epsilon)
    value = graph.edge_count + int(noise.sample(1, job.noise)[0])
    return Estimate(
        float(value), math.sqrt(noise.variance), job.privacy, half_width=noise.half_width
    )


def noisy_distribution(graph: Graph, epsilon: Fraction, job: Job) -> DegreeDistribution:
    """Release, for each d from 1 to n − 1, how many nodes have degree d or more.

    Privacy
    -------
    Pure ``epsilon``. An endpoint whose degree rises to d adds 1 to the count for d and to no other,
    so the L1 sensitivity is 2.
    """
    size, noise = graph.size, TIE.degree_noise(epsilon)
    tails = (size - np.cumsum(np.bincount(graph.degrees, minlength=size)))[:-1]
    noisy = (tails + noise.sample(len(tails), job.noise)).astype(np.float64)
    return DegreeDistribution.rounded(
        fit_tails(noisy, size, math.sqrt(noise.variance)),
        job.privacy,
        np.hstack([size, noisy, 0]),
        np.hstack([0, np.full(len(noisy), noise.variance), 0]),
        noise.half_width,
    )


def noisy_stars(graph: Graph, epsilon: Fraction, job: Job, k: int = 2) -> Estimate:
    """Release Σ C(degree, k), with noise fitted to the two highest degrees.

    Privacy
    -------
    Pure ``epsilon``. A share buys the highest degree, which a tie moves by at most 1. The cap, the
    choice of method and the error bar depend on that noisy value alone. The rest of ε goes either
    to noisy degrees, or to `release_count`, whose conditions `stars_and_bound` meets for any cap.

    Where the nodes are private their number is not used, nor are noisy degrees, whose error would
    show it. The count does not change when a node without ties is added.
    """
    size = graph.public_size
    if size is not None and size <= k:
        return Estimate(0.0, 0.0, job.privacy)
    bar_epsilon = epsilon * error_bar_share(size)
    bar_noise, rest = TIE.sum_noise(bar_epsilon), epsilon - bar_epsilon
    highest = max(int(graph.degrees.max(initial=0) + bar_noise.sample(1, job.noise)[0]), 0)
    cap = highest + k + math.ceil(_CAP_SCALES * bar_noise.scale)
    cap = cap if size is None else min(cap, size - 1)
    unit, degree_noise = 2 * math.comb(cap - 1, k - 2), TIE.degree_noise(rest)
    # With a cap far above the degrees, the least smooth noise exceeds what noisy degrees leave.
    hub = min(max(highest - math.ceil(2 * bar_noise.scale), 0), cap)
    by_degrees = 2 * star_variance(hub, degree_noise, k) + (size or 0) * star_variance(
        0, degree_noise, k
    )
    by_bound = SmoothNoise(rest).variance(np.array(2 * math.comb(hub, k - 1) / unit)) * unit**2.0
    if size is not None and k > 2 and by_degrees < by_bound:
        reports = graph.degrees + degree_noise.sample(size, job.noise)
        return estimate_stars(reports, degree_noise, k).estimate(job.privacy)
    # The noisy bound is raised, since underestimating it hurts coverage the most.
    raised = 2 * math.comb(min(highest + math.ceil(bar_noise.scale), cap), k - 1)
    return release_count(*stars_and_bound(graph, k, cap), raised, unit, rest, job)


def stars_and_bound(graph: Graph, k: int, cap: int) -> tuple[int, int]:
    """The secret count and its bound, before noise.

    A node's tie number d + 1 adds s(d) = C(min(d, cap), k − 1) stars, which is exact up to the cap.
    A new tie thus adds s at its endpoints' degrees, and the bound, s at the two highest degrees, is
    at least that with the tie and without. Each of those two degrees rises by at most 1, and s by
    at most C(cap − 1, k − 2) with it. Twice that is the unit in which both are released.
    Each end of a tie adds at most the bound, so the count is at most 2m times it, for m ties.
    """
    nodes = np.bincount(graph.degrees)
    count = sum(
        int(nodes[degree])
        * (math.comb(min(degree, cap), k) + max(degree - cap, 0) * math.comb(cap, k - 1))
        for degree in np.flatnonzero(nodes).tolist()
    )
    two_highest = np.partition(np.append(graph.degrees, [0, 0]), -2)[-2:].tolist()
    return count, sum(math.comb(min(degree, cap), k - 1) for degree in two_highest)


def fit_tails(noisy: Floats, size: int, deviation: float) -> Floats:
    """Fit a falling sequence that starts at ``size``, to the counts for degree 1 and on.

    The nearest one, as in Hay, Li, Miklau and Jensen (2009), falls in few steps with level runs
    between. A step no larger than the noise could make is spread over half the run on each side.
    """
    from hushgraph.kernels.isotonic import nearest_falling  # the counts need no numba

    counts = -np.diff(np.hstack([size, np.clip(nearest_falling(noisy), 0, size), 0]))
    steps = np.flatnonzero(counts)
    runs = np.diff(np.hstack([-1, steps, len(counts)]))
    before, after = (
        np.minimum(runs[:-1], 3 * runs[1:]) // 2,
        np.minimum(runs[1:], 3 * runs[:-1]) // 2,
    )
    soft = counts[steps] * np.exp(-((counts[steps] / (4 * deviation + 1e-9)) ** 2))
    changes = np.zeros(len(counts) + 1)
    np.add.at(changes, steps - before, soft / (before + after + 1))
    np.add.at(changes, steps + after + 1, -soft / (before + after + 1))
    counts[steps] -= soft
    return size - np.append(0, np.cumsum(counts + np.cumsum(changes)[:-1]))
