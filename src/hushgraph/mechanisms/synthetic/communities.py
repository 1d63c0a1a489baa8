"""Find communities privately, in one sweep over the nodes."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.graph.model import Graph
from hushgraph.kernels.sparse import lower_neighbours
from hushgraph.kernels.sweep import STEPS_A_TIE, join_clusters
from hushgraph.privacy.exponentials import floor_scaled
from hushgraph.privacy.randomness import Randomness

_NODES_AT_ONCE = 1 << 12


def cluster_count(size: int, mean_degree: float, epsilon: Fraction) -> int:
    """As many clusters as a typical node's ties can tell apart through the noise."""
    return round(min(max(math.sqrt(epsilon * min(2 * mean_degree, size / 8)), 4), 32))


def sweep(
    graph: Graph, order: Ints, degrees: Floats, count: int, epsilon: Fraction, source: Randomness
) -> Ints:
    """Let each node, in ``order``, join the cluster that holds most of its earlier neighbours.

    ``degrees`` are public estimates, in that order, which give the ties expected by chance.

    Privacy
    -------
    Pure ``epsilon``, if the order and the degrees are public. Fix the clusters of all earlier
    nodes. A tie is then read once, by its later end, where it raises one score by `STEPS_A_TIE` and
    lowers none, so no other node's choice has a different distribution.

    Each score gets an independent geometric bonus G, with P(G ≥ t) = exp(−ε·t/STEPS_A_TIE) for
    t ≥ 0. Given the other bonuses, a cluster wins if its own reaches a threshold. The tie moves
    that threshold by `STEPS_A_TIE` at most, down for its own cluster and up for any other, and so
    moves the chance by a factor of e^ε at most. This is report-noisy-max for monotone scores.
    """
    ranks = np.empty(graph.size, dtype=np.int32)
    ranks[order] = np.arange(graph.size)
    earlier = lower_neighbours(ranks, graph.low, graph.high)
    degrees = np.maximum(degrees, 1.0)
    total = float(degrees.sum())
    clusters, volumes = np.empty(graph.size, dtype=np.int64), np.zeros(count)
    for first in range(0, graph.size, _NODES_AT_ONCE):
        rows = min(_NODES_AT_ONCE, graph.size - first)
        bonuses = floor_scaled(STEPS_A_TIE / epsilon, rows * count, source).reshape(rows, count)
        join_clusters(*earlier, degrees, total, first, bonuses, clusters, volumes)
    return clusters[ranks]
