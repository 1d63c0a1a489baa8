"""Large tables, held by Arrow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hushgraph.arrays import Floats, Ints
from hushgraph.files.cells import BREAK, text_of
from hushgraph.files.table import Table, encode
from hushgraph.files.texts import chunked, distinct, every, from_numpy, holds, strings, to_numpy


class ArrowTable(Table):
    """Columns of any type, each turned into text only when it is asked for."""

    def __init__(self, columns: Sequence[pa.ChunkedArray]) -> None:
        self._columns = list(columns)
        self.width = len(columns)

    def __len__(self) -> int:
        return len(self._columns[0]) if self._columns else 0

    def column(self, column: int) -> pa.ChunkedArray:
        """A column as it is stored."""
        # A header in a comment may name more columns than the rows have.
        absent = column >= self.width
        return pa.chunked_array([pa.nulls(len(self))]) if absent else self._columns[column]

    def cells(self, column: int, rows: slice = slice(None)) -> list[str]:
        start, stop, step = rows.indices(len(self))
        cells = self.column(column).slice(start, max(stop - start, 0))
        return python_texts(every(cells, step) if step > 1 else cells)

    def overflow(self, width: int, start: int) -> int | None:
        beyond = (_lengths(self.texts(column, start)) for column in range(width, self.width))
        rows = np.flatnonzero(sum(beyond))
        return start + int(rows[0]) if len(rows) else None

    def encode(self, columns: Sequence[int], start: int = 0) -> tuple[list[str], Ints]:
        chosen = [_decoded(self.column(column).slice(start)) for column in columns]
        if len(self) <= start or any(pa.types.is_nested(cells.type) for cells in chosen):
            return super().encode(columns, start)
        if len({cells.type for cells in chosen}) > 1:
            chosen = [self.texts(column, start) for column in columns]
        values, codes = distinct(pa.chunked_array([c for cells in chosen for c in cells.chunks]))
        texts = python_texts(values)
        if not _is_clean(values):
            texts, merged = encode(texts)
            codes = merged[codes]
        return texts, codes.reshape(len(columns), -1)

    def texts(self, column: int, start: int) -> pa.ChunkedArray:
        cells = _decoded(self.column(column).slice(start))
        castable = is_text, pa.types.is_integer, pa.types.is_temporal
        if not any(fits(cells.type) for fits in castable):
            texts, (codes,) = self.encode([column], start)
            return chunked(texts).take(from_numpy(codes))
        cells = cells.cast(pa.string())
        return pc.fill_null(cells, strings([""])[0]) if cells.null_count else cells

    def holds(self, column: int, start: int, characters: str) -> bool:
        cells = _decoded(self.column(column).slice(start))
        if pa.types.is_nested(cells.type):
            return True
        if pa.types.is_primitive(cells.type):
            return False
        return holds(cells if is_text(cells.type) else self.texts(column, start), characters)

    def plain_numbers(self, column: int, start: int) -> Floats | None:
        if pa.types.is_decimal(self.column(column).type):
            return None  # Arrow rounds them by the column's scale, which other rows set
        try:
            numbers = _decoded(self.column(column).slice(start)).cast(pa.float64(), safe=False)
        except pa.ArrowException:
            return None
        return None if numbers.null_count else to_numpy(numbers.combine_chunks())

    def holds_numbers(self, column: int) -> bool:
        """Does the column hold numbers, not text?"""
        kind = _decoded(self.column(column).slice(0, 0)).type
        return pa.types.is_integer(kind) or pa.types.is_floating(kind)


def read_regular_text(
    body: memoryview, top: Sequence[Sequence[str]], separator: str, width: int, quoted: bool
) -> ArrowTable | None:
    """Parse the rows below `top`, or give None unless each has `width` cells."""
    from pyarrow import csv

    names = [str(column) for column in range(width)]
    try:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(body)),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
            csv.ParseOptions(delimiter=separator, newlines_in_values=quoted),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if separator == " ":
        # An empty cell is a run of spaces, and shifts the cells after it.
        if any(pc.min(pc.binary_length(cells)).as_py() == 0 for cells in table.columns):
            return None
    elif pc.min(pc.binary_length(pc.ascii_trim_whitespace(table.column(0)))).as_py() == 0:
        table = table.take(from_numpy(np.flatnonzero(sum(map(_lengths, table.columns)))))
    # Arrow takes a quote after a space as text, and an unclosed one as a long last cell.
    for cells in table.columns if quoted else ():
        is_late = holds(cells, '"') and pc.any(pc.match_substring_regex(cells, '^ +"')).as_py()
        if is_late or holds(cells, "\r\n"):
            return None
    columns = [cells.chunks for cells in table.columns]
    columns += [[pa.nulls(len(table), pa.string())]] * (max(map(len, top), default=0) - width)
    for column, chunks in enumerate(columns):
        above = strings([row[column] if column < len(row) else "" for row in top])
        columns[column] = pa.chunked_array([above, *chunks])
    return ArrowTable(columns)


def _decoded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if isinstance(cells.type, pa.BaseExtensionType):
        cells = cells.cast(cells.type.storage_type)
    viewed = pa.types.is_null(cells.type) or pa.types.is_string_view(cells.type)
    return cells.cast(pa.string()) if viewed else cells


def is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def python_texts(cells: Any) -> list[str]:
    """The text of each cell of an array."""
    if pa.types.is_temporal(cells.type):
        cells = cells.cast(pa.string(), safe=False)
    if is_text(cells.type) and not cells.null_count:
        return pc.utf8_trim_whitespace(cells).to_pylist()
    return [text_of(cell).strip(BREAK) for cell in cells.to_pylist()]


def _is_clean(values: pa.Array) -> bool:
    """Do distinct values surely have distinct texts?"""
    if values.null_count or not is_text(values.type):
        return pa.types.is_integer(values.type)
    return pc.utf8_trim_whitespace(values).equals(values)


def _lengths(cells: pa.ChunkedArray) -> Ints:
    return to_numpy(pc.binary_length(pc.utf8_trim_whitespace(cells)).combine_chunks())
