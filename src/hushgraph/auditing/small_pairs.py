"""The neighbouring graphs that a search tries."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.auditing import neighbours
from hushgraph.auditing.neighbours import Pair

MOST_FOR_ALL_SHAPES, _MOST_FOR_ALL_LABELS = 6, 4


def candidates(sizes: Sequence[int]) -> Iterator[Pair]:
    """Pairs on those numbers of nodes, in the order in which a short search should take them."""
    small = sorted(size for size in sizes if size <= MOST_FOR_ALL_SHAPES)
    for size in sorted(set(sizes) - set(small)):
        yield neighbours.lone_tie(size)
        yield neighbours.first_wedge(size)
        yield neighbours.shared_neighbours(size)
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
    return neighbours.without_and_with(len(labels), ties, slots[slot])
