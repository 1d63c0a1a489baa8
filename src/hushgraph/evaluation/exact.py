"""The true value of each statistic. None is for publication."""

from __future__ import annotations

import math

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.graph.model import Graph
from hushgraph.kernels.cores import peel
from hushgraph.kernels.four_cycles import count_four_cycles
from hushgraph.kernels.sparse import neighbours
from hushgraph.kernels.triangles import count_triangles


def triangles(graph: Graph) -> int:
    """The triangles."""
    return count_triangles(graph.size, graph.low, graph.high)


def four_cycles(graph: Graph) -> int:
    """The 4-cycles."""
    return count_four_cycles(graph.size, graph.low, graph.high)


def stars(graph: Graph, k: int = 2) -> int:
    """The k-stars."""
    return sum(math.comb(degree, k) for degree in graph.degrees.tolist())


def transitivity(graph: Graph) -> float:
    """The share of 2-stars that are closed, or 0 if there are none."""
    return 3 * triangles(graph) / max(stars(graph), 1)


def core_numbers(graph: Graph) -> Ints:
    """Each node's core number."""
    order, degrees = peel(*neighbours(graph.size, graph.low, graph.high))
    return np.maximum.accumulate(degrees)[np.argsort(order)]


def greedy_density(graph: Graph) -> float:
    """The most ties for each node that remain at any point while peeling by least degree."""
    _, degrees = peel(*neighbours(graph.size, graph.low, graph.high))
    return float(np.max(np.cumsum(degrees[::-1]) / np.arange(1, graph.size + 1), initial=0))
