"""Take a graph from another library's object."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import plain
from hushgraph.files.times import Moment
from hushgraph.graph.arrays import from_rows
from hushgraph.graph.assembling import Listing, Nodes, assemble, resolve_nodes
from hushgraph.graph.formats.attributes import labelled_nodes, weigh
from hushgraph.graph.formats.gml import from_igraph
from hushgraph.graph.frames import from_frame
from hushgraph.graph.matrices import from_sparse
from hushgraph.graph.model import Graph
from hushgraph.graph.options import TABLE_OPTIONS, Options


def as_graph(
    obj: Any,
    *,
    nodes: Nodes | None = None,
    label_column: str | int | None = None,
    columns: str | Sequence[str | int] | None = None,
    split: str | None = None,
    weight: str | int | None = None,
    min_weight: float | None = None,
    time_column: str | int | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    max_recipients: int | None = None,
    drop_unknown: bool = False,
    node_key: str | None = None,
    format: str | None = None,
) -> Graph:
    """Take a graph from NetworkX, igraph, a SciPy sparse matrix, an array, a frame or pairs.

    The options are those of `read_graph`, and `nodes` is required likewise. Row i of a matrix is
    the node labelled i. An igraph vertex is known by its "name" if it has one, else by its index.
    An array's third column is a weight only with ``weight=3``, and ``format`` says whether a small
    square array is an "edgelist" or a "matrix". Lists in a cell and times are for data frames.
    """
    options = Options(**{x: value for x, value in locals().items() if x not in ("obj", "nodes")})
    roster, source = resolve_nodes(nodes, options)
    if format not in (None, "edgelist", "matrix"):
        raise InputError(
            f'format={format!r} does not apply to an object. Give "edgelist" or "matrix".'
        )
    libraries = {kind.__module__.partition(".")[0] for kind in type(obj).__mro__}
    is_frame = libraries & {"pandas", "polars", "pyarrow"} and hasattr(type(obj), "columns")
    options.allow(f"a {type(obj).__name__}", "node_key", *TABLE_OPTIONS[: None if is_frame else 2])
    if isinstance(obj, Graph):
        if source == "public" and obj.node_source != "private" and min_weight is None:
            return obj
        listing = Listing(obj.nodes, obj.low, obj.high, obj.weights)
    elif "networkx" in libraries and hasattr(obj, "is_directed"):
        listing = _from_networkx(obj, options)
    elif "networkx" in libraries:
        listing = from_rows(list(obj), options)
    elif "igraph" in libraries:
        listing = from_igraph(obj, options)
    elif "scipy" in libraries:
        listing = from_sparse(obj)
    elif is_frame:
        listing = from_frame(obj, libraries, options, roster)
    elif isinstance(obj, Iterable) and not isinstance(obj, str | bytes | os.PathLike | Mapping):
        listing = from_rows(obj, options)
    else:
        raise InputError(
            f"This {type(obj).__name__} is not a graph. Give a NetworkX or igraph graph, a sparse "
            "matrix, an array, a data frame or a list of pairs. For a file, use read_graph."
        )
    return assemble(listing, roster, source, options)


def _from_networkx(graph: Any, options: Options) -> Listing:
    ids = [plain(node) for node in graph]
    if None in ids:
        raise InputError("A node is NaN, which comes from an empty endpoint. Remove it.")
    key, weight = options.node_key, str(options.weight or "weight")
    keyed = {key: [attributes.get(key) for attributes in graph.nodes.values()]} if key else {}
    index = {node: place for place, node in enumerate(graph)}
    edges = list(iter(graph.edges(data=weight)))
    first, second = (np.array([index[edge[end]] for edge in edges], np.int32) for end in (0, 1))
    listing = labelled_nodes(ids, keyed, key, first, second)
    return weigh(listing, {weight: [edge[2] for edge in edges]}, options.weight)
