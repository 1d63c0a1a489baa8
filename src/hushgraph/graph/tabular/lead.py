"""The rows that are passed over at the top of a table: titles, and a header of unfamiliar words.

Privacy
-------
With a roster, a row that is passed over names nobody on it, and so would be no tie anywhere else.

Without one, up to `_MOST` rows of words are passed over if the next pairs, two or more, are ids.
The rows of one more or one fewer pair leave a pair of ids, and at most `_MOST` + 1 pairs with a
word. So every other table that begins like that is refused. For a header such as "node1 node2",
only labels like its own count as words, and only rows that could be no tie may stand above it.
"""

import re
from collections.abc import Callable, Collection, Sequence

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.files.cells import is_number, is_value
from hushgraph.files.headers import are_sides, stem
from hushgraph.files.table import Table
from hushgraph.graph.spelling import find_hidden_member
from hushgraph.roster import Roster

_MOST = 5
_TOP_PAIRS = 20


def count_lead(table: Table, given: Sequence[int], roster: Roster | None) -> int:
    """How many rows are titles, and then perhaps one header. The ends' columns may be `given`."""
    columns = given or [0, 1]
    rows = [cells_at(row, columns) for row in table.head]
    start = _count_phrases(table)
    # One more row must not make titles of all the others.
    start = start if start and len(_top_pairs(table, start, columns)) > 1 else 0
    while start < len(rows) and len(rows[start]) < 2 and is_title(table, start):
        start += 1
    first = next((i for i, x in enumerate(rows[start:][:_MOST], start) if _names_sides(x)), start)
    above = table.head[start:first]
    are_titles = not given and all(_is_no_tie(table, row, first) for row in above)
    if any(cell in roster for row in above for cell in row) if roster else not are_titles:
        first = start
    lead, is_word = first, _word_test(next(iter(rows[first:]), []))
    for index, ends in enumerate(rows[first : start + _MOST], first):
        fits = is_word if roster is None else _word_test(ends)
        may_follow = index == first or is_title(table, index - 1) or are_sides(*ends[:2])
        if not (may_follow and all(fits(end) and end not in (roster or ()) for end in ends)):
            break
        lead += 1
    if roster is not None:
        # A row of misspelled members is no header, but "Question 1" does not hold member 1.
        last = [x for x in rows[lead - 1] if not x.split()[-1].isdecimal()] if lead > start else []
        return lead - bool(last[1:] and find_hidden_member(roster, last))
    top = _top_pairs(table, lead, columns, header=rows[lead - 1] if lead > start else [])
    if len(top) < 2 or any(is_word(end) for pair in top for end in pair):
        lead = start
    check_no_header(table, lead, columns, rows[lead - 1] if lead > start else [])
    return lead


def check_no_header(table: Table, start: int, columns: Sequence[int], header: list[str]) -> None:
    """Without a roster, refuse a pair of words near the top of a table that has few like them."""
    top = _top_pairs(table, start, columns, header)
    for pair, is_word in zip(top, map(_word_test, top), strict=True):
        wordy = sum(any(map(is_word, other)) for other in top)
        if all(map(is_word, pair)) and wordy < min(len(top), _MOST + 2):
            raise header_or_tie(f"of {pair[0][:40]!r} and {pair[1][:40]!r}")


def _names_sides(ends: Sequence[str]) -> bool:
    return are_sides(*ends[:2]) or ends[:2] in (["u", "v"], ["i", "j"])


def _is_no_tie(table: Table, row: list[str], header: int) -> bool:
    """Is this one cell, or a phrase that would be refused as too long among the rows below?"""
    is_long = is_phrase(row) and row[0][:1] not in "#%"
    return len(row) < 2 or (is_long and table.overflow(2, header) is None)


def _count_phrases(table: Table) -> int:
    """The lines of words above a table of commas or tabs. Among its rows, they would be refused."""
    shown = table.separators[: len(table.head)]
    first = next((row for row, mark in enumerate(shown[: _MOST + 1]) if mark in "\t,;|"), 0)
    are_ties = first and shown[first] == "\t" and not all(is_title(table, i) for i in range(first))
    return 0 if are_ties or " " in shown[first:] else first


def _top_pairs(
    table: Table, start: int, columns: Sequence[int], header: Collection[str] = ()
) -> list[list[str]]:
    """The ends of the first distinct ties from a row on, without the repeats of a header."""
    pairs: dict[frozenset[str], list[str]] = {}
    for block in range(start, len(table), 1000):
        cells = (table.cells(column, slice(block, block + 1000)) for column in columns)
        for row in dict.fromkeys(zip(*cells, strict=True)):
            if len(ends := list(filter(None, row))) > 1 and ends != header:
                pairs.setdefault(frozenset(ends), ends)
            if len(pairs) == _TOP_PAIRS:
                return list(pairs.values())
    return list(pairs.values())


def _word_test(ends: Sequence[str]) -> Callable[[str], bool]:
    """Were this row a header, which labels would be words like its own, and not ids?"""
    if ends[:2] == ["0", "1"]:
        return is_number  # as pandas writes for columns without names
    if are_sides(*ends[:2]):
        return lambda label: stem(label) in map(stem, ends)
    if _names_sides(ends):
        return lambda label: len(label) == 1 and label.isalpha()
    return lambda label: not is_value(label)


def check_first_tie(table: Table, row: int, labels: list[str], first: Ints, second: Ints) -> None:
    """Without a roster, refuse a first row whose labels are unique, and unlike the others."""
    lone = [labels.index(x[0]) for x in table.head[row:][:1] if len(x) == 1 and x[0] in labels]
    ends, rest = (lone, 0) if lone else ([*first[:1], *second[:1]], 1)
    if len(first) < 2 or any(end in first[rest:] or end in second[rest:] for end in ends):
        return
    pair = [labels[end] for end in ends]
    others = {look for label in labels[:200] if label not in pair for look in _looks(label)}
    # A first line may state the numbers of nodes and ties.
    are_sizes = len(first) > 10 and pair == [str(len(labels) - 2), str(len(first) - 1)]
    if are_sizes or others.isdisjoint(_looks(pair[0]) | _looks(pair[-1])):
        raise header_or_tie(f"on {table.place(row)}")


def check_numbered_header(table: Table, row: int) -> None:
    """Refuse pandas' header 0,1. Ties that begin so are sorted, or number people as they come."""
    ends = [cells[:2] for cells in table.head[row : row + 2]]
    if " " in table.separators[row : row + 1]:
        return  # a plain edge list, and not what pandas writes
    if ends[1:] and ends[0] == ["0", "1"] and {"0", "1", "2"}.isdisjoint(ends[1]):
        raise header_or_tie(f"on {table.place(row)}")


def _looks(label: str) -> set[str | int]:
    """What the ids of one system share: all but their digits, an @, or a code's length."""
    is_code = re.fullmatch(r"[a-hA-H]|(?=.*\d).{6,}", label)
    return {"@" if "@" in label else re.sub(r"\d+", "0", label), len(label) if is_code else label}


def header_or_tie(which: str) -> InputError:
    """The complaint about a row that may be either."""
    return InputError(
        f"The row {which} may be a tie, or else a header or a title. Put '# ' before each title at "
        "the top, or delete it. If there is none, give --header or --no-header (header= in Python)."
    )


def is_title(table: Table, index: int) -> bool:
    """May this be a phrase about the table?"""
    row = table.head[index]
    filled = [cell for cell in row if cell]
    if len(filled) < 2 or filled[0][0] in "#%":
        return " " in filled[0] or filled[0][0] in "#%"
    is_spaced = " " in table.separators[index : index + 1]
    return is_spaced and (is_phrase(row) or table.separators[-1] in ",;|")


def is_header_like(table: Table, index: int) -> bool:
    """Is this row, which is passed over, no title, or else cut into cells as the next one is?"""
    both = slice(index, index + 2)
    is_like_next = len({*map(len, table.head[both])}) == 1 >= len({*table.separators[both]})
    return len(table.head[index]) > 1 and (is_like_next or not is_title(table, index))


def is_phrase(row: Sequence[str]) -> bool:
    """Is this line of spaces a remark or three words, and not a tie with weight or attributes?"""
    is_long = len(row) > 2 and not any(map(is_value, row[:3])) and row[2][:1] != "{"
    return is_long or row[0].startswith(("#", "%"))


def cells_at(row: Sequence[str], columns: Sequence[int]) -> list[str]:
    """The filled cells in some columns of a row."""
    return [row[column] for column in columns if column < len(row) and row[column]]
