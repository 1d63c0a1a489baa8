"""Rows of text, whichever kind of file they came from."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

HEAD_ROWS = 60


class Table(ABC):
    """The rows that hold something, with no spaces around their cells. A missing cell is blank."""

    width: int
    kind = "table"
    names: list[str] | None = None
    """The columns' names, where the format keeps them apart from the rows."""
    separator: str | None = None
    separators: Sequence[str] = ()
    """In text, the separator that each row shows. Rows past the end show that of the last."""
    comments: Sequence[tuple[int, str]] = ()
    """The comment lines among the first rows, each with the number of rows above it."""
    spans: Sequence[tuple[int, list[str]]] = ()
    """In text, each row that a quote carries over several lines, with the lines after its first."""
    indented: Sequence[int] = ()
    """In a sheet, the rows of several cells whose first is blank."""
    quoted = bare_na = False
    """Whether the first cell is in quotes; and whether, as from R, NA nevertheless never is."""
    place: Callable[[int], str] = staticmethod(lambda row: f"row {row + 1}")
    """Where the user finds a row."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def cells(self, column: int, rows: slice = slice(None)) -> list[str]:
        """Some of a column's cells."""

    @abstractmethod
    def overflow(self, width: int, start: int) -> int | None:
        """The first row from `start` on that has a filled cell beyond `width` columns."""

    def encode(self, columns: Sequence[int], start: int = 0) -> tuple[list[str], Ints]:
        """The distinct texts of some columns, and for each column its cells' indices among them."""
        cells = chain.from_iterable(self.cells(column, slice(start, None)) for column in columns)
        texts, codes = encode(cells)
        return texts, codes.reshape(len(columns), -1)

    def texts(self, column: int, start: int) -> pa.ChunkedArray:
        """A column as Arrow's text, whose cells may have spaces around them."""
        from hushgraph.files.texts import chunked

        return chunked(self.cells(column, slice(start, None)))

    def holds(self, column: int, start: int, characters: str) -> bool:
        """May a cell hold one of these ASCII characters? Only a no is sure."""
        return any(map("".join(self.cells(column, slice(start, None))).__contains__, characters))

    def plain_numbers(self, column: int, start: int) -> Floats | None:
        """A column's numbers, if it holds nothing else and they have decimal points."""
        try:
            return np.array(self.cells(column, slice(start, None)), dtype=np.float64)
        except ValueError:
            return None

    def rows(self, which: slice) -> list[list[str]]:
        """Some rows, without their padding."""
        columns = [self.cells(column, which) for column in range(self.width)]
        return [unpadded(row) for row in zip(*columns, strict=True)]

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows."""
        return self.rows(slice(HEAD_ROWS))

    def sample(self, column: int, start: int, count: int) -> list[str]:
        """About `count` of a column's cells, evenly spread."""
        return self.cells(column, slice(start, None, max(1, (len(self) - start) // count)))


class RowTable(Table):
    """A table in Python lists, which is quick to start and takes any shape."""

    def __init__(self, rows: Iterable[Sequence[str]]) -> None:
        # The garbage collector stops scanning tuples of text, but not lists.
        self._rows = [tuple(row if row[-1] else unpadded(row)) for row in rows]
        self.width = max(map(len, self._rows), default=0)

    def rows(self, which: slice) -> list[list[str]]:
        return list(map(list, self._rows[which]))

    def __len__(self) -> int:
        return len(self._rows)

    def cells(self, column: int, rows: slice = slice(None)) -> list[str]:
        return [row[column] if column < len(row) else "" for row in self._rows[rows]]

    def overflow(self, width: int, start: int) -> int | None:
        rows = enumerate(self._rows[start:] if self.width > width else (), start)
        return next((index for index, row in rows if len(row) > width), None)


def encode(cells: Iterable[str]) -> tuple[list[str], Ints]:
    """The distinct texts, and each cell's index among them."""
    index: dict[str, int] = {}
    codes = np.array([index.setdefault(cell, len(index)) for cell in cells], dtype=np.int32)
    return list(index), codes


def unpadded(row: Sequence[str]) -> list[str]:
    """A row up to its last filled cell."""
    cells = list(row)
    while cells and not cells[-1]:
        cells.pop()
    return cells


def find_column(choice: str | int, names: Sequence[str], width: int) -> int:
    """The index of a column that the user gave by name, in any letter case, or by number from 1."""
    text = str(choice).strip()
    if text.isdecimal() and 1 <= float(text) <= width:
        return int(text) - 1
    found = [index for index, name in enumerate(names) if name == text] or [
        index for index, name in enumerate(names) if name.casefold() == text.casefold()
    ]
    if len(found) != 1:
        listed = f"one of the names {', '.join(map(repr, names[:20]))}, or " if names else ""
        raise InputError(
            f"{'More than one' if found else 'No'} column is called {text!r}. "
            f"Give {listed}a number from 1 to {width}."
        )
    return found[0]
