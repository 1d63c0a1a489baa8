"""What a single cell holds."""

import re

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_MOMENT = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?:\d\d)([ T:].*)?")
_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*|\d+")


def is_number(cell: str) -> bool:
    """Is this a number, with a decimal point or a decimal comma?"""
    return _NUMBER.fullmatch(cell) is not None


def is_moment(cell: str) -> bool:
    """Is this a date or a time of day?"""
    return _MOMENT.fullmatch(cell) is not None


def words(name: str) -> list[str]:
    """The words of a column's name: "FromNodeId" and "from_node id" give the same three."""
    return [word.lower() for word in _WORD.findall(re.sub(r"(?i)\be-mail", "email", name))]


def plain(value: object) -> object:
    """Undo a spreadsheet's or a data frame's way with whole numbers (7.0) and gaps (NaN)."""
    if isinstance(value, float):
        if value != value:
            return None
        # Past 2⁵³ a float has lost digits, so it keeps a form that passes for no id.
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    return value


def text_of(value: object) -> str:
    """A cell's text, without the spaces around it. A gap has none."""
    value = plain(value)
    return "" if value is None else str(value).strip()
