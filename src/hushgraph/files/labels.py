"""Lists of people: rosters, sets and groups.

A roster is public, so how it is read depends on its own content and never on any tie.
"""

import re
from collections.abc import Callable, Container, Sequence
from itertools import takewhile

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
from hushgraph.files.opening import FilePath, reading
from hushgraph.files.table import Table, find_column
from hushgraph.files.tables import read_table
from hushgraph.files.text import WHOLE_LINES, commonest_separator, without_comments

# Unlike "staff" or "office", these are never the name of a group.
_SURE_NAMES = vocabulary(
    "id name label node group department dept team class community role category cluster"
)
_CAPTION = vocabulary("staff list roster export exported report people employee member directory")
_NOBODY = "The file lists nobody. Write one label a line."
NO_GROUP = "(no group)"
OWN_ROSTER = (
    "A list of ties cannot be the roster: a person with one tie would be on it only because of "
    "that tie. Give a staff list, or --nodes private."
)


class Groups(dict[str, str]):
    """Each person's group. It may serve as a roster, and so knows which file it came from."""

    path: FilePath


def read_labels(
    path: FilePath,
    *,
    column: str | int | None = None,
    known: Container[str] | None = None,
    encoding: str | None = None,
) -> list[str]:
    """Read distinct labels: one a line, or a table's `column`, with or without a header.

    That is the first column unless given. For a set, pass the roster's texts as `known`. A line
    that is a known label is then never split or taken for a header, whatever the other lines hold.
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
        # A survey has one row for each respondent, whether they name anyone or not.
        is_roll = any(stem(x) in NOMINEE for x in names) and len(set(labels)) == len(labels)
        if known is None and first in named_ends(names) and not is_roll:
            raise InputError(OWN_ROSTER)
        if not labels:
            raise InputError(_NOBODY)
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

    Groups that differ only in case, spacing, Unicode form or a full stop at the end are one.

    Parameters
    ----------
    path
        A table, such as a staff list.
    column
        The groups' column, by name or by number from 1. By default the one whose header says so
        ("group", "department", "team"), or else the one after the labels.
    label_column
        The labels' column, likewise. By default the first.
    known
        Public labels, such as a release's roster, by which to find the labels' column.
    encoding
        The file's encoding, such as "cp1252", if it is not UTF-8.

    Returns
    -------
    A mapping from each label to its group. It serves as ``groups``, and as the roster ``nodes``.

    Privacy
    -------
    It spends nothing. Groups are not protected, so they must be public.

    References
    ----------
    docs/inputs.md describes rosters and groups.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import hushgraph as hg
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := pathlib.Path(folder, "staff.csv")).write_text("name,team\\nann,Sales\\n")
    ...     hg.read_groups(path)["ann"]
    'Sales'
    """
    with reading(path, encoding) as data:
        table = _read_list(data, commonest_separator, ())
        names, start = _layout(table, (), named=[column, label_column])
        if table.width < 2 or len(table) <= start:
            raise InputError("The file needs two columns: each person's label, then their group.")
        first = _label_column(table, names, start, label_column, known)
        named = (i for i, name in enumerate(names) if i != first and names_one_of(name, GROUP))
        second = next(named, (first + 1) % table.width)
        second = second if column is None else find_column(column, names, table.width)
        if {first, second} <= set(named_ends(names)):
            raise InputError(OWN_ROSTER)
        labels, values = _labels(table, first, start), _groups(table, second, start)
        if table.separator == " " and column is None and not names and not first:
            values = _with_spaces(table, start, labels, values)
        if not names and values[0] == NO_GROUP and labels[0] not in (known or ()):
            raise InputError(
                f"{labels[0][:80]!r} on {table.place(start)} has no group, and may be a title. "
                "Delete it, or put a header such as name,group above the people."
            )
        groups = Groups()
        groups.path = path
        for row, (label, group) in enumerate(zip(labels, one_spelling(values), strict=True), start):
            if groups.setdefault(label, group) != group:
                raise InputError(
                    f"{label!r} is in two groups, {groups[label]!r} and, on {table.place(row)}, "
                    f"{group!r}. Keep one row for each person, or tell namesakes apart by another "
                    "column with --label-column (label_column= in Python)."
                )
        return groups


def read_names(
    path: FilePath, columns: Sequence[str], label_column: str | None, encoding: str | None
) -> dict[str, str]:
    """Read each label's display name, which is its cells in these columns and may be empty."""
    with reading(path, encoding) as data:
        table = _read_list(data, commonest_separator, ())
        names, start = _layout(table, (), named=[*columns, label_column])
        if len(table) <= start:
            raise InputError(_NOBODY)
        labels = _labels(table, _label_column(table, names, start, label_column, None), start)
        places = [find_column(column, names, table.width) for column in columns]
        rows = zip(*(table.cells(place, slice(start, None)) for place in places), strict=True)
        shown: dict[str, str] = {}
        for label, name in zip(labels, (" ".join(" ".join(r).split()) for r in rows), strict=True):
            if shown.setdefault(label, name).casefold() != name.casefold():
                raise InputError(f"{label!r} is both {shown[label]!r} and {name!r}. Keep one row.")
        return shown


def _read_list(data: bytes, choose: Callable[[Sequence[str]], str], known: Container[str]) -> Table:
    lines = data[:50_000].splitlines()
    if 2 * sum(line[:1].isdigit() for line in lines) > len(lines):
        # Among numbers, "#note" is a comment and no label.
        data = without_comments(data, known)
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
    """Spaces, and commas before a space, split "7, Sales" but not the name "Fox, Red"."""
    separator = commonest_separator(lines)
    bare = [re.sub(r'"[^"]*"', lambda quoted: re.sub(r"\W", "_", quoted[0]), x) for x in lines]
    if separator not in " ," or (separator == "," and re.search(r",(?! )", "\n".join(bare))):
        return separator
    rows = [line.split(", ") if separator == "," else line.split() for line in bare]
    for first, second, *_ in (row for row in rows[:10] if len(row) > 1):
        if names_one_of(first, PERSON) and (separator == "," or names_one_of(second, GROUP)):
            return separator
    return separator if _is_table(rows) else WHOLE_LINES


def _is_table(rows: Sequence[Sequence[str]]) -> bool:
    """Are these words a label and facts about it, and not the parts of a name?"""
    # The first rows may be a title and a header.
    body = rows[min((len(rows) + 1) // 3, 10) :]
    if body and all(len(row) > 1 and _is_id(row[0]) for row in body):
        return True
    if len(set(map(len, rows))) != 1 or len(rows[0]) < 2:
        return False
    first, second = [row[0] for row in rows], [row[1] for row in rows]
    repeats = 2 * len(set(second)) <= len(rows) and not all(map(str.istitle, first + second))
    return len(set(first)) == len(first) and (repeats or all(map(is_number, second)))


def _layout(
    table: Table, known: Container[str], named: Sequence[str | int | None]
) -> tuple[list[str], int]:
    """The columns' names, and the first row of people. The caller has `named` some columns."""
    if table.names is not None:
        return table.names, 0
    chosen = {name.strip().casefold() for name in named if isinstance(name, str)}
    rows, titles = table.head, 0
    wide = 2 * sum(len(row) > 1 for row in rows) >= len(rows)
    for index, row in enumerate(takewhile(lambda row: row[0] not in known, rows[:10])):
        below = rows[index + 1] if index + 1 < len(rows) else [""]
        heading = wide or " " in row[0] or names_one_of(row[0], PERSON)
        if heading and below[0].lower() in _SURE_NAMES and below[0] not in known:
            return below, index + 2
        is_lone = sum(map(bool, row)) == 1 and any(below) and not is_number(row[-1])
        if not (wide and is_lone) and _is_header(table, index, chosen):
            return row, index + 1
        is_title = _is_caption(row[-1]) or (wide and _stands_out(table, index, 0))
        titles += is_lone and is_title and titles == index
        # Any other lone cell is a person, unless a header of several columns follows it.
        if not is_lone or not (wide or titles > index):
            break
    return [], titles


def _stands_out(table: Table, row: int, column: int) -> bool:
    """Is this cell a word above a column of numbers, dates or e-mail addresses?"""
    cell, below = table.head[row][column], list(filter(None, table.sample(column, row + 1, 500)))
    shapes = [x for x in (is_number, is_moment, lambda cell: "@" in cell) if not x(cell)]
    is_word = any(map(str.isalpha, cell)) and cell.upper() not in ("NA", "N/A", "NULL")
    return is_word and len(below) > 1 and any(all(map(shape, below)) for shape in shapes)


def _is_caption(text: str) -> bool:
    """Is this a phrase about a list, such as "Staff in May", and not a name on it?"""
    found = words(text) if " " in text and "@" not in text else []
    return found[1:][-1:] in (["list"], ["roster"]) or bool(found[2:] and _CAPTION & {*found})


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
    holding = (c for c in columns if known and any(x in known for x in table.cells(c)[start:]))
    return next(holding, columns[0])


def _is_header(table: Table, index: int, chosen: Container[str]) -> bool:
    row = table.head[index]
    if is_number(row[0]):
        return False
    if names_one_of(row[0], PERSON | GROUP) or (index == 0 and not row[0]) or 0 in named_ends(row):
        return True
    for column, cell in enumerate(row):
        is_chosen = cell.casefold() in chosen and not cell.isdecimal()
        is_name = is_chosen or _SURE_NAMES.issuperset(words(cell) or [""])
        if is_name and cell not in table.cells(column, slice(index + 1, None)):
            return True
    return any(_stands_out(table, index, column) for column in range(len(row)))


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
    for row in (0, len(cells) - 1):
        is_total = row and table.width > 1 and cells[row].lower() in ("total", "grand total")
        if is_total or not cells[row].strip("-–—=_*`~"):
            raise InputError(
                f"{cells[row][:80]!r} on {table.place(start + row)} looks like a total or a rule. "
                "Delete the row, or move it among the others if it is a person."
            )
    return cells
