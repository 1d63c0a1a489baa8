"""`four_cycles`."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from hushgraph.central.four_cycles import noisy_four_cycles
from hushgraph.cluster.connecting import Cluster
from hushgraph.errors import InputError
from hushgraph.estimate import Estimate
from hushgraph.graph.model import Graph, check_graph
from hushgraph.kernels.bitmatrix import matrix_bytes
from hushgraph.local.estimators.four_cycles import estimate_from_bits, estimate_from_counts
from hushgraph.local.randomizers.cycle_counts import randomize_cycle_counts
from hushgraph.local.runs.one_round import collect_pairs, owned_ties
from hushgraph.memory import require_memory
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.guarantee import Amount, Guarantee, Model
from hushgraph.privacy.randomness import InsecureSeed, Randomness
from hushgraph.privacy.smooth import SmoothNoise
from hushgraph.privacy.spending import Budget
from hushgraph.statistics.publishing import check_rounds, publish

MAX_LOCAL_NODES = 65_536
# The least error is about n² in one round and 1,000·n in two, in the same unit at any ε up to 2.
_MOST_FOR_ONE_ROUND = 1000


def four_cycles(
    graph: Graph,
    *,
    epsilon: Amount,
    model: Model = "central",
    rounds: int | None = None,
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Estimate:
    """Count the cycles of four ties, with or without chords, privately and without bias.

    The arguments are those of `triangles`. The local model takes two ``rounds`` by default, but one
    for up to 1,000 nodes. Its time grows as n³, and it takes at most 65,536 nodes.

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 4), (4, 1), (1, 3), (4, 5)], nodes=range(1, 6))
    >>> round(hg.four_cycles(graph, epsilon=50, model="local").value)
    1
    """
    check_graph(graph)
    check_rounds(model, rounds)
    if model == "local" and graph.size > MAX_LOCAL_NODES:
        raise InputError(
            f"Local 4-cycles take at most {MAX_LOCAL_NODES:,} nodes, not {graph.size:,}, since "
            "their time grows as n³. Use the central model."
        )
    rounds = rounds or 1 + (graph.size > _MOST_FOR_ONE_ROUND)
    # The bits are held as reported and as full rows. Round 2 adds two sums a node for each task.
    run, copies = (_in_two_rounds, 11) if rounds == 2 else (_in_one_round, 3.3)
    if model == "local":
        require_memory(
            "A local count of 4-cycles",
            graph.size,
            lambda nodes: copies * matrix_bytes(nodes),
            "Use the central model.",
        )
    local = run if graph.size >= 4 else noisy_four_cycles  # which then reads no tie
    return publish(
        "4-cycles",
        graph,
        epsilon,
        model,
        cluster,
        ledger,
        insecure_seed,
        central=noisy_four_cycles,
        local=local,
    )


def _in_one_round(
    graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee
) -> Estimate:
    """Count the cycles in the pair bits.

    Privacy
    -------
    Pure ``epsilon``, all of it in `randomize_pairs`. The count and its error read only those bits.
    """
    response = RandomizedResponse.at(epsilon)
    noisy = collect_pairs(owned_ties(graph), response, source)
    return estimate_from_bits(noisy, response).estimate(privacy)


def _in_two_rounds(
    graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee
) -> Estimate:
    """Collect the pair bits, and then each node's count of the cycles in which it comes last.

    Privacy
    -------
    Pure ``epsilon``. Only its later endpoint reads a tie, once in each round, at fixed shares.
    """
    response, noise = RandomizedResponse.at(epsilon * 3 / 5), SmoothNoise(epsilon * 2 / 5)
    owned = owned_ties(graph)
    noisy = collect_pairs(owned, response, source)
    rows = noisy.full_rows(np.arange(graph.size))
    counts, unit = randomize_cycle_counts(owned, rows, response, noise, source.child("counts"))
    return estimate_from_counts(counts, unit, noise, noisy, response).estimate(privacy)
