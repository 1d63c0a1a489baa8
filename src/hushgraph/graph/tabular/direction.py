"""What a table says of its ties' direction. It can stop a directed reading, but not turn one."""

from __future__ import annotations

import re

from hushgraph.errors import InputError
from hushgraph.files.cells import words
from hushgraph.files.headers import RECIPIENT, SENDER
from hushgraph.files.table import Table
from hushgraph.graph.options import Options
from hushgraph.graph.tabular.layout import Layout

_SNAP = re.compile(r"(?i)\W*undirected graph")


def is_undirected(table: Table, layout: Layout) -> bool:
    """Does it say so, in a comment as KONECT and SNAP do, or in a column as Gephi does?"""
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
