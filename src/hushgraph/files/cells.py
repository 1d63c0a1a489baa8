"""What a single cell holds."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from decimal import Decimal
from typing import Any, TypeVar
from unicodedata import normalize
from uuid import UUID

Name = TypeVar("Name", bound=Hashable)

BREAK = "\x1f"
"""Stands between the members of a cell that a file or a frame stores as a list."""

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_MOMENT = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?:\d\d)([ T:].*)?")
_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*|\d+")


def is_number(cell: str) -> bool:
    """Is this a number, with a decimal point or a decimal comma?"""
    return cell.isdecimal() or _NUMBER.fullmatch(cell) is not None


def is_moment(cell: str) -> bool:
    """Is this a date or a time of day?"""
    return _MOMENT.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    """Is this a number, a date or an e-mail address, and so no column's name?"""
    return "@" in cell or is_number(cell) or is_moment(cell)


def words(name: str) -> list[str]:
    """The words of a column's name: "FromNodeId" and "from_node id" give the same three."""
    return [word.lower() for word in _WORD.findall(re.sub(r"(?i)\be-mail", "email", name[:200]))]


def folded(text: str) -> str:
    """A text without the differences that a reader overlooks: case, Unicode form and spacing."""
    return " ".join(re.sub("[\u200b\ufeff]", "", normalize("NFKC", text)).casefold().split())


def one_spelling(names: Sequence[Name]) -> list[Name]:
    """Give the texts that are equal once `folded`, but for a full stop, their commonest form."""
    ranked = [name for name, _ in Counter(names).most_common() if isinstance(name, str)]
    first: dict[str, str] = {}
    spelling: dict[Any, Any] = {x: first.setdefault(folded(x).removesuffix("."), x) for x in ranked}
    return [spelling.get(name, name) for name in names]


def plain(value: object) -> object:
    """Undo a store's way with whole numbers (7.0), gaps (NaN) and ids (bytes)."""
    if isinstance(value, float):
        if value != value:
            return None
        # Past 2⁵³ a float has lost digits, so it keeps a form that passes for no id.
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral():
        return int(value)
    if isinstance(value, bytes):
        text = value.decode(errors="surrogateescape")
        return (
            text if text.isprintable() else UUID(bytes=value) if len(value) == 16 else value.hex()
        )
    return value


def text_of(value: object) -> str:
    """A cell's text, without the spaces around it. A gap has none."""
    if isinstance(value, list):
        return BREAK.join(map(text_of, value))
    if isinstance(value, dict):
        value = next((x for x in value.values() if "@" in str(x)), value)
    value = plain(value)
    return "" if value is None else str(value).strip()
