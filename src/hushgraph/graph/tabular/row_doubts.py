"""Refuse rows that may not have been split, or passed over, as they were meant."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from hushgraph.errors import InputError
from hushgraph.files.cells import is_moment, is_number
from hushgraph.files.headers import named_ends
from hushgraph.files.table import Table
from hushgraph.files.text import OWN, SEPARATORS, WHOLE_LINES, separator_of, split_line
from hushgraph.graph.options import Options
from hushgraph.graph.tabular.header import names_ends
from hushgraph.graph.tabular.layout import Layout
from hushgraph.graph.tabular.lead import first_columns, header_or_tie, is_title
from hushgraph.roster import Roster

_MOST_TITLES = 20


def check_top(
    table: Table, layout: Layout, options: Options, roster: Roster | None, labels: Collection[str]
) -> None:
    """Refuse ties above the header, and a header that may itself be a tie."""
    names, top = layout.names, table.head[: layout.start]
    is_sure = bool(options.header or options.column_names or named_ends(names))
    header = len(top) - 1 if top and top[-1] == names[-len(top[-1]) :] else None

    def may_be_tie(index: int, ends: list[str]) -> bool:
        if index == header:
            return (
                roster is None
                and not options.header
                and any(end in labels for end in ends if not is_number(end))
            )
        if roster is not None:
            return ends[0] in roster or "@" in ends[0] or all(map(is_number, ends))
        if all(map(is_number, ends)) or any(end in labels and not is_number(end) for end in ends):
            return True
        is_phrase = is_title(table, index) and table.separator not in table.separators[index:][:1]
        is_note = len(top[index]) != len(names) or any(is_moment(x) or x[-1] == ":" for x in ends)
        return layout.headed and not (is_phrase or (is_sure and is_note))

    for index, row in enumerate(top):
        # Were this row a tie, there would be no header, and it would be read as without one.
        line = table.separator.join(row) if table.separator else ""
        alone = split_line(line, separator_of(line)) if line else row
        for cells, columns in ((row, layout.ends), (alone, first_columns(options))):
            ends = [cells[column] for column in columns if column < len(cells) and cells[column]]
            if index > _MOST_TITLES or (len(ends) > 1 and may_be_tie(index, ends)):
                raise header_or_tie(table, index)
    for index, row in enumerate(
        table.head if top and layout.headed and not named_ends(names) else ()
    ):
        if index >= len(top) and names_ends(row, spaced=False) and row[0] not in (roster or ()):
            raise header_or_tie(table, index)
    if header is not None and layout.headed and not is_sure:
        # A first name such as "message" may be a value, and a blank one must head row numbers.
        firsts = [row[0] for row in table.head[len(top) :] if row != top[-1]]
        numbers = [int(first) for first in firsts if first.isdecimal() and len(first) < 20]
        numbered = 0 < len(set(numbers)) == len(firsts) and (
            names[1] != "0" or numbers == sorted(numbers)
        )
        if names[0] in firsts if names[0] else not numbered:
            raise header_or_tie(table, header)


def check_separators(table: Table, layout: Layout) -> None:
    """Refuse a line with another separator than the others. Tabs may mix with spaces."""
    shown = table.separators[layout.start :]
    marks = {table.separator or OWN, *shown} - {OWN, WHOLE_LINES}
    if marks == {"\t", " "} and table.separator == OWN:
        ends = table.encode(
            [column for column in layout.ends if column < table.width], layout.start
        )
        marks -= set() if " " in "".join(ends[0]) else {" "}
    if len(marks) > 1:
        usual = table.separator or max(sorted(marks), key=shown.count)
        row = next(row for row, mark in enumerate(shown) if mark in marks and mark != usual)
        raise InputError(
            f"The cells on {table.place(layout.start + row)} are separated by "
            f"{SEPARATORS[shown[row]]}, and others by {SEPARATORS.get(usual, usual)}. Use one "
            "separator, or delete the line if it is no tie."
        )


def check_spans(table: Table, layout: Layout, roster: Roster | None) -> None:
    """Refuse a cell of several lines that may be rows, swallowed by a stray quote."""

    def ends(line: str) -> list[str]:
        cells = split_line(line, table.separator or separator_of(line))
        return [cells[column] if column < len(cells) else "" for column in layout.ends]

    def is_tie(line: str) -> bool:
        sender, *recipients = ends(line)
        known = roster is None or sender in roster or "@" in sender
        return bool(sender) and known and any(recipients)

    for row, lines in table.spans:
        # Were the last line a row, a stray quote in one of its ends would have it refused.
        is_no_row = lines[-1].lstrip()[0] not in "#%/" and _with_stray_quote(
            ends(lines[-1]), roster
        )
        if not is_no_row and any(map(is_tie, lines)):
            raise InputError(
                f"A quote opens on {table.place(row)} and runs over lines that look like rows. "
                "Close it or remove it; or, if they are one cell, leave that column out."
            )


def check_quotes(labels: Collection[str], roster: Roster | None) -> None:
    """Refuse a label whose quote could close one that an earlier row left open."""
    for label in _with_stray_quote(labels if '"' in "".join(labels) else (), roster):
        raise InputError(f"The label {label[:80]!r} ends in a stray quote. Remove it.")


def _with_stray_quote(cells: Iterable[str], roster: Roster | None) -> list[str]:
    return [x for x in cells if x.endswith('"') and x.count('"') % 2 and x not in (roster or ())]


def check_widths(table: Table, layout: Layout, options: Options) -> None:
    """Refuse rows whose cells may have shifted, or whose extra cells may be more people."""
    start, names = layout.start, layout.names
    if max(table.width, len(names)) < 2:
        raise InputError(
            f"There is one column, from {table.place(start)} on, but a tie needs two. Separate "
            "its endpoints with a comma, a semicolon, a tab or a space."
        )
    given = [*options.ends, options.weight, options.time_column]
    if not layout.headed or any(str(column).isdecimal() for column in given):
        for row in (row for row in table.indented if row >= start):
            # A sheet's columns count from the leftmost filled one, which one stray cell can move.
            raise InputError(
                f"The cells on {table.place(row)} begin further right than others. Add a header "
                "such as from,to, and name the columns by it."
            )
    usual = len(names) or max(2, min(map(len, table.head[start:]), default=2))
    may_be_ragged = not names and usual > 2 and " " not in table.separators[-1:]
    if options.numbers_ends or layout.konect or table.names is not None or may_be_ragged:
        return
    if not layout.headed and table.width > usual:
        # Some rows may carry a weight or a time that others lack.
        extra = table.encode([usual], start)[0]
        usual += all(is_number(cell) or is_moment(cell) or cell[:1] in "{" for cell in extra)
    if (longer := table.overflow(usual, start)) is not None:
        raise InputError(
            f"There are more cells on {table.place(longer)} than "
            f"{'the header names' if names else 'other rows have'}. Put quotes around a label that "
            "holds the separator. If a row lists all of a person's contacts, give --format adjlist "
            "or metis. Or give the sender's and recipients' columns by number, as in --columns 1,2."
        )
