"""The error that comes of reading each pair from one end, where the two ends may disagree.

Call "i names j and k, and j names k" a closed triple. A triangle of mutual ties holds six, and the
protocols count the one that agrees with the order of the nodes. Over all orders, the count's mean
is therefore a sixth of the closed triples. For lists that agree, every order gives the same count.
"""

from __future__ import annotations

import math

import numpy as np

from hushgraph.arrays import Floats


def order_variance(imbalances: Floats, noise: float, triangles: float, ties: float) -> float:
    """Estimate the variance of the count over the orders, on the high side.

    A node's imbalance is its degree by the bits less its own number of contacts: the later nodes
    that name it, less those that it names. If all agree it is noise, of this variance.
    Moving a node in the order shows or hides about that many ties, and the triangles on them.
    """
    size = len(imbalances)
    # Each sum of squares loses its noise, and a deviation of that, so that noise seldom counts.
    spread = float(np.sum(imbalances**2)) - noise * (size + math.sqrt(2 * size))
    drift = float(imbalances.sum()) ** 2 - 2 * noise * size * (1 + math.sqrt(2))
    # The half allows for a tie between two hubs, which this order may hide with all its triangles.
    on_each_tie = 3 * max(triangles, 0) / max(ties, 1) + 0.5
    return on_each_tie**2 * (max(spread, 0) + max(drift, 0) / 2) * 3 / 4
