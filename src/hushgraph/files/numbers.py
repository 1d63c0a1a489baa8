"""Numbers as spreadsheets write them."""

import re

import numpy as np

from hushgraph.arrays import Bools, Floats
from hushgraph.errors import InputError
from hushgraph.files.cells import is_number
from hushgraph.files.table import Table

FLAGS = dict.fromkeys(["1", "1.0", "true", "yes", "y", "t", "x", "ja", "oui"], 1.0)
FLAGS |= dict.fromkeys(["0", "0.0", "false", "no", "n", "f", "nein", "non"], 0.0)
"""The ways to say whether a row is a tie."""

_ONE_MARK = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"-?\d{1,3}([.,'\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_ATTRIBUTE_WEIGHT = re.compile(r"""['"]weight['"]: (?:np\.\w+\()?([^,})]+)""")


def read_numbers(
    table: Table, column: int, start: int, needed: Bools, blank: float = np.nan
) -> Floats:
    """A column's weights. Each follows from its own cell, and a `needed` one may be refused."""
    plain = table.plain_numbers(column, start)
    if plain is not None and np.isfinite(plain).all():
        return plain
    texts, (codes,) = table.encode([column], start)
    numbers = np.array([_number(text) if text else blank for text in texts])
    # A semicolon separates cells where the comma is the decimal mark.
    commas = any(text.rstrip("0123456789").endswith(",") for text in texts)
    unsure = ("." if commas else "") + ("" if ";" in table.separators[-1:] else ",")
    marks = map(_ONE_MARK.fullmatch, texts)
    numbers[[mark is not None and mark[1] in unsure for mark in marks]] = np.nan
    weights = np.where(needed, numbers[codes], 0.0)
    if not np.isfinite(weights).all():
        bad = int(np.isfinite(weights).argmin())
        text, place = texts[codes[bad]], table.place(start + bad)
        is_unsure = _ONE_MARK.fullmatch(text)
        fault = "may have a decimal or a thousands mark" if is_unsure else "is not a number"
        raise InputError(
            f"The weight {text[:40]!r} on {place} {fault}. Write weights like 1234.5, or 0 for no "
            "tie. To count every row of an edge list as a tie, give --weight none."
        )
    return weights


def attribute_weight(text: str) -> float:
    """The weight in a dictionary such as NetworkX writes after a tie, or else 1."""
    found = _ATTRIBUTE_WEIGHT.search(text) if text.startswith("{") else None
    return _number(found[1]) if found else 1.0


def _number(text: str) -> float:
    if text.startswith("{"):
        return attribute_weight(text)
    if not is_number(text) and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped[1], "")
    if is_number(text):
        return float(text.replace(",", "."))
    return FLAGS.get(text.lower(), np.nan)
