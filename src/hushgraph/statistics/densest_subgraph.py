"""`densest_subgraph`."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.arrays import Bools
from hushgraph.cluster.connecting import Cluster
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph, check_graph
from hushgraph.local.estimators.cores import densest_prefix
from hushgraph.local.estimators.degrees import estimate_edges
from hushgraph.local.randomizers.degrees import both_ends_noise, randomize_degrees
from hushgraph.local.runs.cores import run_h_indices
from hushgraph.local.runs.levels import run_levels
from hushgraph.privacy.guarantee import Amount, Guarantee, Model
from hushgraph.privacy.randomness import InsecureSeed, Randomness
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.spending import Budget
from hushgraph.results.nodes import Subgraph
from hushgraph.statistics.core_numbers import Method, check_method
from hushgraph.statistics.publishing import publish


def densest_subgraph(
    graph: Graph,
    *,
    epsilon: Amount,
    model: Model = "central",
    method: Method = "h-index",
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> Subgraph:
    """Find a set of nodes with nearly the most ties for each node, and estimate that density.

    The arguments are those of `core_numbers`.

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 4), (4, 1), (1, 3), (4, 5)], nodes=range(1, 6))
    >>> hg.densest_subgraph(graph, epsilon=1000).nodes
    (1, 2, 3, 4)
    """
    check_graph(graph)
    check_method(method)
    if not graph.size:
        raise InputError("The graph has no nodes, and so no subgraph. Check its roster.")
    run = partial(_find, method)
    return publish(
        "densest subgraph",
        graph,
        epsilon,
        model,
        cluster,
        ledger,
        insecure_seed,
        central=run,
        local=run,
    )


def _find(
    method: Method, graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee
) -> Subgraph:
    """Choose a set, then count its ties.

    Privacy
    -------
    Pure ``epsilon``: a twentieth for the count, and the rest for the choice. The count is that of
    `edges` inside the set, so one endpoint, fixed by the labels, reads a tie, whatever the set.
    """
    is_local, count_epsilon = privacy.model == "local", epsilon / 20
    if method == "levels":
        cores = run_levels(graph, epsilon - count_epsilon, source.child("choice"))
        chosen = cores == cores.max()
    else:
        chosen = _best_prefix(graph, epsilon - count_epsilon, source.child("choice"), is_local)
    members, inside = np.flatnonzero(chosen), chosen[graph.low] & chosen[graph.high]
    owned = np.bincount(graph.high[inside], minlength=graph.size)[members]
    noise = DiscreteLaplace(1 / count_epsilon)
    reports = randomize_degrees(owned if is_local else owned.sum(keepdims=True), noise, source)
    density = estimate_edges(reports, noise, ends=1).estimate(privacy, unit=len(members))
    return Subgraph(tuple(graph.nodes[member] for member in members.tolist()), density, privacy)


def _best_prefix(graph: Graph, epsilon: Fraction, source: Randomness, is_local: bool) -> Bools:
    """Rank the nodes by noisy h-index, and have each report its ties to those ranked before it.

    Privacy
    -------
    Pure ``epsilon``, in two fixed shares. Under one ranking a tie is in one report. But a collector
    could tell both endpoints that they come later, so in the local model each pays half.
    """
    prefix_epsilon = epsilon / (5 if is_local else 10)
    noise = both_ends_noise(prefix_epsilon) if is_local else DiscreteLaplace(1 / prefix_epsilon)
    # Values within the degrees' noise tell little, so up to there the index is just the degree.
    least = min(math.floor(30 / epsilon), graph.size)
    belief = run_h_indices(graph, epsilon - prefix_epsilon, source.child("ranks"), least)
    ranks = np.empty(graph.size, dtype=np.int32)
    ranks[np.argsort(-belief.means() - belief.reports / 1000, kind="stable")] = np.arange(
        graph.size
    )
    earlier = np.bincount(np.maximum(ranks[graph.low], ranks[graph.high]), minlength=graph.size)
    return ranks < densest_prefix(randomize_degrees(earlier, noise, source), noise)
