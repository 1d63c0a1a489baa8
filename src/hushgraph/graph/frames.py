"""Data frames of pandas, polars and Arrow."""

from __future__ import annotations

from typing import Any

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import plain
from hushgraph.graph.arrays import holds_matrix, whole
from hushgraph.graph.assembling import Listing
from hushgraph.graph.edgelists import read_edge_list
from hushgraph.graph.matrices import from_dense
from hushgraph.graph.options import Options
from hushgraph.roster import Roster


def from_frame(
    frame: Any, libraries: set[str], options: Options, format: str | None, roster: Roster | None
) -> Listing:
    """List a frame as a table of ties or, if it is labelled as one, as a matrix."""
    import pyarrow as pa

    from hushgraph.files.arrow import ArrowTable

    if "pandas" in libraries:
        names = [str(name) for name in frame.columns]
        same = len(frame) == len(names) and sorted(names) == sorted(map(str, frame.index))
        if format == "matrix" or (same and format is None and options.columns is None):
            if not same:
                raise InputError("A matrix needs the same labels on its rows and its columns.")
            square = frame.iloc[:, [names.index(str(label)) for label in frame.index]]
            numbered = names == [str(number) for number in range(len(names))]
            if not numbered or holds_matrix(square.to_numpy(), format):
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
        listing.labels = [whole(str(label)) for label in listing.labels]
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
