"""The collector's side of the two-round triangle count: weights for round 2, and the error bar.

The count is the sum of the nodes' counts. Its variance has two parts:

- each node's own noise, which shows in how its count scatters;
- σ²·Σ c_jk², where σ² is the variance of a debiased bit, and c_jk is the number of nodes that read
  the bit of j and k. No single report shows this, since the readers share that error.

With w_j the number of j's later neighbours, c_jk ≤ √(w_j·w_k). So Σ c_jk² is at most half the sum,
over the nodes, of (Σ √w_j over their earlier neighbours)², and that inner sum is a node's load. A
cap on w keeps the load's noise small; what it cuts off is bounded from the degrees alone.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from hushgraph.arrays import Bools, Bytes, Floats, Ints
from hushgraph.local.plan import FULL_WEIGHT, TwoRoundPlan

# Deviations of the loads' noise that are added, so that a low draw still gives an honest bar.
_ALLOWANCE = 0.35


@dataclass(frozen=True)
class Weights:
    """What the collector derives from the later degrees of round 1."""

    levels: Bytes
    """255·√(w/cap) for each position, from 1 to 255, or 0 for a node that is absent."""
    cap: float
    above_cap: float
    """A bound on the part of Σ c_jk² that the cap hides."""
    ceiling: float
    """A bound on all of Σ c_jk², from the degrees alone."""


def weigh(later_degrees: Ints, plan: TwoRoundPlan, present: Bools | None = None) -> Weights:
    """Choose the weights. ``present`` marks the positions that answered round 1, by default all."""
    present = np.ones(plan.size, dtype=bool) if present is None else present
    count = int(present.sum())
    levels = np.zeros(plan.size, dtype=np.uint8)
    if not count:
        return Weights(levels, 1, 0, 0)
    # A root or a minimum of noisy degrees runs low. The lift offsets that, and so does clipping
    # them at twice what is possible, since a clique sits right at that limit.
    lift = 1 + min(float(plan.degree_noise.scale) / 10, count / 4)
    degrees = np.clip(later_degrees[present], 0, 2 * np.arange(count)[::-1]) + lift
    falling = np.sort(degrees)[::-1]
    # The node of rank r has the lesser degree in r pairs.
    lesser = np.arange(count) * falling
    squares = np.cumsum(lesser * falling)
    above_caps = np.maximum(squares - falling * np.cumsum(lesser), 0)
    best = int(np.argmin(above_caps + falling * _load_deviation(plan, count)))
    levels[present] = np.ceil(FULL_WEIGHT * np.sqrt(np.minimum(degrees / falling[best], 1)))
    in_a_clique = count * (count - 1) ** 2 * (count - 2) / 12
    ceiling = min(float(squares[-1]), in_a_clique)
    return Weights(levels, float(falling[best]), float(above_caps[best]), ceiling)


def estimate_triangles(
    positions: Ints, counts: Floats, loads: Ints, weights: Weights, plan: TwoRoundPlan
) -> tuple[float, float]:
    """Add up the reports of the nodes at these positions. Returns the sum and its variance.

    The variance is an upper estimate: tight on cliques and complete bipartite graphs, and a few
    times too large on social ones.
    """
    # With fewer than two nodes before it, a node closes no triangle, and reports only noise.
    useful = np.cumsum(weights.levels > 0)[positions] > 2
    positions, counts, loads = positions[useful], counts[useful], loads[useful]
    shared = plan.response.variance * _squared_readers(loads, weights, plan)
    own = _own_variance(positions, counts, _likely_bounds(loads, weights, plan), plan)
    return float(counts.sum()), own + shared


def _likely_bounds(loads: Ints, weights: Weights, plan: TwoRoundPlan) -> Floats:
    """What the loads show of each node's bound, beyond what the shared part already charges."""
    if not len(loads):
        return np.zeros(0)
    # For each squared neighbour, a node's own variance is at most 2·(b/ε)², and the shared part
    # charges σ²·w/2. That is enough unless ε is large, and the bits are nearly true.
    level = float(weights.levels[weights.levels > 0].mean())
    charged = plan.response.variance * weights.cap * (level / FULL_WEIGHT) ** 2 / 2
    worst = 2 * (plan.largest_term / float(plan.count_noise.epsilon)) ** 2
    uncharged = math.sqrt(max(1 - 2 * charged / worst, 0)) / level
    # A loose bound is the number of neighbours itself, and a load shows at least so many.
    rate = uncharged if plan.has_tight_bounds else max(uncharged, 1 / FULL_WEIGHT)
    return rate * loads.astype(np.float64)


def _own_variance(positions: Ints, counts: Floats, likely: Floats, plan: TwoRoundPlan) -> float:
    """Estimate the variance that the nodes add independently, from the squares of their counts.

    A large count is mostly signal. It is charged the noise of a node with just enough neighbours
    to close so many triangles, or with its ``likely`` bound if that is more.
    """
    strides = plan.strides(positions)
    steps = plan.largest_term * strides
    closed = np.abs(counts)
    bounds = np.maximum(np.sqrt(2 * closed / strides), likely / strides)
    implied = steps**2 * plan.count_noise.variance(bounds)
    implied += 2 * (strides - 1) * (1 + plan.response.variance) * closed
    # Noise is symmetric, so the negative counts also stand for what is cut from the positive ones.
    capped = np.minimum(counts**2, implied)
    scatter = np.where(counts < 0, 2 * counts**2 - capped, capped)
    least = np.sum(steps**2) * plan.count_noise.variance(np.array(0.0))
    return float(max(scatter.sum(), least))


def _squared_readers(loads: Ints, weights: Weights, plan: TwoRoundPlan) -> float:
    """Estimate an upper bound on Σ c_jk²."""
    # A true load is never negative, and Laplace noise forgets how far it has come. So a negative
    # report can stand for its mean, 0, which keeps the square unbiased and halves its variance.
    squares = np.where(loads > 0, loads.astype(np.float64) ** 2 - plan.load_noise.variance, 0)
    measured = max(float(squares.sum()) / 2 / FULL_WEIGHT**2, 0)
    allowed = measured + _ALLOWANCE * _load_deviation(plan, len(loads))
    return min(weights.above_cap + weights.cap * allowed, weights.ceiling)


def _load_deviation(plan: TwoRoundPlan, nodes: int) -> float:
    """The deviation of half the sum of squared loads, in full weights, when all are truly 0."""
    return math.sqrt(2.5 * nodes) * float(plan.load_noise.scale / FULL_WEIGHT) ** 2
