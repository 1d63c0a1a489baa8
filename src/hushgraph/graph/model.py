"""The sensitive graph."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError
from hushgraph.graph.options import Selection
from hushgraph.roster import Roster

NodeSource = Literal["roster", "public", "private"]


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A simple graph. Made by `read_graph` or `as_graph`.

    Tie t joins the nodes with roster indices ``low[t] < high[t]``. Ties are distinct and sorted.
    """

    roster: Roster
    low: Ints
    high: Ints
    node_source: NodeSource
    weights: Floats | None = None
    """Each tie's summed weight, or None if all are 1."""
    weights_wanted: bool = False
    """Whether the caller named a column of weights, and not as a filter."""
    why_only_ties: str = ""
    """Why the way that it was read can't protect a person, if it can't."""
    selection: Selection = field(default_factory=Selection)
    directions: Floats | None = None
    """If it was read as directed, two rows: each tie's weight from low to high, and back.

    NaN stands where a tie does not run that way. Only tables and the report read this.
    """

    @classmethod
    def from_pairs(cls, size: int, first: Ints, second: Ints) -> Graph:
        """Build a graph on the public nodes 0 to size − 1, dropping loops and repeats."""
        first, second = np.asarray(first, np.int32), np.asarray(second, np.int32)
        keep = first != second
        low, high, _ = merge_pairs(size, first[keep], second[keep])
        return cls(Roster(range(size)), low, high, "public")

    @property
    def nodes(self) -> tuple[Hashable, ...]:
        """The labels, in canonical order."""
        return self.roster.labels

    @property
    def size(self) -> int:
        """The number of nodes, which is public unless the nodes are private."""
        return len(self.roster)

    @property
    def public_size(self) -> int | None:
        """The number of nodes, if what is published may depend on it."""
        return None if self.node_source == "private" else self.size

    @property
    def edge_count(self) -> int:
        """The exact number of ties. Not for publication."""
        return len(self.low)

    @property
    def directed(self) -> bool:
        """Whether it keeps the direction of its ties."""
        return self.directions is not None

    @cached_property
    def degrees(self) -> Ints:
        """The exact degrees. Not for publication."""
        return np.bincount(self.low, minlength=self.size) + np.bincount(
            self.high, minlength=self.size
        )

    def up_and_down(self, rank: Ints) -> Floats:
        """The `directions`, as from each tie's end of lower ``rank`` to the other, and back."""
        assert self.directions is not None
        return np.where(rank[self.low] > rank[self.high], self.directions[::-1], self.directions)

    def __repr__(self) -> str:
        # A notebook shows this, so it holds public values only.
        return f"<Graph of {'private' if self.public_size is None else f'{self.size:,}'} nodes>"


def merge_pairs(
    size: int, first: Ints, second: Ints, weights: Floats | None = None, mirrored: bool = False
) -> tuple[Ints, Ints, Floats | None]:
    """Sort pairs of distinct nodes into distinct ties, each with the sum of its weights.

    If `mirrored`, each direction is summed alone and the tie takes the larger sum.
    """
    bits = int(size).bit_length()
    keys = np.minimum(first, second, dtype=np.int64, casting="unsafe")
    keys <<= bits
    keys |= np.maximum(first, second)
    if mirrored:
        keys = keys << 1 | (first > second)
    if weights is None or (weights == 1).all():
        keys.sort()
        keys, weights = _count_runs(keys)
    else:
        # A float sum depends on its order, which must not depend on the rows of other pairs.
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        starts = _run_starts(keys)
        with np.errstate(over="ignore", invalid="ignore"):
            keys, weights = keys[starts], np.add.reduceat(weights[order], starts)
    if mirrored:
        keys >>= 1
        starts = _run_starts(keys)
        keys = keys[starts]
        weights = None if weights is None else np.maximum.reduceat(weights, starts)
    low, high = np.empty((2, len(keys)), dtype=np.int32)
    np.right_shift(keys, bits, out=low, casting="unsafe")
    np.bitwise_and(keys, (1 << bits) - 1, out=high, casting="unsafe")
    return low, high, None if weights is None or (weights == 1).all() else weights


def merge_arcs(size: int, first: Ints, second: Ints, weights: Floats | None = None) -> Floats:
    """The `Graph.directions` of the ties that `merge_pairs` makes of the same arcs."""
    ends = 2 * np.maximum(first, second) + (first > second)
    low, ends, sums = merge_pairs(2 * size, np.minimum(first, second), ends, weights)
    starts = _run_starts(low.astype(np.int64) * size + ends // 2)
    ties = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(low)))
    directions = np.full((2, len(starts)), np.nan)
    directions[ends % 2, ties] = 1 if sums is None else np.nan_to_num(sums)
    return directions


def _count_runs(keys: Ints) -> tuple[Ints, Floats | None]:
    is_last = np.append(keys[1:] != keys[:-1], True)
    repeats = np.flatnonzero(~is_last)
    if not len(repeats):
        return keys, None
    counts = np.ones(len(keys) - len(repeats))
    np.add.at(counts, repeats - np.arange(len(repeats)), 1.0)
    return keys[is_last], counts


def _run_starts(keys: Ints) -> Ints:
    starts = np.ones(len(keys), dtype=bool)
    np.not_equal(keys[1:], keys[:-1], out=starts[1:])
    return np.flatnonzero(starts)


def check_graph(graph: object, *, private_nodes: bool = False) -> None:
    """Refuse anything but a Graph, and one with private nodes unless the caller can hide them."""
    if not isinstance(graph, Graph):
        raise InputError(
            f"Expected a hushgraph Graph, not {type(graph).__name__}. "
            "Make one with read_graph(path, nodes=...) or as_graph(object, nodes=...)."
        )
    if graph.node_source == "private" and not private_nodes:
        raise InputError(
            "This would show who the nodes are, or how many. Private nodes serve only edges, "
            "stars, triangles and transitivity, in the central model. Give a roster with --nodes "
            "FILE (nodes= in Python)."
        )
