"""Lists of people: rosters, sets, contacts and groups.

A roster is public, so how it is read depends on its own content and never on any tie.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Sequence

from hushgraph.errors import InputError
from hushgraph.files.cells import is_moment, is_number, one_spelling, words
from hushgraph.files.headers import (
    GROUP,
    NOMINEE,
    PERSON,
    named_ends,
    names_one_of,
    stem,
    vocabulary,
)
from hushgraph.files.opening import FilePath, is_binary_table, reading
from hushgraph.files.table import Table, find_column
from hushgraph.files.tables import read_table
from hushgraph.files.text import WHOLE_LINES, commonest_separator, without_comments

# Unlike "staff" or "office", these are never the name of a group.
_SURE_NAMES = vocabulary(
    "id name label node group department dept team class community role category cluster"
)
_CAPTION = vocabulary("staff list roster export exported report people employee member directory")
NO_GROUP = "(no group)"
OWN_ROSTER = (
    "A list of ties cannot be the roster: a person with one tie would be on it only because of "
    "that tie. Give a staff list, or --nodes private."
)


def read_labels(
    path: FilePath,
    *,
    column: str | int | None = None,
    allow_empty: bool = False,
    known: Container[str] | None = None,
    encoding: str | None = None,
) -> list[str]:
    """Read distinct labels: one a line, or a table's `column`, with or without a header.

    That is the first column unless given. For a set or a list of contacts, pass the roster's texts
    as `known`. A line that is a known label is then never split or taken for a header, whatever
    the other lines hold.
    """

    def choose(lines: Sequence[str]) -> str:
        if known is not None and any(line.strip() in known for line in lines):
            return WHOLE_LINES
        return _choose_list_separator(lines)

    with reading(path, encoding) as data:
        table = _read_list(data, choose, known or ())
        names, start = _layout(table, known or (), named=[column])
        first = _label_column(table, names, start, column, known)
        labels = _labels(table, first, start) if len(table) > start else []
        if known is None and first in named_ends(names) and not _is_survey(names, labels):
            raise InputError(OWN_ROSTER)
        if not labels and not allow_empty:
            raise InputError("The file lists nobody. Write one label a line.")
        return list(dict.fromkeys(labels))


def read_groups(
    path: FilePath,
    *,
    column: str | int | None = None,
    label_column: str | int | None = None,
    known: Container[str] | None = None,
    encoding: str | None = None,
) -> dict[str, str]:
    """Read each person's group from a table. A few blank groups become "(no group)".

    Groups that differ only in letter case, spacing or Unicode form take their commonest spelling.

    Parameters
    ----------
    column
        The groups' column, by name or by number from 1. By default the one whose header says so
        ("group", "department", "team"), or else the one after the labels.
    label_column
        The labels' column, likewise. By default the first.
    known
        Public labels, such as a release's roster, by which to find the labels' column.
    encoding
        The file's encoding, such as "cp1252", if it is not UTF-8.
    """
    with reading(path, encoding) as data:
        table = _read_list(data, commonest_separator, ())
        names, start = _layout(table, (), named=[column, label_column])
        if table.width < 2 or len(table) <= start:
            raise InputError("The file needs two columns: each person's label, then their group.")
        first = _label_column(table, names, start, label_column, known)
        second = (
            (first + 1) % table.width if column is None else find_column(column, names, table.width)
        )
        if column is None:
            named = [i for i, name in enumerate(names) if i != first and names_one_of(name, GROUP)]
            second = min(named, default=second)
        labels, values = _labels(table, first, start), _groups(table, second, start)
        if table.separator == " " and column is None and not names and not first:
            values = _with_spaces(table, start, labels, values)
        if first in named_ends(names) and second in named_ends(names):
            raise InputError(OWN_ROSTER)
        values = one_spelling(values)
        groups: dict[str, str] = {}
        for row, (label, group) in enumerate(zip(labels, values, strict=True), start):
            if groups.setdefault(label, group) != group:
                raise InputError(
                    f"{label!r} is in two groups, {groups[label]!r} and, on {table.place(row)}, "
                    f"{group!r}. Keep one row for each person, or tell namesakes apart by another "
                    "column with --label-column (label_column= in Python)."
                )
        return groups


def _is_survey(names: list[str], labels: list[str]) -> bool:
    """Has it one row for each respondent, whether they name anyone or not?"""
    return len(set(labels)) == len(labels) and any(stem(name) in NOMINEE for name in names)


def _read_list(data: bytes, choose: Callable[[Sequence[str]], str], known: Container[str]) -> Table:
    lines = data[:50_000].splitlines()
    if 2 * sum(line[:1].isdigit() for line in lines) > len(lines):
        # Among numbers, "#note" is a comment and no label.
        data = data if is_binary_table(data) else without_comments(data, known)
    return read_table(data, choose=choose, known=known, topics=PERSON | GROUP)


def _with_spaces(table: Table, start: int, labels: list[str], groups: list[str]) -> list[str]:
    """In a file separated by spaces, take "7 Human Resources" whole and refuse "Red Fox Sales"."""
    rest = [table.cells(column, slice(start, None)) for column in range(2, table.width)]
    if not any(map(any, rest)):
        return groups
    if not all(map(_is_id, labels)):
        raise InputError(
            "Spaces separate the columns and may also be part of the labels. "
            "Separate the columns with commas or tabs."
        )
    if all(map(all, rest)) and (len(rest) > 1 or all(map(is_number, groups))):
        return groups
    return [" ".join(cells).strip() for cells in zip(groups, *rest, strict=True)]


def _is_id(word: str) -> bool:
    return re.search(r"[\d@]", word) is not None


def _choose_list_separator(lines: Sequence[str]) -> str:
    separator = commonest_separator(lines)
    rows = [re.sub(r'"[^"]*"', lambda m: re.sub(r"\W", "_", m[0]), line) for line in lines]
    if separator != " ":
        if separator != "," or any(re.search(r",(?! )", row) for row in rows):
            return separator
        # Every comma has a space after it: "7, Sales" is a table, and "Fox, Red" a name.
        cells = [row.split(", ") for row in rows]
        named = any(names_one_of(row[0], PERSON) and len(row) > 1 for row in cells[:10])
        return "," if named or _is_table(cells) else WHOLE_LINES
    cells = [row.split() for row in rows]
    for start, row in enumerate(cells[:10]):
        if len(row) > 1 and names_one_of(row[0], PERSON) and names_one_of(row[1], GROUP):
            return " "
        if start and all(len(row) > 1 and is_number(row[0]) for row in cells[start:]):
            return " " if len(cells) > 2 * start else WHOLE_LINES
    return " " if _is_table(cells) else WHOLE_LINES


def _is_table(rows: Sequence[Sequence[str]]) -> bool:
    """Are these words a label and facts about it, and not the parts of a name?"""
    if not rows or min(map(len, rows)) < 2:
        return False
    first, second = [row[0] for row in rows], [row[1] for row in rows]
    if all(map(_is_id, first[1:] or first)):
        return True
    if len(set(first)) < len(first) or len(set(map(len, rows))) > 1:
        return False
    names = all(word.istitle() for word in first + second)
    return all(map(is_number, second)) or (not names and 2 * len(set(second)) <= len(rows))


def _layout(
    table: Table, known: Container[str], named: Sequence[str | int | None]
) -> tuple[list[str], int]:
    """The columns' names, and the first row of people. The caller has `named` some columns."""
    chosen = {name.strip().casefold() for name in named if isinstance(name, str)}
    if table.names is not None:
        return table.names, 0
    rows = table.head
    wide = 2 * sum(len(row) > 1 for row in rows) >= len(rows)
    titles = 0
    for index, row in enumerate(rows[:10]):
        if row[0] in known:
            break
        below = rows[index + 1] if index + 1 < len(rows) else [""]
        heading = wide or " " in row[0] or names_one_of(row[0], PERSON)
        if heading and below[0].lower() in _SURE_NAMES and below[0] not in known:
            return below, index + 2
        if not (wide and _is_title(rows, index)) and _is_header(table, index, chosen):
            return row, index + 1
        if not _is_title(rows, index):
            break
        if titles == index and (_is_caption(row[-1]) or (wide and _stands_out(table, index, 0))):
            titles += 1
        elif not wide:
            # With no header below it, this is a person.
            break
    return [], titles


def _stands_out(table: Table, row: int, column: int) -> bool:
    """Is this cell a word above a column of numbers, dates or e-mail addresses?"""
    cells = table.head[row]
    if column >= len(cells) or not any(map(str.isalpha, cells[column])):
        return False
    shapes = [x for x in (is_number, is_moment, lambda cell: "@" in cell) if not x(cells[column])]
    below = [cell for cell in table.sample(column, row + 1, 500) if cell]
    return len(below) > 1 and any(all(map(shape, below)) for shape in shapes)


def _is_title(rows: Sequence[Sequence[str]], row: int) -> bool:
    """Is this a lone phrase above wider rows?"""
    filled = [cell for cell in rows[row] if cell]
    return len(filled) == 1 and row + 1 < len(rows) and not is_number(filled[0])


def _is_caption(text: str) -> bool:
    """Is this a phrase about a list, such as "Staff in May", and not a name on it?"""
    found = words(text)
    if len(found) < 2 or " " not in text or "@" in text:
        return False
    return found[-1] in ("list", "roster") or (len(found) > 2 and bool(set(found) & _CAPTION))


def _label_column(
    table: Table,
    names: list[str],
    start: int,
    given: str | int | None,
    known: Container[str] | None,
) -> int:
    """The first column, or one named for people if the first holds groups or row numbers.

    A column that has no `known` label, such as the names beside known addresses, is passed over.
    """
    if given is not None:
        return find_column(given, names, table.width)
    columns = [i for i, name in enumerate(names) if names_one_of(name, PERSON)]
    if not columns or (names[0] and not names_one_of(names[0], GROUP)):
        columns.insert(0, 0)
    if known is not None:
        for column in columns:
            if any(cell in known for cell in table.cells(column, slice(start, None))):
                return column
    return columns[0]


def _is_header(table: Table, index: int, chosen: Container[str]) -> bool:
    row = table.head[index]
    if is_number(row[0]):
        return False
    if names_one_of(row[0], PERSON | GROUP) or (index == 0 and not row[0]) or 0 in named_ends(row):
        return True
    if _stands_out(table, index, 0) or row[0].casefold() in chosen:
        return True
    for column, cell in enumerate(row[1:], 1):
        named = cell.casefold() in chosen and not cell.isdecimal()
        if named or _SURE_NAMES.issuperset(words(cell) or [""]):
            if cell not in table.cells(column, slice(index + 1, None)):
                return True
        elif _stands_out(table, index, column) and cell.upper() not in ("NA", "N/A", "NULL"):
            return True
    return False


def _groups(table: Table, column: int, start: int) -> list[str]:
    cells = table.cells(column, slice(start, None))
    # Many blanks mean merged cells, or the wrong column, and not people without a group.
    if 4 * cells.count("") > len(cells):
        raise InputError(
            f"The group on {table.place(start + cells.index(''))} is empty, as on over a quarter "
            "of the rows. Fill them in, or pick another column with --group-column."
        )
    return [cell or NO_GROUP for cell in cells]


def _labels(table: Table, column: int, start: int) -> list[str]:
    cells = table.cells(column, slice(start, None))
    if "" in cells:
        raise InputError(
            f"The label on {table.place(start + cells.index(''))} is empty. "
            "Fill it in or delete the row."
        )
    if table.width > 1 and cells[-1].lower() in ("total", "grand total"):
        raise InputError(
            f"The last row, on {table.place(len(table) - 1)}, looks like a total. "
            "Delete it, or move it up if it is a person."
        )
    return cells
