"""Refuse default columns that may hold no people or run backward, and others that may matter."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import BREAK, is_moment, is_number, words
from hushgraph.files.headers import (
    FACT,
    GROUP,
    NOMINEE,
    PERSON,
    RECIPIENT,
    SENDER,
    stem,
    vocabulary,
)
from hushgraph.files.numbers import FLAGS
from hushgraph.files.table import Table
from hushgraph.graph.options import Options
from hushgraph.graph.tabular.layout import Layout
from hushgraph.roster import Roster

_MOST_COLUMNS = 100
_NAME_THEM = "Give --columns the sender's column and then each column of recipients (columns=)."
_NO_RECIPIENTS = vocabulary("from sender reply return") | FACT - {"value", "values"}
_NO_TIES = vocabulary(
    "id index unnamed time t day wave round year attachment attached read flag flagged spam draft "
    "external internal reply urgent importance priority fraud gender sex male female directed"
)
_RECIPIENTS = NOMINEE | vocabulary("cc bcc copy attendee recipient")
_MARKS = GROUP | vocabulary("name email address number num age gender sex status location duration")
_TIES = vocabulary("value freq n count tie tied edge link linked connected")
_SNAP = re.compile(r"(?i)\W*undirected graph")


def check_ends(table: Table, layout: Layout) -> None:
    """Refuse ends that were taken by their place, if other columns look more like people."""
    start, (first, second, *_) = layout.start, layout.ends
    ticks = {cell for column in layout.ends[1:] for cell in table.sample(column, start, 100)}
    if layout.ends[2:] and ticks - {""} == {"0", "1"}:
        raise InputError(
            "The recipients' columns hold ticks. Save the table as a matrix, with labels."
        )
    if layout.names_its_ends:
        return
    if [name.lower() for name in layout.names[:2]] == ["id", "label"]:
        raise InputError(
            "The columns Id and Label list nodes, not ties. Give this file as --nodes, and the "
            "file of ties as the graph."
        )
    others = [c for c in _unused(table, layout)[:10] if not set(words(layout.name(c))) & FACT]
    others = [c for c in others if layout.name(c) or not layout.names]
    count = 20_000 if others else 100
    samples = {c: set(table.sample(c, start, count)) - {""} for c in (first, second, *others)}
    timed = [c for c, cells in samples.items() if 2 * sum(map(is_moment, cells)) > len(cells)]
    for column in {first, second}.intersection(timed):
        fix = _NAME_THEM + " Here that is --columns 2,3." * (column == 0 and table.width == 3)
        raise InputError(f"Column {layout.called(column)} holds dates or times. {fix}")
    check_overlap({c: cells for c, cells in samples.items() if c not in timed}, first, second)


def check_overlap(samples: Mapping[int, set[str]], first: int, second: int) -> None:
    """Refuse the default columns if two others share far more labels, as the ends of ties do."""

    def overlap(pair: tuple[int, int]) -> tuple[float, int]:
        shared = len(samples[pair[0]] & samples[pair[1]])
        return shared / max(len(samples[pair[0]] | samples[pair[1]]), 1), shared

    share, shared = overlap((first, second))
    for pair in combinations(sorted(samples), 2):
        other_share, other_shared = overlap(pair)
        # Small whole weights in a later column can equal ids by chance.
        by_chance = pair[0] == first and all(map(is_number, samples[pair[1]]))
        if other_share > max(0.15, 3 * share) and 2 * other_shared > shared and not by_chance:
            raise InputError(
                f"Columns {pair[0] + 1} and {pair[1] + 1} look more like the two ends of a tie "
                f"than columns {first + 1} and {second + 1}. {_NAME_THEM} If a row is one tie, "
                f"that may be --columns {pair[0] + 1},{pair[1] + 1}."
            )


def check_no_more_people(
    table: Table, layout: Layout, labels: Sequence[str], roster: Roster | None
) -> None:
    """Refuse unused columns that seem to hold more recipients."""
    unused = [c for c in _unused(table, layout) if not {*words(layout.name(c))} & _NO_RECIPIENTS]
    people = {*labels, *(roster.texts if roster else ())} if unused else set()
    found = [column for column in unused if _holds_people(table, layout, column, people)]
    if found:
        listed = ",".join(str(column + 1) for column in [*layout.ends, *found])
        example = f" To use them all, that is --columns {listed}." * (found[0] > max(layout.ends))
        raise InputError(
            f"Column {', '.join(map(layout.called, found[:9]))} seems to name people too, beside "
            f"{', '.join(map(layout.called, layout.ends[:9]))}. {_NAME_THEM}{example} If a row "
            "lists all of a person's contacts, give --format adjlist."
        )


def _holds_people(table: Table, layout: Layout, column: int, people: Collection[str]) -> bool:
    name, sample = layout.name(column), table.sample(column, layout.start, 2000)
    cells, said = list(filter(None, sample)), set(words(name))
    if not cells or (column == 0 and stem(name) in ("", "id")):
        return False
    is_sibling = stem(name) == stem(layout.name(layout.ends[1])) != ""
    if (is_sibling or (said & _RECIPIENTS and not said & _MARKS)) and -1 in _flags(cells, False):
        return True
    if not all(map(is_number, cells)):
        lists = ([cell, *map(str.strip, re.split(f"[,;|<>{BREAK}]", cell[:500]))] for cell in cells)
        return 2 * sum(any(x in people for x in pieces) for pieces in lists) >= len(cells)
    # Weights equal small ids by chance, but are seldom named, ragged or spread as people are.
    ragged = not name and "" in sample and {*cells} != {"1"}
    spread = len({*cells}) > max(15, min(len(people), len(cells)) / 2)
    spread &= cells != sorted(cells, key=len)
    by_chance = any(str(number) in people for number in range(10))
    if said & PERSON - {"id"} or ragged or spread or not by_chance:
        return all(cell in people for cell in cells)
    return not stem(name) and _are_nominations(table, layout, column, people)


def _are_nominations(table: Table, layout: Layout, column: int, people: Collection[str]) -> bool:
    """Has each sender one row, in which this column too names someone else, and not a weight?"""
    top = slice(layout.start, layout.start + 2000)
    senders, firsts, cells = (table.cells(c, top) for c in (*layout.ends[:2], column))
    named = [cell for cell in cells if cell in people]
    is_survey = len({*senders}) == len(senders) > 2 and 4 * len(named) >= 3 * len(cells)
    repeats = any(cell in ends for cell, *ends in zip(cells, senders, firsts, strict=True))
    return is_survey and not repeats and len({*named}) > max(1, len(named) / 3)


def check_no_flags(table: Table, layout: Layout) -> None:
    """Refuse an unused column of 0 and 1, or of counts with zeros, as when every pair is listed."""
    for column in _unused(table, layout):
        name = set(words(layout.name(column)))
        if column < len(layout.names) and (not name or name & _NO_TIES) and not name & _TIES:
            continue
        sample, counts = table.sample(column, layout.start, 200), bool(name and name <= _TIES)
        if not any(sample) or -1 in _flags(filter(None, sample), counts):
            continue
        cells = table.encode([column], layout.start)[0]
        # Under a name, a blank beside ticks says no.
        if _flags((cell or "0" for cell in cells if cell or name), counts) == {0, 1}:
            raise InputError(
                f"Column {layout.called(column)} may say whether a row is a tie, with 0 for none. "
                f"If so give --weight {column + 1}, and if not --weight none (weight= in Python)."
            )


def _flags(cells: Iterable[str], counts: bool) -> set[float]:
    """The cells' values as 0 and 1, with −1 for whatever is no flag."""
    return {FLAGS.get(x.lower(), 1 if counts and is_number(x) else -1) for x in cells}


def check_whole_messages(table: Table, layout: Layout, most: int) -> None:
    """Refuse a limit on recipients that a log with a row for each of them would escape."""
    for column in _unused(table, layout):
        is_id = stem(layout.name(column)) in ("message id", "msg id", "message trace id")
        if is_id and np.bincount(table.encode([column], layout.start)[1][0]).max() > most:
            raise InputError(
                "The log has a row for each recipient, so --max-recipients would drop nothing. "
                "Export one row for each message."
            )


def is_undirected(table: Table, layout: Layout) -> bool:
    """Does it say so, in a comment as KONECT and SNAP do, or in a column as Gephi does?

    That can stop a directed reading, but not turn one.
    """
    if layout.konect == "sym" or any(_SNAP.match(line) for _, line in table.comments):
        return True
    types = [at for at, name in enumerate(layout.names[: table.width]) if name.lower() == "type"]
    kinds = table.encode(types, layout.start)[0] if types else ()
    return any(kind.lower() in ("undirected", "mutual") for kind in kinds)


def check_sender_first(layout: Layout, options: Options) -> None:
    """Refuse default columns whose names suggest that they run the other way."""
    first, second = (set(words(layout.name(column))) for column in layout.ends[:2])
    is_turned = (first & RECIPIENT and not first & SENDER) or (
        second & SENDER and not second & RECIPIENT
    )
    if is_turned and not options.ends:
        raise InputError(
            f"Ties would run from column {layout.called(layout.ends[0])} to column "
            f"{layout.called(layout.ends[1])}, which may be the wrong way. Give the sender's "
            "column and then the recipient's, with --columns."
        )


def _unused(table: Table, layout: Layout) -> list[int]:
    used = {*layout.ends, layout.time, layout.weight}
    return [column for column in range(min(table.width, _MOST_COLUMNS)) if column not in used]
