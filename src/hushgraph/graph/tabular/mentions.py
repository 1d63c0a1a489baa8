"""Whom each row of a table names."""

import re
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Bools, Ints
from hushgraph.errors import InputError
from hushgraph.files.lists import has_lists, split_cells
from hushgraph.files.opening import check_cells
from hushgraph.files.table import Table, encode
from hushgraph.graph.tabular.layout import Layout
from hushgraph.roster import Roster

_NOBODY = re.compile(r"(?i)undisclosed[- ]recipients?:? ?;?|\[\]|\{\}|character\(0\)")


class Mentions(NamedTuple):
    """People as indices among the labels."""

    labels: list[str]
    senders: Ints
    """One for each row, or −1 where the cell is blank."""
    recipients: Ints
    rows: Ints
    """Each recipient's row."""
    listed: bool
    """Whether a row may have several recipients."""

    def share_someone(self, marked: Bools) -> bool:
        """Whether one person is on all the marked rows, however their name is spelled there."""
        first = int(marked.argmax())
        people = {self.senders[first], *self.recipients[self.rows == first]} - {-1}
        spellings = np.array([label.strip().casefold() for label in self.labels] + [None], object)
        for person in people:
            is_same = spellings == spellings[person]
            has_them = is_same[self.senders]
            has_them[self.rows[is_same[self.recipients]]] = True
            if has_them[marked].all():
                return True
        return False


def read_mentions(
    table: Table, layout: Layout, split: str | None, roster: Roster | None
) -> Mentions:
    """Read the ends' columns, whose recipients are `split` at that text."""
    start, count = layout.start, len(table) - layout.start
    check_cells(count * len(layout.ends))
    rows = np.arange(count, dtype=np.int32)
    # A cell may end in the mark, without the space that follows it elsewhere.
    if split and split.strip() in (",", ";", "|"):
        split = split.strip()
    separators = dict.fromkeys(layout.ends[1:], split)
    # On a roster without addresses, the names around them are what may be members.
    addressed = roster is None or roster.has_addresses
    lists = [c for c in layout.ends if has_lists(table, c, start, separators.get(c), addressed)]
    if not lists and len(layout.ends) == 2:
        labels, (senders, recipients) = table.encode(layout.ends, start)
        return _without_blanks(Mentions(labels, senders, recipients, rows, False), layout, roster)
    texts: list[str] = []
    columns: list[tuple[Ints, Ints]] = []
    for column in layout.ends:
        if column in lists:
            known = roster.texts if roster else ()
            own, places, codes = split_cells(
                table, column, start, separators.get(column), known, addressed
            )
        else:
            (own, (codes,)), places = table.encode([column], start), rows
        columns.append((places, codes + len(texts)))
        texts += own
    labels, merged = encode(texts)
    (places, codes), *others = columns
    for row in places[1:][places[1:] == places[:-1]][:1].tolist():
        raise InputError(
            f"The sender on {table.place(start + row)} is several people. Name the sender's "
            "column first in --columns, and put a name that holds a comma in quotes."
        )
    senders = np.full(count, -1, np.int32)
    senders[places] = merged[codes]
    rows, codes = map(np.concatenate, zip(*others, strict=True))
    return _without_blanks(Mentions(labels, senders, merged[codes], rows, True), layout, roster)


def _without_blanks(found: Mentions, layout: Layout, roster: Roster | None) -> Mentions:
    """Take out the cells that name nobody, and the rows that repeat the header."""
    labels, senders, recipients, rows, listed = found
    blank = [labels.index("")] if "" in labels else []
    if any(map("".join(labels).__contains__, ["isclosed", "ISCLOSED", *"[{("])):
        blank += [index for index, label in enumerate(labels) if _NOBODY.fullmatch(label)]
    # Under pandas' names 0 and 1, a row that is the same is a tie.
    names = [x for x in map(layout.name, layout.ends) if x.strip("01") and x not in (roster or ())]
    if layout.start and len(names) == len(layout.ends) and all(name in labels for name in names):
        codes = list(map(labels.index, names))
        repeats = rows[(senders[rows] == codes[0]) & (recipients == codes[1])]
        senders[repeats] = recipients[np.isin(rows, repeats)] = -1
        blank += [code for code in codes if code not in senders and code not in recipients]
    if not blank and recipients.min(initial=0) >= 0:
        return found
    # The last place is that of −1.
    named = np.ones(len(labels) + 1, bool)
    named[[*blank, -1]] = False
    renumbered = np.where(named, np.cumsum(named, dtype=np.int32) - 1, np.int32(-1))
    labels, filled = np.array(labels, object)[named[:-1]].tolist(), named[recipients]
    senders, recipients = renumbered[senders], renumbered[recipients[filled]]
    return Mentions(labels, senders, recipients, rows[filled], listed)
