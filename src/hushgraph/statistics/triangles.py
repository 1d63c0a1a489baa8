"""`triangles`."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial

from hushgraph.central.triangles import noisy_triangles
from hushgraph.cluster.connecting import Cluster
from hushgraph.cluster.one_round import RedrawnGraph
from hushgraph.estimate import Estimate
from hushgraph.graph.model import Graph, check_graph
from hushgraph.local.estimators import one_round
from hushgraph.local.plan import TwoRoundPlan
from hushgraph.local.rounds import default_rounds
from hushgraph.local.runs.one_round import (
    collect_pairs,
    noisy_band,
    owned_ties,
    require_room_for_pairs,
)
from hushgraph.local.runs.two_rounds import require_room_for_rows, run_two_rounds
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.guarantee import Amount, Guarantee, Model, exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed, Randomness
from hushgraph.privacy.spending import Budget
from hushgraph.statistics.publishing import check_rounds, publish
from hushgraph.tasks import remote_workers


def triangles(
    graph: Graph,
    *,
    epsilon: Amount,
    model: Model = "central",
    rounds: int | None = None,
    max_download: int | None = None,
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Estimate:
    """Count the triangles of a graph, privately and without bias.

    Parameters
    ----------
    graph
        From `read_graph` or `as_graph`.
    epsilon
        The pure privacy loss of any one tie, over all that is sent or published.
    model
        "central" if the caller may see the graph. "local" runs, in this process, the protocol in
        which each node adds its own noise.
    rounds
        In the local model, 1 or 2. By default the one with less error for this n and ε.
    max_download
        In two rounds, the most bytes that a node may read. Less traffic means more error.
    cluster
        A Dask client, or a scheduler's address, to run on. Its workers see true ties.
    ledger
        A budget to charge.
    insecure_seed
        Repeatable noise, for experiments. It voids the guarantee.

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> round(hg.triangles(graph, epsilon=50, model="local", rounds=1).value)
    1
    """
    check_graph(graph, private_nodes=model == "central")
    check_rounds(model, rounds, max_download)
    plan = TwoRoundPlan(graph.size, exact_epsilon(epsilon), max_download)  # refuses a bad bound
    rounds = rounds or (2 if max_download else default_rounds(graph.size, plan.epsilon))
    if model == "local":
        require_room(graph.size, rounds, cluster)
    local = in_one_round if rounds == 1 else partial(in_two_rounds, max_download=max_download)
    return publish(
        "triangles",
        graph,
        epsilon,
        model,
        cluster,
        ledger,
        insecure_seed,
        central=noisy_triangles,
        local=local,
        private_nodes=True,
    )


def require_room(size: int, rounds: int, cluster: Cluster) -> None:
    """Refuse a local count whose noisy graph would not fit in this process."""
    if rounds == 1 and cluster is None:
        require_room_for_pairs(size)
    if rounds == 2:
        require_room_for_rows(size)


def in_one_round(
    graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee
) -> Estimate:
    """Count the triangles in everyone's randomized responses."""
    response = RandomizedResponse.at(epsilon)
    noisy: one_round.NoisyCounts
    if workers := remote_workers.get():
        draw = partial(noisy_band, owned_ties(graph), response, source)
        noisy = RedrawnGraph(graph.size, draw, workers.threads)
    else:
        noisy = collect_pairs(owned_ties(graph), response, source)
    variance = one_round.estimate_variance(noisy, response)
    return Estimate(one_round.estimate_triangles(noisy, response), math.sqrt(variance), privacy)


def in_two_rounds(
    graph: Graph,
    epsilon: Fraction,
    source: Randomness,
    privacy: Guarantee,
    max_download: int | None = None,
) -> Estimate:
    """Run the protocol of `local.plan`."""
    plan = TwoRoundPlan(graph.size, epsilon, max_download)
    value, variance = run_two_rounds(owned_ties(graph), plan, source).estimate()
    return Estimate(value, math.sqrt(variance), privacy)
