"""Arrays and lists of pairs."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import plain, text_of
from hushgraph.files.table import HEAD_ROWS, encode, find_column
from hushgraph.graph.assembling import Listing
from hushgraph.graph.formats.attributes import as_weights, weigh
from hushgraph.graph.matrices import from_dense, is_matrix
from hushgraph.graph.options import Options
from hushgraph.graph.tabular.column_doubts import check_overlap
from hushgraph.roster import check_node_count


def from_rows(obj: Any, options: Options) -> Listing:
    """List an array or a list: a row for each tie, or a square matrix."""
    array = np.asarray(obj) if hasattr(obj, "__array__") else _objects(list(obj))
    array = _objects(array.tolist()) if array.dtype.names else array
    if not array.size:
        return Listing([], *np.empty((2, 0), np.int32))
    bare = not options.given("columns", "weight")
    if options.format == "matrix" or (bare and not options.format and holds_matrix(array)):
        return from_dense(array, range(len(array)))
    if array.ndim != 2 or array.shape[1] < 2 or (len(array) == 2 and array.shape[1] > 4):
        raise InputError(
            f"An array of shape {array.shape} is no list of ties. Give one row for each tie, with "
            "its two endpoints; transpose an array that has one column for each."
        )
    width = array.shape[1]
    ends = array[:, [find_column(choice, [], width) for choice in options.ends or (1, 2)]]
    if width > 2 and bare:
        sample = array[:: len(array) // 20_000 + 1, :12].T.tolist()
        check_overlap({c: set(map(text_of, cells)) for c, cells in enumerate(sample)}, 0, 1)
    labels, codes = _encode(ends.ravel())
    codes = codes.reshape(ends.shape)
    named = (codes[:, :1] >= 0) & (codes[:, 1:] >= 0)
    rows = np.nonzero(named)[0]
    listing = Listing(labels, codes[rows, 0], codes[:, 1:][named])
    listing.rows = rows if ends.shape[1] > 2 else None
    listing.place = lambda pair: f"row {rows[pair] + 1}"
    if options.weight_column is not None:
        cells = array[rows, find_column(options.weight_column, [], width)]
        listing.weights = as_weights(
            [1 if x is None else x for x in cells] if cells.dtype == object else cells
        )
    elif width == 3 and array.dtype == object:
        # NetworkX gives each edge's attributes as a dictionary.
        found = [x.get("weight") if isinstance(x, Mapping) else None for x in array[rows, 2]]
        weigh(listing, {"weight": found}, options.weight)
    return listing


def holds_matrix(array: Any) -> bool:
    """Is this an adjacency matrix, by its shape and its numbers?"""
    if array.ndim != 2 or array.shape[1] < 2 or not len(array):
        return False
    rows = len(array)
    array = array if abs(rows - array.shape[1]) < 2 else array[:HEAD_ROWS]
    if array.dtype == object and all(isinstance(x, Real | np.bool_ | None) for x in array.flat):
        array = np.array([[cell or 0 for cell in row] for row in array])
    return array.dtype.kind in "biuf" and is_matrix(rows, array)


def whole(label: object) -> int:
    """The integer that a numeric endpoint stands for."""
    try:
        return int(str(label))
    except ValueError:
        raise InputError(
            f"The endpoint {label} is a float that is no exact whole number. Check columns=, or "
            "load the labels as text or integers."
        ) from None


def _objects(rows: list[Any]) -> Any:
    """Rows as an array that keeps each cell as it is, even a tuple."""
    kinds = set(map(type, rows))
    fit = all(issubclass(x, Collection) and not issubclass(x, str | bytes | Mapping) for x in kinds)
    if not fit or len(set(map(len, rows))) > 1:
        raise InputError("Some rows are not pairs of labels. Give each the same number of cells.")
    return np.fromiter(chain.from_iterable(rows), object).reshape(len(rows) or 1, -1)


def _encode(cells: Any) -> tuple[Sequence[Hashable], Any]:
    """The distinct labels among endpoints, and each one's index, which is −1 for a gap."""
    if cells.dtype == object and set(map(type, cells)) == {int}:
        with suppress(OverflowError):
            cells = cells.astype(np.int64)
    if cells.dtype.kind == "f":
        if (gaps := np.isnan(cells)).any():
            codes = np.full(len(cells), -1)
            labels, codes[~gaps] = _encode(cells[~gaps]) if not gaps.all() else ([], 0)
            return labels, codes
        exact = (cells == np.rint(cells)) & (abs(cells) < 2.0 ** (np.finfo(cells.dtype).nmant + 1))
        if not exact.all():
            whole(float(cells[exact.argmin()]))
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
    given = cells.tolist()
    if set(map(type, given)) == {str} and not {"", "<NA>"}.intersection(given):
        return encode(given)
    given = [None if str(x) in ("", "<NA>") else plain(x) for x in given]
    _, codes = encode(["", *("" if x is None else str(x) for x in given)])
    # Where both 7 and "7" occur, the order of the ties must not pick the form.
    pairs = [(code, label) for code, label in zip(codes[1:].tolist(), given, strict=True) if code]
    forms = dict(pairs) | {code: label for code, label in pairs if isinstance(label, str)}
    return list(forms.values()), codes[1:] - 1
