"""`core_numbers` and `densest_subgraph`."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from hushgraph.arrays import Bools, Ints
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.kernels.cores import peel
from hushgraph.kernels.sparse import neighbours
from hushgraph.mechanisms.cores.client import RankedBefore
from hushgraph.mechanisms.cores.server import local_cores, local_densest
from hushgraph.mechanisms.degrees.client import EarlierDegreesAmong
from hushgraph.mechanisms.local.protocol import Contacts, Reports
from hushgraph.mechanisms.local.simulation import simulated
from hushgraph.mechanisms.plans import Plan, Request
from hushgraph.mechanisms.releasing import Budget
from hushgraph.mechanisms.statistic import NAMES_PEOPLE, Statistic, with_shared_help
from hushgraph.privacy.guarantee import Amount, Model, ModelName
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.units import TIE, Protect
from hushgraph.results.nodes import NodeValues, Subgraph
from hushgraph.system.cluster import Cluster

Method = Literal["h-index", "levels"]


@with_shared_help
def core_numbers(
    graph: Graph,
    *,
    epsilon: Amount,
    protect: Protect = "tie",
    model: ModelName = "central",
    method: Method = "h-index",
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> NodeValues:
    """Estimate each node's core number.

    That is the largest k for which it lies in a subgraph of minimum degree k.

    Parameters
    ----------
    $graph $epsilon
    protect
        Only "tie". A value for each person can't also hide that person.
    $model
    method
        "h-index", or "levels" for the far less accurate baseline of Dhulipala et al. (2022).
    $cluster $ledger $insecure_seed

    Returns
    -------
    A `NodeValues`: ``values`` in the order of ``nodes``. They are denoised, so they lean toward
    what is common in the graph, and have no interval.

    Privacy
    -------
    Pure ``epsilon`` for any one tie. Each node reports its degree, and then the h-index of its
    neighbours' published values. A tie moves each report of its two ends by at most 1, and the
    rounds share ε. Both models run this protocol.

    References
    ----------
    Lü, Zhou, Zhang and Stanley, "The H-index of a Network Node and its Relation to Degree and
        Coreness" (2016).
    Dhulipala, Liu, Raskhodnikova, Shi, Shun and Yu, "Differential Privacy from Locally Adjustable
        Graph Algorithms" (2022).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 4), (4, 1), (1, 3), (4, 5)], nodes=range(1, 6))
    >>> hg.core_numbers(graph, epsilon=1000).values.tolist()
    [2, 2, 2, 2, 1]
    """
    return CORE_NUMBERS.release(**locals())


@with_shared_help
def densest_subgraph(
    graph: Graph,
    *,
    epsilon: Amount,
    protect: Protect = "tie",
    model: ModelName = "central",
    method: Method = "h-index",
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Subgraph:
    """Find a set of nodes with nearly the most ties for each node, and estimate that density.

    Parameters
    ----------
    $graph $epsilon
    protect
        Only "tie". A list of members can't also hide each of them.
    $model
    method
        "h-index", or "levels" for the far less accurate baseline of Dhulipala et al. (2022).
    $cluster $ledger $insecure_seed

    Returns
    -------
    A `Subgraph`: its ``nodes``, and their ``density`` as an unbiased `Estimate`.

    Privacy
    -------
    Pure ``epsilon`` for any one tie. Fixed shares of it rank the nodes by noisy h-indices, measure
    how dense each prefix of that ranking is, and count the ties of the chosen set afresh.

    References
    ----------
    Lü, Zhou, Zhang and Stanley, "The H-index of a Network Node and its Relation to Degree and
        Coreness" (2016).
    Dhulipala, Liu, Raskhodnikova, Shi, Shun and Yu, "Differential Privacy from Locally Adjustable
        Graph Algorithms" (2022).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 4), (4, 1), (1, 3), (4, 5)], nodes=range(1, 6))
    >>> hg.densest_subgraph(graph, epsilon=1000).nodes
    (1, 2, 3, 4)
    """
    return DENSEST_SUBGRAPH.release(**locals())


def exact_core_numbers(graph: Graph) -> Ints:
    """Each node's core number."""
    order, degrees = peel(*neighbours(graph.size, graph.low, graph.high))
    return np.maximum.accumulate(degrees)[np.argsort(order)]


def greedy_density(graph: Graph) -> float:
    """The most ties for each node that remain at any point while peeling by least degree."""
    _, degrees = peel(*neighbours(graph.size, graph.low, graph.high))
    return float(np.max(np.cumsum(degrees[::-1]) / np.arange(1, graph.size + 1), initial=0))


class _TrustedPrefixes(RankedBefore):
    """A trusted holder uses one ranking, so a tie is in one report."""

    @cached_property
    def noise(self) -> DiscreteLaplace:
        return TIE.sum_noise(self.epsilon)


class _TrustedTotal(EarlierDegreesAmong):
    """A trusted holder adds its noise once, to the sum."""

    def simulate(self, contacts: Contacts, broadcast: Bools, job: Job) -> Reports:
        total = self.count(contacts, broadcast, job.workers).sum()
        return {"degree": total + self.noise.sample(1, job.noise)}


def _plan_cores(model: Model, request: Request, method: Method = "h-index") -> Plan[NodeValues]:
    return simulated(local_cores(request.size, request.epsilon, method), model)


def _plan_local_densest(request: Request, method: Method = "h-index") -> Plan[Subgraph]:
    return simulated(local_densest(_checked_size(request), request.epsilon, method))


def _plan_central_densest(request: Request, method: Method = "h-index") -> Plan[Subgraph]:
    trusted = (_TrustedPrefixes, Fraction(1, 10)), _TrustedTotal
    protocol = local_densest(_checked_size(request), request.epsilon, method, *trusted)
    return simulated(protocol, Model.CENTRAL)


def _checked_size(request: Request) -> int:
    if not request.size and not request.private_nodes:
        raise InputError("The graph has no nodes, and so no subgraph. Check its roster.")
    return request.size


_VARIANTS: dict[str, dict[str, Any]] = {
    "central": {},
    "local": {"model": "local"},
    "levels": {"model": "local", "method": "levels"},
}
CORE_NUMBERS = Statistic(
    "core numbers",
    exact_core_numbers,
    {(TIE, model): partial(_plan_cores, model) for model in (Model.CENTRAL, Model.LOCAL)},
    NodeValues,
    _VARIANTS,
    NAMES_PEOPLE,
)
DENSEST_SUBGRAPH = Statistic(
    "densest subgraph",
    lambda graph: (graph, greedy_density(graph)),
    {(TIE, Model.CENTRAL): _plan_central_densest, (TIE, Model.LOCAL): _plan_local_densest},
    Subgraph,
    _VARIANTS,
    NAMES_PEOPLE,
)
