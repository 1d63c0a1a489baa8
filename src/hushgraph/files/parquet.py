"""Parquet files."""

from __future__ import annotations

import pyarrow as pa
import pyarrow.compute as pc

from hushgraph.errors import InputError
from hushgraph.files.arrow import ArrowTable, is_text
from hushgraph.files.opening import check_cells, check_size, damaged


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
        texts = [field.name for field in file.schema_arrow if is_text(field.type)]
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
    if not (pa.types.is_dictionary(cells.type) and is_text(cells.type.value_type)):
        return cells.nbytes
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in cells.chunks)
    return sum(pc.sum(length).as_py() or 0 for length in lengths)
