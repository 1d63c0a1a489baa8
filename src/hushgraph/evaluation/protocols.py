"""What `evaluate` can run: the variants of a statistic, the baseline, and protocols of your own."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import hushgraph as hg
from hushgraph.errors import InputError
from hushgraph.evaluation.imola import imola_triangles
from hushgraph.evaluation.own_protocols import (
    as_protocol,
    is_maker,
    is_protocol,
    report_bytes,
    reports_of,
)
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.catalog import find_statistic
from hushgraph.mechanisms.plans import Request
from hushgraph.mechanisms.releasing import make_plan, planners_for
from hushgraph.mechanisms.triangles.client import all_pair_bytes
from hushgraph.privacy.guarantee import exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed

SUMMARY_PARTS = ["triangles", "edges", "stars", "transitivity", "degree_distribution"]


@dataclass(frozen=True)
class Contender:
    """One way to estimate a statistic."""

    run: Callable[..., Any]
    """Takes a graph, and the keywords ``epsilon`` and ``insecure_seed``."""
    traffic: Callable[[Graph, Any], tuple[int, int] | None] = lambda *_: None
    """From the graph and ε, the most bytes that a node sends and receives."""
    epsilons: Sequence[float | None] | None = None
    """Set where its ε is fixed."""


def variant(name: str, **options: Any) -> Contender:
    """A statistic's public function, with some options."""

    def traffic(graph: Graph, epsilon: float) -> tuple[int, int] | None:
        statistic, request = find_statistic(name), Request(graph.roster, exact_epsilon(epsilon))
        plan = make_plan(statistic.title, statistic.plans, request, **options)
        return plan.traffic() if plan.traffic else None

    return Contender(partial(getattr(hg, name), **options), traffic)


def built_in(
    name: str, protect: str = "tie", max_degree: int | None = None, **options: Any
) -> tuple[dict[str, Contender], dict[str, Contender]]:
    """The contenders that run by default, and those that run only when they are named."""
    statistic = find_statistic(name)
    planners = planners_for(statistic.title, statistic.plans, protect, statistic.why_only_ties)
    models = {model.value: {"model": model.value} for model in planners}
    of_ties = protect == "tie"
    # A statistic of one's own need not take either keyword.
    unit: dict[str, Any] = {} if of_ties else {"protect": protect, "max_degree": max_degree}
    usual, others = (
        {key: variant(name, **own, **unit, **options) for key, own in variants.items()}
        for variants in ((of_ties and statistic.variants) or models, models)
    )
    if name == "triangles" and of_ties:
        usual["imola-2022"] = Contender(_imola, _imola_traffic)
    if name in SUMMARY_PARTS and options.get("k", 2) == 2:
        others |= {
            f"{model}-summary": Contender(partial(_of_summary, name, model, **unit))
            for model in models
        }
    return usual, others


def own_contender(own: Any, epsilons: Sequence[float]) -> Contender:
    """A function of a graph and ε, or a local protocol."""
    if not is_protocol(own):
        try:
            inspect.signature(own).bind("graph", "epsilon")
        except TypeError as error:
            raise InputError(
                f"Can't evaluate {own!r:.100}: {error}. Give a function(graph, epsilon), or a "
                "protocol with the methods randomize and estimate, or a function(epsilon) for one."
            ) from None
        return Contender(lambda graph, epsilon, insecure_seed: own(graph, epsilon))

    def run(graph: Graph, epsilon: float, insecure_seed: InsecureSeed) -> Any:
        protocol = as_protocol(own, epsilon, insecure_seed)
        return protocol.estimate(reports_of(protocol, graph))

    def traffic(graph: Graph, epsilon: float) -> tuple[int, int]:
        reports = reports_of(as_protocol(own, epsilon, InsecureSeed(0)), graph)
        return max(map(report_bytes, reports)), 0

    if is_maker(own) and "epsilon" in inspect.signature(own).parameters:
        return Contender(run, traffic)
    fixed = getattr(
        own, "epsilon", epsilons[0] if len(epsilons) == 1 and not is_maker(own) else None
    )
    return Contender(run, traffic, [None if fixed is None else float(fixed)])


def _of_summary(part: str, model: Any, graph: Graph, **options: Any) -> Any:
    """One part of a summary, whose ε pays for the other parts too."""
    return getattr(hg.summary(graph, model=model, **options), part)


def _imola(graph: Graph, *, epsilon: float, insecure_seed: InsecureSeed) -> float:
    return imola_triangles(graph, epsilon, insecure_seed.next_stream())


def _imola_traffic(graph: Graph, epsilon: float) -> tuple[int, int]:
    # Its bits and two numbers go up, and the bits among the earlier nodes come down.
    return (graph.size + 6) // 8 + 16, int(all_pair_bytes(np.array(graph.size - 1)))
