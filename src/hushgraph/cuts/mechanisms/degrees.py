"""Noisy degrees, and how much of ε they get."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.cuts.mechanisms.grid import Grid, summed
from hushgraph.cuts.mechanisms.narrowing import narrowed
from hushgraph.cuts.releases.least_squares import Question
from hushgraph.cuts.releases.tails import Noise
from hushgraph.graph.model import Graph
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace

_SHARES = [Fraction(part, 40) for part in range(1, 13)]


def degree_noise(grid: Grid, epsilon: Fraction) -> DiscreteLaplace:
    """The noise that makes the degrees private.

    Privacy
    -------
    Pure ``epsilon``. One pair moves two degrees by up to ``top`` steps each, so the L1 sensitivity
    is twice that.
    """
    return DiscreteLaplace(2 * grid.top / epsilon)


def noisy_degrees(graph: Graph, steps: Ints, noise: DiscreteLaplace, source: Randomness) -> Ints:
    """Release each node's sum of steps."""
    degrees = summed(graph.size, graph.low, steps) + summed(graph.size, graph.high, steps)
    return narrowed(degrees + noise.sample(graph.size, source.child("degrees")))


@lru_cache(maxsize=256)
def degree_share(size: int, epsilon: Fraction, grid: Grid, *, optional: bool = False) -> Fraction:
    """The share of ε for degrees that gives cuts of all sizes the least error, in the log mean.

    If ``optional`` it may be 0, which is best for a tiny graph or a large ε. It is at most 30%,
    which at ε=1 keeps the error of the largest cuts within 4% of randomized response's.
    """
    sets = np.geomspace(1, size / 2, 12).round()
    question = Question(size, sets, size - sets)

    def log_variance(share: Fraction) -> float:
        rest = epsilon * (1 - share)
        pair = DiscreteLaplace(grid.top / rest) if grid.max_weight else RandomizedResponse.at(rest)
        pairs = Noise("laplace", pair.variance)
        degrees = Noise("laplace", degree_noise(grid, epsilon * share).variance) if share else None
        terms = question.errors(question.best_factors(pairs, degrees), pairs, degrees)
        return float(np.log(sum(term.variance for term in terms) + 1e-12).mean())

    shares = [share for share in _SHARES if grid.top / (epsilon * share) < 2**40] or _SHARES[-1:]
    return min([Fraction(0)] * optional + shares, key=log_variance)
