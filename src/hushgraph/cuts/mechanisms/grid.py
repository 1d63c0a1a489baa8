"""Weights as whole steps of a public grid, so that they can take integer noise."""

from __future__ import annotations

import math
import warnings
from fractions import Fraction
from numbers import Real
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.privacy.randomness import Randomness

_MOST_STEPS = 2**28  # sums over all ties stay inside 64 bits


class Grid(NamedTuple):
    """A pair's weight is from 0 to ``top`` steps. Without a ``max_weight``, a tie is one step."""

    max_weight: float | None
    step: float
    top: int

    @classmethod
    def of(cls, max_weight: float | None, epsilon: Fraction, steps: int) -> Grid:
        """A grid on which noise for ε spans at least ``steps`` steps.

        The step is a power of two, so that whole weights lie on a fine grid exactly.
        """
        if max_weight is None:
            return cls(None, 1.0, 1)
        wanted = min(steps * max(float(epsilon), 1), _MOST_STEPS)
        step = 2.0 ** math.floor(math.log2(max_weight / wanted))
        return cls(max_weight, step, math.ceil(max_weight / step))

    def steps(self, graph: Graph, source: Randomness) -> Ints:
        """Clip each tie's weight, and round it up or down at random, so that it stays unbiased.

        Privacy
        -------
        Ties are rounded independently, to between 0 and ``top``. Given the others' roundings, two
        neighbouring graphs are mixtures of integer graphs that differ by up to ``top`` in one pair,
        and a guarantee for every two of those holds for their mixtures. This needs each weight to
        be a function of its own pair's rows alone. One that is negative or NaN counts as 0.
        """
        if self.max_weight is None:
            return np.ones(graph.edge_count, dtype=np.int64)
        weights = np.ones(graph.edge_count) if graph.weights is None else graph.weights
        exact = np.fmin(np.fmax(weights, 0), self.max_weight) / self.step
        uniform = (source.child("rounding").words(len(exact)) >> np.uint64(11)) * 2.0**-53
        return np.minimum(np.floor(exact).astype(np.int64) + (uniform < exact % 1), self.top)


def checked_max_weight(graph: Graph, max_weight: float | None) -> float | None:
    """Check a public bound on weights."""
    if max_weight is None:
        if graph.weights_wanted:
            message = (
                "The graph was read with weight=, but without max_weight each tie counts once."
            )
            warnings.warn(message, stacklevel=3)
        return None
    if not isinstance(max_weight, Real) or not 1e-30 <= float(max_weight) <= 1e30:
        raise InputError(
            f"max_weight must be a number from 1e-30 to 1e30, not {max_weight!r}. "
            "Give the most that one pair may count for, or leave it out to count each tie once."
        )
    return float(max_weight)


def summed(length: int, places: Ints, steps: Ints) -> Ints:
    """Add up steps by place, in exact integers."""
    sums = np.zeros(length, dtype=np.int64)
    np.add.at(sums, places, steps)
    return sums
