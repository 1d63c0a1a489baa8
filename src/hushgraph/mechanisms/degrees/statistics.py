"""`edges`, `stars`, `degrees` and `degree_distribution`."""

from __future__ import annotations

import math
from functools import partial
from numbers import Integral
from operator import attrgetter

import numpy as np

from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.degrees.central import noisy_distribution, noisy_edges, noisy_stars
from hushgraph.mechanisms.degrees.server import (
    edges_by_later_end,
    local_degrees,
    local_distribution,
    local_stars,
)
from hushgraph.mechanisms.local.simulation import checked_rounds, simulated
from hushgraph.mechanisms.plans import Plan, Request, central
from hushgraph.mechanisms.releasing import Budget
from hushgraph.mechanisms.statistic import NAMES_PEOPLE, Statistic, with_shared_help
from hushgraph.privacy.guarantee import Amount, Model, ModelName
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.units import PERSON, TIE, Protect
from hushgraph.results.distribution import DegreeDistribution
from hushgraph.results.estimate import Estimate
from hushgraph.results.nodes import NodeValues
from hushgraph.system.cluster import Cluster

MAX_K = 8


@with_shared_help
def edges(
    graph: Graph,
    *,
    epsilon: Amount,
    protect: Protect = "tie",
    max_degree: int | None = None,
    model: ModelName = "central",
    rounds: int | None = None,
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Estimate:
    """Count the ties, privately and without bias.

    Parameters
    ----------
    $graph $epsilon $protect $max_degree $model
    rounds
        In the local model, 1 or 2. One round is enough, so a second goes unused.
    $cluster $ledger $insecure_seed

    Returns
    -------
    An `Estimate`, with ``value``, ``std_error``, ``interval()`` and its guarantee, ``privacy``.

    Privacy
    -------
    Pure ``epsilon`` for any one tie. A tie changes the count by 1, and gets discrete Laplace noise
    for that: once in the central model, and in the local model at each node, for its ties to the
    nodes before it.

    Or pure ``epsilon`` for any one person. The capped count is the largest total of shares of
    ties in which nobody is over the cap. One person moves it by about the cap at most, and it
    gets Laplace noise for that. The sparse vector technique chooses the cap.

    References
    ----------
    Ghosh, Roughgarden and Sundararajan, "Universally Utility-Maximizing Privacy Mechanisms" (2009).
    Kasiviswanathan, Nissim, Raskhodnikova and Smith, "Analyzing Graphs with Node Differential
        Privacy" (2013).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> hg.edges(graph, epsilon=50).value
    4.0
    """
    return EDGES.release(**locals())


@with_shared_help
def stars(
    graph: Graph,
    k: int = 2,
    *,
    epsilon: Amount,
    protect: Protect = "tie",
    max_degree: int | None = None,
    model: ModelName = "central",
    rounds: int | None = None,
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Estimate:
    """Count the ways to pick a node and ``k`` of its ties, privately and without bias.

    That is the sum of C(degree, k) over the nodes.

    Parameters
    ----------
    $graph
    k
        The ties in a star, from 2 to 8.
    $epsilon $protect $max_degree $model
    rounds
        In the local model, 1 or 2. One round is enough, so a second goes unused.
    $cluster $ledger $insecure_seed

    Returns
    -------
    An `Estimate`, with ``value``, ``std_error``, ``interval()`` and its guarantee, ``privacy``.

    Privacy
    -------
    Pure ``epsilon`` for any one tie. In the central model the noise is scaled to a smooth bound on
    the local sensitivity, which follows from the two highest degrees. In the local model the count
    is estimated from degrees with discrete Laplace noise.

    Or pure ``epsilon`` for any one person. Ties are kept in a public order while both ends are
    under the cap D. One person then moves the count by 2k·C(D, k) at most, and it gets Laplace
    noise for that. The sparse vector technique chooses the cap.

    References
    ----------
    Karwa, Raskhodnikova, Smith and Yaroslavtsev, "Private Analysis of Graph Structure" (2011).
    Imola, Murakami and Chaudhuri, "Locally Differentially Private Analysis of Graph Statistics"
        (2021).
    Day, Li and Lyu, "Publishing Graph Degree Distribution with Node Differential Privacy" (2016).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> round(hg.stars(graph, k=2, epsilon=100, model="local").value)
    5
    """
    return STARS.release(**locals())


@with_shared_help
def degrees(
    graph: Graph,
    *,
    epsilon: Amount,
    protect: Protect = "tie",
    model: ModelName = "central",
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> NodeValues:
    """Give each node's number of ties, privately and without bias, so a low one can be negative.

    Parameters
    ----------
    $graph $epsilon
    protect
        Only "tie". A value for each person can't also hide that person.
    $model $cluster $ledger $insecure_seed

    Returns
    -------
    A `NodeValues`. Its ``values`` are in the order of its ``nodes``, each with the same
    ``std_error``, and ``result[label]`` is one of them.

    Privacy
    -------
    Pure ``epsilon`` for any one tie. A tie moves two degrees by 1, so each gets discrete Laplace
    noise of scale 2/ε, in either model.

    References
    ----------
    Ghosh, Roughgarden and Sundararajan, "Universally Utility-Maximizing Privacy Mechanisms" (2009).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> hg.degrees(graph, epsilon=100).values.tolist()
    [2, 2, 3, 1]
    """
    return DEGREES.release(**locals())


@with_shared_help
def degree_distribution(
    graph: Graph,
    *,
    epsilon: Amount,
    protect: Protect = "tie",
    max_degree: int | None = None,
    model: ModelName = "central",
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> DegreeDistribution:
    """Count the nodes of each degree, privately.

    Parameters
    ----------
    $graph $epsilon $protect $max_degree $model $cluster $ledger $insecure_seed

    Returns
    -------
    A `DegreeDistribution`. ``values[d]`` is the fitted number of nodes of degree d, and
    ``at_least(d)`` an unbiased count with its error.

    Privacy
    -------
    Pure ``epsilon`` for any one tie. The central model adds discrete Laplace noise to the number of
    nodes with each degree or more, and fits that by isotonic regression. The local model adds it to
    each degree, and deconvolves.

    Or pure ``epsilon`` for any one person. Ties are kept in a public order while both ends are
    under the cap. One person then moves those numbers of nodes by twice the cap in all, and they
    get Laplace noise for that. The sparse vector technique chooses the cap.

    References
    ----------
    Hay, Li, Miklau and Jensen, "Accurate Estimation of the Degree Distribution of Private Networks"
        (2009).
    Day, Li and Lyu, "Publishing Graph Degree Distribution with Node Differential Privacy" (2016).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> hg.degree_distribution(graph, epsilon=100).values.tolist()
    [0, 1, 2, 1]
    """
    return DEGREE_DISTRIBUTION.release(**locals())


def checked_k(k: object) -> int:
    """Refuse a size of star that can't be counted."""
    if not isinstance(k, Integral) or not 2 <= int(k) <= MAX_K:
        raise InputError(f"k must be a whole number from 2 to {MAX_K}, not {k!r}. Try 2.")
    return int(k)


def exact_stars(graph: Graph, k: int = 2) -> int:
    """The true count."""
    return sum(math.comb(degree, k) for degree in graph.degrees.tolist())


def plan_central_stars(request: Request, k: int = 2) -> Plan[Estimate]:
    """Plan `noisy_stars`."""
    k = checked_k(k)
    return central(partial(noisy_stars, k=k), hides_nodes=True, title=f"{k}-stars")(request)


def plan_local_stars(request: Request, k: int = 2, rounds: int | None = None) -> Plan[Estimate]:
    """Plan `local_stars`."""
    checked_rounds(rounds, 1)
    return simulated(local_stars(request.size, request.epsilon, checked_k(k)), title=f"{k}-stars")


# The plans for people are imported late, since they load numba and those for ties need not.
def _plan_capped_edges(request: Request, max_degree: int | None = None) -> Plan[Estimate]:
    from hushgraph.mechanisms.person.plans import plan_edges

    return plan_edges(request, max_degree)


def _plan_capped_stars(
    request: Request, k: int = 2, max_degree: int | None = None
) -> Plan[Estimate]:
    from hushgraph.mechanisms.person.plans import plan_stars

    return plan_stars(request, checked_k(k), max_degree)


def _plan_capped_distribution(
    request: Request, max_degree: int | None = None
) -> Plan[DegreeDistribution]:
    from hushgraph.mechanisms.person.plans import plan_distribution

    return plan_distribution(request, max_degree)


def _plan_local_edges(request: Request, rounds: int | None = None) -> Plan[Estimate]:
    checked_rounds(rounds, 1)
    return simulated(edges_by_later_end(request.size, request.epsilon), memory=_degree_bytes)


def _plan_degrees(model: Model, request: Request) -> Plan[NodeValues]:
    return simulated(local_degrees(request.size, request.epsilon), model, memory=_degree_bytes)


def _degree_bytes(graph: Graph) -> float:
    return 48 * graph.size + 10 * graph.edge_count


EDGES = Statistic(
    "edges",
    attrgetter("edge_count"),
    {
        (TIE, Model.CENTRAL): central(noisy_edges, hides_nodes=True, memory=_degree_bytes),
        (TIE, Model.LOCAL): _plan_local_edges,
        (PERSON, Model.CENTRAL): _plan_capped_edges,
    },
)
STARS = Statistic(
    "stars",
    exact_stars,
    {
        (TIE, Model.CENTRAL): plan_central_stars,
        (TIE, Model.LOCAL): plan_local_stars,
        (PERSON, Model.CENTRAL): _plan_capped_stars,
    },
)
DEGREES = Statistic(
    "degrees",
    attrgetter("degrees"),
    {(TIE, model): partial(_plan_degrees, model) for model in (Model.CENTRAL, Model.LOCAL)},
    NodeValues,
    why_only_ties=NAMES_PEOPLE,
)
DEGREE_DISTRIBUTION = Statistic(
    "degree distribution",
    lambda graph: np.bincount(graph.degrees),
    {
        (TIE, Model.CENTRAL): central(noisy_distribution),
        (TIE, Model.LOCAL): lambda request: simulated(
            local_distribution(request.size, request.epsilon)
        ),
        (PERSON, Model.CENTRAL): _plan_capped_distribution,
    },
    DegreeDistribution,
)
