"""A mechanism as a value: made from public values alone, with its cost known before any tie is.

Making a plan takes every choice and raises every refusal. Running it only computes and draws.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from hushgraph.graph.model import Graph
from hushgraph.privacy.guarantee import Cost, Model
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.units import TIE, Unit
from hushgraph.roster import Roster
from hushgraph.system.workers import thread_count

Result = TypeVar("Result")


@dataclass(frozen=True)
class Request:
    """The public values that every plan is made from. Its options come as keywords."""

    roster: Roster
    """It is empty where the nodes are private."""
    epsilon: Fraction
    delta: Fraction = Fraction(0)
    max_weight: float | None = None
    private_nodes: bool = False
    on_cluster: bool = False

    @property
    def size(self) -> int:
        """The number of nodes on the roster."""
        return len(self.roster)

    def share(self, part: Fraction) -> Request:
        """The request for a part of ε."""
        return replace(self, epsilon=self.epsilon * part)


def counting_bytes(graph: Graph, a_node: int = 110) -> float:
    """The most memory that a count takes besides pair bits, as measured, with a margin."""
    threads = min(thread_count(), 1 + graph.edge_count // 250_000)  # each has its own counters
    return (a_node + 8 * threads) * graph.size + 28 * graph.edge_count


@dataclass(frozen=True)
class Plan(Generic[Result]):
    """What `release` pays for and runs."""

    cost: Cost
    run: Callable[[Graph, Job], Result]
    unit: Unit = TIE
    model: Model = Model.CENTRAL
    hides_nodes: bool = False
    """Whether the result stays the same when a node without ties is added."""
    memory: Callable[[Graph], float] = counting_bytes
    """The most bytes that it takes at once, besides the graph. This steers nothing in the run."""
    stored: Callable[[Graph], float] = lambda _: 0
    """The bytes of its result's arrays."""
    trial: Callable[[Graph, Job], object] | None = None
    """A cheap substitute for ``run``, which compiles the same kernels before the charge."""
    traffic: Callable[[], tuple[int, int]] | None = None
    """The most bytes that a participant sends, and receives."""
    title: str | None = None
    """Its line in a ledger, where that says more than the name of what was asked for."""
    period: str | None = None
    """The period for that line, where the caller gives it in their own words."""


Planner: TypeAlias = Callable[..., Plan[Any]]
"""Makes a plan from a `Request`, and from the options that it names as keywords."""


def central(mechanism: Callable[[Graph, Fraction, Job], Any], **fields: Any) -> Planner:
    """Plan a trusted holder's mechanism that has no options, and spends exactly its ε."""
    return lambda request: Plan(
        Cost(request.epsilon), lambda graph, job: mechanism(graph, request.epsilon, job), **fields
    )


def compose(join: Callable[..., Result], *parts: Plan[Any]) -> Plan[Result]:
    """Run plans for one unit and one model in turn, and join their results.

    Privacy
    -------
    The costs add up. The parts draw from one stream that never repeats, so their noise is
    independent, and ``join`` sees only their results.
    """
    ((protect, model),) = {(part.unit.protect, part.model) for part in parts}
    counts = [part.traffic for part in parts if part.traffic]
    return Plan(
        Cost.total(part.cost for part in parts),
        lambda graph, job: join(*(part.run(graph, job) for part in parts)),
        Unit(protect, max(part.unit.max_weight or 0 for part in parts) or None),
        model,
        all(part.hides_nodes for part in parts),
        lambda graph: max(part.memory(graph) for part in parts),
        lambda graph: sum(part.stored(graph) for part in parts),
        lambda graph, job: [(part.trial or part.run)(graph, job) for part in parts],
        (lambda: np.sum([count() for count in counts], axis=0).tolist()) if counts else None,
    )
