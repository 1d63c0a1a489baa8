"""Take a graph from another library's object."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import plain
from hushgraph.files.table import encode
from hushgraph.graph.assembling import Listing, Nodes, assemble, resolve_nodes
from hushgraph.graph.edgelists import read_edge_list
from hushgraph.graph.model import Graph
from hushgraph.graph.options import NO_WEIGHT, Options
from hushgraph.roster import Roster, check_node_count


def as_graph(
    obj: Any,
    *,
    nodes: Nodes | None = None,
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
    roster = resolve_nodes(nodes)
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
    elif "igraph" in libraries:
        from hushgraph.graph.formats.via_igraph import from_igraph

        listing = from_igraph(obj, range(obj.vcount()), "name", weight, node_key)
    elif "scipy" in libraries:
        from hushgraph.graph.matrices import from_sparse

        listing = from_sparse(obj)
    elif libraries & {"pandas", "polars", "pyarrow"} and hasattr(obj, "columns"):
        listing = _from_frame(obj, libraries, options, format, roster)
    elif isinstance(obj, Iterable) and not isinstance(obj, str | bytes | os.PathLike | Mapping):
        listing = _from_rows(obj, options, format)
    else:
        raise InputError(
            f"A {type(obj).__name__} is not a graph. Give a NetworkX or igraph graph, a sparse "
            "matrix, an array, a data frame or a list of pairs. For a file, use read_graph."
        )
    return assemble(listing, roster, drop_unknown)


def _from_networkx(graph: Any, weight: str | int | None, node_key: str | None) -> Listing:
    from hushgraph.graph.formats.attributes import edge_weights, node_labels

    ids = [plain(node) for node in graph]
    if None in ids:
        raise InputError("A node is NaN, which comes from an empty endpoint. Remove it.")
    keyed = [attributes.get(node_key) for attributes in graph.nodes.values()]
    labels, _ = node_labels(ids, {node_key: keyed} if node_key else {}, None, node_key)
    index = {node: place for place, node in enumerate(graph)}
    edges = list(iter(graph.edges(data=weight or "weight")))
    first, second = (np.array([index[edge[end]] for edge in edges], np.int32) for end in (0, 1))
    return Listing(labels, first, second, edge_weights([edge[2] for edge in edges], weight))


def _from_frame(
    frame: Any, libraries: set[str], options: Options, format: str | None, roster: Roster | None
) -> Listing:
    import pyarrow as pa

    from hushgraph.files.arrow import ArrowTable
    from hushgraph.graph.matrices import from_dense

    if "pandas" in libraries:
        names = [str(name) for name in frame.columns]
        same = len(frame) == len(names) and sorted(names) == sorted(map(str, frame.index))
        if format == "matrix" or (same and format is None and options.columns is None):
            if not same:
                raise InputError("A matrix needs the same labels on its rows and its columns.")
            square = frame.iloc[:, [names.index(str(label)) for label in frame.index]]
            numbered = names == [str(number) for number in range(len(names))]
            if not numbered or _is_matrix(square.to_numpy(), format):
                return from_dense(square.to_numpy(), [plain(x) for x in frame.index.tolist()])
        columns = [_pandas_column(frame.iloc[:, column]) for column in range(len(names))]
    else:
        frame = frame.collect() if hasattr(frame, "collect") else frame
        frame = frame.to_arrow() if "polars" in libraries else pa.table(frame)
        names, columns = frame.column_names, frame.columns
        if format == "matrix":
            return from_dense(np.column_stack(columns), names)
    table = ArrowTable(columns)
    table.names = names
    listing = read_edge_list(table, options, roster)
    if listing.ends and all(map(table.holds_numbers, listing.ends)):
        listing.labels = [_whole(str(label)) for label in listing.labels]
    return listing


def _pandas_column(series: Any) -> Any:
    import pyarrow as pa

    try:
        cells = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        texts = [
            None if gap else str(plain(x)) for x, gap in zip(series, series.isna(), strict=True)
        ]
        cells = pa.array(texts, pa.string())
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def _whole(label: object) -> int:
    try:
        return int(str(label))
    except ValueError:
        raise InputError(
            f"The endpoint {label} is a float that is no exact whole number. Check columns=, or "
            "load the labels as text or integers."
        ) from None


def _is_matrix(array: Any, format: str | None) -> bool:
    from hushgraph.graph.matrices import is_matrix

    if format is not None:
        return format == "matrix"
    square = array.ndim == 2 and array.shape[0] == array.shape[1]
    return square and array.dtype.kind in "biuf" and is_matrix(array)


def _from_rows(obj: Any, options: Options, format: str | None) -> Listing:
    from hushgraph.files.table import find_column
    from hushgraph.graph.formats.attributes import edge_weights
    from hushgraph.graph.matrices import from_dense

    if hasattr(obj, "__array__"):
        array = np.asarray(obj)
        if array.dtype.names:
            array = _objects(array.tolist())
    else:
        array = _objects(list(obj))
    if not array.size:
        return Listing([], *np.empty((2, 0), np.int32))
    if array.ndim == 2 and options == Options():
        small = array.dtype == object and len(array) == array.shape[1]
        if _is_matrix(np.array(array.tolist()) if small and len(array) > 2 else array, format):
            return from_dense(array, range(len(array)))
    if array.ndim != 2 or array.shape[1] < 2 or (len(array) == 2 and array.shape[1] > 4):
        raise InputError(
            f"An array of shape {array.shape} is no list of ties. Give one row for each tie, with "
            "its two endpoints; transpose an array that has one column for each."
        )
    width = array.shape[1]
    ends = array[:, [find_column(choice, [], width) for choice in options.pair or (1, 2)]]
    weights = None
    if options.weight not in (None, NO_WEIGHT):
        weights = edge_weights(
            array[:, find_column(str(options.weight), [], width)], options.weight
        )
    elif width == 3 and isinstance(array[0, 2], Mapping):
        weights = edge_weights(
            [attributes.get("weight") for attributes in array[:, 2]], options.weight
        )
    labels, codes = _encode(ends.ravel())
    return Listing(labels, codes[0::2], codes[1::2], weights, place=lambda row: f"row {row + 1}")


def _objects(rows: list[Any]) -> Any:
    """Rows as an array that keeps each cell as it is, even a tuple."""
    widths = {
        len(row) if isinstance(row, Sequence | np.ndarray | set | frozenset) else 0 for row in rows
    }
    if len(widths) > 1 or 0 in widths or any(isinstance(row, str | bytes) for row in rows):
        raise InputError(
            "Each row must be a pair of labels, or all rows equally long. Fix the rest."
        )
    cells = np.fromiter((cell for row in rows for cell in row), object)
    return cells.reshape(len(rows), max(widths, default=2))


def _encode(cells: Any) -> tuple[Sequence[Hashable], Any]:
    """The distinct labels among endpoints that come two to a row, and each one's index."""
    if cells.dtype.kind == "f":
        if np.isnan(cells).any():
            raise _empty(int(np.isnan(cells).argmax()))
        exact = (cells == np.rint(cells)) & (abs(cells) < 2.0 ** (np.finfo(cells.dtype).nmant + 1))
        if not exact.all():
            _whole(float(cells[exact.argmin()]))
        cells = cells.astype(np.int64)
    if cells.dtype.kind in "iu":
        if cells.min() >= 0 and cells.max() < 4 * len(cells):
            present = np.zeros(int(cells.max()) + 1, bool)
            present[cells] = True
            values, codes = np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[cells]
        else:
            values, codes = np.unique(cells, return_inverse=True)
        check_node_count(len(values))
        return values.tolist(), codes
    given = [
        plain(cell) for cell in (cells.astype(str) if cells.dtype.kind == "S" else cells).tolist()
    ]
    texts, codes = encode("" if cell is None else str(cell) for cell in given)
    for gap in {"", "<NA>"}.intersection(texts):
        raise _empty(int((codes == texts.index(gap)).argmax()))
    forms = dict(zip(codes.tolist(), given, strict=True))
    # Where both 7 and "7" occur, the order of the ties must not pick the form.
    if len(set(map(type, given))) > 1:
        forms |= {
            code: x for code, x in zip(codes.tolist(), given, strict=True) if isinstance(x, str)
        }
    return list(forms.values()), codes


def _empty(cell: int) -> InputError:
    return InputError(f"An endpoint is empty on row {cell // 2 + 1}. Fill it in or delete the row.")
