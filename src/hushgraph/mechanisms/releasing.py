"""The one gate between checked input and noise: plan, rehearse, pay, and only then make a key."""

from __future__ import annotations

import inspect
import logging
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, Protocol, TypeAlias, TypeVar, runtime_checkable

import numpy as np

from hushgraph.errors import InputError
from hushgraph.graph.model import Graph, check_graph
from hushgraph.mechanisms.plans import Plan, Planner, Request
from hushgraph.privacy.guarantee import (
    SEEDED,
    Amount,
    Cost,
    Guarantee,
    Model,
    exact_delta,
    exact_epsilon,
)
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import InsecureSeed, Randomness, check_seed
from hushgraph.privacy.units import PERSON, Unit
from hushgraph.roster import Roster
from hushgraph.system.cluster import Cluster, workers_of
from hushgraph.system.memory import require_bytes
from hushgraph.system.workers import thread_count

Result = TypeVar("Result")
Planners: TypeAlias = Mapping[tuple[Unit, Model], Planner]

UNTRACKED = "Note: no ledger tracked this result. Each run spends ε again; {} keeps the sum."
_WHY_NOT_LOCAL = (
    " The local model can't protect a person: their ties are also on their contacts' lists, and "
    "each of those contacts sends a report."
)
_TRIFLING_BYTES = 1 << 22  # an audit makes too many tiny runs to ask the system about each
_MOST_TRIAL_NODES = 16


class Budget(Protocol):
    """What can be passed as ``ledger=``.

    It counts for ties, unless it has a ``protect`` of "person". Then `spend` is also told the unit
    of each spend, as the keyword ``protect``.
    """

    def spend(self, what: str, epsilon: Fraction, delta: Fraction) -> None:
        """Record a spend durably, or refuse it by raising."""


@runtime_checkable
class Recipient(Protocol):
    """A budget that will also store the result, and makes room for it before it pays."""

    def expect(self, *, stored: float) -> None:
        """Count on so many more bytes."""


def release(
    what: str,
    planners: Planners,
    graph: Graph,
    *,
    epsilon: Amount,
    delta: Amount = 0,
    max_weight: float | None = None,
    protect: str = "tie",
    model: str = "central",
    cluster: Cluster = None,
    ledger: Budget | None = None,
    insecure_seed: InsecureSeed | None = None,
    why_only_ties: str = "",
    **options: Any,
) -> Any:
    """Make the plan for a unit and a model, pay for it, and run it.

    Whatever can fail comes before the charge. The key comes only from here, so no result can exist
    before its spend does. Options that the planner lacks must be None.
    """
    check_graph(graph, private_nodes=True)
    amounts = exact_epsilon(epsilon), exact_delta(delta), max_weight
    hidden = graph.public_size is None
    request = Request(Roster(()) if hidden else graph.roster, *amounts, hidden, cluster is not None)
    plan = make_plan(what, planners, request, protect, model, why_only_ties, **options)
    check_graph(graph, private_nodes=plan.hides_nodes)
    if graph.why_only_ties and plan.unit.protect == PERSON.protect:
        raise InputError(graph.why_only_ties)
    what = plan.title or what
    thread_count()  # refuses a bad setting while that is still free
    check_seed(insecure_seed)
    if ledger is not None and not hasattr(ledger, "spend"):
        raise InputError("ledger must be a Ledger. Open a file with hushgraph.Ledger(path).")
    secure = insecure_seed is None
    about = plan.model.value, graph.node_source, plan.unit.max_weight, secure, plan.unit.protect
    lengths = graph.selection.max_recipients is not None
    privacy = Guarantee(float(plan.cost.epsilon), float(plan.cost.delta), *about, lengths)
    with workers_of(cluster) as workers:
        if ledger is not None:
            (plan.trial or plan.run)(_stand_in(graph), Job(Randomness.fresh(), privacy))
        if (memory := plan.memory(graph)) > _TRIFLING_BYTES:
            require_bytes(f"This job ({what})", memory)
        if ledger is not None:
            if isinstance(ledger, Recipient):
                ledger.expect(stored=plan.stored(graph))
            entry = what, plan.period or graph.selection.period, "" if secure else SEEDED
            charge(ledger, ", ".join(filter(None, entry)), plan.cost, plan.unit.protect)
        elif secure:
            _note_untracked()
        noise = Randomness.fresh() if insecure_seed is None else insecure_seed.next_stream()
        return plan.run(graph, Job(noise, privacy, workers))


def charge(ledger: Any, what: str, cost: Cost, protect: str) -> None:
    """Pay. A budget of ties needs no unit, since what protects a person protects each tie too."""
    of_ties = getattr(ledger, "protect", "tie") == "tie"
    ledger.spend(what, *cost, **({} if of_ties else {"protect": protect}))


def make_plan(
    what: str,
    planners: Planners,
    request: Request,
    protect: str = "tie",
    model: str = "central",
    why_only_ties: str = "",
    **options: Any,
) -> Plan[Any]:
    """Refuse a unit, a model or an option that has no plan, and a plan that is not as asked."""
    of_unit = planners_for(what, planners, protect, why_only_ties)
    if not isinstance(model, str) or model not in of_unit:
        why = _WHY_NOT_LOCAL if (protect, model) == (PERSON.protect, Model.LOCAL) else ""
        raise InputError(f"For {what}, model must be {_either(of_unit)}, not {model!r}.{why}")
    planner = of_unit[Model(model)]
    known = options_of(planner)
    given = {name: value for name, value in options.items() if name in known or value is not None}
    for name in (name for name in given if name not in known):
        if takers := [way for way, other in of_unit.items() if name in options_of(other)]:
            raise InputError(
                f"{name} belongs to the {takers[0]} model. Set model to {_either(takers)}, or "
                "leave it out."
            )
        if name in options_of(planners.get((PERSON, Model.CENTRAL), planner)):
            raise InputError(f"{name} belongs with protect='person'. Set that, or leave it out.")
        raise InputError(f"{name} does not apply to {what} for any one {protect}. Leave it out.")
    plan = planner(request, **given)
    overspends = plan.cost.epsilon > request.epsilon or plan.cost.delta > request.delta
    if (plan.unit.protect, plan.model) != (protect, model) or overspends:
        raise AssertionError(f"The plan for {what} is not of the unit, model and cost asked for.")
    return plan


def planners_for(
    what: str, planners: Planners, protect: str, why_only_ties: str
) -> dict[Model, Planner]:
    """The planners for a unit, by model, or a refusal if it has none."""
    of_unit = {way: planner for (unit, way), planner in planners.items() if unit.protect == protect}
    if not of_unit:
        units = _either(unit.protect for unit, _ in planners)
        why = why_only_ties if protect == PERSON.protect else ""
        raise InputError(f"For {what}, protect must be {units}, not {protect!r}. {why}".rstrip())
    return of_unit


@lru_cache(maxsize=256)
def options_of(planner: Callable[..., Any]) -> list[str]:
    """The keywords that a planner takes after the request."""
    return list(inspect.signature(planner).parameters)[1:]


def _either(names: Iterable[str]) -> str:
    return " or ".join(dict.fromkeys(f"'{name}'" for name in names))


def _stand_in(graph: Graph) -> Graph:
    """A clique with no more nodes than the graph is known to have."""
    size = _MOST_TRIAL_NODES if graph.public_size is None else min(graph.size, _MOST_TRIAL_NODES)
    return Graph.from_pairs(size, *np.triu_indices(size, 1))


@cache
def _note_untracked() -> None:
    # A log record goes to standard error unless the program says otherwise, and never raises.
    logging.getLogger("hushgraph").warning(UNTRACKED.format("ledger="))
