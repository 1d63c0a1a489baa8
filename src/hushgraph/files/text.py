"""Tables in text: commas, semicolons, tabs, bars or spaces, with comments and quotes."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from hushgraph.errors import InputError
from hushgraph.files.cells import is_number
from hushgraph.files.opening import decode, not_text
from hushgraph.files.table import HEAD_ROWS, RowTable, Table

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
WHOLE_LINES = "\n"
ARROW_FROM_BYTES = 400_000
"""Below this size, Python parses a file in less time than Arrow takes to load."""

# A mark that runs into a word may begin a label, as in "#general".
_COMMENT = re.compile(r"\s*(#|%|//)([\s#%=*-]|$)")
_COMMENT_AMONG_NUMBERS = re.compile(r"\s*(#(?![,;])|%|//)")
_QUOTED = re.compile(r'"[^"]*"')
_ATTRIBUTES = re.compile(r"(\S+) (\S+) (\{.*\})\s*")


def read_text_table(data: bytes, choose: Callable[[Sequence[str]], str]) -> Table:
    """Split text into cells, at the separator that `choose` picks from the first lines."""
    data = data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
    if not data.isascii():
        decode(data)
    if (zero := data.find(b"\0")) >= 0:
        raise not_text(data.count(b"\n", 0, zero) + 1)
    text = _Text(data, choose)
    table = text.read_quickly() or RowTable(row for _, row in text.rows())
    table.kind = f"text, separated by {SEPARATORS.get(text.separator, 'lines')}"
    table.separator, table.comments, table.place = text.separator, text.comments, text.place
    return table


def choose_separator(lines: Sequence[str]) -> str:
    """The mark that splits most lines into the same number of cells, or else a space."""
    lines = [_QUOTED.sub("q", line) for line in lines]
    if _most([_is_spaced(line) for line in lines]):
        return " "

    def fit(mark: str) -> tuple[bool, int, int]:
        counts = Counter(line.count(mark) for line in lines if mark in line)
        # "a,b,x;y" has a list in its last cell, while "Fox, R;Kite, R" has commas in its names.
        inside = mark != "," and _most([bool(re.match(rf"[^{mark}]*,\S", x)) for x in lines])
        return 2 * counts.total() >= len(lines), counts.total() - inside, max(counts.values())

    marks = [mark for mark in "\t;|," if any(mark in line for line in lines)]
    best = max(marks, key=lambda mark: fit(mark)[:2], default=" ")
    if best == " " or fit(best)[0]:
        return best
    # A long title can outnumber a short table, but a table of spaces has them on every line.
    return best if any(best in line and " " not in line.strip() for line in lines) else " "


def _is_spaced(line: str) -> bool:
    """Do spaces split this line, though it holds tabs or commas too?"""
    cells = line.split()
    numbers = len(cells) > 2 and all(is_number(cell) and cell[-1] != "," for cell in cells)
    spaced = any(" " in part.strip() for part in line.split("\t"))
    return (numbers and spaced and "," not in cells[0]) or bool(_ATTRIBUTES.fullmatch(line))


def _most(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) > len(flags)


class _Text:
    def __init__(self, data: bytes, choose: Callable[[Sequence[str]], str]) -> None:
        self._data = data
        start = list(islice(filter(str.strip, self._lines()), 1000))
        stated = re.match(r'"?sep=(.)"?[,;\s]*$', start[0], re.IGNORECASE) if start else None
        self._stated = start[0] if stated else None
        lines = [line for line in start[bool(stated) :] if not _COMMENT_AMONG_NUMBERS.match(line)]
        numeric = _most([re.match(r'\s*"?\d+\b', line) is not None for line in lines])
        self._comment = _COMMENT_AMONG_NUMBERS if numeric else _COMMENT
        body = [line for line in start[bool(stated) :] if not self._comment.match(line)]
        self.comments = start[bool(stated) : start.index(body[0])] if body else []
        self.separator = stated[1] if stated else choose([line.strip("\r\n") for line in body])

    def _lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self._data), "utf-8", newline="")

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that holds something, with the number of its first line."""
        lines = enumerate(self._lines(), 1)
        separator, is_comment = self.separator, self._comment.match
        for number, line in lines:
            if is_comment(line) or line == self._stated:
                continue
            if separator == " " and "{" in line and (match := _ATTRIBUTES.fullmatch(line)):
                row = list(match.groups())
            elif '"' in line:
                row = self._unquote(number, line, lines)
            else:
                row = line.split() if separator == " " else line.split(separator)
            if any(row := [cell.strip() for cell in row]):
                yield number, row

    def _unquote(self, number: int, line: str, rest: Iterator[tuple[int, str]]) -> list[str]:
        if self.separator == WHOLE_LINES:
            whole = re.fullmatch(r'"((?:[^"]|"")*)"', line.strip())
            return [whole[1].replace('""', '"') if whole else line]

        def lines() -> Iterator[str]:
            yield line.replace("\t", " ").strip() if self.separator == " " else line
            yield from (text for _, text in rest)
            raise csv.Error

        try:
            return next(csv.reader(lines(), delimiter=self.separator, skipinitialspace=True))
        except csv.Error:
            raise InputError(
                f"A quote opens on line {number} and does not close within "
                f"{csv.field_size_limit():,} characters. Close it or remove it."
            ) from None

    def place(self, row: int) -> str:
        return f"line {next(islice(self.rows(), row, None))[0]}"

    def read_quickly(self) -> Table | None:
        """Hand a large file to Arrow, if it is regular below its title and header."""
        data = self._data
        if len(data) < ARROW_FROM_BYTES or self.separator == WHOLE_LINES:
            return None
        head = list(islice(self.rows(), HEAD_ROWS + 1))
        if len(head) <= HEAD_ROWS:
            return None
        number, row = head.pop()
        offset = sum(len(line.encode()) for line in islice(self._lines(), number - 1))
        width = len(row)
        if self.separator == " ":
            if data.find(b"\t", offset) >= 0 or data.find(b"{", offset) >= 0:
                return None
            width += next(islice(self._lines(), number - 1, None)).rstrip("\r\n").endswith(" ")
        if any(data.find(mark, offset) >= 0 for mark in (b"#", b"%", b"/")):
            comment = re.compile(rb"[\r\n]" + self._comment.pattern.encode())
            if comment.search(data, offset):
                return None
        from hushgraph.files.arrow import read_regular_text

        top, quoted = [row for _, row in head], data.find(b'"', offset) >= 0
        return read_regular_text(memoryview(data)[offset:], top, self.separator, width, quoted)
