"""GraphML and GEXF, streamed through expat."""

from __future__ import annotations

from collections import defaultdict
from itertools import repeat
from typing import NoReturn
from xml.parsers import expat

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.opening import check_cells, damaged
from hushgraph.graph.assembling import Listing
from hushgraph.graph.formats.attributes import labelled_nodes, weigh
from hushgraph.graph.options import Options


def read_xml(data: bytes, options: Options) -> Listing:
    """Read either format: they differ only in how they write attributes."""
    document = _Document()
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = document.start, document.end
    parser.CharacterDataHandler = document.text.append
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declarations
    try:
        parser.Parse(data.lstrip(), True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        cause = f"line {parser.CurrentLineNumber} lacks {error}"
        raise damaged(document.kind, cause if isinstance(error, KeyError) else error) from None

    ids = document.ids
    index = {id: place for place, id in enumerate(ids)}
    if len(index) < len(ids):
        raise damaged(document.kind, "two nodes have the same id")
    try:
        ends = np.array([index[end] for end in document.ends], dtype=np.int32)
    except KeyError as error:
        raise damaged(document.kind, f"an edge ends at {error}, which is no node's id") from None
    # igraph writes its vertices' names under "name", beside ids such as n0.
    nodes, usual = document.attributes("node"), ("label", "name")
    listing = labelled_nodes(ids, nodes, options.node_key, ends[0::2], ends[1::2], usual)
    listing.notes = {"format": document.kind} | listing.notes
    return weigh(listing, document.attributes("edge"), options.weight)


def _refuse_declarations(*_: object) -> NoReturn:
    raise InputError(
        "The file declares XML entities or defaults, which can swell without limit. "
        "Remove its DOCTYPE, or export it again."
    )


class _Document:
    def __init__(self) -> None:
        self.kind = "XML"
        self.ids: list[str] = []
        self.ends: list[str] = []
        self.text: list[str] = []
        self.values: dict[str, dict[str, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
        """By "node" or "edge", then by the attribute's name, then by the element's number."""
        self._names: dict[tuple[str, str], str] = {}
        self._defaults: dict[tuple[str, str], str] = {}
        self._open: list[tuple[str, int]] = []
        self._owners = ["node"]
        self._name = ""
        self._graphs = 0

    def attributes(self, owner: str) -> dict[str, list[str | None]]:
        numbers = range(len(self.ids) if owner == "node" else len(self.ends) // 2)
        check_cells(len(numbers) * len(self.values[owner]))
        return {
            name: list(map(values.get, numbers, repeat(self._defaults.get((owner, name)))))
            for name, values in self.values[owner].items()
        }

    def start(self, tag: str, given: dict[str, str]) -> None:
        self.text.clear()
        tag = tag.rpartition(":")[2]
        if self.kind == "XML":
            self._begin(tag)
        elif tag == "edge":
            self._open.append((tag, len(self.ends) // 2))
            self.ends += given["source"], given["target"]
            if "weight" in given:
                self._set("weight", given["weight"])
        elif tag == "node":
            self._open.append((tag, len(self.ids)))
            self.ids.append(given["id"])
            if "label" in given:
                self._set("label", given["label"])
        elif tag in ("data", "attvalue") and self._open:
            key = given.get("key") or given.get("for") or given["id"]
            self._name = self._names.get((self._open[-1][0], key), key)
            if tag == "attvalue":
                self._set_over_time(self._name, given["value"], given)
        elif tag == "attributes":
            self._owners = [given.get("class", "node")]
        elif tag in ("key", "attribute"):
            if tag == "key":
                owner = given.get("for", "all")
                self._owners = ["node", "edge"] if owner == "all" else [owner]
            self._name = given.get("attr.name") or given.get("title") or given["id"]
            for owner in self._owners:
                self._names[owner, given["id"]] = self._name
        elif tag == "hyperedge":
            raise InputError("The file has hyperedges. Export it with one edge for each pair.")
        elif tag == "graph" and not self._open:
            self._graphs += 1
            if self._graphs > 1:
                raise InputError("The file holds several graphs. Save the one that you want alone.")

    def end(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag in ("node", "edge"):
            self._open.pop()
        elif tag == "data" and self._open and (text := "".join(self.text).strip()):
            self._set(self._name, text)
        elif tag == "NodeLabel" and self._open and (text := "".join(self.text).strip()):
            self.values["node"]["label"].setdefault(self._open[-1][1], text)
        elif tag == "default":
            for owner in self._owners:
                self._defaults[owner, self._name] = "".join(self.text).strip()
                self.values[owner].setdefault(self._name, {})
        self.text.clear()

    def _begin(self, root: str) -> None:
        if root not in ("graphml", "gexf"):
            raise InputError(f"The XML holds <{root}>, not a graph. Export GraphML or GEXF.")
        self.kind = "GraphML" if root == "graphml" else "GEXF"

    def _set(self, name: str, value: str) -> None:
        owner, number = self._open[-1]
        self.values[owner][name][number] = value

    def _set_over_time(self, name: str, value: str, given: dict[str, str]) -> None:
        """A weight that changes over time is the sum of its spells."""
        owner, number = self._open[-1]
        timed = given.keys() & {"start", "end", "timestamp"}
        if timed and owner == "edge" and name.casefold() == "weight":
            value = str(float(self.values[owner][name].get(number, 0)) + float(value))
        self._set(name, value)
