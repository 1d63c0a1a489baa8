"""`summary`."""

from __future__ import annotations

from fractions import Fraction
from functools import partial

from hushgraph.central.degrees import noisy_distribution, noisy_edges, noisy_stars
from hushgraph.central.triangles import noisy_triangles
from hushgraph.cluster.connecting import Cluster
from hushgraph.graph.model import Graph, check_graph
from hushgraph.local.estimators.summary import estimate_summary
from hushgraph.local.randomizers.degrees import randomize_degrees
from hushgraph.local.runs.two_rounds import require_room_for_rows
from hushgraph.local.summary_plan import SummaryPlan
from hushgraph.privacy.guarantee import Amount, Guarantee, Model, exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed, Randomness
from hushgraph.privacy.spending import Budget
from hushgraph.results.summary import Summary
from hushgraph.statistics.publishing import check_rounds, publish
from hushgraph.statistics.triangles import in_two_rounds


def summary(
    graph: Graph,
    *,
    epsilon: Amount,
    model: Model = "central",
    max_download: int | None = None,
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Summary:
    """Release edges, the degree distribution, 2-stars, triangles and transitivity, for one ε.

    The five share their measurements, so each is more accurate than a call of its own at ε/5. The
    arguments are those of `triangles`.

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> hg.summary(graph, epsilon=1000).edges.value
    4.0
    """
    check_graph(graph)
    check_rounds(model, None, max_download)
    SummaryPlan(graph.size, exact_epsilon(epsilon), max_download)  # refuses a bad bound
    if model == "local":
        require_room_for_rows(graph.size)
    return publish(
        "summary",
        graph,
        epsilon,
        model,
        cluster,
        ledger,
        insecure_seed,
        central=_centrally,
        local=partial(_locally, max_download),
    )


def _centrally(graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee) -> Summary:
    """Release four parts, of which two give the transitivity.

    Privacy
    -------
    Pure ``epsilon``: the parts have independent noise, and a quarter of it each.
    """
    return Summary(
        noisy_edges(graph, epsilon / 4, source.child("edges"), privacy),
        noisy_distribution(graph, epsilon / 4, source.child("distribution"), privacy),
        noisy_stars(graph, epsilon / 4, source.child("stars"), privacy),
        noisy_triangles(graph, epsilon / 4, source.child("triangles"), privacy),
    )


def _locally(
    max_download: int | None,
    graph: Graph,
    epsilon: Fraction,
    source: Randomness,
    privacy: Guarantee,
) -> Summary:
    """Run the protocol of `local.summary_plan`."""
    plan = SummaryPlan(graph.size, epsilon, max_download)
    triangles = in_two_rounds(
        graph, plan.triangles.epsilon, source.child("triangles"), privacy, plan.max_download
    )
    degrees = randomize_degrees(graph.degrees, plan.degree_noise, source.child("degrees"))
    return estimate_summary(plan, degrees, triangles)
