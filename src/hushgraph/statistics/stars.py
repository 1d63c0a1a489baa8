"""`stars`."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from numbers import Integral

from hushgraph.central.degrees import noisy_stars
from hushgraph.cluster.connecting import Cluster
from hushgraph.errors import InputError
from hushgraph.estimate import Estimate
from hushgraph.graph.model import Graph
from hushgraph.local.estimators.degrees import estimate_stars
from hushgraph.local.randomizers.degrees import both_ends_noise, randomize_degrees
from hushgraph.privacy.guarantee import Amount, Guarantee, Model
from hushgraph.privacy.randomness import InsecureSeed, Randomness
from hushgraph.privacy.spending import Budget
from hushgraph.statistics.publishing import check_rounds, publish

MAX_K = 8


def stars(
    graph: Graph,
    k: int = 2,
    *,
    epsilon: Amount,
    model: Model = "central",
    rounds: int | None = None,
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Estimate:
    """Count the ways to pick a node and ``k`` of its ties, privately and without bias.

    ``k`` runs from 2 to 8. The other arguments are those of `edges`.

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> round(hg.stars(graph, k=2, epsilon=100, model="local").value)
    5
    """
    k = checked_k(k)
    check_rounds(model, rounds)
    central, local = partial(noisy_stars, k=k), partial(local_stars, k=k)
    return publish(
        f"{k}-stars",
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


def checked_k(k: object) -> int:
    """Refuse a size of star that can't be counted."""
    if not isinstance(k, Integral) or not 2 <= int(k) <= MAX_K:
        raise InputError(f"k must be a whole number from 2 to {MAX_K}, not {k!r}. Try 2.")
    return int(k)


def local_stars(
    graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee, k: int = 2
) -> Estimate:
    """Estimate the stars from each node's noisy degree."""
    noise = both_ends_noise(epsilon)
    reports = randomize_degrees(graph.degrees, noise, source)
    return estimate_stars(reports, noise, k).estimate(privacy)
