"""Read a graph from a file."""

from __future__ import annotations

import os
from collections.abc import Sequence

from hushgraph.errors import InputError
from hushgraph.files.headers import vocabulary
from hushgraph.files.opening import FilePath, reading, suffix
from hushgraph.files.tables import read_table
from hushgraph.graph.assembling import Listing, Nodes, assemble, resolve_nodes
from hushgraph.graph.edgelists import read_edge_list
from hushgraph.graph.formats.detection import detect_format
from hushgraph.graph.formats.market import read_market
from hushgraph.graph.formats.metis import read_metis
from hushgraph.graph.formats.via_igraph import read_gml, read_pajek
from hushgraph.graph.formats.xml import read_xml
from hushgraph.graph.matrices import read_matrix
from hushgraph.graph.model import Graph
from hushgraph.graph.options import Options
from hushgraph.roster import Roster

_SHEET_TOPICS = vocabulary("edge tie link edgelist matrix")


def read_graph(
    path: FilePath,
    *,
    nodes: Nodes | None = None,
    label_column: str | int | None = None,
    columns: str | Sequence[str | int] | None = None,
    weight: str | int | None = None,
    node_key: str | None = None,
    format: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    drop_unknown: bool = False,
) -> Graph:
    """Read a graph from an edge list, a matrix or a graph format, gzipped or not.

    All rows that name a pair, in either direction, make one tie. Self-loops and rows of weight 0
    are dropped.

    Parameters
    ----------
    nodes
        Required. The public roster, as a path or an iterable of labels; or "public", which states
        that the file's own nodes may be known.
    label_column
        The column of a roster's file that holds the labels, by name or number, if not the first.
    columns
        The endpoints' two columns, by name or by number from 1: "from,to" or (2, 3).
    weight
        The column or attribute of weights, if it is not called "weight"; or "none".
    node_key
        What names a node in GML, GraphML, GEXF and Pajek: "id", "label" or another attribute. By
        default its label if all have distinct ones, else its id.
    format
        One of "edgelist", "matrix", "mtx", "metis", "pajek", "gml", "graphml" and "gexf". By
        default the content and the extension say.
    header
        Whether an edge list has a header. Needed only where that is ambiguous.
    sheet
        The workbook's sheet, if several are filled.
    drop_unknown
        Drop ties to people who are not on the roster, which are otherwise an error.
    """
    options = Options(columns, weight, header, node_key, format, sheet)
    return read_with_notes(path, nodes, options, drop_unknown, label_column)[0]


def read_with_notes(
    path: FilePath,
    nodes: Nodes | None,
    options: Options,
    drop_unknown: bool,
    label_column: str | int | None = None,
) -> tuple[Graph, dict[str, str | int]]:
    """Read a graph, and say how. The notes count rows, so they are not for publication."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"read_graph takes a path. For a {type(path).__name__}, use as_graph.")
    roster = resolve_nodes(nodes, label_column)
    with reading(path) as data:
        format = detect_format(data, suffix(path), options.format)
        if format in ("table", "edgelist", "matrix"):
            listing = _read_rows(data, format, options, roster)
        else:
            listing = _read_format(data, format, options)
        return assemble(listing, roster, drop_unknown), listing.notes


def _read_rows(data: bytes, format: str, options: Options, roster: Roster | None) -> Listing:
    options.refuse("a table", "node_key")
    table = read_table(data, known=roster or (), sheet=options.sheet, topics=_SHEET_TOPICS)
    if format == "matrix":
        options.refuse("a matrix", "columns", "weight")
    undecided = format == "table" and options.columns is None and options.weight is None
    if (undecided or format == "matrix") and (listing := read_matrix(table, format == "matrix")):
        return listing
    return read_edge_list(table, options, roster)


def _read_format(data: bytes, format: str, options: Options) -> Listing:
    options.refuse(f"the format {format}", "columns", "header", "sheet")
    if format in ("mtx", "metis"):
        options.refuse(f"the format {format}", "weight", "node_key")
        return read_market(data) if format == "mtx" else read_metis(data)
    read = {"gml": read_gml, "pajek": read_pajek}.get(format, read_xml)
    listing = read(data, options.weight, options.node_key)
    listing.notes = {"format": "GML" if format == "gml" else "Pajek"} | listing.notes
    return listing
