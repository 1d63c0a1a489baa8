"""`transitivity` and `summary`."""

from __future__ import annotations

from fractions import Fraction

from hushgraph.graph.model import Graph
from hushgraph.mechanisms.degrees.statistics import (
    DEGREE_DISTRIBUTION,
    EDGES,
    STARS,
    exact_stars,
    plan_central_stars,
    plan_local_stars,
)
from hushgraph.mechanisms.person import plans as for_people
from hushgraph.mechanisms.plans import Plan, Request, compose
from hushgraph.mechanisms.releasing import Budget, Planners, release
from hushgraph.mechanisms.statistic import Statistic, with_shared_help
from hushgraph.mechanisms.summary.server import TRIANGLES_SHARE, local_summary
from hushgraph.mechanisms.triangles.client import TwoRoundParameters
from hushgraph.mechanisms.triangles.statistics import (
    TRIANGLES,
    exact_triangles,
    plan_local_triangles,
    plan_two_rounds,
)
from hushgraph.privacy.guarantee import Amount, Model, ModelName
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.units import PERSON, TIE, Protect
from hushgraph.results.summary import Summary, Transitivity
from hushgraph.system.cluster import Cluster


@with_shared_help
def transitivity(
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
) -> Transitivity:
    """Estimate the share of 2-stars whose ends are tied, also called global clustering.

    That is 3·triangles / 2-stars, where a 2-star is two ties that share a node.

    Parameters
    ----------
    $graph $epsilon $protect $max_degree $model
    rounds
        In the local model, 1 or 2. By default the one with less error for this n and ε.
    $cluster $ledger $insecure_seed

    Returns
    -------
    An `Estimate` between 0 and 1, whose interval carries the error of both counts. Those are its
    ``triangles`` and ``stars``.

    Privacy
    -------
    Pure ``epsilon`` for any one tie. The two counts have independent noise, at fixed shares that
    add up to ε.

    Or pure ``epsilon`` for any one person, 35% for the capped triangles and 65% for the 2-stars.

    References
    ----------
    Karwa, Raskhodnikova, Smith and Yaroslavtsev, "Private Analysis of Graph Structure" (2011).
    Imola, Murakami and Chaudhuri, "Locally Differentially Private Analysis of Graph Statistics"
        (2021).
    Kasiviswanathan, Nissim, Raskhodnikova and Smith, "Analyzing Graphs with Node Differential
        Privacy" (2013).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> round(hg.transitivity(graph, epsilon=1000).value, 1)
    0.6
    """
    return TRANSITIVITY.release(**locals())


@with_shared_help
def summary(
    graph: Graph,
    *,
    epsilon: Amount,
    protect: Protect = "tie",
    max_degree: int | None = None,
    model: ModelName = "central",
    max_download: int | None = None,
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Summary:
    """Release edges, the degree distribution, 2-stars, triangles and transitivity, for one ε.

    The five share their measurements, so each is more accurate than a call of its own at ε/5.

    Parameters
    ----------
    $graph $epsilon $protect $max_degree $model $max_download $cluster $ledger $insecure_seed

    Returns
    -------
    A `Summary`, with ``edges``, ``degree_distribution``, ``stars``, ``triangles`` and
    ``transitivity``.

    Privacy
    -------
    Pure ``epsilon`` for any one tie, over all five. The central model gives a quarter to each of
    the first four. The local model gives seven tenths to a two-round triangle count, and the rest
    to noisy degrees.

    Or pure ``epsilon`` for any one person. The triangles take 35% and choose their own cap, 20%
    chooses a cap on ties, and the other three parts share the rest.

    References
    ----------
    Karwa, Raskhodnikova, Smith and Yaroslavtsev, "Private Analysis of Graph Structure" (2011).
    Hay, Li, Miklau and Jensen, "Accurate Estimation of the Degree Distribution of Private Networks"
        (2009).
    Imola, Murakami and Chaudhuri, "Locally Differentially Private Analysis of Graph Statistics"
        (2021).
    Kasiviswanathan, Nissim, Raskhodnikova and Smith, "Analyzing Graphs with Node Differential
        Privacy" (2013).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> hg.summary(graph, epsilon=1000).edges.value
    4.0
    """
    return release("summary", SUMMARY_PLANS, **locals())


def exact_transitivity(graph: Graph) -> float:
    """The share of 2-stars that are closed, or 0 if there are none."""
    return 3 * exact_triangles(graph) / max(exact_stars(graph), 1)


def _plan_central_transitivity(request: Request) -> Plan[Transitivity]:
    triangles = TRIANGLES.plans[TIE, Model.CENTRAL](request.share(Fraction(60, 100)))
    return compose(Transitivity.of, triangles, plan_central_stars(request.share(Fraction(40, 100))))


def _plan_local_transitivity(request: Request, rounds: int | None = None) -> Plan[Transitivity]:
    triangles = plan_local_triangles(request.share(Fraction(82, 100)), rounds)
    return compose(Transitivity.of, triangles, plan_local_stars(request.share(Fraction(18, 100))))


def _plan_capped_transitivity(
    request: Request, max_degree: int | None = None
) -> Plan[Transitivity]:
    triangles = for_people.plan_triangles(request.share(Fraction(35, 100)), max_degree)
    stars = for_people.plan_stars(request.share(Fraction(65, 100)), 2, max_degree)
    return compose(Transitivity.of, triangles, stars)


def _plan_central_summary(request: Request) -> Plan[Summary]:
    parts, quarter = (EDGES, DEGREE_DISTRIBUTION, STARS, TRIANGLES), request.share(Fraction(1, 4))
    return compose(Summary, *(part.plans[TIE, Model.CENTRAL](quarter) for part in parts))


def _plan_local_summary(request: Request, max_download: int | None = None) -> Plan[Summary]:
    epsilon = request.epsilon * TRIANGLES_SHARE
    return plan_two_rounds(local_summary, TwoRoundParameters(request.size, epsilon, max_download))


TRANSITIVITY = Statistic(
    "transitivity",
    exact_transitivity,
    {
        (TIE, Model.CENTRAL): _plan_central_transitivity,
        (TIE, Model.LOCAL): _plan_local_transitivity,
        (PERSON, Model.CENTRAL): _plan_capped_transitivity,
    },
)
SUMMARY_PLANS: Planners = {
    (TIE, Model.CENTRAL): _plan_central_summary,
    (TIE, Model.LOCAL): _plan_local_summary,
    (PERSON, Model.CENTRAL): for_people.plan_summary,
}
