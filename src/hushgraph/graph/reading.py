"""Read a graph from a file."""

from __future__ import annotations

from collections.abc import Sequence

from hushgraph.files.opening import FilePath, reading
from hushgraph.files.tables import read_table
from hushgraph.graph.assembling import Nodes, assemble, resolve_nodes
from hushgraph.graph.columns import Options
from hushgraph.graph.edgelists import read_edge_list
from hushgraph.graph.model import Graph


def read_graph(
    path: FilePath,
    *,
    nodes: Nodes | None = None,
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
    columns
        The endpoints' two columns, by name or by number from 1: "from,to" or (2, 3).
    weight
        The column or attribute of weights, if it is not called "weight".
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
    options = Options(columns, weight, header)
    return read_with_notes(path, nodes, options, node_key, format, sheet, drop_unknown)[0]


def read_with_notes(
    path: FilePath,
    nodes: Nodes | None,
    options: Options,
    node_key: str | None,
    format: str | None,
    sheet: str | None,
    drop_unknown: bool,
) -> tuple[Graph, dict[str, str | int]]:
    """Read a graph, and say how. The notes count rows, so they are not for publication."""
    roster = resolve_nodes(nodes)
    with reading(path) as data:
        listing = read_edge_list(read_table(data, sheet=sheet), options, roster)
        return assemble(listing, roster, drop_unknown), listing.notes
