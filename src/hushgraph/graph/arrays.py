"""Arrays and lists of pairs."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import plain, text_of
from hushgraph.files.table import encode, find_column
from hushgraph.graph.assembling import Listing
from hushgraph.graph.columns import check_overlap
from hushgraph.graph.formats.attributes import edge_weights
from hushgraph.graph.matrices import from_dense, is_matrix
from hushgraph.graph.options import NO_WEIGHT, Options
from hushgraph.roster import check_node_count


def from_rows(obj: Any, options: Options, format: str | None) -> Listing:
    """List an array or a list: a row for each tie, or a square matrix."""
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
        if holds_matrix(np.array(array.tolist()) if small and len(array) > 2 else array, format):
            return from_dense(array, range(len(array)))
    if array.ndim != 2 or array.shape[1] < 2 or (len(array) == 2 and array.shape[1] > 4):
        raise InputError(
            f"An array of shape {array.shape} is no list of ties. Give one row for each tie, with "
            "its two endpoints; transpose an array that has one column for each."
        )
    width = array.shape[1]
    ends = array[:, [find_column(choice, [], width) for choice in options.pair or (1, 2)]]
    if width > 2 and options == Options():
        sample = array[:: len(array) // 20_000 + 1, :12].T.tolist()
        check_overlap({c: set(map(text_of, cells)) for c, cells in enumerate(sample)}, 0, 1, False)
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


def holds_matrix(array: Any, format: str | None) -> bool:
    """Is this an adjacency matrix, by the stated format or by its numbers?"""
    if format is not None:
        return format == "matrix"
    square = array.ndim == 2 and array.shape[0] == array.shape[1]
    return square and array.dtype.kind in "biuf" and is_matrix(array)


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
    fit = all(
        issubclass(kind, Collection) and not issubclass(kind, str | bytes | Mapping)
        for kind in kinds
    )
    widths = set(map(len, rows)) if fit else set()
    if not fit or len(widths) > 1:
        raise InputError(
            "Some rows are not pairs of labels. Give each row the same number of cells."
        )
    cells = np.fromiter(chain.from_iterable(rows), object)
    return cells.reshape(len(rows), max(widths, default=2))


def _encode(cells: Any) -> tuple[Sequence[Hashable], Any]:
    """The distinct labels among endpoints that come two to a row, and each one's index."""
    if cells.dtype == object and set(map(type, cells)) == {int}:
        with suppress(OverflowError):
            cells = cells.astype(np.int64)
    if cells.dtype.kind == "f":
        if np.isnan(cells).any():
            raise _empty(int(np.isnan(cells).argmax()))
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
    given = (cells.astype(str) if cells.dtype.kind == "S" else cells).tolist()
    only_text = set(map(type, given)) == {str}
    if not only_text:
        given = list(map(plain, given))
    texts, codes = encode(given if only_text else ("" if x is None else str(x) for x in given))
    for gap in {"", "<NA>"}.intersection(texts):
        raise _empty(int((codes == texts.index(gap)).argmax()))
    if only_text:
        return texts, codes
    # Where both 7 and "7" occur, the order of the ties must not pick the form.
    pairs = list(zip(codes.tolist(), given, strict=True))
    forms = dict(pairs) | {code: label for code, label in pairs if isinstance(label, str)}
    return list(forms.values()), codes


def _empty(cell: int) -> InputError:
    return InputError(f"An endpoint is empty on row {cell // 2 + 1}. Fill it in or delete the row.")
