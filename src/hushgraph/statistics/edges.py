"""`edges`."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from hushgraph.central.degrees import noisy_edges
from hushgraph.cluster.connecting import Cluster
from hushgraph.estimate import Estimate
from hushgraph.graph.model import Graph
from hushgraph.local.estimators.degrees import estimate_edges
from hushgraph.local.randomizers.degrees import randomize_degrees
from hushgraph.privacy.guarantee import Amount, Guarantee, Model
from hushgraph.privacy.randomness import InsecureSeed, Randomness
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.spending import Budget
from hushgraph.statistics.publishing import check_rounds, publish


def edges(
    graph: Graph,
    *,
    epsilon: Amount,
    model: Model = "central",
    rounds: int | None = None,
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Estimate:
    """Count the ties, privately and without bias.

    The arguments are those of `triangles`. One local round is enough, so a second goes unused.

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> hg.edges(graph, epsilon=50).value
    4.0
    """
    check_rounds(model, rounds)
    return publish(
        "edges",
        graph,
        epsilon,
        model,
        cluster,
        ledger,
        insecure_seed,
        central=noisy_edges,
        local=_locally,
        private_nodes=True,
    )


def _locally(graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee) -> Estimate:
    """Each node reports how many of its neighbours come before it on the roster.

    Privacy
    -------
    Pure ``epsilon``: one endpoint alone counts a tie. Which one follows from comparing their two
    labels, so no choice of roster makes both count it.
    """
    noise = DiscreteLaplace(1 / epsilon)
    reports = randomize_degrees(np.bincount(graph.high, minlength=graph.size), noise, source)
    return estimate_edges(reports, noise, ends=1).estimate(privacy)
