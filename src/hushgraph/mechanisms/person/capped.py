"""Counts of ties and of triangles in which nobody counts for more than a cap.

Keep a share from 0 to 1 of each tie, or each triangle, so that no person's shares add up to more
than the cap. The capped count f is the largest total that can be kept. It is the true count if
nobody is over the cap, and never more.

Privacy
-------
Take two graphs that differ only in one person's ties. A best choice of shares for either, less the
shares that touch that person, is a choice for the other, and has lost at most the cap. So f differs
by at most the cap (Kasiviswanathan, Nissim, Raskhodnikova and Smith, 2013). What is computed lies
between f and f less a public tolerance, so it differs by at most the cap and that tolerance. People
without ties have no part in f.
"""

from __future__ import annotations

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.graph.model import Graph
from hushgraph.kernels.packing import dual_total, feasible_total, improve, row_loads
from hushgraph.kernels.sparse import Adjacency, adjacency, degree_ranks, lower_neighbours
from hushgraph.kernels.triangle_loads import count_by_leader, count_by_tie, list_triangles
from hushgraph.kernels.triangles import row_ranges
from hushgraph.system.workers import Workers, with_progress

TOLERANCE = Fraction(1, 128)
"""How far a computed count may lie below the capped count, as a share of the cap."""
_ROUNDING = 2.0**-21  # more than the relative error of a sum of 2³¹ positive floats
_FIRST_STEPS = 16
_GROWTH = 1.2


class CappedCount(ABC):
    """A secret count, at any cap. Nothing of it is for publication."""

    width: int
    """How many people each counted item touches."""
    loads: Ints
    """The weight of the items that touch each person."""

    def at(self, cap: int) -> Fraction:
        """The computed count: the capped count, or at most TOLERANCE·cap less."""
        bounds = self.closing_in(cap)
        lower, upper = next(bounds)
        halvings = math.ceil((upper - lower) / (TOLERANCE * cap)).bit_length() if cap else 0
        for left in with_progress(reversed(range(halvings)), halvings, "Capping"):
            while upper - lower > TOLERANCE * cap * 2**left:
                lower, upper = next(bounds)
        return lower

    def closing_in(self, cap: int) -> Iterator[tuple[Fraction, Fraction]]:
        """Yield ever closer bounds on the computed count, and at last that count as both."""
        for lower, upper in self._brackets(cap):
            if upper - lower <= TOLERANCE * cap:
                yield lower, lower
                return
            yield lower, upper

    def _brackets(self, cap: int) -> Iterator[tuple[Fraction, Fraction]]:
        over = self.loads > cap
        if not (people := int(over.sum())) or not cap:
            yield (Fraction(self.total if cap else 0),) * 2
            return
        # Only those over the cap constrain it, so items that touch the same ones are merged.
        row_of = np.where(over, np.cumsum(over) - 1, people).astype(np.int32)
        shared, weights = self._shared(row_of, people)
        alone = self.loads[over] - row_loads(people + 1, shared, weights)[:-1]
        free = self.total - int(weights.sum()) - int(alone.sum())
        if not len(shared):
            yield (Fraction(free + people * cap),) * 2
            return
        singles = np.full((people, self.width), people, dtype=np.int32)
        singles[:, 0] = np.arange(people)
        members, weights = np.vstack([singles, shared]), np.append(alone, weights)
        del shared
        for lower, upper in _packing_brackets(people, members, weights, cap):
            yield free + lower, free + upper

    def bounds(self, caps: Floats) -> tuple[Floats, Floats]:
        """Cheap bounds on the capped count at each cap, from below and from above.

        Call an item's leader its person of the highest load. To keep cap/load of it, by the
        leader's load, leaves nobody over the cap. And nobody can keep more than the cap, either of
        the items that they lead or of all that touch them.
        """
        loads, led = self.loads[self._order], self._led
        over = np.searchsorted(-loads, -caps)
        scaled, whole = _running(led / np.maximum(loads, 1)), _running(led)
        lower = caps * scaled[over] + (self.total - whole[over])
        upper = np.minimum(_clipped_sums(led, caps), _clipped_sums(loads, caps) / self.width)
        return lower * (1 - _ROUNDING), upper * (1 + _ROUNDING)

    @cached_property
    def total(self) -> int:
        """The true count."""
        return int(self.loads.sum()) // self.width

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(-self.loads, kind="stable")

    @cached_property
    def _led(self) -> Ints:
        standing = np.empty(len(self.loads), dtype=np.int32)
        standing[self._order] = np.arange(len(standing))
        return self._count_by_leader(standing)

    @abstractmethod
    def _count_by_leader(self, standing: Ints) -> Ints:
        """The weight of the items, by the least standing among their people."""

    @abstractmethod
    def _shared(self, row_of: Ints, spare: int) -> tuple[Ints, Ints]:
        """The rows and the weights of the items that touch two or more rows besides the spare."""


class CappedTies(CappedCount):
    """Ties, each with a whole weight."""

    width = 2

    def __init__(self, size: int, low: Ints, high: Ints, weights: Ints | None = None) -> None:
        self._ends = np.column_stack([low, high]).astype(np.int32, copy=False)
        self._weights = np.ones(len(low), dtype=np.int64) if weights is None else weights
        self.loads = row_loads(size, self._ends, self._weights)

    def _count_by_leader(self, standing: Ints) -> Ints:
        leaders = np.minimum(*standing[self._ends.T])
        return row_loads(len(standing), leaders[:, None], self._weights)

    def _shared(self, row_of: Ints, spare: int) -> tuple[Ints, Ints]:
        rows = row_of[self._ends]
        both = np.maximum(*rows.T) < spare
        return rows[both], self._weights[both]


class CappedTriangles(CappedCount):
    """Triangles. Only those among people over the cap are ever listed."""

    width = 3

    def __init__(self, graph: Graph) -> None:
        ranks = degree_ranks(graph.size, graph.low, graph.high)
        self._lists = lower_neighbours(ranks, graph.low, graph.high)
        higher = np.repeat(np.arange(graph.size, dtype=np.int32), np.diff(self._lists.starts))
        self._ends = np.column_stack([higher, self._lists.members])
        self._by_tie = _triangles_by_tie(self._lists)
        self.loads = row_loads(graph.size, self._ends, self._by_tie) // 2

    def _count_by_leader(self, standing: Ints) -> Ints:
        led = np.zeros(len(standing), dtype=np.int64)
        work = partial(count_by_leader, *self._lists, standing, led)
        _in_turn(work, self._lists, "Bounding the count")
        return led

    def _shared(self, row_of: Ints, spare: int) -> tuple[Ints, Ints]:
        rows = row_of[self._ends]
        both = np.maximum(*rows.T) < spare
        # The rows keep the nodes' order, so these lists hold the ties in the order of `rows`.
        lists = adjacency(spare, *rows[both].T)
        inside = _triangles_by_tie(lists)
        triples = list_triangles(*lists, int(inside.sum()) // 3)
        outside = self._by_tie[both] - inside
        pairs = np.pad(rows[both][outside > 0], ((0, 0), (0, 1)), constant_values=spare)
        weights = np.append(outside[outside > 0], np.ones(len(triples), dtype=np.int64))
        return np.vstack([pairs, triples]), weights


_AWAITING_RUN: WeakKeyDictionary[Graph, CappedTriangles] = WeakKeyDictionary()


def triangles_of(graph: Graph, *, keep: bool = False) -> CappedTriangles:
    """A graph's triangles. The check of memory says ``keep``, so the run need not count again."""
    triangles = _AWAITING_RUN.pop(graph, None) or CappedTriangles(graph)
    if keep:
        _AWAITING_RUN[graph] = triangles
    return triangles


def _triangles_by_tie(lists: Adjacency) -> Ints:
    counts = np.zeros(len(lists.members), dtype=np.int64)
    _in_turn(partial(count_by_tie, *lists, counts), lists, "Counting")
    return counts


def _in_turn(work: Callable[[tuple[int, int]], None], lists: Adjacency, label: str) -> None:
    """Ranges of rows add to the same counts, so they take one thread."""
    one = Workers(1)
    one.run(work, row_ranges(lists, one), label)


def _packing_brackets(
    people: int, members: Ints, weights: Ints, cap: int
) -> Iterator[tuple[Fraction, Fraction]]:
    """Yield ever closer bounds on the most weight that can be kept with nobody over the cap.

    Item j burdens the people ``members[j]``, where the number ``people`` stands for nobody. Each
    person must be over the cap if all is kept.

    Floats only guide the search. The bound from below is the total of a packing that was checked
    in whole numbers, and that from above is proved by a dual solution.
    """
    loads = row_loads(people + 1, members, weights)
    one = 1 << (61 - int(loads.sum()).bit_length())
    shares, prices = np.zeros(len(weights)), np.zeros(people + 1)
    balance, lower, upper = 1.0, 0, int(weights.sum()) * one
    for restart in itertools.count():
        before = shares.copy(), prices.copy()
        steps = int(_FIRST_STEPS * _GROWTH**restart)
        improve(members, weights, loads, cap, balance, shares, prices, steps)
        lower = max(lower, feasible_total(people + 1, members, weights, cap, shares, one))
        upper = min(upper, dual_total(members, weights, cap, prices, one))
        yield Fraction(lower, one), Fraction(upper, one)
        primal = _distance(shares, before[0], weights) * math.sqrt(members.shape[1])
        dual = _distance(prices, before[1], loads)
        if primal and dual:
            # Both sides converge fastest when they move about as far.
            balance = min(max(math.sqrt(balance * dual / primal), 1e-3), 1e3)


def _distance(first: Floats, second: Floats, weights: Ints) -> float:
    return math.sqrt(np.square(first - second) @ weights)


def _running(values: Ints | Floats) -> Floats:
    return np.append(0, np.cumsum(values))


def _clipped_sums(values: Ints, caps: Floats) -> Floats:
    """Σ min(value, cap), for each cap."""
    rising = np.sort(values)
    under = np.searchsorted(rising, caps)
    return _running(rising)[under] + caps * (len(rising) - under)
