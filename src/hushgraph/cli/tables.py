"""Rows of results, as a table on the terminal or as CSV."""

import csv
import io
import math
import sys
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer

from hushgraph.errors import printable
from hushgraph.system.writing import spreadsheet_text

Rows = Sequence[Mapping[str, Any]]
CsvFlag = Annotated[bool, typer.Option("--csv", help="Print CSV.")]


def to_csv(rows: Rows, *, for_terminal: bool = False) -> str:
    """Write rows under their keys. Text that a spreadsheet would run gets a leading apostrophe."""

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            value = spreadsheet_text(value)
            return printable(value) if for_terminal else value
        return None if _is_missing(value) else value

    text = io.StringIO()
    lines = [*map(list, rows[:1]), *(row.values() for row in rows)]
    writer = csv.writer(text, lineterminator="\n" if for_terminal else "\r\n")
    writer.writerows(map(cell, line) for line in lines)
    return text.getvalue()


def print_csv(rows: Rows) -> None:
    """Print rows as CSV. A file or a pipe gets the bytes that --out writes, on every system."""
    is_terminal = sys.stdout.isatty()
    text = to_csv(rows, for_terminal=is_terminal)
    if is_terminal or not hasattr(sys.stdout, "buffer"):
        sys.stdout.write(text)
        return
    # On Windows the layer of text would double each \r, and use a code page that lacks most names.
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))


def print_table(rows: Rows, formats: Mapping[str, str] | None = None) -> None:
    """Print rows in aligned columns. ``formats`` maps a key to a format, such as ".1%"."""
    from rich.cells import cell_len

    columns = []
    for key in rows[0] if rows else ():
        values = [row[key] for row in rows]
        cells = [_show(value, (formats or {}).get(key)) for value in values]
        cells.insert(0, _show(key.replace("_", " "), None))
        width = max(map(cell_len, cells))
        gaps = [" " * (width - cell_len(cell)) for cell in cells]
        is_text = any(isinstance(value, str) for value in values)
        columns.append(list(map(str.__add__, *((cells, gaps) if is_text else (gaps, cells)))))
    for line in zip(*columns, strict=True):
        print("  ".join(line).rstrip())


def _show(value: Any, spec: str | None) -> str:
    if _is_missing(value):
        return "-"
    if isinstance(value, str):
        return printable(value)
    if spec is None and isinstance(value, float):
        spec = "z,.0f" if abs(value) >= 100 else "z.3g"
    return format(value, spec or ",")


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))
