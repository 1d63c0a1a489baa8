"""The error that comes of reading each pair from one end, where the two ends may disagree.

Call "i names j and k, and j names k" a closed triple. A triangle of mutual ties holds six, and the
protocols count the one that agrees with the order of the nodes. Over all orders, the count's mean
is therefore a sixth of the closed triples. For lists that agree, every order gives the same count.
"""

from __future__ import annotations

import math

import numpy as np

from hushgraph.arrays import Floats


def disagreement(imbalances: Floats, noise: float) -> float:
    """How far the lists disagree, in squared ties, or 0 if that is within the noise.

    A node's imbalance is its degree by the bits less its own number of contacts: the later nodes
    that name it, less those that it names. If all agree it is noise, of this variance.
    """
    size = len(imbalances)
    # Each sum of squares loses its noise, and a deviation of that, so that noise seldom counts.
    spread = float(np.sum(imbalances**2)) - noise * (size + math.sqrt(2 * size))
    drift = float(imbalances.sum()) ** 2 - 2 * noise * size * (1 + math.sqrt(2))
    return max(spread, 0) + max(drift, 0) / 2


def order_variance(disagreement: float, triangles: float, ties: float) -> float:
    """Estimate the variance of the count over the orders, on the high side.

    Moving a node in the order shows or hides about its imbalance in ties, and their triangles.
    """
    # The half allows for a tie between two hubs, which this order may hide with all its triangles.
    on_each_tie = 3 * max(triangles, 0) / max(ties, 1) + 0.5
    return on_each_tie**2 * disagreement * 3 / 4


def stand_in_variance(by_bits: float, leavers: int, of_stayers: Floats) -> float:
    """The doubt in a sum over the leavers' own lists, if their bits hold who named them instead."""
    if not len(of_stayers):
        return by_bits**2
    return float((by_bits - leavers * of_stayers.mean()) ** 2 + leavers * of_stayers.var())
