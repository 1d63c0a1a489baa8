"""Write a synthetic graph as CSV, GraphML or GEXF."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import IO, Protocol
from xml.sax.saxutils import escape

from hushgraph.arrays import Floats
from hushgraph.errors import InputError
from hushgraph.mechanisms.synthetic.figures import Ties
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.system.writing import spreadsheet_text

_TIES_AT_ONCE = 1 << 16
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_XML_ESCAPES = {'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


class Drawn(Protocol):
    """What a file says of a synthetic graph."""

    @property
    def nodes(self) -> Sequence[Hashable]: ...
    @property
    def groups(self) -> dict[Hashable, Hashable] | None: ...
    @property
    def ties(self) -> Ties: ...
    @property
    def weights(self) -> Floats | None: ...
    @property
    def privacy(self) -> Guarantee: ...


Writer = Callable[[Drawn, IO[bytes]], None]


def writers(path: Path) -> dict[Path, Writer]:
    """The files that saving under a name makes, each with what writes it."""
    match path.suffix.lower():
        case ".graphml":
            return {path: _graphml}
        case ".gexf":
            return {path: _gexf}
        case ".csv":
            return {path: _ties_csv, path.with_suffix(f".nodes{path.suffix}"): _nodes_csv}
    raise InputError(f"{path} must end in .graphml, .gexf or .csv, which chooses its format.")


def most_bytes(nodes: int, ties: int, longest_label: int, longest_group: int) -> int:
    """No less than the files of one graph take, if its texts have at most those escaped bytes."""
    return (
        1000 + nodes * (100 + 2 * longest_label + longest_group) + ties * (85 + 2 * longest_label)
    )


def escaped_bytes(texts: Iterable[object]) -> int:
    """The most that any of the texts takes in a file."""
    return max((len(_xml(text).encode()) + 3 for text in texts), default=0)


def about(privacy: Guarantee) -> dict[str, bool | float | str]:
    """The attributes by which a graph says that it is synthetic, and what it cost."""
    description = f"A synthetic graph made by hushgraph. No tie is a fact about anyone. {privacy}."
    return {"synthetic": True, "epsilon": privacy.epsilon, "description": description}


def _ties_csv(graph: Drawn, file: IO[bytes]) -> None:
    weighted = graph.weights is not None
    _write(file, ["source,target" + ",weight" * weighted + "\r\n"])
    _write_ties(graph, file, list(map(_cell, graph.nodes)), "{0},{1}" + ",{2}" * weighted + "\r\n")


def _nodes_csv(graph: Drawn, file: IO[bytes]) -> None:
    if (groups := graph.groups) is None:
        _write(file, ["id\r\n", *(f"{_cell(node)}\r\n" for node in graph.nodes)])
    else:
        rows = (f"{_cell(node)},{_cell(groups.get(node, ''))}\r\n" for node in graph.nodes)
        _write(file, ["id,group\r\n", *rows])


def _graphml(graph: Drawn, file: IO[bytes]) -> None:
    facts, weighted = about(graph.privacy), graph.weights is not None
    keys = [("synthetic", "graph", "boolean"), ("epsilon", "graph", "double")]
    keys += [("description", "graph", "string")]
    keys += [("group", "node", "string")] * (graph.groups is not None)
    keys += [("weight", "edge", "double")] * weighted
    head = [
        '<?xml version="1.0" encoding="UTF-8"?>\n',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n',
        *(
            f'<key id="{n}" for="{of}" attr.name="{n}" attr.type="{kind}"/>\n'
            for n, of, kind in keys
        ),
        '<graph edgedefault="undirected">\n',
        '<data key="synthetic">true</data>\n',
        *(
            f'<data key="{name}">{_xml(facts[name])}</data>\n'
            for name in ("epsilon", "description")
        ),
    ]
    _write(file, head)
    labels = _write_nodes(graph, file, '<node id="{0}">{1}</node>\n', '<data key="group">{}</data>')
    ending = '><data key="weight">{2}</data></edge>\n' if weighted else "/>\n"
    _write_ties(graph, file, labels, '<edge source="{0}" target="{1}"' + ending)
    _write(file, ["</graph>\n</graphml>\n"])


def _gexf(graph: Drawn, file: IO[bytes]) -> None:
    attribute = '<attribute id="group" title="group" type="string"/>'
    head = [
        '<?xml version="1.0" encoding="UTF-8"?>\n',
        '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n',
        "<meta><creator>hushgraph</creator><keywords>synthetic</keywords>",
        f"<description>{_xml(about(graph.privacy)['description'])}</description></meta>\n",
        '<graph mode="static" defaultedgetype="undirected">\n',
        f'<attributes class="node">{attribute}</attributes>\n' * (graph.groups is not None),
        "<nodes>\n",
    ]
    _write(file, head)
    group = '<attvalues><attvalue for="group" value="{}"/></attvalues>'
    labels = _write_nodes(graph, file, '<node id="{0}" label="{0}">{1}</node>\n', group)
    _write(file, ["</nodes>\n<edges>\n"])
    weight = ' weight="{2}"' * (graph.weights is not None)
    _write_ties(graph, file, labels, '<edge id="{3}" source="{0}" target="{1}"' + weight + "/>\n")
    _write(file, ["</edges>\n</graph>\n</gexf>\n"])


def _write_nodes(graph: Drawn, file: IO[bytes], line: str, group: str) -> list[str]:
    """Write the nodes as XML, and give their escaped labels."""
    labels, groups = list(map(_xml, graph.nodes)), graph.groups or {}
    inner = (group.format(_xml(groups[node])) if node in groups else "" for node in graph.nodes)
    _write(file, map(line.format, labels, inner))
    return labels


def _write_ties(graph: Drawn, file: IO[bytes], labels: list[str], line: str) -> None:
    """Fill in a line for each tie, with its two ends, its weight and its number."""
    for start in range(0, len(graph.ties.low), _TIES_AT_ONCE):
        part = slice(start, start + _TIES_AT_ONCE)
        ends = [map(labels.__getitem__, side[part].tolist()) for side in graph.ties[1:]]
        numbers = range(start, part.stop)
        weights: Iterable[object] = numbers
        if graph.weights is not None:
            weights = map("{:.12g}".format, graph.weights[part].tolist())
        _write(file, map(line.format, *ends, weights, numbers))


def _write(file: IO[bytes], texts: Iterable[str]) -> None:
    file.write("".join(texts).encode(errors="backslashreplace"))


def _xml(value: object) -> str:
    """Escape text. XML has no way to write most control characters, so they are spelled out."""
    return escape(_NOT_XML.sub(lambda found: ascii(found[0])[1:-1], str(value)), _XML_ESCAPES)


def _cell(value: object) -> str:
    text = spreadsheet_text(str(value))
    return '"' + text.replace('"', '""') + '"' if re.search('[,"\r\n]', text) else text
