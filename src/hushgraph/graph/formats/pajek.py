"""Pajek networks."""

from __future__ import annotations

import re

import numpy as np

from hushgraph.errors import InputError
from hushgraph.files.cells import is_number
from hushgraph.files.opening import damaged, decode
from hushgraph.graph.assembling import Listing
from hushgraph.graph.formats.attributes import labelled_nodes, unescaped
from hushgraph.graph.options import Options
from hushgraph.roster import check_node_count

_VERTEX = re.compile(r'(\d+)(?:\s+(?:"([^"]*)"|(\S+)))?')
_OF_TIES = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_AFTER_THE_NETWORK = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


def read_pajek(data: bytes, options: Options) -> Listing:
    """Read a network, with all its relations, or the only network of a project."""
    text = decode(data)
    if len(re.findall(r"(?im)^[ \t]*\*network\b", text)) > 1:
        raise InputError("The file holds several networks. Save the one that you want by itself.")
    section, names, ties, row, mirrored = "", [], [], 0, False
    sides: list[int] = []
    undirected = False
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        cells = line.split()
        if not cells or cells[0][0] == "%":
            continue
        try:
            if cells[0][0] == "*":
                section, row = cells[0].lower(), 0
                mirrored |= section in ("*matrix", "*edgeslist")
                if section in _AFTER_THE_NETWORK:
                    break
                if section == "*vertices" and not sides:
                    sides = list(map(int, cells[1:3]))
                    check_node_count(sides[0])
                    names = [""] * sides[0]
                elif section not in ("*network", *_OF_TIES):
                    raise ValueError
            elif section == "*vertices" and (vertex := _VERTEX.match(line.strip())):
                label = vertex[2] or vertex[3] or ""
                names[range(1, len(names) + 1).index(int(vertex[1]))] = unescaped(label)
            elif section == "*matrix":
                # In a network of two modes, the rows are one and the columns the other.
                row, left = row + 1, sum(sides[1:])
                entries = zip(range(left + 1, len(names) + 1), map(float, cells), strict=True)
                ties += [(row, column, value) for column, value in entries if value]
            else:
                undirected |= section.startswith("*edges")
                ties += _read_ties(section, [cell[:30] for cell in cells[cells[0].endswith(":") :]])
        except (ValueError, IndexError) as error:
            raise (
                error
                if isinstance(error, InputError)
                else damaged("Pajek", f"line {number} does not fit its section")
            ) from None
    ends, weights = np.split(np.array(ties, np.float64).reshape(-1, 3), [2], axis=1)
    if not sides or not ((ends >= 1) & (ends <= len(names))).all():
        raise damaged("Pajek", f"a tie's ends must be among the {len(names):,} of *Vertices")
    ids = list(map(str, range(1, len(names) + 1)))
    listing = labelled_nodes(
        ids, {"label": names}, options.node_key, *(ends.T.astype(np.int32) - 1)
    )
    if options.weight_column not in (None, "weight"):
        raise InputError("A Pajek tie has one value, called 'weight'. Give that, or none.")
    listing.weights = weights.ravel() if options.weight == options.weight_column else None
    listing.mirrored, listing.undirected = mirrored, undirected
    listing.notes |= {"format": "Pajek", "weight": "none" if listing.weights is None else "weight"}
    return listing


def _read_ties(section: str, cells: list[str]) -> list[tuple[int, int, float]]:
    if section in ("*arcslist", "*edgeslist"):
        return [(int(cells[0]), abs(int(other)), 1.0) for other in cells[1:]]
    if section not in _OF_TIES:
        raise ValueError
    weighted = len(cells) > 2 and is_number(cells[2])
    return [(int(cells[0]), int(cells[1]), float(cells[2]) if weighted else 1.0)]
