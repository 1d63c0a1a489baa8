"""The counts that are taken of the true graph, each with its sensitivity. No noise is added here.

Neighbouring graphs differ in one tie, or in one pair's weight. Every argument but the graph is
public.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.graph.model import Graph
from hushgraph.kernels.triangle_loads import common_neighbour_sums
from hushgraph.mechanisms.synthetic.figures import block_table, neighbour_pairs

STEPS = 2**20
"""A sum of real numbers is counted in whole steps, of which so many make 1."""
_FINE_BITS = 56  # leaves room in 64 bits for a cap of 64, and one node more
MOST_TIE_SHARE = 64


class Counts(NamedTuple):
    """Whole numbers, and the most that neighbouring graphs differ in them, in the L1 norm."""

    values: Ints
    sensitivity: int


class Scores(NamedTuple):
    """A node's score is its offset, plus ``rise`` for each of its ties up to ``limit``."""

    offsets: Floats
    rise: float
    limit: int
    most: float
    """Scores are clipped to ± this."""
    cap: float
    """The product of two scores is clipped to ± this."""


def node_degrees(graph: Graph) -> Counts:
    """Each node's degree. A tie adds 1 at each end."""
    return Counts(graph.degrees, 2)


def degree_sums(graph: Graph, cuts: Ints) -> Counts:
    """For each range between two cuts, the parts of all degrees that fall in it.

    The last range has no upper end. A degree that rises by 1 adds 1 to one range, and a tie raises
    two degrees.
    """
    tails = graph.size - np.cumsum(np.bincount(graph.degrees, minlength=cuts[-1] + 1))
    return Counts(np.add.reduceat(tails, cuts[:-1]), 2)


def table_cells(graph: Graph, blocks: Ints, count: int) -> Counts:
    """The ties in each unordered pair of blocks. A tie lies in one."""
    return Counts(block_table(blocks, count, graph.low, graph.high)[np.triu_indices(count)], 1)


def clustering_sum(graph: Graph, least_degree: int, cap: float) -> Counts:
    """The sum of the nodes' clustering coefficients, made insensitive, in `STEPS`.

    A node of degree d gives w(d) = 1/C(max(d, D), 2) to each tie between two of its neighbours,
    for D = ``least_degree``. Each tie's receipts count up to ``cap``. Without a cap, and with
    D = 2, this is the plain sum, which one tie between two hubs can move by nearly n.

    A new tie adds its own receipts, from 0 to the cap. Apart from those, only what its two ends
    give changes. An end of degree d gives to at most d more ties, which adds at most
    d·w(d + 1) ≤ 2/D. It gives less to at most C(d, 2) ties, which takes at most 2/(d + 1) < 2/D,
    and only if d ≥ D. Capping never enlarges a change, so the sum rises by at most cap + 4/D, and
    falls by at most 4/D.

    Each w is rounded down to a multiple of 2⁻⁵⁶. With under 2²⁴ nodes that lets the sum fall by
    2⁻⁸ more at most, which the cap covers, since it is at least that. Rounding the total down to
    a step adds 1 to the sensitivity, and so does rounding 4/D up.
    """
    cap_steps = int(min(max(cap, 2**-8), MOST_TIE_SHARE) * STEPS)
    fine_steps = 2**_FINE_BITS // STEPS
    shares = 2**_FINE_BITS // neighbour_pairs(graph.degrees, least_degree)
    receipts = common_neighbour_sums(graph.low, graph.high, shares, cap_steps * fine_steps)
    total = (int(np.sum(receipts >> 31)) << 31) + int(np.sum(receipts & (2**31 - 1)))
    return Counts(np.array([total // fine_steps]), cap_steps + 4 * STEPS // least_degree + 2)


def score_products(graph: Graph, scores: Scores) -> Counts:
    """The sum, over the ties, of the clipped product of the ends' scores, in `STEPS`.

    The scores are whole numbers of steps, clipped to ±M. A new tie adds its own product, which is
    within the cap. Apart from that, only the scores of its two ends change, by the rise at most,
    and only for an end that had fewer ties than the limit D. Each of those ties leads to a node
    whose score stays as it was, so its product moves by at most rise·M, and clipping never
    enlarges a change. So the sum moves by at most cap + 2·(D − 1)·rise·M.
    """
    unit = math.isqrt(STEPS)
    top, rise = max(int(scores.cap * STEPS), 1), round(scores.rise * unit)
    most = min(math.ceil(scores.most * unit), 2**31)
    # What rounding takes from the rise is given back at the limit, where the hubs are.
    offsets = np.rint(scores.offsets * unit + scores.limit * (scores.rise * unit - rise))
    whole = offsets.astype(np.int64) + rise * np.minimum(graph.degrees, scores.limit)
    whole = np.clip(whole, -most, most)
    products = np.clip(whole[graph.low] * whole[graph.high], -top, top)
    return Counts(np.array([products.sum()]), top + 2 * max(scores.limit - 1, 0) * rise * most)


def weight_classes(graph: Graph, blocks: Ints, floors: Floats) -> Counts:
    """The ties in each class of weight, first for those inside blocks and then for the others.

    A pair is in one count or in none, so any change to its weight moves at most two, by 1 each.
    """
    classes = np.searchsorted(floors[1:], _weights(graph), side="right")
    classes += len(floors) * (blocks[graph.low] != blocks[graph.high])
    return Counts(np.bincount(classes, minlength=2 * len(floors)), 2)


def weight_sums(graph: Graph, blocks: Ints, cap: float) -> Counts:
    """The total weight inside blocks and between them, where ``cap`` counts as `STEPS`.

    Each weight is clipped to the cap and rounded by itself. The blocks fix which of the two sums
    a pair belongs to, so any change to its weight moves that one alone, by `STEPS` at most.
    """
    steps = np.rint(np.minimum(_weights(graph), cap) / cap * STEPS).astype(np.int64)
    inside = blocks[graph.low] == blocks[graph.high]
    return Counts(np.array([steps[inside].sum(), steps[~inside].sum()]), STEPS)


def _weights(graph: Graph) -> Floats:
    return np.ones(graph.edge_count) if graph.weights is None else np.fmax(graph.weights, 0)
