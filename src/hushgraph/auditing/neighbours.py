"""Pairs of graphs that differ in one tie, each the hardest for some mechanism.

The tie joins the nodes `FIRST` and `SECOND`, except where a function says otherwise.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from hushgraph.graph.model import Graph
from hushgraph.roster import Roster

Pair: TypeAlias = tuple[Graph, Graph]

FIRST, SECOND = 0, 1


def without_and_with(
    size: int, ties: Iterable[tuple[int, int]] = (), tie: tuple[int, int] = (FIRST, SECOND)
) -> Pair:
    """The graph of these ties on the nodes 0 to size − 1, without one more tie and with it."""
    others = [pair for pair in ties if {*pair} != {*tie}]
    first, second = np.array([*others, tie]).T
    return Graph.from_pairs(size, first[:-1], second[:-1]), Graph.from_pairs(size, first, second)


def lone_tie(size: int = 6) -> Pair:
    """No tie, and one. Nothing else is there to hide it."""
    return without_and_with(size)


def heavy_tie(size: int = 6, weight: float = 1000) -> Pair:
    """No tie, and one that weighs far more than it may count for."""
    empty, tied = lone_tie(size)
    return empty, dataclasses.replace(tied, weights=np.array([float(weight)]))


def shared_neighbours(size: int = 40) -> Pair:
    """The tie's ends know everyone else, so it closes the most triangles that a tie can."""
    return without_and_with(size, [(end, k) for end in (FIRST, SECOND) for k in range(2, size)])


def first_wedge(size: int = 6) -> Pair:
    """The tie gives two nodes their first common neighbour, so local sensitivity leaves 0."""
    return without_and_with(size, [(SECOND, 2)])


def last_in_clique(size: int = 12) -> Pair:
    """A clique, whose tie joins the last and the first node in the order of the local protocols."""
    order = np.argsort(Roster(range(size)).positions).tolist()
    ties = [(later, earlier) for later in range(size) for earlier in range(later)]
    return without_and_with(size, ties, (order[-1], order[0]))
