"""Any file of rows and columns."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence

from hushgraph.files.table import Table
from hushgraph.files.text import choose_separator, read_text_table


def read_table(
    data: bytes,
    *,
    choose: Callable[[Sequence[str]], str] = choose_separator,
    known: Container[str] = (),
    sheet: str | None = None,
    topics: frozenset[str] = frozenset(),
) -> Table:
    """Read a workbook, a Parquet file or text, as its first bytes say."""
    if data.startswith(b"PK\x03\x04"):
        from hushgraph.files.sheets import read_sheet

        return read_sheet(data, sheet, topics)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15"):
        from hushgraph.files.parquet import read_parquet

        return read_parquet(data)
    return read_text_table(data, choose, known)
