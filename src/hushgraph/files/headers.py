"""How a header differs from the rows below it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hushgraph.files.cells import is_moment, is_number, words
from hushgraph.files.table import Table


def vocabulary(text: str) -> frozenset[str]:
    """The words of a text, and their plurals."""
    return frozenset(word + ending for word in text.split() for ending in ("", "s"))


PERSON = vocabulary(
    "id ids uid userid nodeid identifier node vertex vertices label name fullname username person "
    "people user member employee staff participant student pupil patient customer client account "
    "actor author agent character contact neighbor neighbour friend email mail address login "
    "handle roster individual respondent worker colleague player entity device phone "
    "nom nombre nome naam navn namn mitarbeiter"
)
GROUP = vocabulary(
    "group department dept team class community division unit office site category cluster role "
    "faction club party region school grade abteilung gruppe groupe grupo"
)
QUALIFIER = vocabulary(
    "full first last display screen work number no nr num code key list of emp e"
)

_SHAPES: tuple[Callable[[str], bool], ...] = (is_number, is_moment, lambda cell: "@" in cell)


def names_one_of(cell: str, kind: frozenset[str]) -> bool:
    """Is this a column's name, such as "Employee ID", made of words of this kind?"""
    found = set(words(cell))
    return bool(found & kind) and found <= kind | PERSON | QUALIFIER and "@" not in cell


def stands_out(table: Table, row: int, column: int, least: int = 2) -> bool:
    """Is this cell a word above a column of numbers, dates or e-mail addresses?"""
    cells = table.head[row]
    if column >= len(cells) or not any(map(str.isalpha, cells[column])):
        return False
    shapes = [shape for shape in _SHAPES if not shape(cells[column])]
    below = [cell for cell in table.sample(column, row + 1, 500) if cell]
    return len(below) >= least and any(all(map(shape, below)) for shape in shapes)


def is_title(rows: Sequence[Sequence[str]], row: int) -> bool:
    """Is this a lone phrase above wider rows?"""
    filled = [cell for cell in rows[row] if cell]
    return len(filled) == 1 and row + 1 < len(rows) and not is_number(filled[0])
