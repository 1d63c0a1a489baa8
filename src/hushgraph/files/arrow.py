"""Large tables, held by Arrow.

Arrays cross to and from NumPy by their buffers, because Arrow's own conversions import pandas.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.files.cells import text_of
from hushgraph.files.opening import check_cells, check_size, damaged
from hushgraph.files.table import Table, encode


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
        if step > 1:
            cells = cells.take(_from_numpy(np.arange(0, len(cells), step)))
        return _texts(cells)

    def encode(self, columns: Sequence[int], start: int = 0) -> tuple[list[str], Ints]:
        chosen = [_decoded(self._columns[column].slice(start)) for column in columns]
        kinds = {cells.type for cells in chosen}
        if len(kinds) > 1 or len(self) <= start or pa.types.is_nested(chosen[0].type):
            return super().encode(columns, start)
        joined = pa.chunked_array([chunk for cells in chosen for chunk in cells.chunks], *kinds)
        encoded = pc.dictionary_encode(joined, null_encoding="encode")
        codes = np.concatenate([_to_numpy(chunk.indices) for chunk in encoded.chunks])
        values = encoded.chunks[-1].dictionary
        texts = _texts(values)
        if not _is_clean(values):
            texts, merged = encode(texts)
            codes = merged[codes]
        return texts, codes.reshape(len(columns), -1)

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
        # An empty cell before the last is a run of spaces, and shifts the cells after it.
        if any(_shortest(cells) == 0 for cells in table.columns[:-1]):
            return None
    elif _shortest(pc.ascii_trim_whitespace(table.column(0))) == 0:
        filled = sum(_lengths(pc.ascii_trim_whitespace(cells)) for cells in table.columns)
        table = table.take(_from_numpy(np.flatnonzero(filled)))
    if quoted and any(_any(pc.match_substring_regex(c, '^ +"|[\r\n]')) for c in table.columns):
        # Arrow takes a quote after a space as text, and an unclosed one as a long last cell.
        return None
    columns = [cells.chunks for cells in table.columns]
    columns += [[pa.nulls(len(table), pa.string())]] * (max(map(len, top), default=0) - width)
    for column, chunks in enumerate(columns):
        above = _strings([row[column] if column < len(row) else "" for row in top])
        columns[column] = pa.chunked_array([above, *chunks])
    return ArrowTable(columns)


def read_parquet(data: bytes) -> ArrowTable:
    """Read a Parquet file, whose footer states its size."""
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        footer = file.metadata
        check_cells(footer.num_rows * footer.num_columns)
        groups = map(footer.row_group, range(footer.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups), "Unpacked, the file")
        # Repeated text stays packed, as a few bytes of it can stand for gigabytes.
        texts = [field.name for field in file.schema_arrow if _is_text(field.type)]
        file = parquet.ParquetFile(
            pa.BufferReader(data), read_dictionary=texts, page_checksum_verification=True
        )
        content = file.read(use_threads=False)
        content.validate(full=True)
        check_size(sum(map(_unpacked_size, content.columns)), "Unpacked, the file")
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise damaged("Parquet", error) from None
    table = ArrowTable(content.columns)
    table.kind, table.names = "Parquet", content.column_names
    return table


def _unpacked_size(cells: pa.ChunkedArray) -> int:
    if not (pa.types.is_dictionary(cells.type) and _is_text(cells.type.value_type)):
        return cells.nbytes
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in cells.chunks)
    return sum(pc.sum(length).as_py() or 0 for length in lengths)


def _decoded(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    return cells.cast(pa.string()) if pa.types.is_null(cells.type) else cells


def _is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def _texts(cells: Any) -> list[str]:
    if _is_text(cells.type) and not cells.null_count:
        return pc.utf8_trim_whitespace(cells).to_pylist()
    if pa.types.is_temporal(cells.type) or pa.types.is_binary(cells.type):
        cells = cells.cast(pa.string(), safe=False)
    return list(map(text_of, cells.to_pylist()))


def _is_clean(values: pa.Array) -> bool:
    """Do distinct values surely have distinct texts?"""
    if values.null_count or not _is_text(values.type):
        return pa.types.is_integer(values.type)
    return pc.utf8_trim_whitespace(values).equals(values)


def _any(flags: pa.ChunkedArray) -> bool:
    return bool(pc.any(flags).as_py())


def _shortest(cells: pa.ChunkedArray) -> int | None:
    return pc.min(pc.binary_length(cells)).as_py()


def _lengths(cells: pa.ChunkedArray) -> Ints:
    return _to_numpy(pc.binary_length(cells).combine_chunks())


def _to_numpy(whole: pa.Array) -> Any:
    return np.from_dlpack(whole)


def _from_numpy(indices: Ints) -> pa.Array:
    buffer = pa.py_buffer(indices.astype(np.int64))
    return pa.Array.from_buffers(pa.int64(), len(indices), [None, buffer])


def _strings(cells: Sequence[str]) -> pa.Array:
    encoded = [cell.encode() for cell in cells]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(cells), buffers)
