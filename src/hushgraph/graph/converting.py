"""Take a graph from another library's object."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import plain
from hushgraph.graph.arrays import from_rows
from hushgraph.graph.assembling import Listing, Nodes, assemble, resolve_nodes
from hushgraph.graph.formats.attributes import edge_weights, node_labels
from hushgraph.graph.formats.via_igraph import from_igraph
from hushgraph.graph.frames import from_frame
from hushgraph.graph.matrices import from_sparse
from hushgraph.graph.model import Graph
from hushgraph.graph.options import Options


def as_graph(
    obj: Any,
    *,
    nodes: Nodes | None = None,
    label_column: str | int | None = None,
    columns: str | Sequence[str | int] | None = None,
    weight: str | int | None = None,
    node_key: str | None = None,
    format: str | None = None,
    drop_unknown: bool = False,
) -> Graph:
    """Take a graph from NetworkX, igraph, a SciPy sparse matrix, an array, a frame or pairs.

    The options are those of `read_graph`, and `nodes` is required likewise. Row i of a matrix is
    the node labelled i. An igraph vertex is known by its "name" if it has one, else by its index.
    An array's third column is a weight only with ``weight=3``, and ``format`` says whether a small
    square array is an "edgelist" or a "matrix".
    """
    roster = resolve_nodes(nodes, label_column)
    options = Options(columns, weight)
    if format not in (None, "edgelist", "matrix"):
        raise InputError(
            f'format={format!r} does not apply to an object. Give "edgelist" or "matrix".'
        )
    libraries = {kind.__module__.partition(".")[0] for kind in type(obj).__mro__}
    if isinstance(obj, Graph):
        if roster is None:
            return obj
        listing = Listing(obj.nodes, obj.low, obj.high, obj.weights)
    elif "networkx" in libraries and hasattr(obj, "is_directed"):
        listing = _from_networkx(obj, weight, node_key)
    elif "networkx" in libraries:
        listing = from_rows(list(obj), options, format)
    elif "igraph" in libraries:
        listing = from_igraph(obj, range(obj.vcount()), "name", weight, node_key)
    elif "scipy" in libraries:
        listing = from_sparse(obj)
    elif libraries & {"pandas", "polars", "pyarrow"} and hasattr(type(obj), "columns"):
        listing = from_frame(obj, libraries, options, format, roster)
    elif isinstance(obj, Iterable) and not isinstance(obj, str | bytes | os.PathLike | Mapping):
        listing = from_rows(obj, options, format)
    else:
        raise InputError(
            f"This {type(obj).__name__} is not a graph. Give a NetworkX or igraph graph, a sparse "
            "matrix, an array, a data frame or a list of pairs. For a file, use read_graph."
        )
    return assemble(listing, roster, drop_unknown)


def _from_networkx(graph: Any, weight: str | int | None, node_key: str | None) -> Listing:
    ids = [plain(node) for node in graph]
    if None in ids:
        raise InputError("A node is NaN, which comes from an empty endpoint. Remove it.")
    keyed = [attributes.get(node_key) for attributes in graph.nodes.values()]
    labels, _ = node_labels(ids, {node_key: keyed} if node_key else {}, None, node_key)
    index = {node: place for place, node in enumerate(graph)}
    edges = list(iter(graph.edges(data=weight or "weight")))
    first, second = (np.array([index[edge[end]] for edge in edges], np.int32) for end in (0, 1))
    return Listing(labels, first, second, edge_weights([edge[2] for edge in edges], weight))
