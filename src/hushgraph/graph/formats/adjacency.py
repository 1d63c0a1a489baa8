"""Adjacency lists and Cytoscape's SIF: a person, and then any number of others."""

from __future__ import annotations

import re

from hushgraph.files.cells import BREAK
from hushgraph.files.opening import damaged, is_binary_table
from hushgraph.files.table import RowTable, Table
from hushgraph.files.tables import read_table
from hushgraph.files.text import OWN, separator_of, without_comments
from hushgraph.graph.assembling import Listing
from hushgraph.graph.options import Options
from hushgraph.graph.tabular.edgelists import read_edge_list
from hushgraph.graph.tabular.header import find_header, names_people
from hushgraph.graph.tabular.layout import Layout
from hushgraph.graph.tabular.lead import header_or_tie
from hushgraph.graph.tabular.row_doubts import check_separators
from hushgraph.roster import Roster

# As in "ada: bo, cy", the first person may be set off by a colon.
_COLON = re.compile(rb"(?<![^\r\n])([^\r\n:,;|\t]++):(?=\s|\Z)[ \t]*([^\r\n]*)")


def read_adjacency(data: bytes, format: str, options: Options, roster: Roster | None) -> Listing:
    """List the ties from each row's first cell to the others. SIF has the kind of tie between."""
    is_sif, known = format == "sif", roster or ()
    if not (is_sif or is_binary_table(data)):
        data = _COLON.sub(_with_tabs, without_comments(data, known))
    table = read_table(data, choose=lambda _: OWN, known=known, sheet=options.sheet)
    header = find_header(table.head, table.separators, options, known)
    if header is not None and (header or not (options.header or names_people(table.head[0]))):
        raise header_or_tie(f"on {table.place(header)}")
    start = int(header is not None)
    for row in table.indented:
        raise damaged(format, f"the first cell on {table.place(row)} is blank")
    check_separators(table, Layout(start, ends=list(range(min(table.width, 3)))))
    for row, _ in table.spans:
        raise damaged(format, f"a quote opens on {table.place(row)} and does not close there")
    rows = table.rows(slice(start, None))
    for index in (index for index, row in enumerate(rows, start) if is_sif and len(row) == 2):
        raise damaged("SIF", f"{table.place(index)} lacks the kind of tie, or its other end")
    listing = read_edge_list(_as_log(table, rows, start, 1 + is_sif), options, roster)
    # An adjacency list may name a tie at both of its ends.
    listing.mirrored = not is_sif
    kind = "SIF" if is_sif else "adjacency list"
    listing.notes = {"format": f"{kind} ({table.kind})", "rows": len(rows)}
    return listing


def _as_log(table: Table, rows: list[list[str]], start: int, others: int) -> Table:
    log = RowTable((row[0], BREAK.join(row[others:])) for row in rows)
    log.width, log.names, log.place = 2, ["from", "to"], lambda row: table.place(start + row)
    return log


def _with_tabs(line: re.Match[bytes]) -> bytes:
    separator = separator_of(line[2].decode(errors="replace")).encode()
    return line[1] + b"\t" + line[2].replace(separator, b"\t")
