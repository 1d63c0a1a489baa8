"""Tables with a row for each tie, or for each message and its recipients."""

from collections.abc import Sequence

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.errors import InputError
from hushgraph.files.numbers import attribute_weight, read_numbers
from hushgraph.files.table import Table
from hushgraph.graph.assembling import Listing
from hushgraph.graph.options import Options
from hushgraph.graph.spelling import check_unlisted_labels
from hushgraph.graph.tabular import column_doubts, row_doubts
from hushgraph.graph.tabular.header import names_columns
from hushgraph.graph.tabular.layout import Layout, find_layout
from hushgraph.graph.tabular.lead import check_first_tie, check_no_header, check_numbered_header
from hushgraph.graph.tabular.mentions import Mentions, read_mentions
from hushgraph.roster import Roster


def read_edge_list(table: Table, options: Options, roster: Roster | None) -> Listing:
    """List a table's ties. Once the layout is settled, each row is read by itself."""
    layout = find_layout(table, options, roster)
    start, count = layout.start, len(table) - layout.start
    row_doubts.check_spans(table, layout, roster)
    if count <= 0:
        row_doubts.check_top(table, layout, options, roster, ())
        nobody = np.empty(0, np.int32)
        return Listing([], nobody, nobody, notes={"format": table.kind})
    row_doubts.check_separators(table, layout)
    row_doubts.check_widths(table, layout, options)
    mentions = read_mentions(table, layout, options.split, roster)
    _check_content(table, layout, options, roster, mentions)
    labels, senders, recipients, rows, listed = mentions

    notes = _describe(table, layout)
    one_each = not listed and len(rows) == count
    lengths = np.ones(count, np.uint8) if one_each else np.bincount(rows, minlength=count)
    kept = (senders >= 0) & (lengths > 0)
    if not kept.all():
        notes["blank_ends"] = count - int(np.count_nonzero(kept))
    if options.window and layout.time is not None:
        inside, deciding = options.window.rows(table, layout.time, start, kept)
        if any(map(mentions.share_someone, deciding)):
            notes["date_order"] = "shown by one person's rows alone"
        notes["outside_window"] = _drop(kept, ~inside, "--since and --until")
    if options.max_recipients is not None:
        too_long = lengths > min(options.max_recipients, int(lengths.max()))
        notes["over_max_recipients"] = _drop(kept, too_long, "--max-recipients")
    weights = _read_weights(table, layout, options, kept)

    if not kept.all():
        rows, recipients = rows[kept[rows]], recipients[kept[rows]]
    first, lone = senders, []
    if not (one_each and kept.all()):
        first, weights = senders[rows], None if weights is None else weights[rows]
        lone = np.unique(senders[(senders >= 0) & (lengths == 0)]).tolist()
    if layout.konect == "bip":
        (labels, first, recipients), lone = _two_sides(labels, first, recipients), []
    listing = Listing(labels, first, recipients, weights)
    if options.directed:
        column_doubts.check_sender_first(layout, options)
        listing.undirected = column_doubts.is_undirected(table, layout)
    listing.rows, listing.lone = rows if listed else None, lone
    listing.place = lambda pair: table.place(start + int(rows[pair]))
    listing.ends, listing.notes = layout.ends, notes
    return listing


def _check_content(
    table: Table, layout: Layout, options: Options, roster: Roster | None, mentions: Mentions
) -> None:
    labels, senders, recipients, rows, listed = mentions
    if table.separator is not None:
        row_doubts.check_quotes(labels, roster)
    if not options.ends and not layout.konect:
        column_doubts.check_ends(table, layout)
        column_doubts.check_no_more_people(table, layout, labels, roster)
    row_doubts.check_top(table, layout, options, roster, labels)
    if roster is None:
        check_unlisted_labels(labels, senders, table.bare_na, options.split is not None)
    first = senders[rows] if listed or len(rows) < len(senders) else senders
    if first.min(initial=0) < 0:
        first, recipients = first[first >= 0], recipients[first >= 0]
    if not len(first) and (options.ends or not layout.names_its_ends or len(rows)):
        raise InputError("No row names two people. Name the ends' columns with --columns.")
    if options.header is None and not (layout.names or layout.konect):
        check_numbered_header(table, layout.start)
        if roster is None:
            check_first_tie(table, layout.start, labels, first, recipients)
    is_familiar = layout.names_its_ends or names_columns(layout.names)
    if options.header and roster is None and not is_familiar:
        check_no_header(table, layout.start, layout.ends, list(map(layout.name, layout.ends)))
    if layout.weight is None and options.weight is None and not layout.konect:
        column_doubts.check_no_flags(table, layout)
    if options.max_recipients is not None and len(rows) <= len(senders):
        column_doubts.check_whole_messages(table, layout, options.max_recipients)


def _drop(kept: Bools, unwanted: Bools, option: str) -> int:
    """Drop more rows, but not the last, and count them."""
    dropped = int(np.count_nonzero(kept & unwanted))
    kept &= ~unwanted
    if dropped and not kept.any():
        raise InputError(f"No row is left after {option}. Check that against the file.")
    return dropped


def _read_weights(table: Table, layout: Layout, options: Options, kept: Bools) -> Floats | None:
    if layout.weight is not None:
        return read_numbers(table, layout.weight, layout.start, kept)
    plain = options.weight is None and layout.ends == [0, 1] and table.width > 2
    if not plain or table.names is not None or not table.holds(2, layout.start, "{"):
        return None
    texts, (codes,) = table.encode([2], layout.start)
    return np.array(list(map(attribute_weight, texts)))[codes]


def _describe(table: Table, layout: Layout) -> dict[str, str | int]:
    header = "yes" if layout.names else "none"
    *others, last = map(layout.called, layout.ends)
    return {
        "format": f"{'KONECT' if layout.konect else 'edge list'} ({table.kind})",
        "header": header if layout.header is None else table.place(layout.header),
        "columns": f"{', '.join(others)} and {last}",
        "weight": "none" if layout.weight is None else layout.called(layout.weight),
        "rows": len(table) - layout.start,
    }


def _two_sides(labels: Sequence[str], first: Ints, second: Ints) -> tuple[list[str], Ints, Ints]:
    """Each side of a bipartite KONECT file counts from 1, so left 1 is not right 1."""
    left, first = np.unique(first, return_inverse=True)
    right, second = np.unique(second, return_inverse=True)
    sides = [f"L{labels[code]}" for code in left] + [f"R{labels[code]}" for code in right]
    return sides, first, second + len(left)
