"""Where an edge list's ties begin, and which columns hold what."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from hushgraph.errors import InputError
from hushgraph.files.cells import is_number, words
from hushgraph.files.headers import FACT, PERSON, are_sides, named_ends, names_weight, stem
from hushgraph.files.table import Table, find_column
from hushgraph.files.text import separator_of, split_line
from hushgraph.graph.options import NO_WEIGHT, Options
from hushgraph.graph.tabular.header import find_header, names_columns, names_ends
from hushgraph.graph.tabular.lead import count_lead, is_header_like
from hushgraph.roster import Roster

_KONECT = re.compile(r"%\s*(sym|asym|bip)\s+(positive|\w*signed|(?:pos|multi)?weighted)?")


@dataclass
class Layout:
    """How each row of an edge list is read."""

    start: int = 0
    names: list[str] = field(default_factory=list)
    headed: bool = False
    """Whether the names settle the columns. Those of an unfamiliar first row are only shown."""
    header: int | None = None
    """The row that holds the names, if one does."""
    ends: list[int] = field(default_factory=lambda: [0, 1])
    """The sender's column, and then the recipients'."""
    weight: int | None = None
    time: int | None = None
    konect: str | None = None
    """A KONECT file's kind of graph."""

    def name(self, column: int) -> str:
        return self.names[column] if column < len(self.names) else ""

    @property
    def names_its_ends(self) -> bool:
        """Does the header itself say that these are the ends, as From and To, or id1 and id2?"""
        first, second, *_ = map(self.name, self.ends)
        return bool(self.headed and named_ends(self.names)) or are_sides(first, second)

    def called(self, column: int) -> str:
        """A column's number, with its name."""
        return f"{column + 1} ({self.name(column)[:40]})".removesuffix(" ()")


def find_layout(table: Table, options: Options, roster: Roster | None) -> Layout:
    """Settle an edge list's header and columns."""
    layout = _find_names(table, options, roster or ())
    if not layout.headed and not layout.konect and options.header is not False:
        layout.start = count_lead(table, options.numbered_ends, roster)
        if layout.start and is_header_like(table, last := layout.start - 1):
            layout.header, layout.names = last, table.head[last]
    if len(table) <= layout.start:
        return layout
    names = layout.names if layout.headed else []

    def column(choice: str | int | None) -> int | None:
        return None if choice is None else find_column(choice, names, max(table.width, len(names)))

    layout.time, weight = column(options.time_column), column(options.weight_column)
    given = [x for x in map(column, options.ends) if x is not None]
    layout.ends = (
        given
        or named_ends(names, bool(roster and roster.has_addresses))
        or _first_people(names, taken=(layout.time, weight))
    )
    if options.weight is None:
        named = (i for i, name in enumerate(names) if names_weight(name) and i not in layout.ends)
        weight = next(named, layout.weight)
    layout.weight = None if options.weight == NO_WEIGHT else weight
    used = [x for x in (*layout.ends, layout.weight, layout.time) if x is not None]
    if len(set(used)) < len(used):
        raise InputError(
            f"Column {layout.called(max(used, key=used.count))} would be read twice. Give "
            "--columns, --weight and --time-column each their own."
        )
    return layout


def _find_names(table: Table, options: Options, known: Container[str]) -> Layout:
    if table.names is not None:
        return Layout(0, table.names, headed=True)
    if (index := find_header(table.head, table.separators, options, known)) is not None:
        names, start = table.head[index], index + 1
        # Qualtrics adds a row of questions and one of codes.
        more = [cell for row in table.head[start : start + 2] for cell in row]
        if known and any('{"ImportId"' in x for x in more) and not any(x in known for x in more):
            start += 2
        has_row_names = not options.numbered_ends and _has_row_names(table, len(names), start)
        return Layout(start, [""] * has_row_names + names, headed=True, header=index)
    for start, comment in table.comments:
        if konect := _KONECT.match(comment):
            return Layout(start, weight=2 if konect[2] else None, konect=konect[1])
        # SNAP and NumPy write the header as a comment.
        line = comment.strip().lstrip("#%/").strip()
        names = split_line(line, separator_of(line))
        spaced = " " in line
        is_header = names_ends(names, spaced) or (not spaced and names_columns(names))
        if is_header and options.header is not False:
            matters = named_ends(names) != [0, 1] or any(map(names_weight, names))
            return Layout(start, names, headed=matters or bool(options.column_names))
    return Layout()


def _has_row_names(table: Table, width: int, start: int) -> bool:
    """R leaves row numbers out of its quoted header. If only some rows are longer, that fails."""
    if not table.quoted or table.width != width + 1:
        return False
    numbers, lasts = (table.cells(column, slice(start, None)) for column in (0, width))
    return all(lasts) and len(set(numbers)) == len(numbers) and all(map(is_number, numbers))


def _first_people(names: Sequence[str], taken: Container[int | None]) -> list[int]:
    """The first two columns that may hold people, and those numbered on from the second."""
    stems = list(map(stem, names))
    usable = [
        column
        for column, found in enumerate(set(words(name)) for name in names)
        if found and column not in taken and (not found & FACT or found & PERSON - {"id"})
    ]
    # An id numbers the rows, unless a person's numbered contacts follow it.
    if len(usable) > 2 and stems[usable[0]] == "id" and stems.count(stems[usable[1]]) < 3:
        del usable[0]
    if len(usable) < 2:
        return [0, 1]
    for first, second in pairwise(usable):
        if are_sides(names[first], names[second]) and stems.count(stems[first]) < 3:
            return [first, second]
    first, second = usable[:2]
    numbered = [column for column in usable if stems[column] == stems[second]]
    return [first, second] if first in numbered else [first, *numbered]
