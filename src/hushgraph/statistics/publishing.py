"""The steps that all statistics share: check the arguments, pay, and run a mechanism."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from hushgraph.cluster.connecting import Cluster, on_cluster
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph, check_graph
from hushgraph.graph.stand_in import stand_in
from hushgraph.privacy.guarantee import Amount, Guarantee, Model, exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed, Randomness
from hushgraph.privacy.spending import Budget, Needs, spend
from hushgraph.tasks import thread_count

Result = TypeVar("Result")
Mechanism = Callable[[Graph, Fraction, Randomness, Guarantee], Result]
"""Spends the given ε. The guarantee only labels the result, and may cover more than this part."""


def publish(
    what: str,
    graph: Graph,
    epsilon: Amount,
    model: Model,
    cluster: Cluster,
    ledger: Budget | None,
    insecure_seed: InsecureSeed | None,
    *,
    central: Mechanism[Result],
    local: Mechanism[Result],
    private_nodes: bool = False,
) -> Result:
    """Check, pay, and run the model's mechanism. A statistic's own checks come before this.

    ``private_nodes`` says that the central mechanism's result does not depend on the list of nodes.
    """
    check_graph(graph, private_nodes=private_nodes and model == "central")
    exact = exact_epsilon(epsilon)
    check_model(model)
    run = central if model == "central" else local
    needs = Needs(
        working_bytes(what, graph, model), trial=lambda *paid: run(stand_in(graph), exact, *paid)
    )
    with on_cluster(cluster):
        privacy, source = spend(
            what,
            epsilon=exact,
            model=model,
            nodes=graph.node_source,
            ledger=ledger,
            insecure_seed=insecure_seed,
            needs=needs,
        )
        return run(graph, exact, source, privacy)


def working_bytes(what: str, graph: Graph, model: Model) -> int:
    """The most memory that a statistic takes besides pair bits, as measured, with a margin."""
    if what in ("edges", "degrees"):
        return 32 * graph.size + 10 * graph.edge_count
    threads = min(thread_count(), 1 + graph.edge_count // 250_000)  # each has its own counters
    a_node = (110 if model == "central" else 270) + 8 * threads
    return a_node * graph.size + 28 * graph.edge_count


def check_model(model: object) -> None:
    """Refuse an unknown trust model."""
    if model not in ("central", "local"):
        raise InputError(f"model must be 'central' or 'local', not {model!r}.")


def check_rounds(model: object, rounds: int | None, max_download: int | None = None) -> None:
    """Refuse options of local rounds that don't fit the model or each other."""
    check_model(model)
    if rounds not in (None, 1, 2):
        raise InputError(f"rounds must be 1 or 2, not {rounds!r}.")
    if model == "central" and rounds is not None:
        raise InputError(
            "rounds belongs to the local model. Set model to 'local', or leave it out."
        )
    if max_download is not None and (model == "central" or rounds == 1):
        raise InputError("max_download applies to two local rounds only. Leave it out.")
