"""Titles and unfamiliar headers, at the top of a table whose ends are in columns 1 and 2.

Privacy
-------
With a roster, a row that is passed over names nobody on it, and so would be no tie anywhere else.

Without one, up to `_MOST` rows of words are passed over if all that follows are ids, three or more.
One more row, or the rows of one pair, can add two words or take away two ids. So `check_lead`
refuses every other table that has a row of words, a row of ids and at most 2·`_MOST` + 2 words.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.files.cells import is_number, is_value, words
from hushgraph.files.headers import shared_stem
from hushgraph.files.table import Table
from hushgraph.graph.options import Options
from hushgraph.roster import Roster

_MOST = 5


def count_lead(table: Table, options: Options, roster: Roster | None) -> int:
    """How many rows at the top are titles, and then perhaps one header."""
    rows, is_word = _top_ends(table, options), _word_test(table, options)

    def may_lead(ends: list[str]) -> bool:
        if roster is None:
            return all(map(is_word, ends))
        wordy = ends == ["0", "1"] or not any(map(is_value, ends))
        return wordy and not any(end in roster for end in ends)

    titles = lead = _count_phrases(table, rows)
    while lead == titles < min(len(rows), _MOST) and may_lead(rows[lead]):
        titles, lead = titles + is_title(table, lead), lead + 1
    below = _people(rows[lead:])
    if roster is not None or (len(below) > 2 and not any(map(is_word, below))):
        return lead
    # A lone phrase is no tie in any case.
    return next((i for i in range(_count_phrases(table, rows), titles) if len(rows[i]) > 1), titles)


def _count_phrases(table: Table, rows: list[list[str]]) -> int:
    """The lines of words above a table of commas. Among its rows, their spaces would be refused."""
    marked = next((i for i, mark in enumerate(table.separators[: _MOST + 1]) if mark in ",;|"), 0)
    above, below = table.separators[:marked], table.separators[marked : len(rows)]
    return (
        marked if "\t" not in above and " " not in below and len(_people(rows[marked:])) > 2 else 0
    )


def _people(rows: list[list[str]]) -> set[str]:
    """Whom the ties name, unless one row could have named them all."""
    ties = {tuple(ends) for ends in rows if len(ends) > 1}
    return {label for ends in ties for label in ends} if len(ties) > 1 else set()


def check_lead(
    table: Table, start: int, options: Options, labels: Sequence[str], first: Ints, second: Ints
) -> None:
    """Without a roster, refuse a top that is neither clearly a header nor clearly ties."""
    is_word, few = _word_test(table, options), (_MOST + 1) * len(first_columns(options))
    rows = _top_ends(table, options)
    passed_over = any(ends[1:] for ends in rows[_count_phrases(table, rows) : start])
    if not passed_over and _is_unlike_the_rest(labels, first, second):
        raise header_or_tie(table, start)
    if sum(map(is_word, labels[:200])) > few and not passed_over:
        return
    if is_word is not is_number and "".join(labels).isdecimal():
        return
    wordy = np.array(list(map(is_word, labels)), bool)
    if passed_over and wordy.any():
        raise header_or_tie(table, start - 1)
    both, neither = wordy[first] & wordy[second], ~(wordy[first] | wordy[second])
    if wordy.sum() <= few and both.any() and neither.any():
        ends = [labels[side[both.argmax()]] for side in (first, second)]
        raise header_or_tie(table, None, f"of {ends[0][:40]!r} and {ends[1][:40]!r}")


def header_or_tie(table: Table, row: int | None, named: str = "") -> InputError:
    """The complaint about a row that may be either."""
    return InputError(
        f"The row {named if row is None else f'on {table.place(row)}'} may be a tie, or else a "
        "header or a note. Give --header or --no-header (header= in Python), or delete it."
    )


def is_title(table: Table, index: int) -> bool:
    """May this be a phrase about the table?"""
    row = table.head[index]
    filled = [cell for cell in row if cell]
    if len(filled) < 2 or filled[0][0] in "#%":
        return " " in filled[0] or filled[0][0] in "#%"
    spaced = " " in table.separators[index : index + 1]
    return spaced and len(row) > 2 and not any(map(is_value, row[:3])) and row[2][:1] != "{"


def first_columns(options: Options) -> list[int]:
    """The ends' columns in a table without a header."""
    return [max(int(choice) - 1, 0) for choice in options.ends if choice.isdecimal()] or [0, 1]


def cells_at(row: Sequence[str], columns: Sequence[int]) -> list[str]:
    """The filled cells in some columns of a row."""
    return [row[column] for column in columns if column < len(row) and row[column]]


def _top_ends(table: Table, options: Options) -> list[list[str]]:
    return [cells_at(row, first_columns(options)) for row in table.head]


def _word_test(table: Table, options: Options) -> Callable[[str], bool]:
    """Tell a header's words from ids: node1 or pandas' 0 from names, or any word from values."""
    rows = _top_ends(table, options)
    for ends in (ends[:2] for ends in rows if len(ends) > 1):
        if shared := shared_stem(*ends):
            return lambda label: (
                sum(word in shared for word in words(label)) == len(words(label)) - 1 > 0
            )
        if ends in (["u", "v"], ["i", "j"]):
            return lambda label: len(label) == 1 and label.isalpha()
        if ends == ["0", "1"] and any(row and not any(map(is_number, row)) for row in rows[1:]):
            return is_number
    return lambda label: not is_value(label)


def _is_unlike_the_rest(labels: Sequence[str], first: Ints, second: Ints) -> bool:
    """Do the first row's two labels appear nowhere else, where that is a surprise?"""
    ends, rest = [*first[:1], *second[:1]], len(first) - 1
    if not ends or any(end in first[1:] or end in second[1:] for end in ends):
        return False
    pair = [labels[end] for end in ends]
    if any(map(is_value, pair)):
        # A first line may state the numbers of nodes and ties.
        return rest >= 10 and pair == [str(len(labels) - 2), str(rest)]
    shapes = {re.sub(r"\d+", "0", label) for label in pair}
    alike = any(re.sub(r"\d+", "0", x) in shapes for x in labels[:200] if x not in pair)
    hashes = all(re.fullmatch(r"[\da-fA-F-]{8,}", label) for label in pair)
    return len(labels) - 2 < 1.5 * rest and not alike and not hashes
