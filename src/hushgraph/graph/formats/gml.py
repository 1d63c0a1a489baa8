"""GML, which igraph parses."""

from __future__ import annotations

import re
import tempfile
import warnings
from itertools import chain
from typing import Any

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import is_number, plain, text_of
from hushgraph.files.opening import damaged, decode
from hushgraph.graph.assembling import Listing
from hushgraph.graph.formats.attributes import labelled_nodes, unescaped, weigh
from hushgraph.graph.options import Options

_MAX_DEPTH = 100
_FIELD = re.compile(r'"[^"]*"|#.*|\b([A-Za-z]\w*+)\s*("[^"]*"|[^\s\]["]+)')


def read_gml(data: bytes, options: Options) -> Listing:
    """Read GML, in which an edge's weight is its `weight` or else its numeric `value`."""
    text = decode(data)
    brackets = np.frombuffer(re.sub(r'"[^"]*"|#.*|[^][#"]+', "", text).encode(), np.uint8)
    if np.cumsum(np.where(brackets == ord("["), 1, -1)).max(initial=0) > _MAX_DEPTH:
        raise damaged("GML", f"its lists nest more than {_MAX_DEPTH} deep")
    numbers: dict[str, int] = {}

    def rewrite(field: re.Match[str]) -> str:
        if field[1] in ("id", "source", "target"):
            # Gephi writes ids as text, and igraph takes only small whole numbers.
            return f"{field[1]} {numbers.setdefault(field[2].strip(chr(34)), len(numbers))}"
        # igraph gives an attribute one type, by all its values, and long numbers lose digits.
        as_is = field[1] in (None, "directed") or field[2][0] in '"#'
        return field[0] if as_is else f'{field[1]} "{field[2]}"'

    graph = _parse(_FIELD.sub(rewrite, text))
    nodes = {x: [unescaped(text_of(v)) for v in graph.vs[x]] for x in graph.vs.attributes()}
    names = {str(number): unescaped(name) for name, number in numbers.items()}
    ids = nodes["id"] = [names.get(id, "") for id in nodes.get("id", [])]
    if len(ids) < graph.vcount() or "" in ids:
        raise damaged("GML", "a node has no id")
    edges = {x: [text_of(value) or None for value in graph.es[x]] for x in graph.es.attributes()}
    if options.weight is None and "value" in edges:
        edges["value"] = [x if x and is_number(x) else None for x in edges["value"]]
    listing = labelled_nodes(ids, nodes, options.node_key, *_ends(graph))
    listing.undirected = not graph.is_directed()
    listing.notes = {"format": "GML"} | listing.notes
    return weigh(listing, edges, options.weight, usual=("weight", "value"))


def from_igraph(graph: Any, options: Options) -> Listing:
    """List an igraph graph."""
    nodes = {name: graph.vs[name] for name in graph.vs.attributes()}
    # igraph fills in NaN for an edge that lacks the attribute.
    edges = {name: list(map(plain, graph.es[name])) for name in graph.es.attributes()}
    ids = range(graph.vcount())
    listing = labelled_nodes(ids, nodes, options.node_key, *_ends(graph), usual=["name"])
    listing.undirected = not graph.is_directed()
    return weigh(listing, edges, options.weight)


def _ends(graph: Any) -> tuple[Any, Any]:
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int32)
    return ends[0::2], ends[1::2]


def _parse(text: str) -> Any:
    try:
        import igraph
    except ImportError:
        raise InputError(
            "Reading GML needs the optional package igraph. Install hushgraph with its `formats` "
            "extra, or run `pip install igraph`."
        ) from None
    # igraph reads only real files. This one has no name, so the ties cannot be left behind.
    with tempfile.TemporaryFile() as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        file.write(text.encode())
        file.seek(0)
        try:
            return igraph.Graph.Read_GML(file)
        except (igraph.InternalError, NotImplementedError, OverflowError, MemoryError) as error:
            raise damaged("GML", re.sub(r"^Error at \S+ | -- .*", "", str(error))) from None
