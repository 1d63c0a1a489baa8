"""A node's noisy number of ties."""

from __future__ import annotations

from fractions import Fraction

from hushgraph.arrays import Ints
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace


def both_ends_noise(epsilon: Fraction) -> DiscreteLaplace:
    """The noise for a number that a tie moves by at most 1 at each of its two endpoints."""
    return DiscreteLaplace(2 / epsilon)


def randomize_degrees(degrees: Ints, noise: DiscreteLaplace, source: Randomness) -> Ints:
    """Report, for each node of a block, how many of its neighbours lie in a set given to it.

    Privacy
    -------
    Whatever the set, a tie moves a node's number by at most 1, which costs 1/scale at each endpoint
    that counts it. Nobody's share depends on what the collector says.
    """
    return degrees + noise.sample(len(degrees), source)
