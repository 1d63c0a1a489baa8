"""The cases of every statistic but triangles, in both models."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np

from hushgraph.auditing import neighbours
from hushgraph.auditing.cases import EPSILON, Case, public
from hushgraph.graph.model import Graph
from hushgraph.kernels import sparse
from hushgraph.local.randomizers.cycle_counts import randomize_cycle_counts
from hushgraph.local.randomizers.degrees import both_ends_noise
from hushgraph.local.randomizers.h_indices import randomize_h_indices
from hushgraph.local.runs.cores import run_h_indices
from hushgraph.local.runs.one_round import owned_ties
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.smooth import SmoothNoise


def _both(name: str, pair: neighbours.Pair, **options: Any) -> list[Case]:
    function, _, variant = name.partition("/")
    return [
        public(f"{function}/{model}/{variant}".rstrip("/"), pair, model=model, **options)
        for model in ("central", "local")
    ]


def _all_h_index_reports(graph: Graph, seed: InsecureSeed) -> object:
    last = run_h_indices(graph, 2 * EPSILON, seed.next_stream())
    return [last.reports, last.before and last.before.reports]


def _h_indices_of_giants(graph: Graph, seed: InsecureSeed) -> object:
    """The reports if the collector says that everyone's value is vast, so every tie counts."""
    lists, told = sparse.neighbours(graph.size, graph.low, graph.high), np.full(graph.size, 2**30)
    return randomize_h_indices(lists, told, both_ends_noise(EPSILON), seed.next_stream())


def _cycle_counts_of_clique(graph: Graph, seed: InsecureSeed) -> object:
    """The reports of round 2, if the collector sets every bit of the noisy graph."""
    rows = np.zeros((graph.size, 8), dtype=np.uint64)
    rows[:, 0] = [2**graph.size - 1 - 2**node for node in range(graph.size)]
    response, noise = RandomizedResponse.at(Fraction(1)), SmoothNoise(EPSILON)
    return randomize_cycle_counts(owned_ties(graph), rows, response, noise, seed.next_stream())


def _clique_less_one(size: int) -> neighbours.Pair:
    return neighbours.without_and_with(size, [(a, b) for a in range(size) for b in range(a)])


_LONE, _HUBS = neighbours.lone_tie(2), neighbours.shared_neighbours()
_SMALL_HUBS = neighbours.without_and_with(200, [(end, k) for end in (0, 1) for k in range(2, 14)])
_NEWCOMER = neighbours.with_private_nodes(neighbours.first_wedge(3))
_HUBS_NEWCOMER = neighbours.with_private_nodes(
    neighbours.without_and_with(40, [(1, node) for node in range(2, 40)])
)

STATISTIC_CASES = [
    *_both("edges", _LONE),
    *_both("degrees", _LONE),
    *_both("degree_distribution", neighbours.shared_neighbours(4)),
    *_both("stars", _HUBS),
    *_both("stars/3", neighbours.shared_neighbours(200), k=3),
    public("stars/central/first-wedge", neighbours.first_wedge(3), epsilon=2),
    public("stars/central/by-degrees", _SMALL_HUBS, k=4, epsilon=2),
    *(
        public(f"{name}/central/private-nodes", _NEWCOMER, epsilon=2)
        for name in ("edges", "stars", "triangles")
    ),
    public("transitivity/central/private-nodes", _HUBS_NEWCOMER, epsilon=3),
    *_both("transitivity", _HUBS, epsilon=2, see=lambda ratio: [ratio.triangles, ratio.stars]),
    *_both("summary", neighbours.shared_neighbours(4), epsilon=2),
    public("four_cycles/central", _clique_less_one(12)),
    public("four_cycles/one-round", _clique_less_one(4), model="local", rounds=1, epsilon=2),
    public("four_cycles/two-rounds", _clique_less_one(4), model="local", rounds=2, epsilon=2),
    Case("four_cycles/told-clique", neighbours.last_node(12, 12), _cycle_counts_of_clique),
    Case("four_cycles/told-clique-leaf", neighbours.last_node(12, 1), _cycle_counts_of_clique),
    *_both("core_numbers", _LONE, epsilon=3),
    Case("core_numbers/reports", _LONE, _all_h_index_reports, 2 * float(EPSILON)),
    Case("core_numbers/told-giants", _LONE, _h_indices_of_giants),
    public("core_numbers/levels", _LONE, method="levels", epsilon=2),
    *_both("densest_subgraph", neighbours.lone_tie(8), epsilon=3),
    public("densest_subgraph/levels", _LONE, method="levels", epsilon=2),
]
