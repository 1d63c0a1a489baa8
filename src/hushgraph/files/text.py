"""Tables in text: commas, semicolons, tabs, bars or spaces, with comments and quotes."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import islice

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.opening import MAX_BYTES, decode, is_binary_table, not_text
from hushgraph.files.table import HEAD_ROWS, RowTable, Table

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
WHOLE_LINES = "\n"
OWN = ""
"""Given as the separator, splits each line at the one that it shows itself."""
ARROW_FROM_BYTES = 400_000
"""Below this size, Python parses a file in less time than Arrow takes to load."""

# A mark that runs into a word may begin a label, as in "#general". A Markdown fence stands alone.
_COMMENT = re.compile(r"\s*(?:(?:#|%|//)(?:[\s#%=*-]|$)|[`~]{3,}+\w*+[ \t]*+(?![^\r\n]))", re.ASCII)
_OPENERS = "#%/`~"
_COMMENT_LINE = re.compile(rf"[\r\n](?=[ \t]*[{_OPENERS}])(?={_COMMENT.pattern})[^\r\n]*".encode())
_STATED = re.compile(r'"?sep=(.)"?[,;\s]*$', re.IGNORECASE)
_SIMPLE = re.compile(r"[\w.@-]++([ \t,;|])[\w.@-]++(?:\1[\w.@-]++)*+")
_QUOTED = re.compile(r'"[^"]*"')
_FIRST_MARK = re.compile(r"[;|]|,(?! )")
_NETWORKX = re.compile(r'(\([^()]*\)|[^\s,;|"]+) (\([^()]*\)|[^\s,;|"]+)(?: (\{.*\}))? *')
_WEIGHTED_PAIR = re.compile(r" *\d+ +\d+[ \t]+[-\d.,]+ *")


def separator_of(line: str) -> str:
    """The separator that a line shows: a tab, or else its first ; | or comma, or else spaces.

    A comma with a space after it, as in "Fox, R;Kite, R", counts only if there is no other mark.
    """
    if " " in line and (_NETWORKX.fullmatch(line) or _WEIGHTED_PAIR.fullmatch(line)):
        return " "
    line = _QUOTED.sub("q", line) if '"' in line else line
    if "\t" in line:
        return "\t"
    if mark := _FIRST_MARK.search(line):
        return mark[0]
    return "," if "," in line else " " if " " in line.strip() else WHOLE_LINES


def commonest_separator(lines: Sequence[str]) -> str:
    """The separator of a public table, whose rows may have a say."""
    counts = Counter(map(separator_of, lines))
    if counts["\t"] and counts[" "] and len({len(line.split()) for line in lines}) == 1:
        return " "
    # Titles and names hold spaces too, so half of the lines are enough for another mark.
    best = max("\t;|,", key=counts.__getitem__)
    return best if counts[best] and 2 * counts[best] >= min(counts[" "], len(lines) - 2) else " "


def split_line(line: str, separator: str) -> list[str]:
    """A line's cells."""
    if separator == WHOLE_LINES:
        whole = re.fullmatch(r'"((?:[^"]|"")*)"', line.strip())
        cells = [whole[1].replace('""', '"') if whole else line]
    elif separator == " " and ("{" in line or "(" in line) and (edge := _NETWORKX.fullmatch(line)):
        cells = list(edge.groups(""))
    elif '"' in line:
        line = line.replace("\t", " ").strip() if separator == " " else line
        # One more line end shows in the last cell if a quote is left open.
        cells = next(csv.reader([line + "\n"], delimiter=separator, skipinitialspace=True))
        if cells[-1].endswith("\n"):
            return [*map(str.strip, cells[:-1]), cells[-1]]
    elif separator == " ":
        # A no-break space belongs to its label.
        cells = re.findall(r"[^ \t]+", line)
    else:
        cells = line.split(separator)
    return list(map(str.strip, cells))


def without_comments(data: bytes, known: Container[str]) -> bytes:
    """Empty each line that begins with # or %, unless its first word is a `known` label."""
    if is_binary_table(data) or not (b"#" in data or b"%" in data):
        return data
    marked = re.compile(rb"(?<![^\r\n])[ \t]*([#%](?![,;])[^\s,;|]*)[^\r\n]*")
    return marked.sub(lambda line: line[0] if decode(line[1]) in known else b"", data)


def read_text_table(
    data: bytes, choose: Callable[[Sequence[str]], str], known: Container[str] = ()
) -> Table:
    """Split text into cells, at the separator that `choose` picks from the first lines.

    A line that begins with a `known` label is never a comment.
    """
    data = data.removesuffix(b"\x1a")
    if not data.isascii():
        decode(data)
    if (zero := data.find(b"\0")) >= 0:
        raise not_text(data.count(b"\n", 0, zero) + 1)
    # A message to all staff is one cell.
    csv.field_size_limit(MAX_BYTES - 1)
    text = _Text(data, choose, known)
    table = text.read_quickly() or RowTable(cells for _, cells in text.rows())
    shown = text.separator or next(iter(text.separators[-1:]), WHOLE_LINES)
    table.kind = f"text, separated by {SEPARATORS.get(shown, 'lines')}"
    table.separator, table.separators = text.separator, text.separators
    table.comments, table.spans, table.place = text.comments, text.spans, text.place
    table.quoted = data.startswith(b'"')
    table.bare_na = table.quoted and b'"NA"' not in data
    return table


class _Text:
    def __init__(
        self, data: bytes, choose: Callable[[Sequence[str]], str], known: Container[str]
    ) -> None:
        self._data, self._known, self.separator = data, known, OWN
        start = [line.rstrip("\r\n") for line in islice(filter(str.strip, self._lines()), 1000)]
        stated = next(filter(None, map(_STATED.match, start)), None)
        if stated and stated.string != start[0]:
            raise InputError(f"{stated[0]!r} belongs on the first line. Move it, or delete it.")
        self._stated = stated and stated.string
        self.comments: list[tuple[int, str]] = []
        body: list[str] = []
        for line in start[bool(stated) :]:
            if self._is_comment(line):
                self.comments.append((len(body), line))
            elif line.strip(" \t,;|"):
                body.append(line)
        self.separator = fixed = stated[1] if stated else choose(body)
        widths = (len(split_line(line, fixed)) for line in body if fixed and fixed in line)
        self._width = next(widths, None)
        """The header's number of cells, if it fixes the separator."""

    def _is_comment(self, line: str) -> bool:
        # Under a header, "# of seats,ada,bo" is a row.
        mark = self.separator.strip(" ")
        if not _COMMENT.match(line) or (mark and line.count(mark) - line.count(mark + " ") > 1):
            return False
        firsts = line, line.split()[0], re.split("[,;\t|]", line)[0]
        return not any(len(cell) > 1 and cell in self._known for cell in map(str.strip, firsts))

    def _lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self._data), "utf-8", newline="")

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each filled row's line and cells. Its separator and its further lines are noted."""
        self.separators: list[str] = []
        self.spans: list[tuple[int, list[str]]] = []
        lines, fixed = enumerate(self._lines(), 1), self.separator
        for number, whole in lines:
            line = whole.rstrip("\r\n")
            # Most lines are words with one mark between them, and need none of the care below.
            if (simple := _SIMPLE.fullmatch(line)) and fixed in (OWN, simple[1]):
                self.separators.append(simple[1])
                yield number, line.split(simple[1])
                continue
            if self._is_comment(line) or line == self._stated:
                continue
            shown = fixed if fixed and fixed in line else separator_of(line)
            if fixed and shown != fixed and line.strip() in self._known:
                shown = WHOLE_LINES
            cells = split_line(line, fixed or shown)
            if cells and cells[-1].endswith("\n"):
                cells, more = _read_span(number, whole, lines, fixed or shown)
                # Were its last line a row, that would be refused. So no rows are swallowed here.
                if more and any(cells) and not self._is_stray(more[-1]):
                    self.spans.append((len(self.separators), more))
            elif self._is_stray(line):
                raise InputError(f"The quote on line {number} closes no cell. Remove it.")
            if any(cells):
                self.separators.append(shown)
                yield number, cells

    def _is_stray(self, line: str) -> bool:
        """Has this line a lone quote, and another number of cells than the header?"""
        if self._width is None or not line.count('"') % 2 or self._is_comment(line):
            return False
        cells = split_line(line, self.separator)
        return len(cells) != self._width and not cells[-1].endswith("\n")

    def place(self, row: int) -> str:
        return f"line {next(islice(self.rows(), row, None))[0]}"

    def read_quickly(self) -> Table | None:
        """Hand the rest of a large file to Arrow, if its rows are as the last of the head."""
        data, own = self._data, self.separator == OWN
        head = dict(islice(self.rows(), HEAD_ROWS + 1)) if len(data) >= ARROW_FROM_BYTES else {}
        if len(head) <= HEAD_ROWS or self.spans:
            return None
        (number, probe), top = head.popitem(), list(head.values())
        separator, width = self.separator or self.separators[-1], len(probe)
        if max(map(len, top)) > width + 100 or (width < 2 and self.separator != WHOLE_LINES):
            return None
        offset = sum(len(line.encode()) for line in islice(self._lines(), number - 1))
        # At these marks, `rows` might split a line otherwise than Arrow does.
        unsure = {WHOLE_LINES: '"\x1f', " ": "{(" + "\t" * own}.get(separator, "")
        if own and len({frozenset(row[:2]) for row in top[HEAD_ROWS // 2 :]}) < 2:
            # The rows of one pair must not pick the separator of the others.
            unsure += "".join(SEPARATORS).replace(separator, "")
        marks = _marks_in(data, offset, '"\t' + _OPENERS + unsure)
        if marks & {*_OPENERS} and (comments := _COMMENT_LINE.findall(data, offset)):
            if '"' in marks or not all(self._is_comment(line.decode()) for line in comments):
                return None
            data, offset = _COMMENT_LINE.sub(b"", data[offset:]), 0
            marks = _marks_in(data, 0, "\t" + unsure)
        if ((quoted := '"' in marks) and self._width not in (None, width)) or marks & {*unsure}:
            return None
        from hushgraph.files.arrow import read_regular_text

        # A separator that does not occur leaves each line whole.
        body, mark = memoryview(data)[offset:], separator.replace(WHOLE_LINES, "\x1f")
        tabbed = mark == " " and "\t" in marks
        table = None if tabbed else read_regular_text(body, top, mark, width, quoted)
        if table is None and mark == " " and not quoted:
            table = read_regular_text(_single_spaced(data[offset:]), top, mark, width, quoted)
        return table


def _marks_in(data: bytes, offset: int, marks: str) -> set[str]:
    """Which of these characters occur. Each block is searched for all while it is in the cache."""
    blocks = range(offset, len(data), step := 1 << 17)
    return {x for block in blocks for x in marks if data.find(ord(x), block, block + step) >= 0}


def _read_span(
    number: int, first: str, rest: Iterator[tuple[int, str]], separator: str
) -> tuple[list[str], list[str]]:
    """The cells of a row whose quote stays open past its first line, and its further lines."""
    more: list[str] = []

    def lines() -> Iterator[str]:
        yield first
        for _, line in rest:
            more.append(line.rstrip("\r\n"))
            yield line

    try:
        cells = next(csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(
            f"A quote opens on line {number}, and no quote closes that cell. Close it or remove it."
        ) from None
    return list(map(str.strip, cells)), more


def _single_spaced(data: bytes) -> memoryview:
    """Leave one space between cells, and none at either end of a line."""
    codes = np.frombuffer(b"\n" + data.replace(b"\t", b" ") + b"\n", np.uint8)
    codes = codes[:-1][(codes[:-1] != ord(" ")) | (codes[1:] > ord(" "))]
    return memoryview(codes.tobytes().replace(b"\n ", b"\n").replace(b"\r ", b"\r"))
