"""Tables in text: commas, semicolons, tabs, bars or spaces, with comments and quotes."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import islice

import numpy as np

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


def read_text_table(
    data: bytes, choose: Callable[[Sequence[str]], str], known: Container[str] = ()
) -> Table:
    """Split text into cells, at the separator that `choose` picks from the first lines.

    A line that begins with a `known` label is never a comment.
    """
    data = data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
    if not data.isascii():
        decode(data)
    if (zero := data.find(b"\0")) >= 0:
        raise not_text(data.count(b"\n", 0, zero) + 1)
    text = _Text(data, choose, known)
    table = text.read_quickly() or RowTable(row for _, row in text.rows())
    table.kind = f"text, separated by {SEPARATORS.get(text.separator, 'lines')}"
    table.separator, table.comments, table.place = text.separator, text.comments, text.place
    return table


def choose_separator(lines: Sequence[str]) -> str:
    """The mark that splits most lines, or else a space."""
    lines = [_QUOTED.sub("q", line) for line in lines]
    if _most([_is_spaced(line) for line in lines]):
        return " "

    def fit(mark: str) -> tuple[bool, int]:
        count = sum(mark in line for line in lines)
        # "a,b,x;y" has a list in its last cell, while "Fox, R;Kite, R" has commas in its names.
        inside = mark != "," and _most([bool(re.match(rf"[^{mark}]*,\S", x)) for x in lines])
        return 2 * count >= len(lines), count - inside

    marks = [mark for mark in "\t;|," if any(mark in line for line in lines)]
    best = max(marks, key=fit, default=" ")
    if best == "\t" and all(len(line.split()) == len(lines[0].split()) for line in lines):
        # Tabs on some lines and spaces on others.
        return "\t" if all("\t" in line or " " not in line for line in lines) else " "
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


def _split_at_blanks(line: str) -> list[str]:
    """A no-break space belongs to its label."""
    return line.split() if line.isascii() else re.findall(r"[^ \t\r\n]+", line)


def _single_spaced(data: bytes) -> bytes:
    """Leave one space between cells, and none at either end of a line."""
    codes = np.frombuffer(b"\n" + data.replace(b"\t", b" ") + b"\n", np.uint8)
    codes = codes[:-1][(codes[:-1] != ord(" ")) | (codes[1:] > ord(" "))]
    return codes.tobytes().replace(b"\n ", b"\n").replace(b"\r ", b"\r")


def _most(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) > len(flags)


class _Text:
    def __init__(
        self, data: bytes, choose: Callable[[Sequence[str]], str], known: Container[str]
    ) -> None:
        self._data, self._known = data, known
        start = list(islice(filter(str.strip, self._lines()), 1000))
        stated = re.match(r'"?sep=(.)"?[,;\s]*$', start[0], re.IGNORECASE) if start else None
        self._stated = start[0] if stated else None
        lines = [line for line in start[bool(stated) :] if not _COMMENT_AMONG_NUMBERS.match(line)]
        numeric = _most([re.match(r'\s*"?\d+\b', line) is not None for line in lines])
        self._comment = _COMMENT_AMONG_NUMBERS if numeric else _COMMENT
        body = [line for line in start[bool(stated) :] if not self._is_comment(line)]
        self.comments = start[bool(stated) : start.index(body[0])] if body else []
        self.separator = stated[1] if stated else choose([line.strip("\r\n") for line in body])

    def _is_comment(self, line: str) -> bool:
        if not self._comment.match(line):
            return False
        firsts = line, line.split()[0], re.split("[,;\t|]", line)[0]
        return not any(len(cell) > 1 and cell in self._known for cell in map(str.strip, firsts))

    def _lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self._data), "utf-8", newline="")

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that holds something, with the number of its first line."""
        lines = enumerate(self._lines(), 1)
        separator, marked = self.separator, self._comment.match
        for number, line in lines:
            if (marked(line) and self._is_comment(line)) or line == self._stated:
                continue
            if separator == " " and "{" in line and (match := _ATTRIBUTES.fullmatch(line)):
                row = list(match.groups())
            elif '"' in line:
                row = self._unquote(number, line, lines)
            elif separator == WHOLE_LINES:
                row = [line]
            else:
                row = _split_at_blanks(line) if separator == " " else line.split(separator)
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
        if len(data) < ARROW_FROM_BYTES:
            return None
        head = list(islice(self.rows(), HEAD_ROWS + 1))
        if len(head) <= HEAD_ROWS:
            return None
        number, row = head.pop()
        offset = sum(len(line.encode()) for line in islice(self._lines(), number - 1))
        quoted, spaced = data.find(b'"', offset) >= 0, self.separator == " "
        if (quoted and self.separator == WHOLE_LINES) or (spaced and data.find(b"{", offset) >= 0):
            return None
        if any(data.find(mark, offset) >= 0 for mark in (b"#", b"%", b"/")):
            comment = rb"[\r\n](?=[ \t]*[#%/])(?=" + self._comment.pattern.encode() + rb")[^\r\n]*"
            comments = [match[0] for match in re.finditer(comment, data[offset:])]
            if comments and (quoted or not all(self._is_comment(x.decode()) for x in comments)):
                return None
            data, offset = re.sub(comment, b"", data[offset:]) if comments else data[offset:], 0
        from hushgraph.files.arrow import read_regular_text

        def parse(body: memoryview) -> Table | None:
            # A separator that does not occur leaves each line whole.
            separator = "\x1f" if self.separator == WHOLE_LINES else self.separator
            return read_regular_text(body, [row for _, row in head], separator, len(row), quoted)

        tabs = spaced and data.find(b"\t", offset) >= 0
        table = None if tabs else parse(memoryview(data)[offset:])
        if table is None and spaced and not quoted:
            return parse(memoryview(_single_spaced(data[offset:])))
        return table
