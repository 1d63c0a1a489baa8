"""Pairs of graphs that differ in the ties of one person, for a search and for our own cases."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.auditing.neighbours import Pair
from hushgraph.graph.model import Graph

_MOST_FOR_ALL_SHAPES = 5

Ties = Sequence[tuple[Any, Any]]


def changing(
    size: int, before: Iterable[int], after: Iterable[int], ties: Ties = (), person: int = 0
) -> Pair:
    """The graph of these ties, in which the person has first some contacts and then others."""

    def graph(contacts: Iterable[int]) -> Graph:
        pairs = np.array([*ties, *((person, contact) for contact in contacts)]).reshape(-1, 2)
        return Graph.from_pairs(size, pairs[:, 0], pairs[:, 1])

    return graph(before), graph(after)


def around(graph: Graph, person: Hashable) -> Pair:
    """A graph without the ties of one label, and with them. Every tie gets the weight 1."""
    (node,) = graph.roster.indices([person])
    others = (graph.low != node) & (graph.high != node)
    without = Graph(graph.roster, graph.low[others], graph.high[others], "public")
    return without, Graph(graph.roster, graph.low, graph.high, "public")


def new_hub(size: int, ties: Ties = ()) -> Pair:
    """The first person knows nobody, and then everybody."""
    return changing(size, [], range(1, size), ties)


def hub_of_clique(size: int) -> Pair:
    """The new hub closes the most triangles that a person can."""
    return new_hub(size, list(itertools.combinations(range(1, size), 2)))


def turncoat(size: int) -> Pair:
    """The first person leaves people who have no other tie, for people who have one."""
    half = size // 2
    couples = [(node, node + 1) for node in range(half, size - 1, 2)]
    return changing(size, range(1, half), range(half, size), couples)


def candidates(sizes: Sequence[int]) -> Iterator[Pair]:
    """Pairs on those numbers of nodes, in the order in which a short search should take them."""
    random = np.random.default_rng(0)
    for size in sorted(size for size in sizes if size > _MOST_FOR_ALL_SHAPES):
        yield from (new_hub(size), hub_of_clique(size), turncoat(size))
        for degree in (degree for degree in (1, 2, 4, 8, 16, 32) if 4 * degree <= size):
            # Where all have about as many ties as a cap allows, the hub crowds one out at each.
            ends = random.permutation(np.repeat(np.arange(1, size), degree))
            yield new_hub(size, list(zip(ends[0::2], ends[1::2], strict=False)))
            if degree <= 4:
                yield _comb(np.arange(size), degree)
                yield _comb(random.permutation(size), degree)
    for size in sorted(size for size in sizes if size <= _MOST_FOR_ALL_SHAPES):
        # A function may treat its nodes unlike each other, so the person can't always be the first.
        for before, after, ties in _shapes(size):
            labels = random.permutation(size)
            pairs = [(labels[first], labels[second]) for first, second in ties]
            yield changing(size, labels[list(before)], labels[list(after)], pairs, labels[0])


def _comb(labels: Ints, cap: int) -> Pair:
    """A path whose nodes have room for one of its ties under the cap.

    The person ties on at one end, and then at the other, and every tie that is best kept changes.
    """
    length = (len(labels) - 1) // cap
    length -= 1 - length % 2
    path, leaves = labels[1 : length + 1], labels[length + 1 :]
    ties = [*itertools.pairwise(path), *zip(np.repeat(path, cap - 1), leaves, strict=False)]
    return changing(len(labels), path[:1], path[-1:], ties, labels[0])


@cache
def _shapes(size: int) -> list[tuple[tuple[int, ...], tuple[int, ...], Ties]]:
    """Node 0's two lists of contacts and the others' ties, once for each shape, sparsest first."""
    others = range(1, size)
    orders = [(0, *order) for order in itertools.permutations(others)]
    shapes, seen = [], set()
    for ties in _subsets(list(itertools.combinations(others, 2))):
        for lists in itertools.combinations(_subsets(others), 2):
            if _renamed(orders[0], lists, ties) not in seen:
                seen |= {_renamed(order, lists, ties) for order in orders}
                shapes.append((*lists, ties))
    return sorted(shapes, key=lambda shape: sum(map(len, shape)))


def _renamed(order: Sequence[int], *parts: Iterable[Iterable[int]]) -> Hashable:
    return tuple(
        frozenset(frozenset(order[node] for node in nodes) for nodes in part) for part in parts
    )


def _subsets(items: Sequence[Any]) -> list[tuple[Any, ...]]:
    return [
        some for count in range(len(items) + 1) for some in itertools.combinations(items, count)
    ]
