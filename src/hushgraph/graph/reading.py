"""Read a graph from a file."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from hushgraph.errors import InputError
from hushgraph.files.headers import vocabulary
from hushgraph.files.labels import OWN_ROSTER, Groups
from hushgraph.files.opening import FilePath, reading, suffix
from hushgraph.files.tables import read_table
from hushgraph.files.times import Moment
from hushgraph.graph.assembling import Listing, Nodes, assemble, resolve_nodes
from hushgraph.graph.formats.adjacency import read_adjacency
from hushgraph.graph.formats.detection import detect_format
from hushgraph.graph.formats.gml import read_gml
from hushgraph.graph.formats.market import read_market
from hushgraph.graph.formats.metis import read_metis
from hushgraph.graph.formats.pajek import read_pajek
from hushgraph.graph.formats.xml import read_xml
from hushgraph.graph.matrices import read_matrix
from hushgraph.graph.model import Graph
from hushgraph.graph.options import TABLE_OPTIONS, Options
from hushgraph.graph.tabular.edgelists import read_edge_list
from hushgraph.graph.tabular.header import header_separator
from hushgraph.roster import Roster

_SHEET_TOPICS = vocabulary("edge tie link edgelist matrix")


def read_graph(
    path: FilePath,
    *,
    nodes: Nodes | None = None,
    label_column: str | int | None = None,
    columns: str | Sequence[str | int] | None = None,
    split: str | None = None,
    weight: str | int | None = None,
    min_weight: float | None = None,
    time_column: str | int | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    max_recipients: int | None = None,
    directed: bool = False,
    drop_unknown: bool = False,
    node_key: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
) -> Graph:
    """Read a graph from an edge list, a log, a matrix or a graph format, gzipped or not.

    All rows that name a pair, in either direction, make one tie. Self-loops, rows of weight 0 and
    rows with a blank end are dropped. Columns are given by name, or by number from 1.

    Parameters
    ----------
    path
        The file.
    nodes
        Required. The public roster, as a path or an iterable of labels; or "private", which allows
        only counts that do not depend on the list of nodes; or "public", which states that the
        file's own nodes may be known.
    label_column
        The column of a roster's file that holds the labels, if not the first.
    columns
        The sender's column and then the recipients': "From,To,Cc" or (2, 3).
    split
        What stands between two recipients in one cell. Lists of e-mail addresses need none.
    weight
        The column or attribute of weights, if it is not called "weight"; or "none".
    min_weight
        Keep only the pairs with at least this many rows, or this much weight.
    time_column, since, until
        Keep only the rows from `since` up to, but not including, `until`. Each bound is an ISO
        date, with or without a time, or a Unix time.
    max_recipients
        Drop the rows that list more recipients than this. That number then counts as public.
    directed
        Keep who names whom, for `group_table` and `report`. `min_weight` then applies to each
        direction. All else still sees one tie for each pair.
    drop_unknown
        Drop ties to people who are not on the roster, which are otherwise an error.
    node_key
        What names a node in GML, GraphML, GEXF and Pajek: "id", "label" or another attribute. By
        default its label if all have distinct ones, else its id.
    format
        One of "edgelist", "matrix", "adjlist", "sif", "mtx", "metis", "pajek", "gml", "graphml"
        and "gexf". By default the file's opening and its extension say.
    encoding
        The encoding of the file and of the roster's file, such as "cp1252", if it is not UTF-8. A
        byte order mark overrides it.
    header
        Whether an edge list has a header. Needed only where that is ambiguous.
    sheet
        The workbook's sheet, if several are filled.

    Returns
    -------
    A `Graph`, for `triangles`, `group_table` and the rest. It holds the true ties, so keep it
    secret.

    Privacy
    -------
    A row may stop a reading, but never steer one. If two files with one header differ in one row
    and both are accepted, their graphs differ only in that row's pairs.

    References
    ----------
    docs/inputs.md lists every format, and what is refused.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import hushgraph as hg
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := pathlib.Path(folder, "ties.csv")).write_text("from,to\\nann,bo\\n")
    ...     hg.read_graph(path, nodes=["ann", "bo", "cy"]).nodes
    ('ann', 'bo', 'cy')
    """
    options = {name: value for name, value in locals().items() if name not in ("path", "nodes")}
    return read_with_notes(path, nodes, Options(**options))[0]


def read_with_notes(
    path: FilePath, nodes: Nodes | None, options: Options
) -> tuple[Graph, dict[str, str | int]]:
    """Read a graph, and say how. The notes count rows, so they are not for publication."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"read_graph takes a path. For a {type(path).__name__}, use as_graph.")
    roster, source = resolve_nodes(nodes, options)
    with reading(path, options.encoding) as data:
        listing = _read(data, detect_format(data, suffix(path), options.format), options, roster)
        # Only a matrix has a row for each person, with or without ties.
        if roster and "matrix" not in str(listing.notes.get("format")):
            _check_own_roster(path, nodes.path if isinstance(nodes, Groups) else nodes)
        return assemble(listing, roster, source, options), listing.notes


def _check_own_roster(ties: FilePath, roster: object) -> None:
    with suppress(OSError):
        if isinstance(roster, str | os.PathLike) and filecmp.cmp(ties, roster, shallow=False):
            raise InputError(OWN_ROSTER)


def _read(data: bytes, format: str, options: Options, roster: Roster | None) -> Listing:
    if format in ("table", "edgelist", "matrix"):
        return _read_rows(data, format, options, roster)
    if format in ("adjlist", "sif"):
        options.allow(f"the format {format}", "split", "header", "sheet")
        return read_adjacency(data, format, options, roster)
    if format in ("mtx", "metis"):
        options.allow(f"the format {format}")
        return read_market(data) if format == "mtx" else read_metis(data)
    options.allow(f"the format {format}", "weight", "node_key")
    return {"gml": read_gml, "pajek": read_pajek}.get(format, read_xml)(data, options)


def _read_rows(data: bytes, format: str, options: Options, roster: Roster | None) -> Listing:
    allowed = () if format == "matrix" else TABLE_OPTIONS
    options.allow("a matrix" if format == "matrix" else "a table", "header", "sheet", *allowed)
    choose = partial(header_separator, options=options, known=roster or ())
    table = read_table(
        data, choose=choose, known=roster or (), sheet=options.sheet, topics=_SHEET_TOPICS
    )
    may_be_matrix = format != "edgelist" and not options.given(*TABLE_OPTIONS)
    matrix = read_matrix(table, stated=format == "matrix") if may_be_matrix else None
    return matrix or read_edge_list(table, options, roster)
