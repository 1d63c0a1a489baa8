"""Tables with a row for each tie."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.files.cells import is_number
from hushgraph.files.numbers import read_numbers
from hushgraph.files.table import Table
from hushgraph.graph.assembling import Listing
from hushgraph.graph.columns import find_endpoints, find_header, find_weight
from hushgraph.graph.options import Options
from hushgraph.roster import Roster

_KONECT = re.compile(r"%\s*(sym|asym|bip)\s+(\w+)")
_KONECT_WEIGHTED = ("positive", "posweighted", "signed", "multisigned", "weighted", "multiweighted")


def read_edge_list(table: Table, options: Options, roster: Roster | None) -> Listing:
    """List a table's ties. The roster, if there is one, tells people from a header's names."""
    top = {cell for row in table.head for cell in row}
    known = None if roster is None else top.intersection(roster.texts)
    konect = _KONECT.match(table.comments[0]) if table.comments else None
    names, start = ([], 0) if konect else find_header(table, options, known or ())
    if len(table) <= start:
        none = np.empty(0, np.int32)
        return Listing([], none, none, notes={"format": table.kind})
    if table.width < 2:
        raise InputError(
            f"There is one column, from {table.place(start)} on, but a tie needs two. Separate "
            "its endpoints with a comma, a semicolon, a tab or a space."
        )
    if names and len(names) < table.width and table.cells(0, slice(start, start + 3)) == [*"123"]:
        # R leaves the column of row numbers out of the header.
        names = [""] * all(table.cells(len(names), slice(start, start + 3))) + names
    ends = (0, 1) if konect and not options.pair else find_endpoints(table, names, start, options)
    weight = find_weight(table, names, options)
    if weight in ends:
        if options.weight is not None:
            raise InputError("--weight names an endpoint's column. Name the column of weights.")
        weight = None
    if weight is None and options.weight is None and table.width > 2 and max(ends) < 2:
        in_format = konect and konect[2] in _KONECT_WEIGHTED
        weight = 2 if in_format or table.cells(2, slice(start, start + 1))[0][:1] == "{" else None

    labels, codes = table.encode(ends, start)
    undecided = not names and not konect and options.header is None
    if undecided and _first_row_is_header(table, start, labels, codes, known):
        return read_edge_list(table, replace(options, header=True), roster)
    if not konect and not options.pair:
        _check_widths(table, names, start, labels)
    rows = _rows_of_ties(table, names, start, ends, labels, codes)
    weights = None if weight is None else read_numbers(table, weight, start, rows)
    if rows is not None:
        used, codes = np.unique(codes[:, rows], return_inverse=True)
        labels, codes = [labels[index] for index in used], codes.reshape(2, -1)
    if konect and konect[1] == "bip":
        labels, codes = _two_sides(labels, codes)

    def called(column: int) -> str:
        return f"{column + 1} ({names[column]})" if column < len(names) else str(column + 1)

    notes: dict[str, str | int] = {
        "format": f"{'KONECT' if konect else 'edge list'} ({table.kind})",
        "header": table.place(start - 1) if names and start else "yes" if names else "none",
        "columns": " and ".join(map(called, ends)),
        "weight": "none" if weight is None else called(weight),
    }
    listing = Listing(labels, codes[0], codes[1], weights, ends=ends, notes=notes)
    listing.place = lambda row: table.place(start + int(row if rows is None else rows[row]))
    return listing


def _first_row_is_header(
    table: Table, start: int, labels: list[str], codes: Ints, known: Container[str] | None
) -> bool:
    """Judge a first row of two unfamiliar words, or refuse to."""
    pair = [labels[code] for code in codes[:, 0]]
    if "" in pair or pair[0] == pair[1] or (known and any(label in known for label in pair)):
        return False
    if np.count_nonzero((codes == codes[0, 0]) | (codes == codes[1, 0])) > 2:
        return False
    rest = codes.shape[1] - 1
    if pair == ["0", "1"] and rest and sum(map(is_number, labels[:200])) == 2:
        # pandas numbers the columns that have no names.
        return True
    if any(is_number(label) or "@" in label for label in pair):
        if rest < 10 or pair != [str(len(labels) - 2), str(rest)]:
            return False
    elif known is not None:
        return rest > 0
    else:
        # People who appear once are no surprise where most do, or where ids share a pattern.
        shapes = {re.sub(r"\d+", "0", label) for label in pair}
        others = (label for label in labels[:200] if label not in pair)
        if len(labels) - 2 >= 1.5 * rest or any(re.sub(r"\d+", "0", x) in shapes for x in others):
            return False
        if all(re.fullmatch(r"[\da-fA-F-]{8,}", label) for label in pair):
            return False
    raise InputError(
        f"{pair[0]!r} and {pair[1]!r} appear only on {table.place(start)}, which may be a header "
        "or a tie. Say which with --header or --no-header (header= in Python)."
    )


def _check_widths(table: Table, names: Sequence[str], start: int, labels: list[str]) -> None:
    """Refuse rows whose extra cells may be parts of labels, or more neighbours."""
    usual = len(names) or min(map(len, table.head[start:]), default=2)
    if table.width <= usual or usual < 2:
        return
    spaced = table.separator == " "
    if not spaced and (table.separator is None or not (names or usual == 2)):
        return
    numeric = all(map(is_number, labels[:1000]))
    for column in range(usual, table.width):
        texts, (codes,) = table.encode([column], start)
        # Without a header, some rows may carry a weight or a time that others lack.
        harmless = column == usual and not names
        if names and numeric and spaced:
            harmless = True
        stray = [bool(text) and not (harmless and (numeric or is_number(text))) for text in texts]
        if any(stray):
            place = table.place(start + int(np.take(stray, codes).argmax()))
            raise InputError(
                f"There are more cells on {place}"
                f" than {'in the header' if names else 'in other rows'}. Put quotes around a label "
                "that holds the separator, and write one tie a row; or, if the extra cells do not "
                "matter, name the endpoints' columns, as in --columns 1,2."
            )


def _rows_of_ties(
    table: Table,
    names: Sequence[str],
    start: int,
    ends: Sequence[int],
    labels: list[str],
    codes: Ints,
) -> Ints | None:
    """Skip blank rows and repeats of the header, and refuse empty endpoints. None keeps all."""

    def equal(side: int, text: str) -> np.ndarray:
        return codes[side] == labels.index(text) if text in labels else np.zeros(1, bool)

    skip = np.zeros(codes.shape[1], bool)
    if max(ends) < len(names) and table.names is None:
        skip |= equal(0, names[ends[0]]) & equal(1, names[ends[1]])
    for row in np.flatnonzero(equal(0, "") | equal(1, "")).tolist():
        if any(table.cells(c, slice(start + row, start + row + 1))[0] for c in range(table.width)):
            raise InputError(
                f"An endpoint is empty on {table.place(start + row)}. Fill it in or delete the row."
            )
        skip[row] = True
    return np.flatnonzero(~skip) if skip.any() else None


def _two_sides(labels: list[str], codes: Ints) -> tuple[list[str], Ints]:
    """Each side of a bipartite KONECT file counts from 1, so left 1 is not right 1."""
    left, first = np.unique(codes[0], return_inverse=True)
    right, second = np.unique(codes[1], return_inverse=True)
    sides = [f"L{labels[code]}" for code in left] + [f"R{labels[code]}" for code in right]
    return sides, np.stack([first, second + len(left)])
