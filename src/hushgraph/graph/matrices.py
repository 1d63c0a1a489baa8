"""Adjacency matrices: in tables, dense and sparse."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import is_number
from hushgraph.files.headers import named_ends
from hushgraph.files.numbers import read_numbers
from hushgraph.files.table import HEAD_ROWS, Table
from hushgraph.graph.assembling import Listing
from hushgraph.graph.tabular.lead import is_title
from hushgraph.roster import check_node_count

_WIDEST_EDGE_LIST = 8
_SAME_LABEL = "A row of the matrix has no label, or the same as another. Give each its own."
_NOT_SQUARE = (
    "The table looks like a matrix, but its rows and columns are not the same nodes. Make it "
    "square, with the same labels on both or with none, and no totals; or, if each row is a tie, "
    "give --format edgelist."
)


def from_sparse(matrix: Any) -> Listing:
    """List a SciPy matrix's entries, between nodes that count from 0."""
    check_square(matrix.shape)
    entries = matrix.tocoo()
    weights = abs(entries.data) if entries.dtype.kind == "c" else entries.data
    labels = range(matrix.shape[0])
    return Listing(labels, entries.row, entries.col, weights.astype(np.float64), mirrored=True)


def from_dense(matrix: Any, labels: Sequence[Hashable]) -> Listing:
    """List an array's non-zero entries, off its diagonal."""
    check_square(matrix.shape)
    if len(set(map(str, labels))) < len(labels):
        raise InputError(_SAME_LABEL)
    try:
        if matrix.dtype.kind not in "biuf":
            matrix = np.where(np.eye(len(matrix), dtype=bool), 0, matrix).astype(np.float64)
    except (TypeError, ValueError):
        raise InputError("The matrix holds more than numbers. Write 0 for no tie.") from None
    first, second = np.nonzero(matrix)
    weights = np.where(first == second, 1.0, matrix[first, second].astype(np.float64))
    return Listing(labels, first, second, weights, mirrored=True)


def check_square(shape: Sequence[int]) -> None:
    """Refuse a matrix that is not square, or has too many nodes."""
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(
            f"The matrix is {' by '.join(map(str, shape))}, but an adjacency matrix is square. "
            "Give it a row and a column for each node, or list its ties in two columns."
        )
    check_node_count(shape[0])


def is_matrix(rows: int, top: Any) -> bool:
    """Tell a matrix without labels from a list of ties, by the `top` of its rows, or refuse to.

    Whatever is a row or a pair away from a matrix is refused, and never read as ties.
    """
    width = top.shape[1]
    if width > _WIDEST_EDGE_LIST or top.dtype == bool:
        if rows != width and (abs(rows - width) < 2 or (top == 0).mean() > 0.5):
            raise InputError(_NOT_SQUARE)
        return rows == width
    if rows > width + 1 and width > 2:
        # Many rows may name one pair, and are then as near to a matrix as one of them is.
        _, first, pairs, counts = np.unique(np.sort(top[:, :2]), True, True, True, axis=0)
        most = int(counts.argmax())
        if len(top) - counts[most] == width:
            top = top[(pairs.ravel() != most) | (np.arange(len(top)) == first[most])]
            rows = len(top)
    if width < 3 or abs(rows - width) > 1:
        return False

    def is_plain(square: Any) -> bool:
        signs = int(not square.diagonal().any()) + int((square == square.T).all())
        return signs + int(np.isin(square, (0, 1)).all()) > 1

    if rows == width and is_plain(top):
        return True
    for kept, column in product(combinations(range(rows), width - 1), range(width)):
        if is_plain(np.delete(top[list(kept)], column, axis=1)) or not top.diagonal().any():
            raise InputError(
                f"These rows of {width} numbers may be an adjacency matrix or a few ties. "
                "Say which with --format matrix or --format edgelist (format= in Python)."
            )
    return False


def read_matrix(table: Table, stated: bool) -> Listing | None:
    """Read a table as a matrix, or give None if it is not `stated` to be one and is not."""
    if (layout := _find_layout(table, stated)) is None:
        return None
    rows, columns, start, margin = layout
    index = {label: place for place, label in enumerate(rows)}
    if len(index) < len(rows) or "" in index:
        raise InputError(_SAME_LABEL)
    first, weights = [], []
    for column, label in enumerate(columns, margin):
        # The diagonal may hold any mark.
        numbers = read_numbers(table, column, start, np.arange(len(rows)) != index[label], 0.0)
        first.append(np.flatnonzero(numbers))
        weights.append(numbers[first[-1]])
    second = np.repeat([index[label] for label in columns], list(map(len, first)))
    listing = Listing(rows, np.concatenate(first), second, np.concatenate(weights), mirrored=True)
    listing.notes = {"format": f"adjacency matrix ({table.kind})"}
    return listing


def _find_layout(table: Table, stated: bool) -> tuple[list[str], list[str], int, int] | None:
    """The rows' labels, the columns' labels, and the first row and column of numbers."""
    names, start = (table.names, 0) if table.names is not None else _first_wide_row(table)
    if not stated and (named_ends(names) or table.width < 3 or not names):
        return None
    size = len(table) - start
    if not stated and table.names is not None and size > 2 * table.width:
        return None
    if size and (stated or _is_labelled(names, table, start)):
        rows, columns = table.cells(0, slice(start, None)), names[-size:]
        if set(columns) != set(rows):
            originals = {_as_in_r(row): row for row in rows}
            columns = [originals.get(name, name) for name in columns]
        if (
            (len(names) == size + 1 or len(names) == size > 2)
            and table.width == size + 1
            and {*rows} == {*columns}
        ):
            return rows, columns, start, 1
        if not stated:
            raise InputError(_NOT_SQUARE)
    # A first row of numbers is a header only as pandas writes one.
    counted = _counts_up(names) and (size == len(names) or len(names) > 3)
    if start and all(map(is_number, names)) and not counted:
        names, start, size = list(map(str, range(len(names)))), start - 1, size + 1
    top = table.rows(slice(start, start + HEAD_ROWS))
    if stated and not 0 < size == len(names) == table.width:
        raise InputError(_NOT_SQUARE)
    if (
        not stated
        and names[0]
        and top
        and all(len(r) == len(names) and all(map(is_number, r)) for r in top)
    ):
        stated = is_matrix(size, np.array([[float(x.replace(",", ".")) for x in r] for r in top]))
    return (names, names, start, 0) if stated else None


def _first_wide_row(table: Table) -> tuple[list[str], int]:
    for index, row in enumerate(table.head):
        is_phrase = " " in table.separators[index : index + 1] and table.separators[-1] != " "
        if sum(map(bool, row)) > 1 and not (is_phrase and is_title(table, index)):
            return row, index + 1
    return [], 0


def _is_labelled(names: Sequence[str], table: Table, start: int) -> bool:
    """Is this a matrix with labels, or nearly? Its header comes again down column 1."""
    size, top = len(table) - start, table.rows(slice(start, start + HEAD_ROWS))
    entries = [row[1:] for row in top if sum(bool(x) and not is_number(x) for x in row[1:]) < 2]
    if not any(is_number(cell) for row in entries for cell in row):
        return False
    labels = names if len(names) > 2 and len(top[0]) > len(names) else names[1:]
    if not names[0] and _counts_up(labels):
        return len(labels) > 2 and (abs(size - len(labels)) < 2 or len(labels) > _WIDEST_EDGE_LIST)
    if is_number(names[0]) and labels is not names and len(names) <= _WIDEST_EDGE_LIST:
        return False
    if len(set(labels)) < len(labels) and is_number(names[0]):
        return False
    firsts = table.cells(0, slice(start, start + 2 * len(labels)))
    again = len({_as_in_r(x).casefold() for x in labels} & {_as_in_r(x).casefold() for x in firsts})
    zeros = sum(cell in ("", "0", "0.0") for row in entries for cell in row)
    sparse = not is_number(names[0]) and len(names) > 4 and 2 * zeros > sum(map(len, entries))
    return sparse or (again > 1 and 2 * again >= min(len(labels), size))


def _counts_up(names: Sequence[str]) -> bool:
    return any(list(names) == [str(n + first) for n in range(len(names))] for first in (0, 1))


def _as_in_r(name: str) -> str:
    """R puts an X before a column's name that begins with a digit, and dots for other marks."""
    return re.sub(r"^(?=[\d_])", "X", re.sub(r"[^\w.]", ".", name))
