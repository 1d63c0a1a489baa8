"""A made-up graph with a given size, mean degree and clustering."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph

MAX_TIES = 50_000_000
MAX_NODES = 10_000_000
_DEGREE_SPREAD = 0.9  # the deviation of log degree; social graphs have about 1


def lookalike(nodes: int, mean_degree: float, clustering: float, *, seed: int = 0) -> Graph:
    """Generate a social graph with skewed degrees, whose transitivity is near ``clustering``."""
    return lookalike_with_circles(nodes, mean_degree, clustering, seed=seed)[0]


def lookalike_with_circles(
    nodes: int, mean_degree: float, clustering: float, *, seed: int
) -> tuple[Graph, Ints]:
    """Generate a look-alike, and give each node's circle.

    People of like degree form circles, as in the BTER model of Seshadhri, Kolda and Pinar (2012).
    A pair in a circle is tied with probability ∛clustering, and all other ties fall at random.
    """
    if not 3 <= nodes <= MAX_NODES:
        raise InputError(f"A look-alike has from 3 to {MAX_NODES:,} nodes, not {nodes}.")
    if not 0 < mean_degree <= (most := min((nodes - 1) / 2, 2 * MAX_TIES / nodes)):
        raise InputError(f"On {nodes:,} nodes the mean degree must be above 0, up to {most:g}.")
    if not 0 <= clustering <= 1:
        raise InputError(f"The clustering must lie between 0 and 1, not {clustering}.")
    generator = np.random.default_rng(seed)
    degrees = _skewed_degrees(nodes, mean_degree, generator)
    starts = [0]
    while starts[-1] < nodes:
        starts.append(min(starts[-1] + 1 + round(degrees[starts[-1]]), nodes))
    sizes = np.diff(starts)
    density = clustering ** (1 / 3)

    pairs = []
    for size in np.unique(sizes):
        offsets = np.array(starts[:-1])[sizes == size]
        inside = (np.array(np.triu_indices(size, 1))[:, :, None] + offsets).reshape(2, -1)
        pairs.append(inside[:, generator.random(inside.shape[1]) < density])
    spare = np.maximum(degrees - density * np.repeat(sizes - 1, sizes), 1e-9)
    missing = max(round(nodes * mean_degree / 2) - sum(part.shape[1] for part in pairs), 0)
    ends = np.repeat(np.arange(nodes), generator.multinomial(2 * missing, spare / spare.sum()))
    pairs.append(generator.permutation(ends).reshape(2, missing))

    labels = generator.permutation(nodes)
    circles = np.empty(nodes, dtype=np.int64)
    circles[labels] = np.repeat(np.arange(len(sizes)), sizes)
    return Graph.from_pairs(nodes, *labels[np.hstack(pairs)]), circles


def _skewed_degrees(nodes: int, mean: float, generator: np.random.Generator) -> Floats:
    degrees = np.sort(generator.lognormal(0, _DEGREE_SPREAD, nodes))
    # Larger hubs would repeat their random ties, and lose them.
    cap = max(np.sqrt(nodes * mean), 1.5 * mean)
    for _ in range(10):
        degrees = np.minimum(degrees * mean / degrees.mean(), cap)
    return degrees
