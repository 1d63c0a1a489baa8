"""`exponential`: draw one whole graph, the likelier the nearer its cuts are to the true ones."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.cuts.request import CutRequest, Draft, Drawing
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.samplers import select
from hushgraph.results.releases.synthetic import GraphRelease

MAX_NODES = 7


def plan_exponential(request: CutRequest) -> Drawing:
    """Draw a graph on the roster with probability ∝ exp(−ε·(its largest cut error)/2).

    Privacy
    -------
    Pure ε, by `select`. The candidates are all graphs on the roster. One tie moves each true cut by
    1 at most, and so each candidate's largest error too.
    """
    if request.size > MAX_NODES:
        raise InputError(
            f"The method 'exponential' tries every graph, so it takes up to {MAX_NODES} nodes, "
            f"not {request.size:,}. Use 'auto'."
        )

    def draw(graph: Graph, job: Job) -> Draft:
        chosen = select(-largest_errors(graph), request.epsilon, job.noise)
        pairs = chosen >> np.arange(graph.size * (graph.size - 1) // 2) & 1
        return Draft(GraphRelease, {}, {"pairs": pairs.astype(np.int8)})

    candidates = 1 << request.size * (request.size - 1) // 2
    return Drawing(draw, lambda _: (0, 48 * candidates), lambda *_: None)  # it compiles nothing


def largest_errors(graph: Graph) -> Ints:
    """Each candidate's largest cut error. Bit i(i − 1)/2 + j of its index is the pair i > j."""
    high, low = np.tril_indices(graph.size, -1)
    candidates = np.arange(1 << len(low), dtype=np.uint32)
    errors = np.zeros(len(candidates), dtype=np.int8)
    for side in range(1, 1 << graph.size - 1):
        crossing = int((((side >> low ^ side >> high) & 1) << np.arange(len(low))).sum())
        true = int(((side >> graph.low ^ side >> graph.high) & 1).sum())
        cuts = np.bitwise_count(candidates & np.uint32(crossing)).view(np.int8)
        np.maximum(errors, np.abs(cuts - true), out=errors)
    return errors
