"""Any file of rows and columns."""

from collections.abc import Callable, Container, Sequence

from hushgraph.files.opening import is_parquet, is_workbook
from hushgraph.files.table import Table
from hushgraph.files.text import commonest_separator, read_text_table


def read_table(
    data: bytes,
    *,
    choose: Callable[[Sequence[str]], str] = commonest_separator,
    known: Container[str] = (),
    sheet: str | None = None,
    topics: frozenset[str] = frozenset(),
) -> Table:
    """Read a workbook, a Parquet file or text, as its first bytes say."""
    if is_workbook(data):
        from hushgraph.files.sheets import read_sheet

        return read_sheet(data, sheet, topics)
    if is_parquet(data):
        from hushgraph.files.parquet import ParquetTable

        return ParquetTable(data)
    return read_text_table(data, choose, known)
