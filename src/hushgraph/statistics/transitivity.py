"""`transitivity`."""

from __future__ import annotations

from fractions import Fraction
from functools import partial

from hushgraph.central.degrees import noisy_stars
from hushgraph.central.triangles import noisy_triangles
from hushgraph.cluster.connecting import Cluster
from hushgraph.estimate import Estimate
from hushgraph.graph.model import Graph, check_graph
from hushgraph.local.rounds import default_rounds
from hushgraph.privacy.guarantee import Amount, Guarantee, Model, exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed, Randomness
from hushgraph.privacy.spending import Budget
from hushgraph.results.ratio import Transitivity
from hushgraph.statistics.publishing import Mechanism, check_rounds, publish
from hushgraph.statistics.stars import local_stars
from hushgraph.statistics.triangles import in_one_round, in_two_rounds, require_room

_LOCAL_STARS_SHARE = Fraction(18, 100)


def transitivity(
    graph: Graph,
    *,
    epsilon: Amount,
    model: Model = "central",
    rounds: int | None = None,
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Transitivity:
    """Estimate the share of 2-stars whose ends are tied, also called global clustering.

    The arguments are those of `triangles`. The interval carries the error of both counts.

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> round(hg.transitivity(graph, epsilon=1000).value, 1)
    0.6
    """
    check_graph(graph, private_nodes=model == "central")
    check_rounds(model, rounds)
    rounds = rounds or default_rounds(graph.size, exact_epsilon(epsilon) * (1 - _LOCAL_STARS_SHARE))
    if model == "local":
        require_room(graph.size, rounds, cluster)
    central = partial(_divide, noisy_triangles, noisy_stars, Fraction(40, 100))
    count = in_one_round if rounds == 1 else in_two_rounds
    local = partial(_divide, count, local_stars, _LOCAL_STARS_SHARE)
    return publish(
        "transitivity",
        graph,
        epsilon,
        model,
        cluster,
        ledger,
        insecure_seed,
        central=central,
        local=local,
        private_nodes=True,
    )


def _divide(
    triangles: Mechanism[Estimate],
    stars: Mechanism[Estimate],
    stars_share: Fraction,
    graph: Graph,
    epsilon: Fraction,
    source: Randomness,
    privacy: Guarantee,
) -> Transitivity:
    """Count both parts.

    Privacy
    -------
    Pure ``epsilon``: the two counts have independent noise, and fixed shares that add up to it.
    """
    return Transitivity.of(
        triangles(graph, epsilon * (1 - stars_share), source.child("triangles"), privacy),
        stars(graph, epsilon * stars_share, source.child("stars"), privacy),
    )
