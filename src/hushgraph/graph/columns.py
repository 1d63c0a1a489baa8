"""Which row of an edge list is its header, and which columns hold the endpoints."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping, Sequence
from itertools import combinations
from os.path import commonprefix

from hushgraph.errors import InputError
from hushgraph.files.cells import is_moment, is_number, words
from hushgraph.files.headers import PERSON, QUALIFIER, is_title, stands_out, vocabulary
from hushgraph.files.table import Table, find_column
from hushgraph.graph.options import NO_WEIGHT, Options

_ROLES = [
    (vocabulary(first), vocabulary(second))
    for first, second in [
        ("source src sourceid quelle", "target dst dest destination tgt trg targetid sink ziel"),
        ("from sender fromid von origin", "to recipient receiver toid nach an destination"),
        ("caller payer follower ego mentor", "callee called payee followee followed alter mentee"),
        ("buyer lender parent citing tail", "seller borrower child cited head"),
    ]
]
_SIDES = [("1", "2"), ("a", "b"), ("i", "j"), ("u", "v"), ("x", "y"), ("one", "two")]
_SIDES += [("first", "second"), ("left", "right"), ("start", "end")]
_NOT_PEOPLE = vocabulary(
    "time timestamp date datetime day year month t ts when weight amount count value duration "
    "subject type kind index row unnamed edge message transaction rating score"
)
_SAMPLE = 20_000


def named_endpoints(names: Sequence[str]) -> tuple[int, int] | None:
    """The columns whose names make a pair, such as from and to, or person_a and person_b."""
    split = [words(name) if "@" not in name else [] for name in names[:200]]
    # Of source_id, source_name and source_team, the first names a person best.
    allowed = PERSON | QUALIFIER
    for firsts, seconds in _ROLES:
        first = [i for i, w in enumerate(split) if firsts & set(w) and set(w) - firsts <= allowed]
        second = [i for i, w in enumerate(split) if seconds & {*w} and set(w) - seconds <= allowed]
        if first and second:
            return first[0], second[0]
    for (i, one), (j, other) in combinations(enumerate(split), 2):
        stem = set(one) & set(other)
        if stem and stem <= allowed and stem & PERSON:
            sides = tuple(" ".join(w for w in name if w not in stem) for name in (one, other))
            if sides in _SIDES:
                return i, j
    return None


def find_header(table: Table, options: Options, known: Container[str]) -> tuple[list[str], int]:
    """The columns' names, if any, and the first row of ties.

    A row that names someone on the roster is a tie, so with a roster no other tie has a say.
    """
    if table.names is not None:
        return table.names, 0
    rows = table.head
    if options.header is False or not rows:
        return [], 0
    numbers = [int(column) - 1 for column in options.pair if column.isdecimal()] or [0, 1]
    wanted = {str(name).casefold() for name in [*options.pair, options.weight] if name is not None}
    wanted = {name for name in wanted if not name.isdecimal()} - {NO_WEIGHT}
    titles = 0
    for index, row in enumerate(rows[:20]):
        ends = [row[column] for column in numbers if 0 <= column < len(row)]
        if wanted and wanted <= {cell.casefold() for cell in row}:
            return row, index + 1
        if not options.header and len(ends) == 2 and all(end in known for end in ends):
            break
        if (pair := named_endpoints(row)) and _is_header(table, index, pair):
            return row, index + 1
        if index == titles and _is_title(table, index):
            titles += 1
    row = rows[titles] if titles < len(rows) else []
    ends = [row[column] for column in numbers if 0 <= column < len(row)]
    if row and (options.header or _looks_like_header(table, titles, ends, known)):
        return row, titles + 1
    for index in range(titles):
        # With no header below it, a lone word is a tie that lacks an endpoint.
        lone = max(rows[index], key=len)
        person = lone in known or any(lone in row[:2] for row in rows[titles:])
        if person or (len(rows[index]) < 3 and " " not in lone and is_title(rows, index)):
            return _commented_names(table), index
    return _commented_names(table), titles


def _is_header(table: Table, index: int, pair: tuple[int, int]) -> bool:
    """Are these names no people, and the rows above them no ties?"""
    rows = table.head
    names = [rows[index][column] for column in pair]
    others = [row for row in rows[index + 1 :] if row != rows[index]]
    below = {row[column] for row in others for column in pair if column < len(row)} - {""}
    above = [[row[column] for column in pair] for row in rows[:index] if len(row) > max(pair)]
    if below >= set(names) or any(below & {*ends} or all(map(is_number, ends)) for ends in above):
        return False
    # user1 and user2 are people if the labels below them look the same.
    stem = commonprefix(names)  # noqa: RUF071
    kind = r"\d+" if names[0][-1].isdigit() else r"\D"
    return not stem or not any(re.fullmatch(re.escape(stem) + kind, cell) for cell in below)


def _is_title(table: Table, index: int) -> bool:
    rows = table.head
    if table.separator != " " or len(rows[index]) == 1:
        return is_title(rows, index)
    # Spaces split a title into more cells than the rows have.
    widest = max(map(len, rows[max(index + 1, len(rows) // 2) :]), default=len(rows[index]))
    return len(rows[index]) > widest and not is_number(rows[index][0]) and is_number(rows[-1][0])


def _looks_like_header(table: Table, index: int, ends: list[str], known: Container[str]) -> bool:
    row = table.head[index]
    if len(ends) == 2 and all(end in known for end in ends):
        return False
    if (
        len(row) > 2
        and not row[0]
        and table.cells(0, slice(index + 1, index + 2)) in (["0"], ["1"])
    ):
        return True
    if any(end in known or is_number(end) for end in ends):
        return False
    if all(stands_out(table, index, column, least=1) for column in range(len(row))):
        return True
    if any(stands_out(table, index, column) for column in range(len(row))):
        return not any(cell.upper() in ("NA", "N/A", "NULL", "NAN") for cell in row[2:])
    plain = PERSON | QUALIFIER | _NOT_PEOPLE
    return all(words(cell) and set(words(cell)) <= plain and len(cell) > 1 for cell in row)


def _commented_names(table: Table) -> list[str]:
    """A header written as the last comment, as by SNAP and NumPy."""
    if not table.comments or not table.head:
        return []
    separator = None if table.separator == " " else table.separator
    names = [name.strip() for name in table.comments[-1].strip().lstrip("#% ").split(separator)]
    return names if len(names) == len(table.head[0]) and named_endpoints(names) else []


def find_endpoints(
    table: Table, names: Sequence[str], start: int, options: Options
) -> tuple[int, int]:
    """The endpoints' columns: those given, those that the header names, or the first two."""
    if options.pair:
        first, second = (find_column(choice, names, table.width) for choice in options.pair)
        if first == second:
            raise InputError("--columns names one column twice. Give the two endpoints' columns.")
        return first, second
    if pair := named_endpoints(names):
        return pair
    if [name.lower() for name in names[:2]] == ["id", "label"]:
        raise InputError(
            "The columns Id and Label list nodes, not ties. Give this file as --nodes, and the "
            "file of ties as the graph."
        )
    count = _SAMPLE if table.width > 2 else 100
    samples = {c: set(table.sample(c, start, count)) - {""} for c in range(min(table.width, 12))}
    weight = find_weight(table, names, options)
    usable = [
        column
        for column, cells in samples.items()
        if cells
        and column != weight
        and not all(map(is_moment, cells))
        and not (column < len(names) and _names_no_person(names[column], names))
    ]
    first, second = usable[:2] if len(usable) > 1 else (0, 1)
    for column in (first, second):
        if samples[column] and all(map(is_moment, samples[column])):
            raise InputError(
                f"Column {column + 1} holds dates or times, and no two other columns hold people. "
                "Add the missing column, or name the endpoints' columns with --columns."
            )
    check_overlap(
        {column: samples[column] for column in {*usable, first, second}}, first, second, bool(names)
    )
    return first, second


def check_overlap(samples: Mapping[int, set[str]], first: int, second: int, named: bool) -> None:
    """Refuse the default columns if two others share far more labels, as the ends of ties do.

    The ties may stop a reading, but never choose one.
    """

    def overlap(pair: tuple[int, int]) -> tuple[float, int]:
        shared = len(samples[pair[0]] & samples[pair[1]])
        return shared / max(len(samples[pair[0]] | samples[pair[1]]), 1), shared

    share, shared = overlap((first, second))
    for pair in combinations(sorted(samples), 2):
        other_share, other_shared = overlap(pair)
        # Small whole weights in a later column can equal ids by chance.
        by_chance = not named and pair[0] == first and all(map(is_number, samples[pair[1]]))
        if other_share > max(0.15, 3 * share) and 2 * other_shared > shared and not by_chance:
            raise InputError(
                f"Columns {pair[0] + 1} and {pair[1] + 1} look more like the two ends of a tie "
                f"than columns {first + 1} and {second + 1}. Say which they are, as in "
                f"--columns {pair[0] + 1},{pair[1] + 1} (columns= in Python)."
            )


def _names_no_person(name: str, names: Sequence[str]) -> bool:
    found = set(words(name))
    if found == {"id"} or not name.strip("# "):
        # A row's own number, unless the table is just id, friend and facts about their tie.
        return not name.strip("# ") or sum(not set(words(n)) & _NOT_PEOPLE for n in names) > 2
    return bool(found & _NOT_PEOPLE) and not found & (PERSON - {"id"})


def find_weight(table: Table, names: Sequence[str], options: Options) -> int | None:
    """The column that the caller or the header calls a weight."""
    if options.weight == NO_WEIGHT:
        return None
    if options.weight is not None:
        return find_column(options.weight, names, table.width)
    weights = (["weight"], ["weights"], ["edge", "weight"], ["tie", "weight"])
    return next((i for i, name in enumerate(names) if words(name) in weights), None)
