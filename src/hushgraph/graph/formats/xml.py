"""GraphML and GEXF, which expat parses."""

from __future__ import annotations

from collections import defaultdict
from itertools import repeat
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import is_number
from hushgraph.files.opening import check_cells, damaged, parsing
from hushgraph.graph.assembling import Listing
from hushgraph.graph.formats.attributes import labelled_nodes, weigh
from hushgraph.graph.options import Options

_KINDS = {"graphml": "GraphML", "gexf": "GEXF"}
_Values = dict[str, dict[int, str]]
"""By an attribute's key, and then by the number of its node or edge."""


def read_xml(data: bytes, options: Options) -> Listing:
    """Read either format: they differ only in how they write attributes."""
    tree, ids, ends = TreeBuilder(), list[str](), list[str]()
    values: dict[str, _Values] = {"node": defaultdict(dict), "edge": defaultdict(dict)}
    are_directed: set[bool | None] = set()  # None for an edge that leaves it to the graph

    def end(tag: str) -> None:
        element = tree.end(tag.rpartition(":")[2])
        if element.tag in values:
            listed, names = (ids, ["id"]) if element.tag == "node" else (ends, ["source", "target"])
            for key, value in _own_values(element).items():
                values[element.tag][key][len(listed) // len(names)] = value
            listed.extend(map(element.attrib.__getitem__, names))
            if element.tag == "edge":
                stated = element.get("directed") or element.get("type")
                are_directed.add(stated in ("true", "1", "directed") if stated else None)
            element.clear()  # Kept whole, the tree would take ten times the file's size.

    # Unlike ElementTree's parser, this takes the undeclared prefixes that some programs write.
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, given: tree.start(tag.rpartition(":")[2], given)
    parser.EndElementHandler, parser.CharacterDataHandler = end, tree.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declarations
    with parsing("XML"):
        try:
            parser.Parse(data.lstrip(), True)
        except KeyError as error:
            raise ValueError(f"line {parser.CurrentLineNumber} lacks {error}") from None
    root = tree.close()
    if (kind := _KINDS.get(root.tag)) is None:
        raise InputError(f"The XML holds <{root.tag}>, not a graph. Export GraphML or GEXF.")
    if root.findall(".//hyperedge"):
        raise InputError("The file has hyperedges. Export it with one edge for each pair.")
    if root.findall("graph")[1:]:
        raise InputError("The file holds several graphs. Save the one that you want alone.")
    index = {id: place for place, id in enumerate(ids)}
    if len(index) < len(ids):
        raise damaged(kind, "two nodes have the same id")
    for id in (id for id in ends if id not in index):
        raise damaged(kind, f"an edge ends at {id!r}, which is no node's id")
    first, second = np.array([index[id] for id in ends], np.int32).reshape(-1, 2).T
    nodes = _by_name(root, "node", values["node"], len(ids))
    # igraph writes its vertices' names under "name", beside ids such as n0.
    listing = labelled_nodes(ids, nodes, options.node_key, first, second, ("label", "name"))
    defaults = {x.get("edgedefault") or x.get("defaultedgetype") for x in root.iter("graph")}
    listing.undirected = False in are_directed or (
        None in are_directed and defaults != {"directed"}
    )
    listing.notes = {"format": kind} | listing.notes
    return weigh(listing, _by_name(root, "edge", values["edge"], len(first)), options.weight)


def _refuse_declarations(*_: object) -> NoReturn:
    raise InputError(
        "The file declares XML entities or defaults, which can swell without limit. "
        "Remove its DOCTYPE, or export it again."
    )


def _own_values(element: Element) -> dict[str, str]:
    """A node's or an edge's attributes. A weight that changes over time is its spells' sum."""
    key = "label" if element.tag == "node" else "weight"
    found = {key: element.attrib[key]} if key in element.attrib else {}
    for child in element.iter():
        if child.tag == "attvalue":
            key, value = child.get("for") or child.attrib["id"], child.attrib["value"]
            timed = element.tag == "edge" and child.attrib.keys() & {"start", "end", "timestamp"}
            is_spell = timed and is_number(value) and is_number(found.get(key, ""))
            found[key] = str(float(found[key]) + float(value)) if is_spell else value
        elif child.tag in ("data", "NodeLabel") and (text := (child.text or "").strip()):
            found.setdefault(child.get("key", "label"), text)
    return found


def _by_name(root: Element, owner: str, values: _Values, count: int) -> dict[str, list[str | None]]:
    """Each attribute's values, under the name and with the default that its key declares."""
    keys = [key for key in root.iter("key") if key.get("for", "all") in (owner, "all")]
    keys += [key for x in root.iter("attributes") if x.get("class", "node") == owner for key in x]
    names = {key.get("id", ""): key.get("attr.name") or key.get("title") for key in keys}
    defaults = {x.get("id", ""): y.strip() for x in keys if (y := x.findtext("default"))}
    check_cells(count * len(values | defaults))
    found: dict[str, list[str | None]] = {names[x] or x: [y] * count for x, y in defaults.items()}
    # Keys of different types may share a name. Which one wins must not follow from other edges.
    for key in sorted(values, key=lambda key: (key in names, key)):
        name = names.get(key) or key
        found[name] = list(map(values[key].get, range(count), found.get(name) or repeat(None)))
    return found
