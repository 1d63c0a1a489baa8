"""Rows or columns of results, as a table on the terminal or as CSV."""

import csv
import io
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Annotated, Any

import typer

from hushgraph.errors import printable
from hushgraph.system.writing import spreadsheet_text

Rows = Sequence[Mapping[str, Any]]
Columns = Sequence[tuple[str, Any]]
"""Each heading with its values, in a list or an array."""
CsvFlag = Annotated[bool, typer.Option("--csv", help="Print CSV.")]

_CELLS_AT_ONCE = 1 << 17


def as_columns(rows: Rows) -> Columns:
    """Turn rows that have the same keys."""
    return [(key, [row[key] for row in rows]) for key in (rows[0] if rows else ())]


def to_csv(rows: Rows) -> str:
    """Write rows under their keys. Text that a spreadsheet would run gets a leading apostrophe."""
    return "".join(_csv_blocks(as_columns(rows), for_terminal=False))


def print_csv(rows: Rows) -> None:
    """Print rows as CSV."""
    print_csv_columns(as_columns(rows))


def print_csv_columns(columns: Columns) -> None:
    """Print CSV. A file or a pipe gets the bytes that --out writes, on every system."""
    is_terminal = sys.stdout.isatty()
    sys.stdout.flush()
    for block in _csv_blocks(columns, is_terminal):
        if is_terminal or not hasattr(sys.stdout, "buffer"):
            sys.stdout.write(block)
        else:
            # On Windows the layer of text would double each \r, in a code page without most names.
            sys.stdout.buffer.write(block.encode(errors="backslashreplace"))


def print_table(rows: Rows, formats: Mapping[str, str] | None = None) -> None:
    """Print rows in aligned columns. ``formats`` maps a key to a format, such as ".1%"."""
    columns = as_columns(rows)
    specs = [(formats or {}).get(key) for key, _ in columns]
    print_columns([(key.replace("_", " "), values) for key, values in columns], specs)


def print_columns(columns: Columns, specs: Sequence[str | None]) -> None:
    """Print aligned columns, each number in its column's format or else to a few digits."""
    from rich.cells import cell_len

    def padded(value: Any, spec: str | None, width: int, is_text: bool) -> str:
        gap = " " * (width - cell_len(text := _show(value, spec)))
        return text + gap if is_text else gap + text

    writers: list[Callable[[Any], str]] = []
    for (heading, values), spec in zip(columns, specs, strict=True):
        distinct = _distinct(values, spec)
        width = max(cell_len(_show(value, spec)) for value in [heading, *distinct])
        is_text = any(isinstance(value, str) for value in distinct)
        writers.append(partial(padded, spec=spec, width=width, is_text=is_text))
    for lines in written(columns, writers, headed=True):
        print("\n".join(map(str.rstrip, map("  ".join, lines))))


def written(
    columns: Columns, writers: Sequence[Callable[[Any], str]], *, headed: bool = False
) -> Iterator[Iterable[Sequence[str]]]:
    """Yield blocks of rows, with each value as its column's writer has it."""
    if not columns:
        return
    if headed:
        yield [[write(heading) for write, (heading, _) in zip(writers, columns, strict=True)]]
    size = max(_CELLS_AT_ONCE // len(columns), 1)
    for start in range(0, len(columns[0][1]), size):
        blocks = (values[start : start + size] for _, values in columns)
        yield zip(*map(_texts, writers, blocks), strict=True)


def _texts(write: Callable[[Any], str], values: Any) -> Iterable[str]:
    """A large table has millions of cells and often few distinct values: write each only once."""
    if getattr(values, "dtype", None) != "float64":
        return map(lru_cache(None, typed=True)(write), list(values))
    import numpy as np

    distinct = np.unique(values)
    texts = np.array(list(map(write, distinct.tolist())), dtype=object)
    return list(texts[np.searchsorted(distinct, values)].tolist())


def _csv_blocks(columns: Columns, for_terminal: bool) -> Iterator[str]:
    def cell(value: Any) -> str:
        if not isinstance(value, str):
            return "" if _is_missing(value) else str(value)
        value = spreadsheet_text(value)
        csv.writer(line := io.StringIO()).writerow(
            [printable(value) if for_terminal else value, ""]
        )
        return line.getvalue().removesuffix(",\r\n")

    end = "\n" if for_terminal else "\r\n"
    for lines in written(columns, [cell] * len(columns), headed=True):
        yield end.join(map(",".join, lines)) + end


def _distinct(values: Any, spec: str | None) -> list[Any]:
    """Enough values to find a column's width. In a fixed format the extremes are the widest."""
    if not hasattr(values, "dtype"):
        return list(values)
    if values.dtype == object:
        return list(set(values.tolist()))
    known = values[values == values]
    if not len(known):
        return []
    return [float(known.min()), float(known.max())] if spec else list(set(known.tolist()))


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
