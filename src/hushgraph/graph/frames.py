"""Data frames of pandas, polars and Arrow."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import plain, text_of
from hushgraph.files.table import HEAD_ROWS
from hushgraph.graph.arrays import holds_matrix, whole
from hushgraph.graph.assembling import Listing
from hushgraph.graph.matrices import from_dense
from hushgraph.graph.options import TABLE_OPTIONS, Options
from hushgraph.graph.tabular.edgelists import read_edge_list
from hushgraph.roster import Roster


def from_frame(frame: Any, libraries: set[str], options: Options, roster: Roster | None) -> Listing:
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
