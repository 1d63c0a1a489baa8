"""`core_numbers`."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from typing import Literal

from hushgraph.cluster.connecting import Cluster
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.local.runs.cores import run_h_indices
from hushgraph.local.runs.levels import run_levels
from hushgraph.privacy.guarantee import Amount, Guarantee, Model
from hushgraph.privacy.randomness import InsecureSeed, Randomness
from hushgraph.privacy.spending import Budget
from hushgraph.results.nodes import NodeValues
from hushgraph.statistics.publishing import publish

Method = Literal["h-index", "levels"]


def core_numbers(
    graph: Graph,
    *,
    epsilon: Amount,
    model: Model = "central",
    method: Method = "h-index",
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
) -> NodeValues:
    """Estimate each node's core number: the most ties that all can have in a subgraph with it.

    The values are denoised, so they lean toward what is common in the graph, and have no interval.
    Both models run the same protocol. ``method`` is "h-index", or "levels" for the far less
    accurate baseline of Dhulipala et al. (2022). The other arguments are those of `triangles`.

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 4), (4, 1), (1, 3), (4, 5)], nodes=range(1, 6))
    >>> hg.core_numbers(graph, epsilon=1000).values.tolist()
    [2, 2, 2, 2, 1]
    """
    check_method(method)
    run = partial(_estimate, method)
    return publish(
        "core numbers",
        graph,
        epsilon,
        model,
        cluster,
        ledger,
        insecure_seed,
        central=run,
        local=run,
    )


def check_method(method: object) -> None:
    """Refuse an unknown method."""
    if method not in ("h-index", "levels"):
        raise InputError(f"method must be 'h-index' or 'levels', not {method!r}.")


def _estimate(
    method: Method, graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee
) -> NodeValues:
    if method == "levels" or not graph.size:
        values = run_levels(graph, epsilon, source)
    else:
        values = run_h_indices(graph, epsilon, source).best_guesses()
    return NodeValues("core_number", graph.roster, values, privacy)
