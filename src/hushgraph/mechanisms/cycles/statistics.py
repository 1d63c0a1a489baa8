"""`four_cycles`."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.graph.model import Graph
from hushgraph.kernels.bitmatrix import matrix_bytes
from hushgraph.kernels.four_cycles import count_four_cycles
from hushgraph.mechanisms.cycles.client import FULL_REACH_NODES
from hushgraph.mechanisms.cycles.server import one_round_cycles, two_round_cycles
from hushgraph.mechanisms.local.pair_bits import require_room_for_pairs
from hushgraph.mechanisms.local.simulation import checked_rounds, second_round_bytes, simulated
from hushgraph.mechanisms.plans import Plan, Request, central
from hushgraph.mechanisms.releasing import Budget
from hushgraph.mechanisms.smooth_counts import release_count
from hushgraph.mechanisms.statistic import BY_ROUNDS, Statistic, with_shared_help
from hushgraph.privacy.guarantee import Amount, Model, ModelName
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.units import TIE, Protect
from hushgraph.results.estimate import Estimate
from hushgraph.system.cluster import Cluster

# The least error is about n² in one round and 1,000·n in two, in the same unit at any ε up to 2.
_MOST_FOR_ONE_ROUND = 1000


@with_shared_help
def four_cycles(
    graph: Graph,
    *,
    epsilon: Amount,
    protect: Protect = "tie",
    model: ModelName = "central",
    rounds: int | None = None,
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Estimate:
    """Count the cycles of four ties, with or without chords, privately and without bias.

    Parameters
    ----------
    $graph $epsilon
    protect
        Only "tie". There is no capped count of 4-cycles.
    $model
    rounds
        In the local model, 1 or 2. By default 2, but 1 for up to 1,000 nodes. Either takes time
        that grows as n³, and at most 65,536 nodes.
    $cluster $ledger $insecure_seed

    Returns
    -------
    An `Estimate`, with ``value``, ``std_error``, ``interval()`` and its guarantee, ``privacy``.

    Privacy
    -------
    Pure ``epsilon`` for any one tie. In the central model the noise is scaled to a smooth bound on
    the local sensitivity, which counts paths of two ties. In the local model each pair is reported
    once by randomized response, and in a second round each node adds noise of that smooth kind to
    the cycles that it closes.

    References
    ----------
    Karwa, Raskhodnikova, Smith and Yaroslavtsev, "Private Analysis of Graph Structure" (2011).
    Eden, Liu, Raskhodnikova and Smith, "Triangle Counting with Local Edge Differential Privacy"
        (2023).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 4), (4, 1), (1, 3), (4, 5)], nodes=range(1, 6))
    >>> round(hg.four_cycles(graph, epsilon=50, model="local").value)
    1
    """
    return FOUR_CYCLES.release(**locals())


def noisy_four_cycles(graph: Graph, epsilon: Fraction, job: Job) -> Estimate:
    """Release the count with noise fitted to `path_bound`.

    Privacy
    -------
    Pure ``epsilon``. In units of n − 2, the count and `path_bound` meet the conditions of
    `SmoothNoise`. The error bar comes from a noisy bound, of sensitivity n − 2, at a fixed share.
    """
    if graph.size < 4:
        return Estimate(0.0, 0.0, job.privacy)
    unit, bar_epsilon = graph.size - 2, epsilon * Fraction(15, 100)
    bound, bar_noise = path_bound(graph), TIE.sum_noise(bar_epsilon, places=unit)
    noisy_bound = bound + int(bar_noise.sample(1, job.noise)[0])
    # The noisy bound is raised, since underestimating it hurts coverage the most.
    raised = min(max(noisy_bound, 0) + float(bar_noise.scale), unit * (unit + 1))
    count = exact_four_cycles(graph)
    return release_count(count, bound, raised, unit, epsilon - bar_epsilon, job)


def path_bound(graph: Graph) -> int:
    """The second highest number of 2-paths that start at one node. It is secret.

    A tie closes one cycle for each path of three ties between its endpoints, and those paths are
    the same with it and without. Each begins with a 2-path of its own from either endpoint, so in
    both graphs two nodes have at least so many. The count is thus at most m/4 times this bound.

    A new tie gives an endpoint one 2-path for each other neighbour of the other endpoint, so at
    most n − 2, and any other node at most 2. For n ≥ 4 the second highest thus moves by no more.
    """
    onward = graph.degrees - 1.0
    paths = np.bincount(graph.low, onward[graph.high], graph.size)
    paths += np.bincount(graph.high, onward[graph.low], graph.size)
    return int(np.partition(paths, -2)[-2])


def exact_four_cycles(graph: Graph) -> int:
    """The true count."""
    return count_four_cycles(graph.size, graph.low, graph.high)


def _plan_local(request: Request, rounds: int | None = None) -> Plan[Estimate]:
    in_two = checked_rounds(rounds, 1 + (request.size > _MOST_FOR_ONE_ROUND)) == 2
    protocol = (two_round_cycles if in_two else one_round_cycles)(request.size, request.epsilon)
    # The bits are held as reported and as full rows. Round 2 adds a third form, and its counts.
    kept = 8 * (FULL_REACH_NODES / max(request.size, FULL_REACH_NODES)) ** 2
    copies = 9 + kept if in_two else 3.3
    require_room_for_pairs(
        "A local count of 4-cycles", request.size, copies, "Use the central model."
    )
    pairs, scratch = copies * matrix_bytes(request.size), math.inf if in_two else 0
    return simulated(protocol, memory=partial(second_round_bytes, pairs, scratch))


FOUR_CYCLES = Statistic(
    "4-cycles",
    exact_four_cycles,
    {(TIE, Model.CENTRAL): central(noisy_four_cycles), (TIE, Model.LOCAL): _plan_local},
    variants=BY_ROUNDS,
)
