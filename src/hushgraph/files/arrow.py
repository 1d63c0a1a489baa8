"""Large tables, held by Arrow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hushgraph.arrays import Floats, Ints
from hushgraph.files.cells import text_of
from hushgraph.files.table import Table, encode
from hushgraph.files.texts import distinct, every, from_numpy, shortest, strings, to_numpy


class ArrowTable(Table):
    """Columns of any type, each turned into text only when it is asked for."""

    def __init__(self, columns: Sequence[pa.ChunkedArray]) -> None:
        self._columns = list(columns)
        self.width = len(columns)

    def __len__(self) -> int:
        return len(self._columns[0]) if self._columns else 0

    def cells(self, column: int, rows: slice = slice(None)) -> list[str]:
        start, stop, step = rows.indices(len(self))
        cells = self._columns[column].slice(start, max(stop - start, 0))
        return _texts(every(cells, step) if step > 1 else cells)

    def encode(self, columns: Sequence[int], start: int = 0) -> tuple[list[str], Ints]:
        chosen = [_decoded(self._columns[column].slice(start)) for column in columns]
        kinds = {cells.type for cells in chosen}
        if len(kinds) > 1 or len(self) <= start or pa.types.is_nested(chosen[0].type):
            return super().encode(columns, start)
        joined = pa.chunked_array([chunk for cells in chosen for chunk in cells.chunks], *kinds)
        values, codes = distinct(joined)
        texts = _texts(values)
        if not _is_clean(values):
            texts, merged = encode(texts)
            codes = merged[codes]
        return texts, codes.reshape(len(columns), -1)

    def plain_numbers(self, column: int, start: int) -> Floats | None:
        try:
            numbers = _decoded(self._columns[column].slice(start)).cast(pa.float64(), safe=False)
        except pa.ArrowException:
            return None
        return None if numbers.null_count else to_numpy(numbers.combine_chunks())

    def holds_numbers(self, column: int) -> bool:
        """Does the column hold numbers, not text?"""
        kind = _decoded(self._columns[column].slice(0, 0)).type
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
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if separator == " ":
        # An empty cell is a run of spaces, and shifts the cells after it.
        if any(shortest(cells) == 0 for cells in table.columns):
            return None
    elif shortest(pc.ascii_trim_whitespace(table.column(0))) == 0:
        filled = sum(_lengths(pc.ascii_trim_whitespace(cells)) for cells in table.columns)
        table = table.take(from_numpy(np.flatnonzero(filled)))
    if quoted and any(_any(pc.match_substring_regex(c, '^ +"|[\r\n]')) for c in table.columns):
        # Arrow takes a quote after a space as text, and an unclosed one as a long last cell.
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
    return cells.cast(pa.string()) if pa.types.is_null(cells.type) else cells


def is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def _texts(cells: Any) -> list[str]:
    if is_text(cells.type) and not cells.null_count:
        return pc.utf8_trim_whitespace(cells).to_pylist()
    if pa.types.is_temporal(cells.type) or pa.types.is_binary(cells.type):
        cells = cells.cast(pa.string(), safe=False)
    return list(map(text_of, cells.to_pylist()))


def _is_clean(values: pa.Array) -> bool:
    """Do distinct values surely have distinct texts?"""
    if values.null_count or not is_text(values.type):
        return pa.types.is_integer(values.type)
    return pc.utf8_trim_whitespace(values).equals(values)


def _any(flags: pa.ChunkedArray) -> bool:
    return bool(pc.any(flags).as_py())


def _lengths(cells: pa.ChunkedArray) -> Ints:
    return to_numpy(pc.binary_length(cells).combine_chunks())
