"""Parquet files."""

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from hushgraph.files.arrow import ArrowTable, is_text, python_texts
from hushgraph.files.opening import check_cells, check_size, parsing


class ParquetTable(ArrowTable):
    """A Parquet file, each of whose columns is read when it is first needed."""

    kind = "Parquet"

    def __init__(self, data: bytes) -> None:
        with parsing("Parquet"):
            self._schema = parquet.read_schema(pa.BufferReader(data))
            # Repeated text stays packed, as a few bytes of it can stand for gigabytes.
            self._file = parquet.ParquetFile(
                pa.BufferReader(data),
                read_dictionary=[field.name for field in self._schema if _packs(field.type)],
                page_checksum_verification=True,
            )
        self.names, self.width = self._schema.names, len(self._schema)
        # The names stand apart, so no row is needed to find the layout.
        self.head = []
        self._read: dict[int, pa.ChunkedArray] = {}

    def __len__(self) -> int:
        return self._file.metadata.num_rows

    def column(self, column: int) -> pa.ChunkedArray:
        if column not in self._read:
            check_cells(len(self) * (len(self._read) + 1))
            with parsing("Parquet"):
                name = self._schema.names[column]
                check_size(self._stated_size(name), "Unpacked, the file")
                content = self._file.read([name], use_threads=False)
                content.validate(full=True)
                self._read[column] = content.column(name)
            check_size(sum(map(_unpacked_size, self._read.values())), "Unpacked, the file")
        return self._read[column]

    def sample(self, column: int, start: int, count: int) -> list[str]:
        """The first cells, of a column that is small enough to hold people or flags."""
        name = self._schema.names[column]
        if column in self._read:
            return self.cells(column, slice(count))
        if self._stated_size(name) > 200 * len(self) + 10_000:
            return []
        with parsing("Parquet"):
            for batch in self._file.iter_batches(count, columns=[name], use_threads=False):
                batch.validate(full=True)
                if _unpacked_size(cells := pa.chunked_array(batch.columns[:1])) < 200 * count:
                    return python_texts(cells)
                break
        return []

    def _stated_size(self, name: str) -> int:
        footer, schema = self._file.metadata, self._file.schema
        parts = [i for i, part in enumerate(schema) if f"{part.path}.".startswith(f"{name}.")]
        groups = map(footer.row_group, range(footer.num_row_groups))
        return sum(group.column(part).total_uncompressed_size for group in groups for part in parts)


def _packs(kind: pa.DataType) -> bool:
    return is_text(kind) or pa.types.is_binary(kind)


def _unpacked_size(cells: pa.ChunkedArray) -> int:
    if not (pa.types.is_dictionary(cells.type) and _packs(cells.type.value_type)):
        return cells.nbytes
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in cells.chunks)
    return sum(pc.sum(length).as_py() or 0 for length in lengths)
