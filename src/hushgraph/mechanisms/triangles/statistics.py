"""`triangles`."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import TypeVar

from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.kernels.bitmatrix import matrix_bytes
from hushgraph.kernels.triangles import count_triangles, most_common_neighbours
from hushgraph.mechanisms.local.pair_bits import require_room_for_pairs
from hushgraph.mechanisms.local.protocol import LocalProtocol
from hushgraph.mechanisms.local.simulation import checked_rounds, second_round_bytes, simulated
from hushgraph.mechanisms.person import plans as for_people
from hushgraph.mechanisms.plans import Plan, Request, central
from hushgraph.mechanisms.releasing import Budget
from hushgraph.mechanisms.smooth_counts import error_bar_share, release_count
from hushgraph.mechanisms.statistic import BY_ROUNDS, Statistic, with_shared_help
from hushgraph.mechanisms.triangles.client import TwoRoundParameters
from hushgraph.mechanisms.triangles.server import (
    default_rounds,
    one_round_triangles,
    two_round_triangles,
)
from hushgraph.privacy.guarantee import Amount, Model, ModelName
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.units import PERSON, TIE, Protect
from hushgraph.results.estimate import Estimate
from hushgraph.system.cluster import Cluster

Result = TypeVar("Result")

_SCRATCH_A_THREAD = 10 << 20


@with_shared_help
def triangles(
    graph: Graph,
    *,
    epsilon: Amount,
    protect: Protect = "tie",
    max_degree: int | None = None,
    model: ModelName = "central",
    rounds: int | None = None,
    max_download: int | None = None,
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Estimate:
    """Count the triangles of a graph, privately and without bias.

    A triangle is three nodes that are all tied to each other.

    Parameters
    ----------
    $graph $epsilon $protect $max_degree $model
    rounds
        In the local model, 1 or 2. By default the one with less error for this n and ε.
    $max_download $cluster $ledger $insecure_seed

    Returns
    -------
    An `Estimate`, with ``value``, ``std_error``, ``interval()`` and its guarantee, ``privacy``.

    Privacy
    -------
    Pure ``epsilon`` for any one tie. In the central model the noise is scaled to a smooth bound on
    the local sensitivity: the most neighbours that any two nodes share. In the local model each
    pair is reported once by randomized response, and in a second round each node adds noise of that
    smooth kind to the triangles that it closes.

    Or pure ``epsilon`` for any one person. The capped count is the largest total of shares of
    triangles in which nobody is over the cap. One person moves it by about the cap at most, and it
    gets Laplace noise for that. The sparse vector technique chooses the cap.

    References
    ----------
    Karwa, Raskhodnikova, Smith and Yaroslavtsev, "Private Analysis of Graph Structure" (2011).
    Eden, Liu, Raskhodnikova and Smith, "Triangle Counting with Local Edge Differential Privacy"
        (2023).
    Kasiviswanathan, Nissim, Raskhodnikova and Smith, "Analyzing Graphs with Node Differential
        Privacy" (2013).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> round(hg.triangles(graph, epsilon=50, model="local", rounds=1).value)
    1
    """
    return TRIANGLES.release(**locals())


def noisy_triangles(graph: Graph, epsilon: Fraction, job: Job) -> Estimate:
    """Release the count with noise fitted to L, the most neighbours that any two nodes share.

    Privacy
    -------
    Pure ``epsilon``. A tie changes the count by its endpoints' common neighbours, which are the
    same with it and without, so by at most either graph's L. It adds one common neighbour to a
    pair at most, so it changes L by at most 1. These are the conditions of `SmoothNoise`. The
    error bar comes from a noisy L, of sensitivity 1, bought with the rest of ε.

    Neither figure changes when a node without ties is added, so the nodes may be private.
    """
    size = graph.public_size
    if size is not None and size < 3:
        return Estimate(0.0, 0.0, job.privacy)
    bar_epsilon = epsilon * error_bar_share(size)
    bar_noise = TIE.sum_noise(bar_epsilon)
    count = count_triangles(graph.size, graph.low, graph.high, job.workers)
    bound = most_common_neighbours(graph.size, graph.low, graph.high, job.workers)
    noisy_bound = bound + int(bar_noise.sample(1, job.noise)[0])
    # The noisy bound is raised, since underestimating it hurts coverage the most.
    raised = min(max(noisy_bound, 0) + 0.7 * float(bar_noise.scale), (size or math.inf) - 2)
    return release_count(count, bound, raised, 1, epsilon - bar_epsilon, job)


def plan_local_triangles(
    request: Request, rounds: int | None = None, max_download: int | None = None
) -> Plan[Estimate]:
    """Choose the number of rounds, and refuse a noisy graph that would not fit in memory."""
    size, epsilon = request.size, request.epsilon
    usual = 2 if max_download is not None else default_rounds(size, epsilon)
    if checked_rounds(rounds, usual) == 2:
        return plan_two_rounds(two_round_triangles, TwoRoundParameters(size, epsilon, max_download))
    if max_download is not None:
        raise InputError("max_download applies to two local rounds only. Leave it out.")
    if not request.on_cluster:
        advice = "Count in two rounds, which then stores no pair bits, or use a cluster."
        require_room_for_pairs("Randomized response", size, 1.1, advice)
    return simulated(one_round_triangles(size, epsilon))


def plan_two_rounds(
    protocol_of: Callable[[TwoRoundParameters], LocalProtocol[Result]],
    parameters: TwoRoundParameters,
) -> Plan[Result]:
    """Plan a simulation, which may hold the bits as reported and again as full rows."""
    copies = 3.3 * parameters.has_tight_bounds
    if copies:
        require_room_for_pairs("Two rounds", parameters.size, copies, "Free some memory.")
    memory = partial(second_round_bytes, copies * matrix_bytes(parameters.size), _SCRATCH_A_THREAD)
    return simulated(protocol_of(parameters), memory=memory)


def exact_triangles(graph: Graph) -> int:
    """The true count."""
    return count_triangles(graph.size, graph.low, graph.high)


TRIANGLES = Statistic(
    "triangles",
    exact_triangles,
    {
        (TIE, Model.CENTRAL): central(noisy_triangles, hides_nodes=True),
        (TIE, Model.LOCAL): plan_local_triangles,
        (PERSON, Model.CENTRAL): for_people.plan_triangles,
    },
    variants=BY_ROUNDS,
)
