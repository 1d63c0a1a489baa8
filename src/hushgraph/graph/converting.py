"""Take a graph from another library's object."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import plain, text_of
from hushgraph.files.table import HEAD_ROWS
from hushgraph.files.times import Moment
from hushgraph.graph.arrays import from_rows, holds_matrix, whole
from hushgraph.graph.assembling import Listing, Nodes, assemble, resolve_nodes
from hushgraph.graph.formats.attributes import labelled_nodes, weigh
from hushgraph.graph.formats.gml import from_igraph
from hushgraph.graph.matrices import from_dense, from_sparse
from hushgraph.graph.model import Graph
from hushgraph.graph.options import TABLE_OPTIONS, Options
from hushgraph.graph.tabular.edgelists import read_edge_list
from hushgraph.roster import Roster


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
    directed: bool = False,
    drop_unknown: bool = False,
    node_key: str | None = None,
    format: str | None = None,
) -> Graph:
    """Take a graph from NetworkX, igraph, a SciPy sparse matrix, an array, a frame or pairs.

    All entries that name a pair, in either direction, make one tie. Row i of a matrix is the node
    labelled i. An igraph vertex is known by its "name" if it has one, else by its index. Columns
    are given by name, or by number from 1.

    Parameters
    ----------
    obj
        The ties.
    nodes
        Required. The public roster, as a path or an iterable of labels; or "private", which allows
        only counts that do not depend on the list of nodes; or "public", which states that the
        object's own nodes may be known.
    label_column
        The column of a roster's file that holds the labels, if not the first.
    columns, split
        For a data frame: the sender's column and then the recipients', and what stands between two
        recipients in one cell.
    weight, min_weight
        The column or attribute of weights, and the least that a pair must have. An array's third
        column is a weight only with ``weight=3``.
    time_column, since, until, max_recipients
        For a data frame: keep only the rows from ``since`` up to, but not including, ``until``, and
        with no more recipients than that. The number of recipients then counts as public.
    directed
        Keep who names whom, for `group_table` and `report`. `min_weight` then applies to each
        direction. All else still sees one tie for each pair.
    drop_unknown
        Drop ties to people who are not on the roster, which are otherwise an error.
    node_key
        The attribute that names a node.
    format
        Whether a small square array is an "edgelist" or a "matrix".

    Returns
    -------
    A `Graph`, for `triangles`, `group_table` and the rest. It holds the true ties, so keep it
    secret.

    Privacy
    -------
    It spends nothing. How one row or edge is read never depends on the others.

    References
    ----------
    docs/inputs.md lists every kind of object, and what is refused.

    Examples
    --------
    >>> import hushgraph as hg
    >>> hg.as_graph([("ann", "bo"), ("bo", "ann")], nodes=["ann", "bo", "cy"]).edge_count
    1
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
        is_same = min_weight is None and directed == obj.directed
        if source == "public" and obj.node_source != "private" and is_same:
            return obj
        listing = _from_graph(obj, directed)
    elif "networkx" in libraries and hasattr(obj, "is_directed"):
        listing = _from_networkx(obj, options)
    elif "networkx" in libraries:
        listing = from_rows(list(obj), options)
        # The views of a directed graph are named OutEdgeView, InMultiEdgeDataView and so on.
        listing.undirected = not type(obj).__name__.startswith(("Out", "In"))
    elif "igraph" in libraries:
        listing = from_igraph(obj, options)
    elif "scipy" in libraries:
        listing = from_sparse(obj)
    elif is_frame:
        listing = _from_frame(obj, libraries, options, roster)
    elif isinstance(obj, Iterable) and not isinstance(obj, str | bytes | os.PathLike | Mapping):
        listing = from_rows(obj, options)
    else:
        raise InputError(
            f"This {type(obj).__name__} is not a graph. Give a NetworkX or igraph graph, a sparse "
            "matrix, an array, a data frame or a list of pairs. For a file, use read_graph."
        )
    graph = assemble(listing, roster, source, options)
    if not isinstance(obj, Graph):
        return graph
    selection = obj.selection.narrowed(options)
    return replace(graph, why_only_ties=obj.why_only_ties, selection=selection)


def _from_graph(graph: Graph, directed: bool) -> Listing:
    if not directed or graph.directions is None:
        return Listing(graph.nodes, graph.low, graph.high, graph.weights, undirected=True)
    ends, present = np.stack([graph.low, graph.high]), ~np.isnan(graph.directions)
    return Listing(graph.nodes, ends[present], ends[::-1][present], graph.directions[present])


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
    listing.undirected = not graph.is_directed()
    return weigh(listing, {weight: [edge[2] for edge in edges]}, options.weight)


def _from_frame(
    frame: Any, libraries: set[str], options: Options, roster: Roster | None
) -> Listing:
    """List a frame as a table of ties or, if it is labelled as one, as a matrix."""
    import pyarrow as pa

    from hushgraph.files.arrow import ArrowTable

    if "pandas" in libraries:
        names = [str(name) for name in frame.columns]
        if _is_matrix(frame, names, options):
            if sorted(names) != sorted(map(str, frame.index)):
                raise InputError(
                    "A matrix needs the same labels on its rows and its columns. If each row is a "
                    'tie, give format="edgelist".'
                )
            square = frame.iloc[:, [names.index(str(label)) for label in frame.index]]
            return from_dense(square.to_numpy(), [plain(x) for x in frame.index.tolist()])
        columns = [_pandas_column(frame.iloc[:, column]) for column in range(len(names))]
    else:
        frame = frame.collect() if hasattr(frame, "collect") else frame
        frame = frame.to_arrow() if "polars" in libraries else pa.table(frame)
        names, columns = frame.column_names, frame.columns
        if options.format == "matrix":
            return from_dense(np.column_stack(columns), names)
    table = ArrowTable(columns)
    table.names = names
    listing = read_edge_list(table, options, roster)
    if listing.ends and all(map(table.holds_numbers, listing.ends)):
        listing.labels = [whole(str(label)) for label in listing.labels]
    return listing


def _is_matrix(frame: Any, names: list[str], options: Options) -> bool:
    """Is it one by its labels, or nearly? Numbered rows and columns leave that to the entries."""
    if options.format or options.given(*TABLE_OPTIONS):
        return options.format == "matrix"
    is_nearly_square = abs(len(frame) - len(names)) < 2
    if names == list(map(str, range(len(names)))):
        top = frame if is_nearly_square else frame.head(max(len(names) + 2, HEAD_ROWS))
        return holds_matrix(top.to_numpy())
    if not is_nearly_square:
        return False
    return 2 * len(set(names).intersection(map(str, frame.index))) >= len(names)


def _pandas_column(series: Any) -> Any:
    import pyarrow as pa

    # Arrow would give a mixture one type, so that one cell could change how others are read.
    if series.dtype != object or len(set(map(type, series.dropna()))) < 2:
        with suppress(pa.ArrowException, OverflowError, ValueError):
            cells = pa.array(series, from_pandas=True)
            return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
    values = (
        x.tolist() if isinstance(x, np.ndarray) else x for x in series.where(series.notna(), None)
    )
    return pa.chunked_array(
        [[text_of(x).encode(errors="replace").decode() for x in values]], pa.string()
    )
