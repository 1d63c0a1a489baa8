"""Cells that name several people, or one by a name and an e-mail address."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from hushgraph.arrays import Bools, Ints
from hushgraph.errors import InputError
from hushgraph.files.cells import BREAK
from hushgraph.files.table import Table, encode

_AROUND_ADDRESSES = ",;<>\"'()[]{}|: \t\r\n"
_COMMA = "\x1e"
_ADDRESS = r"""[^\s<>()[\]{}"'|:,;@][^\s<>()[\]{}"|:,;@]{0,200}+@[^\s<>()[\]{}"'|:,;@]++"""
_QUOTED_NAME = re.compile(r'(^|")(?:[^"\\]|\\.){0,300}+"(?=\s*<)')
_ENCLOSED = re.compile(rf"""[<([]['"]?(?:(?i:mailto|smtp):)?({_ADDRESS})['"]?[>)\]]""")
_USUAL = re.compile(rf'[^<(["]*+<({_ADDRESS})>')
_NAME_AND_BRACKET = re.compile(r'\s*[^\s<@"][^<@"]*<')
_BARE = re.compile(rf"""(?<![^\s<>()[\]{{}}"'|:,;]){_ADDRESS}""")
_FILLER = re.compile(r"(?i)\([^()@]*\)|\b(mailto|smtp):|\band\b|^c\(|^[^@:]*+:\s|\W")


def has_lists(
    table: Table, column: int, start: int, separator: str | None, addresses: bool
) -> bool:
    """May `split_cells` make anything else of a cell than its own text?"""
    if separator is not None:
        return True
    marks = (BREAK + "@" * addresses, BREAK + _AROUND_ADDRESSES)
    return all(table.holds(column, start, some) for some in marks)


def split_cells(
    table: Table,
    column: int,
    start: int,
    separator: str | None,
    known: Iterable[str],
    addresses: bool,
) -> tuple[list[str], Ints, Ints]:
    """The distinct labels in a column, and for each mention its row and its label's index.

    A cell is split at the `separator` and, if it holds `addresses`, at commas and semicolons too.
    A cell that is a `known` label stays as it is.
    """
    import pyarrow.compute as pc

    from hushgraph.files.texts import distinct, holds, strings, to_numpy

    # Python sees each distinct piece once, so the work on every cell is a few passes in Arrow.
    cells = marked = pc.utf8_trim_whitespace(table.texts(column, start))
    addressed = pc.match_substring(cells, "@" if addresses else "\0")
    for mark, replacement in ((";", BREAK), (",", _COMMA + BREAK)):
        if mark != separator and holds(cells, mark):
            marked = pc.replace_substring(marked, mark, replacement)
    marked = marked if pc.all(addressed).as_py() else pc.if_else(addressed, marked, cells)
    if separator is not None:
        marked = pc.replace_substring(marked, separator, _COMMA * (separator == ",") + BREAK)
    odd = re.compile(f"[{re.escape(_AROUND_ADDRESSES)}]")
    whole = {x for x in known if ("@" in x and odd.search(x)) or (separator and separator in x)}
    if whole:
        kept = pc.is_in(cells, strings(list(whole)))
        marked = pc.if_else(kept, cells, marked)
    lists = pc.split_pattern(marked, BREAK)
    values, codes = distinct(pc.list_flatten(lists))
    pieces = values.to_pylist()
    counts = to_numpy(pc.list_value_length(lists).combine_chunks())
    rows = np.repeat(np.arange(len(counts), dtype=np.int32), counts)

    in_list = np.repeat(to_numpy(addressed.cast("uint8").combine_chunks()) > 0, counts)
    quotes = np.array(['"' in x and re.sub(r"\\.", "", x).count('"') % 2 for x in pieces], bool)
    in_quotes = np.logical_xor.accumulate(quotes[codes] & in_list)
    for row in np.flatnonzero(in_quotes[np.cumsum(counts) - 1])[:1].tolist():
        raise InputError(f"A quote in the addresses on {table.place(start + row)} is not closed.")
    keep = np.flatnonzero(~(in_quotes | (_are_surnames(pieces, codes) & in_list)))
    rows, codes = rows[keep], codes[keep]

    named: list[Sequence[str]] = [()] * len(pieces)
    for code in np.flatnonzero(np.bincount(codes)).tolist():
        piece = pieces[code].strip()
        is_plain = piece in whole or not (addresses and "@" in piece and odd.search(piece))
        named[code] = (piece,) * bool(piece) if is_plain else tuple(_addresses_in(piece))
    labels, members = encode(label for labels in named for label in labels)
    sizes = np.array(list(map(len, named)))
    places, counts = (np.cumsum(sizes) - sizes)[codes], sizes[codes]
    steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return labels, np.repeat(rows, counts), members[np.repeat(places, counts) + steps]


def _are_surnames(pieces: Sequence[str], codes: Ints) -> Bools:
    """Which pieces are the first part of a name, as in `Fox, R <fox@example.org>`?"""
    before = np.array([piece.endswith(_COMMA) and "@" not in piece for piece in pieces])
    if not before.any():
        return np.zeros(len(codes), bool)
    after = np.array([_NAME_AND_BRACKET.match(piece) is not None for piece in pieces])
    return np.append(before[codes[:-1]] & after[codes[1:]], False)


def _addresses_in(piece: str) -> list[str]:
    """The addresses in a piece of a list. What is not understood stays whole, to be refused."""
    if usual := _USUAL.fullmatch(piece):  # what the rest would give, several times as fast
        return [usual[1]]
    text = _QUOTED_NAME.sub("", piece)
    *named, rest = _ENCLOSED.split(re.sub(r"\([^()<]*\)(?=[^<]{0,200}<)", "", text))
    found = named[1::2] + _BARE.findall(rest)
    return found if found and not _FILLER.sub("", _BARE.sub("", rest)) else [piece]
