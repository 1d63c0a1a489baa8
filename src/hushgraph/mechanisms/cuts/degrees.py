"""Noisy degrees, and how much of ε they get."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.cuts.request import narrowed, summed
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.units import Unit
from hushgraph.results.releases.least_squares import Question
from hushgraph.results.releases.tails import Noise

_SHARES = [Fraction(part, 40) for part in range(1, 13)]


def noisy_degrees(graph: Graph, steps: Ints, noise: DiscreteLaplace, source: Randomness) -> Ints:
    """Release each node's sum of steps."""
    degrees = summed(graph.size, graph.low, steps) + summed(graph.size, graph.high, steps)
    return narrowed(degrees + noise.sample(graph.size, source))


@lru_cache(maxsize=256)
def degree_share(size: int, epsilon: Fraction, unit: Unit, *, optional: bool = False) -> Fraction:
    """The share of ε for degrees that gives cuts of all sizes the least error, in the log mean.

    If ``optional`` it may be 0, which is best for a tiny graph or a large ε. It is at most 30%,
    which at ε=1 keeps the error of the largest cuts within 4% of randomized response's.
    """
    sets = np.geomspace(1, size / 2, 12).round()
    question = Question(size, sets, size - sets)

    def log_variance(share: Fraction) -> float:
        rest = epsilon * (1 - share)
        pair = unit.sum_noise(rest) if unit.max_weight else RandomizedResponse.at(rest)
        pairs = Noise("laplace", pair.variance)
        degrees = Noise("laplace", unit.degree_noise(epsilon * share).variance) if share else None
        terms = question.errors(question.best_factors(pairs, degrees), pairs, degrees)
        return float(np.log(sum(term.variance for term in terms) + 1e-12).mean())

    shares = [share for share in _SHARES if unit.top / (epsilon * share) < 2**40] or _SHARES[-1:]
    return min([Fraction(0)] * optional + shares, key=log_variance)
