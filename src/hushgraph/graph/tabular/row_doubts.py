"""Refuse rows that may not have been split, or passed over, as they were meant."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from hushgraph.errors import InputError
from hushgraph.files.cells import is_moment, is_number
from hushgraph.files.headers import named_ends
from hushgraph.files.table import Table
from hushgraph.files.text import OWN, SEPARATORS, WHOLE_LINES, separator_of, split_line
from hushgraph.graph.options import Options
from hushgraph.graph.tabular.header import names_ends
from hushgraph.graph.tabular.layout import Layout
from hushgraph.graph.tabular.lead import cells_at, first_columns, header_or_tie, is_title
from hushgraph.roster import Roster

_MOST_TITLES = 20
_NOTE = re.compile(r":$|\d[-/.:]\d")  # as in "Report:" or "2026-04-01"


def check_titles(
    table: Table, layout: Layout, options: Options, roster: Roster | None, labels: Collection[str]
) -> None:
    """Refuse a row above the header, or above the first tie, that may be a tie itself."""
    titles = table.head[: layout.start if layout.header is None else layout.header]

    def may_be_tie(index: int, ends: list[str]) -> bool:
        if all(map(is_number, ends)):
            return True
        if roster is not None:
            return ends[0] in roster or "@" in ends[0]
        is_phrase = is_title(table, index) and table.separator not in table.separators[index:][:1]
        is_note = len(titles[index]) != len(layout.names) or any(map(_NOTE.search, ends))
        excused = not layout.headed or is_phrase or (is_note and _is_sure(layout, options))
        return not excused or _come_again(ends, labels)

    for index, row in enumerate(titles):
        # Were this row a tie, there would be no header, and it would be read as without one.
        line = table.separator.join(row) if table.separator else ""
        alone = split_line(line, separator_of(line)) if line else row
        for cells, columns in ((row, layout.ends), (alone, first_columns(options))):
            ends = cells_at(cells, columns)
            if index > _MOST_TITLES or (len(ends) > 1 and may_be_tie(index, ends)):
                raise header_or_tie(table, index)


def check_header(
    table: Table, layout: Layout, options: Options, roster: Roster | None, labels: Collection[str]
) -> None:
    """Refuse a header that may be a tie, or a title above the true header."""
    if layout.header is None:
        return
    names, below = layout.names, table.head[layout.start :]
    doubtful = roster is None and _come_again(cells_at(names, layout.ends), labels)
    if layout.headed and not _is_sure(layout, options):
        firsts = [row[0] for row in below if row != names]
        # A first name such as "message" may be a value, and a blank one must head row numbers.
        doubtful |= names[0] in firsts if names[0] else not _are_row_numbers(firsts, names)
    if doubtful and not options.header:
        raise header_or_tie(table, layout.header)
    for index, row in enumerate(below, layout.start):
        is_surer = layout.headed and not named_ends(names) and names_ends(row, spaced=False)
        if is_surer and row[0] not in (roster or ()):
            raise header_or_tie(table, index)


def _is_sure(layout: Layout, options: Options) -> bool:
    return bool(options.header or options.column_names or named_ends(layout.names))


def _come_again(cells: list[str], labels: Collection[str]) -> bool:
    return any(cell in labels for cell in cells if not is_number(cell))


def _are_row_numbers(cells: list[str], names: list[str]) -> bool:
    numbers = [float(cell) for cell in cells if cell.isdecimal()]
    # Names that are numbers themselves could be a row's, so they need the rows in order too.
    return 0 < len({*numbers}) == len(cells) and (names[1] != "0" or numbers == sorted(numbers))


def check_separators(table: Table, layout: Layout) -> None:
    """Refuse a line with another separator than the others. Tabs may mix with spaces."""
    shown = table.separators[layout.start :]
    marks = {table.separator or OWN, *shown} - {OWN, WHOLE_LINES}
    if marks == {"\t", " "} and table.separator == OWN:
        labels, _ = table.encode(layout.ends, layout.start)
        marks -= set() if " " in "".join(labels) else {" "}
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
        last = lines[-1].lstrip()
        is_no_row = last[0] not in "#%/" and _with_stray_quote(ends(lines[-1]), roster)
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
