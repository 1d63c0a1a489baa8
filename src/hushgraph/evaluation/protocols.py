"""What `evaluate` can run: for each statistic, its exact value and its protocols."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

import hushgraph as hg
from hushgraph.errors import InputError
from hushgraph.evaluation import exact, scores
from hushgraph.evaluation.imola import imola_triangles
from hushgraph.graph.model import Graph
from hushgraph.local.plan import TwoRoundPlan
from hushgraph.privacy.guarantee import exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.statistics.stars import checked_k
from hushgraph.statistics.triangles import triangles

_MODELS = ("central", "local")


@dataclass(frozen=True)
class Protocol:
    """One way to estimate a statistic."""

    run: Callable[..., Any]
    """Takes a graph, and the keywords ``epsilon`` and ``insecure_seed``."""
    traffic: Callable[[int, float], tuple[int, int]] | None = None
    """From the number of nodes and ε, the most bytes that a node sends and receives."""


@dataclass(frozen=True)
class Statistic:
    """Something to estimate."""

    exact: Callable[[Graph], Any]
    protocols: Mapping[str, Protocol]
    score: Callable[[Sequence[Any], Any], scores.Row] = scores.score
    """Takes the results of all trials, and the exact value."""
    extras: Mapping[str, Protocol] = field(default_factory=dict)
    """Protocols that run only when they are named."""


def two_rounds(max_download: int | None = None) -> Protocol:
    """The two-round triangle count under a download bound."""

    def traffic(size: int, epsilon: float) -> tuple[int, int]:
        plan = TwoRoundPlan(size, exact_epsilon(epsilon), max_download)
        return plan.upload_bytes(), plan.download_bytes()

    return Protocol(partial(triangles, model="local", rounds=2, max_download=max_download), traffic)


def one_round_traffic(size: int, epsilon: float) -> tuple[int, int]:
    """A node sends one bit for each earlier node, and receives nothing."""
    return (size + 6) // 8, 0


def _imola(graph: Graph, *, epsilon: float, insecure_seed: InsecureSeed) -> float:
    return imola_triangles(graph, epsilon, insecure_seed.next_stream())


def _imola_traffic(size: int, epsilon: float) -> tuple[int, int]:
    # As in our two rounds, less the load that is sent and the weights that are received.
    plan = TwoRoundPlan(size, exact_epsilon(epsilon))
    return plan.upload_bytes() - 8, plan.download_bytes() - max(size - 1, 0)


def _models(function: Callable[..., Any], **options: Any) -> dict[str, Protocol]:
    return {model: Protocol(partial(function, model=model, **options)) for model in _MODELS}


def _in_summary(part: str) -> dict[str, Protocol]:
    """One part of a summary, whose ε pays for the other parts too."""

    def run(graph: Graph, **options: Any) -> Any:
        return getattr(hg.summary(graph, **options), part)

    return {f"{model}-summary": Protocol(partial(run, model=model)) for model in _MODELS}


def _with_levels(function: Callable[..., Any]) -> dict[str, Protocol]:
    return _models(function) | {"levels": _models(function, method="levels")["local"]}


def _stars(k: int) -> Statistic:
    in_summary = _in_summary("stars") if k == 2 else {}
    return Statistic(partial(exact.stars, k=k), _models(hg.stars, k=k), extras=in_summary)


STATISTICS = {
    "triangles": Statistic(
        exact.triangles,
        {
            "central": Protocol(triangles),
            "two-rounds": two_rounds(),
            "one-round": Protocol(partial(triangles, model="local", rounds=1), one_round_traffic),
            "imola-2022": Protocol(_imola, _imola_traffic),
        },
        extras=_in_summary("triangles"),
    ),
    "edges": Statistic(attrgetter("edge_count"), _models(hg.edges), extras=_in_summary("edges")),
    "stars": _stars(2),
    "transitivity": Statistic(
        exact.transitivity, _models(hg.transitivity), extras=_in_summary("transitivity")
    ),
    "four-cycles": Statistic(
        exact.four_cycles,
        {
            "central": Protocol(hg.four_cycles),
            "two-rounds": Protocol(partial(hg.four_cycles, model="local", rounds=2)),
            "one-round": Protocol(
                partial(hg.four_cycles, model="local", rounds=1), one_round_traffic
            ),
        },
        extras=_models(hg.four_cycles),
    ),
    "degrees": Statistic(attrgetter("degrees"), _models(hg.degrees), scores.score_values),
    "degree-distribution": Statistic(
        lambda graph: np.bincount(graph.degrees),
        _models(hg.degree_distribution),
        scores.score_distribution,
        _in_summary("degree_distribution"),
    ),
    "core-numbers": Statistic(
        exact.core_numbers, _with_levels(hg.core_numbers), scores.score_values
    ),
    "densest-subgraph": Statistic(
        lambda graph: (graph, exact.greedy_density(graph)),
        _with_levels(hg.densest_subgraph),
        scores.score_subgraph,
    ),
}
SUMMARY_PARTS = [name for name, found in STATISTICS.items() if "local-summary" in found.extras]


def find_statistic(name: str, k: int | None = None) -> Statistic:
    """Look a statistic up, with underscores or hyphens."""
    if (found := STATISTICS.get(str(name).replace("_", "-"))) is None:
        raise InputError(
            f"Can't evaluate {name!r}. Choose from {', '.join(STATISTICS)} or summary."
        )
    if k is not None and name != "stars":
        raise InputError("k is the size of a star. Evaluate stars, or leave it out.")
    return found if k is None else _stars(checked_k(k))
