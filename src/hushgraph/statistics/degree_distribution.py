"""`degree_distribution`."""

from __future__ import annotations

from fractions import Fraction

from hushgraph.central.degrees import noisy_distribution
from hushgraph.cluster.connecting import Cluster
from hushgraph.graph.model import Graph
from hushgraph.local.estimators.distribution import estimate_distribution
from hushgraph.local.randomizers.degrees import both_ends_noise, randomize_degrees
from hushgraph.privacy.guarantee import Amount, Guarantee, Model
from hushgraph.privacy.randomness import InsecureSeed, Randomness
from hushgraph.privacy.spending import Budget
from hushgraph.results.distribution import DegreeDistribution
from hushgraph.statistics.publishing import publish


def degree_distribution(
    graph: Graph,
    *,
    epsilon: Amount,
    model: Model = "central",
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> DegreeDistribution:
    """Count the nodes of each degree, privately. The arguments are those of `triangles`.

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> hg.degree_distribution(graph, epsilon=100).values.tolist()
    [0, 1, 2, 1]
    """
    return publish(
        "degree distribution",
        graph,
        epsilon,
        model,
        cluster,
        ledger,
        insecure_seed,
        central=noisy_distribution,
        local=_locally,
    )


def _locally(
    graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee
) -> DegreeDistribution:
    noise = both_ends_noise(epsilon)
    reports = randomize_degrees(graph.degrees, noise, source)
    return estimate_distribution(reports, noise, graph.size, privacy)
