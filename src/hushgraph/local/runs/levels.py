"""The noisy levels of Dhulipala, Liu, Raskhodnikova, Shi, Shun and Yu (FOCS 2022), as a baseline.

All nodes start at level 0. In each round, those still climbing report how many of their neighbours
climb too, and go up if that exceeds a threshold, which grows by half with each group of levels.
Splitting ε over all 4·log²(n) rounds drowns the reports unless ε is in the thousands.
"""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.graph.model import Graph
from hushgraph.local.randomizers.degrees import both_ends_noise, randomize_degrees
from hushgraph.privacy.randomness import Randomness

_GROWTH, _STRETCH = 1.5, 2.5  # the paper's 1 + ψ and 2 + λ


def round_count(size: int) -> tuple[int, int]:
    """The most rounds, and the levels in a group."""
    logarithm = math.ceil(math.log(max(size, 2), _GROWTH))
    return 4 * logarithm**2, 2 * logarithm


def run_levels(graph: Graph, epsilon: Fraction, source: Randomness) -> Ints:
    """Estimate each node's core number from the level at which it stops.

    Privacy
    -------
    Pure ``epsilon``. A node answers at most `round_count` rounds, each with its number of
    neighbours in a set that the collector names, and each round has an equal share.
    """
    rounds, group = round_count(graph.size)
    noise = both_ends_noise(epsilon / rounds)
    levels, climbing = np.zeros(graph.size, dtype=np.int64), np.arange(graph.size)
    ties = np.array([graph.low, graph.high])
    for level in range(rounds):
        degrees = np.bincount(ties.ravel(), minlength=graph.size)[climbing]
        climbing = climbing[randomize_degrees(degrees, noise, source) > _GROWTH ** (level // group)]
        if not len(climbing):
            break
        levels[climbing] += 1
        ties = ties[:, (levels[ties] > level).all(axis=0)]
    return np.rint(_STRETCH * _GROWTH ** np.maximum((levels + 1) // group - 1, 0)).astype(np.int64)
