"""Pairs of graphs that differ in one tie: the hardest for each mechanism, and those of a search.

The tie joins the nodes `FIRST` and `SECOND`, except where a function says otherwise.
"""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph, merge_pairs
from hushgraph.roster import Roster

Pair: TypeAlias = tuple[Graph, Graph]

FIRST, SECOND = 0, 1
MOST_FOR_ALL_SHAPES, _MOST_FOR_ALL_LABELS = 6, 4
_MOST_LISTED = 15


def around(graph: Graph, first: Hashable, second: Hashable) -> Pair:
    """A graph without the tie between two labels, and with it. Every tie gets the weight 1."""
    low, high = sorted(graph.roster.indices([first, second]))
    if low == high:
        raise InputError(f"A tie needs two different nodes, not {first!r} twice.")
    others = (graph.low != low) | (graph.high != high)
    ends = graph.low[others], graph.high[others]
    added = merge_pairs(graph.size, np.append(ends[0], low), np.append(ends[1], high))
    return Graph(graph.roster, *ends, "public"), Graph(graph.roster, *added[:2], "public")


def without_and_with(
    size: int, ties: Sequence[tuple[int, int]] = (), tie: tuple[int, int] = (FIRST, SECOND)
) -> Pair:
    """The graph of these ties on the nodes 0 to size − 1, without one more tie and with it."""
    return around(Graph.from_pairs(size, *np.array([*ties, tie]).T), *tie)


def ties_of(pair: Pair) -> dict[str, Any]:
    """The size, the ties that both graphs have, and the tie that only the second has.

    Where they differ in more, it is the person instead, with the contacts that only each has.
    """
    first, second = (set(zip(g.low.tolist(), g.high.tolist(), strict=True)) for g in pair)
    shared = {"size": pair[0].size, "ties": sorted(map(list, first & second))}
    if len(changed := first ^ second) == 1 and first < second:
        return {**shared, "tie": list(*changed)}
    person = min(set.intersection(*map(set, changed)))
    contacts = [sorted(sum(tie) - person for tie in own & changed) for own in (first, second)]
    return {**shared, "person": person, "contacts": contacts}


def describe(pair: Pair) -> str:
    """The pair in words."""
    return in_words(ties_of(pair))


def in_words(found: Mapping[str, Any]) -> str:
    """What `ties_of` gives, with long lists cut short."""
    ties, words = found["ties"], []
    for _, run in itertools.groupby(enumerate(ties), lambda at: (at[1][0], at[1][1] - at[0])):
        names = [f"{low}-{high}" for _, (low, high) in run]
        words += [f"{names[0]} to {names[-1]}"] if len(names) > 5 else names
    others = f"the tie{'s' * (len(ties) > 1)} {_listed(words)}" if ties else "no other tie"
    if "tie" in found:
        change = "without and with the tie {}-{}".format(*found["tie"])
    else:
        before, after = (_listed(contacts) or "nobody" for contacts in found["contacts"])
        change = f"where {found['person']} is first tied to {before}, and then to {after}"
    return f"{found['size']:,} nodes with {others}, {change}"


def _listed(items: Sequence[object]) -> str:
    shown = items if len(items) <= _MOST_LISTED else [*items[:4], "…", items[-1]]
    return ", ".join(map(str, shown))


def lone_tie(size: int = 6) -> Pair:
    """No tie, and one. Nothing else is there to hide it."""
    return without_and_with(size)


def heavy_tie(size: int = 6) -> Pair:
    """No tie, and one that weighs far more than it may count for."""
    empty, tied = lone_tie(size)
    return empty, dataclasses.replace(tied, weights=np.array([1000.0]))


def turned_tie(before: tuple[float, float], after: tuple[float, float]) -> Pair:
    """One pair with these weights there and back, and then with those. A weight of 0 is no arc."""

    def graph(weights: tuple[float, float]) -> Graph:
        directions = np.where(np.array([weights]).T > 0, np.array([weights]).T, np.nan)
        tied = lone_tie()[any(weights)]
        return dataclasses.replace(tied, directions=directions[:, : tied.edge_count])

    return graph(before), graph(after)


def shared_neighbours(size: int = 40) -> Pair:
    """The tie's ends know everyone else, so it closes the most triangles that a tie can."""
    return without_and_with(size, [(end, k) for end in (FIRST, SECOND) for k in range(2, size)])


def first_wedge(size: int = 40) -> Pair:
    """The tie gives two nodes their first common neighbour, so local sensitivity leaves 0."""
    return without_and_with(size, [(SECOND, 2)])


def with_private_nodes(pair: Pair) -> Pair:
    """The same ties, where a node is there only if it has one."""

    def hidden(graph: Graph) -> Graph:
        nodes, ends = np.unique([graph.low, graph.high], return_inverse=True)
        low, high = ends.astype(np.int32).reshape(2, -1)
        return Graph(Roster(nodes.tolist()), low, high, "private")

    return hidden(pair[0]), hidden(pair[1])


def one_past(count: int) -> Pair:
    """That many ties, and one more."""
    size = math.isqrt(2 * count) + 3
    return without_and_with(size, list(itertools.combinations(range(size), 2))[: count + 1])


def last_node(size: int, others: int) -> Pair:
    """The tie joins the first and last in the local order. The last has that many other ties."""
    first, *middle, last = np.argsort(Roster(range(size)).positions).tolist()
    return without_and_with(size, [(last, node) for node in middle[:others]], (last, first))


def candidates(sizes: Sequence[int]) -> Iterator[Pair]:
    """Pairs on those numbers of nodes, in the order in which a short search should take them."""
    small = sorted(size for size in sizes if size <= MOST_FOR_ALL_SHAPES)
    for size in sorted(set(sizes) - set(small)):
        yield lone_tie(size)
        yield first_wedge(size)
        yield shared_neighbours(size)
    # A function may treat its nodes unlike each other, so the tie can't always join 0 and 1.
    rng = np.random.default_rng(0)
    for size in small:
        for shape in _shapes(size):
            is_tiny = size <= _MOST_FOR_ALL_LABELS
            yield _pair(shape, np.arange(size) if is_tiny else rng.permutation(size))
    for size in small:
        if size <= _MOST_FOR_ALL_LABELS:
            yield from _other_labellings(size)


def _slots(size: int) -> list[tuple[int, int]]:
    """A graph is a number, whose bit i stands for slot i. Slot 0 is the pair 0, 1."""
    return list(itertools.combinations(range(size), 2))


@cache
def _shapes(size: int) -> list[int]:
    """One graph without the tie 0, 1 for each pair of neighbouring graphs, up to isomorphism."""
    slots = _slots(size)
    places = {frozenset(slot): place for place, slot in enumerate(slots)}
    least = graphs = np.arange(0, 2 ** len(slots), 2)
    bits = graphs[:, None] >> np.arange(len(slots)) & 1
    for ends, rest in itertools.product([(0, 1), (1, 0)], itertools.permutations(range(2, size))):
        labels = (*ends, *rest)
        moved = [places[frozenset((labels[a], labels[b]))] for a, b in slots]
        least = np.minimum(least, bits @ 2 ** np.array(moved))
    return sorted(np.unique(least).tolist(), key=int.bit_count)


def _other_labellings(size: int) -> Iterator[Pair]:
    slots = _slots(size)
    for slot, graph in itertools.product(range(len(slots)), range(2 ** len(slots))):
        if not graph >> slot & 1 and (slot or graph not in _shapes(size)):
            yield _pair(graph, np.arange(size), slot)


def _pair(graph: int, labels: Ints, slot: int = 0) -> Pair:
    slots = [(int(labels[a]), int(labels[b])) for a, b in _slots(len(labels))]
    ties = [tie for place, tie in enumerate(slots) if graph >> place & 1]
    return without_and_with(len(labels), ties, slots[slot])
