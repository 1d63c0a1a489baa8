"""Adjacency matrices: in tables, dense and sparse."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import is_number
from hushgraph.files.headers import is_title
from hushgraph.files.numbers import read_numbers
from hushgraph.files.table import Table
from hushgraph.graph.assembling import Listing
from hushgraph.graph.columns import named_endpoints
from hushgraph.roster import check_node_count

_WIDEST_EDGE_LIST = 8
_SAME_LABEL = "A row of the matrix has no label, or the same as another. Give each its own."


def from_sparse(matrix: Any) -> Listing:
    """List a SciPy matrix's entries, between nodes that count from 0."""
    check_square(matrix.shape)
    entries = matrix.tocoo()
    weights = abs(entries.data) if entries.dtype.kind == "c" else entries.data
    labels = range(matrix.shape[0])
    return Listing(labels, entries.row, entries.col, weights.astype(np.float64), mirrored=True)


def from_dense(matrix: Any, labels: Sequence[Hashable]) -> Listing:
    """List an array's non-zero entries."""
    check_square(matrix.shape)
    if len(set(map(str, labels))) < len(labels):
        raise InputError(_SAME_LABEL)
    try:
        matrix = matrix if matrix.dtype.kind in "biuf" else matrix.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError("The matrix holds more than numbers. Write 0 for no tie.") from None
    first, second = np.nonzero(matrix)
    return Listing(labels, first, second, matrix[first, second].astype(np.float64), mirrored=True)


def check_square(shape: Sequence[int]) -> None:
    """Refuse a matrix that is not square, or has too many nodes."""
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(
            f"The matrix is {' by '.join(map(str, shape))}, but an adjacency matrix is square. "
            "Give it a row and a column for each node, or list its ties in two columns."
        )
    check_node_count(shape[0])


def is_matrix(square: Any) -> bool:
    """Tell a square of numbers without labels from as many ties as it has columns, or refuse to."""
    size = len(square)
    if square.dtype == bool or size > _WIDEST_EDGE_LIST:
        return True
    if size < 3:
        return False
    hollow, symmetric = not square.diagonal().any(), bool((square == square.T).all())
    if (hollow and symmetric) or np.isin(square, (0, 1)).all():
        return True
    if not hollow and not symmetric and np.count_nonzero(square) > size * size / 2:
        return False
    raise InputError(
        f"These {size} rows of {size} numbers may be an adjacency matrix or {size} ties. Say which "
        "with --format matrix or --format edgelist (format= in Python)."
    )


def read_matrix(table: Table, stated: bool) -> Listing | None:
    """Read a table as a matrix, or give None if it is not `stated` to be one and is not."""
    layout = _find_layout(table, stated)
    if layout is None:
        if stated:
            raise InputError(
                "The table is not an adjacency matrix. Make it square, with the same labels on "
                "its rows and columns or with none."
            )
        return None
    rows, columns, start, margin = layout
    index = {label: place for place, label in enumerate(rows)}
    if len(index) < len(rows) or "" in index:
        raise InputError(_SAME_LABEL)
    first, weights = [], []
    for column in range(margin, margin + len(columns)):
        numbers = read_numbers(table, column, start, blank=0.0)
        first.append(np.flatnonzero(numbers))
        weights.append(numbers[first[-1]])
    second = np.repeat([index[label] for label in columns], list(map(len, first)))
    listing = Listing(rows, np.concatenate(first), second, np.concatenate(weights), mirrored=True)
    listing.notes = {"format": f"adjacency matrix ({table.kind})"}
    return listing


def _find_layout(table: Table, stated: bool) -> tuple[list[str], list[str], int, int] | None:
    """The rows' labels, the columns' labels, and the first row and column of numbers."""
    head, top = table.head, 0
    while top < len(head) - 1 and is_title(head, top):
        top += 1
    if not head or not (table.names or head[top]):
        return None
    names, start = (head[top], top + 1) if table.names is None else (table.names, 0)
    size, body = len(table) - start, head[start:]
    if not stated and (named_endpoints(names) or table.width < 3):
        return None
    if len(names) in (size, size + 1) and table.width > size > 0:
        rows, columns = table.cells(0, slice(start, None)), names[len(names) - size :]
        cornered = len(names) == size or not is_number(names[0]) or size > _WIDEST_EDGE_LIST
        numbers = all(is_number(cell) for row in body for cell in row[1:] if cell)
        labelled = sorted(rows) == sorted(columns) and (cornered or stated)
        if labelled and (stated or (numbers and size > 2) or not names[0]):
            return rows, columns, start, 1
    # Without labels on the rows, only the shape and the numbers tell.
    for labels, first in [([str(n) for n in range(len(names))], top), (names, start)]:
        cells = [row for row in head[first:] if len(row) == len(names)]
        square = len(table) - first == len(names) and len(cells) == len(head) - first
        if square and names and all(is_number(cell) for row in cells for cell in row):
            square_numbers = [[float(cell.replace(",", ".")) for cell in row] for row in cells]
            # A first row of numbers is a header only as pandas writes one.
            headed = first == top or not is_number(names[0]) or names[:3] in ([*"012"], [*"123"])
            if stated or (headed and is_matrix(np.array(square_numbers))):
                return labels, labels, first, 0
    if _nearly_matrix([names, *body]):
        raise InputError(
            "The table looks like a matrix, but its rows and columns are not the same nodes. Give "
            "both the same labels, with no totals or other columns; or, if each row is a tie, give "
            "--format edgelist."
        )
    return None


def _nearly_matrix(rows: Sequence[Sequence[str]]) -> bool:
    """Is this mostly zeros, or do most of its first row's labels come again down one column?"""
    entries = [cell for row in rows[1:] for cell in row[1:]]
    sparse = 2 * sum(cell in ("", "0", "0.0") for cell in entries) > len(entries)
    if len(rows[0]) > 4 and sparse and all(is_number(cell) for cell in entries if cell):
        return True
    if 2 * sum(map(is_number, entries)) <= len(entries):
        return False
    numbered = not rows[0][0] and len(rows[0]) > 4
    names = {name.casefold() for name in rows[0] if name and (numbered or not is_number(name))}
    for column in (0, -1):
        again = names & {row[column].casefold() for row in rows[1:] if row}
        if len(again) > 2 and 2 * len(again) >= min(len(names), len(rows) - 1):
            return True
    return False
