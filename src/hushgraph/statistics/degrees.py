"""`degrees`."""

from __future__ import annotations

import math
from fractions import Fraction

from hushgraph.cluster.connecting import Cluster
from hushgraph.graph.model import Graph
from hushgraph.local.randomizers.degrees import both_ends_noise, randomize_degrees
from hushgraph.privacy.guarantee import Amount, Guarantee, Model
from hushgraph.privacy.randomness import InsecureSeed, Randomness
from hushgraph.privacy.spending import Budget
from hushgraph.results.nodes import NodeValues
from hushgraph.statistics.publishing import publish


def degrees(
    graph: Graph,
    *,
    epsilon: Amount,
    model: Model = "central",
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> NodeValues:
    """Give each node's number of ties, privately and without bias, so a low one can be negative.

    The arguments are those of `triangles`. Both models give the same noise.

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> hg.degrees(graph, epsilon=100).values.tolist()
    [2, 2, 3, 1]
    """
    return publish(
        "degrees",
        graph,
        epsilon,
        model,
        cluster,
        ledger,
        insecure_seed,
        central=_noisy,
        local=_noisy,
    )


def _noisy(graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee) -> NodeValues:
    noise = both_ends_noise(epsilon)
    reports = randomize_degrees(graph.degrees, noise, source)
    return NodeValues("degree", graph.roster, reports, privacy, math.sqrt(noise.variance))
