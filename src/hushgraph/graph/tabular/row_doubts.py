"""Refuse rows that may not have been split, or passed over, as they were meant."""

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
from hushgraph.graph.tabular.lead import cells_at, header_or_tie, is_phrase, is_title
from hushgraph.roster import Roster

_MOST_TITLES = 20
_NOTE = re.compile(r":$|\d[-/.:]\d")  # as in "Report:" or "2026-04-01"


def check_top(
    table: Table, layout: Layout, options: Options, roster: Roster | None, labels: Collection[str]
) -> None:
    """Refuse a title or a header that may be a tie, or a header above a surer one."""
    names, header, below = layout.names, layout.header, table.head[layout.start :]
    is_sure = bool(options.header or options.column_names or named_ends(names))

    def come_again(cells: list[str]) -> bool:
        return roster is None and any(cell in labels for cell in cells if not is_number(cell))

    for index, row in enumerate(table.head[: layout.start if header is None else header]):
        # Were this row a tie, there would be no header to give it a separator or columns.
        if len(ends := cells_at(row, layout.ends)) < 2:
            ends = row[:2] if row[1:] else split_line(row[0], separator_of(row[0]))
        is_apart = is_title(table, index) and table.separator not in table.separators[index:][:1]
        is_note = is_sure and (len(row) != len(names) or any(map(_NOTE.search, ends)))
        if roster is None:
            doubtful = come_again(ends[:2]) or (layout.headed and not (is_apart or is_note))
        else:
            doubtful = ends[0] in roster or row[0] in roster or "@" in ends[0]
        if index > _MOST_TITLES or (ends[1:] and (doubtful or all(map(is_number, ends)))):
            raise header_or_tie(f"on {table.place(index)}")
    doubtful = come_again(cells_at(names, layout.ends))
    if header is not None and layout.headed and not named_ends(names):
        firsts = [row[0] for row in below if row != names]
        # A first name such as "message" may be a value, and a blank one must head row numbers.
        is_value = names[0] in firsts if names[0] else not _are_row_numbers(firsts, names)
        doubtful |= is_value and not is_sure
        for index, row in enumerate(below, layout.start):
            if names_ends(row, spaced=False) and row[0] not in (roster or ()):
                raise header_or_tie(f"on {table.place(index)}")
    if header is not None and doubtful and not options.header:
        raise header_or_tie(f"on {table.place(header)}")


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
        rows = zip(table.rows(slice(layout.start, None)), shown, strict=False)
        if " " not in "".join(labels) and not any(x == " " and is_phrase(row) for row, x in rows):
            return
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
    if options.numbered_ends or layout.konect or table.names is not None or may_be_ragged:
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
