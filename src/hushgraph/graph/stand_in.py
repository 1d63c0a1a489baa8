"""A small public graph, on which a mechanism is tried before the real run is paid for."""

from __future__ import annotations

import numpy as np

from hushgraph.graph.model import Graph

_MOST_NODES = 16


def stand_in(graph: Graph) -> Graph:
    """A clique with no more nodes than the graph is known to have."""
    size = _MOST_NODES if graph.public_size is None else min(graph.size, _MOST_NODES)
    return Graph.from_pairs(size, *np.triu_indices(size, 1))
