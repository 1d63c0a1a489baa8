"""The sensitive graph."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.roster import Roster

NodeSource = Literal["roster", "public"]


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A simple undirected graph over a public roster. Made by `read_graph` or `as_graph`.

    Tie t joins the nodes with roster indices ``low[t] < high[t]``. Ties are distinct and sorted.
    """

    roster: Roster
    low: Ints
    high: Ints
    node_source: NodeSource
    weights: Floats | None = None
    """Each tie's summed weight, or None if all are 1."""

    @classmethod
    def from_pairs(cls, size: int, first: Ints, second: Ints) -> Graph:
        """Build a graph on the public nodes 0 to size − 1, dropping loops and repeats."""
        low, high = np.minimum(first, second), np.maximum(first, second)
        keys = np.unique((low.astype(np.int64) * size + high)[low != high])
        low, high = np.divmod(keys, max(size, 1))
        return cls(Roster(range(size)), low.astype(np.int32), high.astype(np.int32), "public")

    @property
    def nodes(self) -> tuple[Hashable, ...]:
        """The labels, in canonical order."""
        return self.roster.labels

    @property
    def size(self) -> int:
        """The number of nodes, which is public."""
        return len(self.roster)

    @property
    def edge_count(self) -> int:
        """The exact number of ties. Not for publication."""
        return len(self.low)

    @cached_property
    def degrees(self) -> Ints:
        """The exact degrees. Not for publication."""
        return np.bincount(self.low, minlength=self.size) + np.bincount(
            self.high, minlength=self.size
        )

    def __repr__(self) -> str:
        # A notebook shows this, so it holds public values only.
        return f"<Graph of {self.size:,} nodes>"
