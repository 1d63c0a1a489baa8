"""METIS: a line of sizes, then a line of neighbours for each node."""

from __future__ import annotations

import re

import numpy as np

from hushgraph.files.opening import damaged, decode, parsing
from hushgraph.graph.assembling import Listing
from hushgraph.roster import check_node_count

_SIZES = re.compile(r"\s*(\d{1,30})\s+(\d{1,30})(?:\s+([01]{1,3})(?:\s+(\d{1,9}))?)?\s*")


def read_metis(data: bytes) -> Listing:
    """Read a graph whose nodes count from 1, and hold it to the sizes that it states."""
    lines = [x for x in decode(data).lstrip().splitlines() if not x.lstrip().startswith("%")]
    while lines and not lines[0].strip():
        del lines[0]
    sizes = _SIZES.fullmatch(lines[0]) if lines else None
    if sizes is None:
        raise damaged("METIS", "it does not begin with the numbers of nodes and edges")
    size, edges = int(sizes[1]), int(sizes[2])
    check_node_count(size)
    has_size, has_node_weights, has_weights = map(int, (sizes[3] or "").zfill(3))
    lead = has_size + has_node_weights * int(sizes[4] or 1)
    # Editors trim the empty lines of the last nodes.
    if size > 2 * len(lines) + 100:
        raise damaged("METIS", f"it has too few lines for its {size:,} nodes")
    if any(map(str.strip, lines[size + 1 :])):
        raise damaged("METIS", f"it has more lines than its {size:,} nodes")
    rows = [line.split()[lead:] for line in lines[1 : size + 1]]
    step = 1 + has_weights
    counts = np.array(list(map(len, rows)), dtype=np.int64)
    with parsing("METIS"):
        numbers = np.array([cell for row in rows for cell in row], dtype=np.float64)
    if (counts % step).any():
        raise damaged("METIS", f"a neighbour of node {(counts % step).argmax() + 1} has no weight")
    first, second = np.repeat(np.arange(len(rows)), counts // step), numbers[::step] - 1
    if not ((second >= 0) & (second < size) & (second == np.rint(second))).all():
        raise damaged("METIS", f"a neighbour is not a number from 1 to {size:,}")
    # Each tie is listed at both ends. Writers differ on whether the total counts it twice.
    loops = int(np.count_nonzero(first == second))
    if len(first) not in (2 * edges, 2 * edges - loops, 2 * edges + loops, edges):
        raise damaged("METIS", f"its lines do not hold the {edges:,} edges that it states")
    weights = numbers[1::2] if has_weights else None
    labels = list(map(str, range(1, size + 1)))
    notes: dict[str, str | int] = {"format": "METIS"}
    ends = first, second.astype(np.int32)
    return Listing(labels, *ends, weights, mirrored=True, undirected=True, notes=notes)
