"""`triangles`."""

from __future__ import annotations

import math

from hushgraph.errors import InputError
from hushgraph.estimate import Estimate
from hushgraph.graph.model import Graph
from hushgraph.local.estimators.one_round import estimate_triangles, estimate_variance
from hushgraph.local.one_round import collect_pairs, owned_ties, require_room_for_pairs
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.guarantee import Amount, Model, exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.spending import Budget, spend


def triangles(
    graph: Graph,
    *,
    epsilon: Amount,
    model: Model = "local",
    rounds: int = 1,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Estimate:
    """Count the triangles of a graph, privately and without bias."""
    exact = exact_epsilon(epsilon)
    if (model, rounds) != ("local", 1):
        raise InputError("Triangles are counted with model='local' and rounds=1.")
    require_room_for_pairs(graph.size)
    privacy, source = spend(
        "triangles",
        epsilon=exact,
        model=model,
        nodes=graph.node_source,
        ledger=ledger,
        insecure_seed=insecure_seed,
    )
    response = RandomizedResponse.at(exact)
    noisy = collect_pairs(owned_ties(graph), response, source)
    variance = estimate_variance(noisy, response)
    return Estimate(estimate_triangles(noisy, response), math.sqrt(variance), privacy)
