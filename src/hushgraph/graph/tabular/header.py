"""Which row is a header, by its own words."""

from collections.abc import Container, Sequence

from hushgraph.files.cells import is_value
from hushgraph.files.headers import (
    FACT,
    PERSON,
    QUALIFIER,
    named_ends,
    names_one_of,
    names_weight,
    stem,
    vocabulary,
)
from hushgraph.files.table import HEAD_ROWS
from hushgraph.files.text import OWN, separator_of, split_line
from hushgraph.graph.options import Options

_FAMILIAR = PERSON | QUALIFIER | FACT
_FAMILIAR |= vocabulary(
    "ego sender recipient partner manager supervisor doctor teacher donor debtor creditor merchant"
)


def header_separator(lines: Sequence[str], options: Options, known: Container[str]) -> str:
    """The header's separator, which then holds for all rows. Without one, each shows its own."""
    # Past an open quote, a line may be part of a cell.
    whole = next((i + 1 for i, line in enumerate(lines) if line.count('"') % 2), HEAD_ROWS)
    separators = list(map(separator_of, lines[: min(whole, HEAD_ROWS)]))
    index = find_header(list(map(split_line, lines, separators)), separators, options, known)
    return OWN if index is None else separators[index]


def find_header(
    rows: Sequence[list[str]], separators: Sequence[str], options: Options, known: Container[str]
) -> int | None:
    """The first row that is a header by its own words or the caller's, and names nobody `known`."""
    wanted = options.column_names
    wide = [index for index, row in enumerate(rows) if sum(map(bool, row)) > 1]
    named = [i for i in wide if wanted and wanted <= {cell.casefold() for cell in rows[i]}]
    for index in [] if options.header is False else named or wide:
        row, spaced = rows[index], " " in separators[index : index + 1]
        if named or (options.header and not (spaced and " " not in separators[-1:])):
            return index
        is_header = names_ends(row, spaced) or names_columns(row, topmost=index == wide[0])
        if is_header and not any(cell in known for cell in row):
            return index
    return None


def names_ends(row: Sequence[str], spaced: bool) -> bool:
    """Is this a header such as "Sent,From,To", and not a title such as "Ties from May to June"?"""
    if not (ends := named_ends(row)) or is_value(row[0]):
        return False
    others = (cell for column, cell in enumerate(row[: max(ends)]) if column not in ends)
    return not spaced or all(names_one_of(cell, _FAMILIAR) for cell in others)


def names_columns(row: list[str], topmost: bool = False) -> bool:
    """Is this a header such as "name,friend" or "time,wer,wen", or one above row numbers?"""
    if topmost and len(row) > 2 and not row[0] and all(row[1:]):
        return row[1:3] == ["0", "1"] or not any(map(is_value, row))
    if len(row) < 2 or any(map(is_value, row)):
        return False
    about_ties = row[0].lower() == "id" or names_one_of(row[0], FACT) or any(map(names_weight, row))
    return names_people(row) or (len(row) > 2 and about_ties)


def names_people(row: Sequence[str]) -> bool:
    """Are the first two cells usual names? "user1" may be a person, so the first has no number."""
    return all(len(x) > 1 and names_one_of(x, _FAMILIAR) for x in (row[0], stem(row[1])))
