"""What `evaluate` can run: for each statistic, its exact value and its protocols."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from hushgraph.evaluation.imola import imola_triangles
from hushgraph.graph.model import Graph
from hushgraph.kernels.sparse import count_triangles
from hushgraph.local.plan import TwoRoundPlan
from hushgraph.privacy.guarantee import exact_epsilon
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.statistics.triangles import triangles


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

    exact: Callable[[Graph], float]
    protocols: Mapping[str, Protocol]


def two_rounds(max_download: int | None = None) -> Protocol:
    """The two-round triangle count under a download bound."""

    def traffic(size: int, epsilon: float) -> tuple[int, int]:
        plan = TwoRoundPlan(size, exact_epsilon(epsilon), max_download)
        return plan.upload_bytes(), plan.download_bytes()

    return Protocol(partial(triangles, model="local", max_download=max_download), traffic)


def one_round_traffic(size: int, epsilon: float) -> tuple[int, int]:
    """A node sends one bit for each earlier node, and receives nothing."""
    return (size + 6) // 8, 0


def _imola(graph: Graph, *, epsilon: float, insecure_seed: InsecureSeed) -> float:
    return imola_triangles(graph, epsilon, insecure_seed.next_stream())


def _imola_traffic(size: int, epsilon: float) -> tuple[int, int]:
    # As in our two rounds, less the load that is sent and the weights that are received.
    plan = TwoRoundPlan(size, exact_epsilon(epsilon))
    return plan.upload_bytes() - 8, plan.download_bytes() - max(size - 1, 0)


STATISTICS = {
    "triangles": Statistic(
        lambda graph: count_triangles(graph.size, graph.low, graph.high),
        {
            "central": Protocol(triangles),
            "two-rounds": two_rounds(),
            "one-round": Protocol(partial(triangles, model="local", rounds=1), one_round_traffic),
            "imola-2022": Protocol(_imola, _imola_traffic),
        },
    ),
}
