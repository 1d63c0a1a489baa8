"""GML and Pajek, which igraph parses, and igraph's own graphs."""

from __future__ import annotations

import html
import re
import tempfile
import warnings
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import plain
from hushgraph.files.opening import damaged, decode
from hushgraph.graph.assembling import Listing
from hushgraph.graph.formats.attributes import edge_weights, find_weights, node_labels
from hushgraph.roster import check_node_count

_MAX_GML_DEPTH = 100


def from_igraph(
    graph: Any, ids: Sequence[Hashable], usual: str, weight: str | int | None, key: str | None
) -> Listing:
    """List an igraph graph. Its `usual` vertex attribute holds the labels, if it has any."""
    attributes = {name: graph.vs[name] for name in graph.vs.attributes()}
    labels, key = node_labels(ids, attributes, usual, key)
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int32)
    name = find_weights(graph.es.attributes(), weight, graph.ecount())
    # igraph fills in NaN for an edge that lacks the attribute.
    weights = edge_weights(list(map(plain, graph.es[name])), None) if name else None
    notes: dict[str, str | int] = {"node_key": key, "weight": name or "none"}
    return Listing(labels, ends[0::2], ends[1::2], weights, notes=notes)


def read_gml(data: bytes, weight: str | int | None, key: str | None) -> Listing:
    """Read GML, in which an edge's weight is its `weight` or else its `value`."""
    text = decode(data)
    brackets = np.frombuffer(re.sub(r'"[^"]*"|#.*|[^][#"]+', "", text).encode(), np.uint8)
    if np.cumsum(np.where(brackets == ord("["), 1, -1)).max(initial=0) > _MAX_GML_DEPTH:
        raise damaged("GML", f"its lists nest more than {_MAX_GML_DEPTH} deep")
    # Gephi writes ids as text, and igraph takes only small whole numbers: so ids go by number.
    numbers: dict[str, int] = {}

    def number(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        if match[1] == "label":
            # A label that is a long number would lose digits as a float.
            return f'label "{match[2]}"' if match[2][0] != '"' else match[0]
        return f"{match[1]} {numbers.setdefault(match[2].strip(chr(34)), len(numbers))}"

    pattern = r'"[^"]*"|#.*|\b(id|source|target|label)\b\s*("[^"]*"|[^\s\][]+)'
    graph = _parse("GML", re.sub(pattern, number, text))
    names = list(numbers)
    for attribute in graph.vs.attributes():
        graph.vs[attribute] = [_unescaped(value) for value in graph.vs[attribute]]
    ids = [plain(value) for value in graph.vs["id"]] if graph.vcount() and names else []
    if len(ids) < graph.vcount() or not set(ids) <= set(range(len(names))):
        raise damaged("GML", "a node has no id")
    if graph.vcount():
        graph.vs["id"] = ids = [html.unescape(names[int(str(id))]) for id in ids]
    if weight is None and {"value", "weight"} & set(graph.es.attributes()) == {"value"}:
        numeric = all(isinstance(value, float) for value in graph.es["value"])
        weight = "value" if numeric else None
    return _as_text(from_igraph(graph, ids, "label", weight, key))


def read_pajek(data: bytes, weight: str | int | None, key: str | None) -> Listing:
    """Read a Pajek network, or the only network of a Pajek project."""
    text = re.sub(r"\r\n?", "\n", decode(data))
    text = re.sub(r"(?m)^[ \t]*(%.*)?\n", "\n", text + "\n")
    if len(re.findall(r"(?im)^\s*\*network\b", text)) > 1:
        raise InputError("The file holds several networks. Save the one that you want by itself.")
    text = re.split(r"(?im)^[ \t]*\*(?:partition|vector|permutation|cluster|hierarchy)\b", text)[0]
    for size in re.findall(r"(?i)\*vertices\s+(\d{1,30})", text):
        check_node_count(int(size))
    graph = _parse("Pajek", re.sub(r"\n\n+", "\n", text).lstrip())
    for attribute in {"name", "id"}.intersection(graph.vs.attributes()):
        graph.vs["label"] = [_unescaped(name) for name in graph.vs[attribute]]
        del graph.vs[attribute]
    listing = _as_text(from_igraph(graph, range(1, graph.vcount() + 1), "label", weight, key))
    listing.mirrored = re.search(r"(?im)^\s*\*(matrix|edgeslist)", text) is not None
    return listing


def _parse(kind: str, text: str) -> Any:
    try:
        import igraph
    except ImportError:
        raise InputError(
            f"Reading {kind} needs the optional package igraph. Install hushgraph with its "
            "`formats` extra, or run `pip install igraph`."
        ) from None
    # igraph reads only real files. This one has no name, so the ties cannot be left behind.
    with tempfile.TemporaryFile() as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        file.write(text.encode())
        file.seek(0)
        try:
            return getattr(igraph.Graph, f"Read_{kind}")(file)
        except (igraph.InternalError, NotImplementedError, OverflowError, MemoryError) as error:
            raise damaged(kind, re.sub(r"^Error at \S+ | -- .*", "", str(error))) from None


def _unescaped(value: object) -> object:
    if not isinstance(value, str):
        return value
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), value)


def _as_text(listing: Listing) -> Listing:
    listing.labels = list(map(str, listing.labels))
    return listing
