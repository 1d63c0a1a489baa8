"""Numbers as spreadsheets write them."""

from __future__ import annotations

import re

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError
from hushgraph.files.cells import is_number
from hushgraph.files.table import Table

_ONE_MARK = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"-?\d{1,3}([.,'\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_ATTRIBUTE_WEIGHT = re.compile(r"""['"]weight['"]: (?:np\.\w+\()?([^,})]+)""")


def read_numbers(
    table: Table, column: int, start: int, rows: Ints | None = None, blank: float = np.nan
) -> Floats:
    """A column's weights. Each one's value follows from its own cell, or it is refused."""
    plain = table.plain_numbers(column, start) if rows is None else None
    if plain is not None and np.isfinite(plain).all():
        return plain
    texts, (codes,) = table.encode([column], start)
    numbers = np.array([_number(text) if text else blank for text in texts])
    # A semicolon separates cells where the comma is the decimal mark.
    commas = any(text.rstrip("0123456789").endswith(",") for text in texts)
    unsure = ("." if commas else "") + ("" if table.separator == ";" else ",")
    marks = map(_ONE_MARK.fullmatch, texts)
    numbers[[mark is not None and mark[1] in unsure for mark in marks]] = np.nan
    chosen = codes if rows is None else codes[rows]
    weights = numbers[chosen]
    if not np.isfinite(weights).all():
        bad = int(np.isfinite(weights).argmin())
        text, place = (
            texts[chosen[bad]],
            table.place(start + int(bad if rows is None else rows[bad])),
        )
        fault = (
            "may have a decimal or a thousands mark"
            if _ONE_MARK.fullmatch(text)
            else "is not a number"
        )
        raise InputError(
            f"The weight {text[:40]!r} on {place} {fault}. Write weights like 1234.5, or 0 for no "
            "tie; in an edge list, --weight none ignores them."
        )
    return weights


def _number(text: str) -> float:
    if text.startswith("{"):
        # NetworkX writes each edge's attributes as a dictionary.
        found = _ATTRIBUTE_WEIGHT.search(text)
        return _number(found[1]) if found else 1.0
    if not is_number(text) and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped[1], "")
    if is_number(text):
        return float(text.replace(",", "."))
    return {"true": 1.0, "false": 0.0}.get(text.lower(), np.nan)
