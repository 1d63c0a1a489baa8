"""The hardest cases of each statistic, in both models and as a study."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from hushgraph.auditing import neighbours
from hushgraph.auditing.cases import EPSILON, Case, public
from hushgraph.auditing.neighbours import Pair
from hushgraph.auditing.observers import replies, transcript, uploads
from hushgraph.mechanisms.cores.client import HIndices, RankedBefore
from hushgraph.mechanisms.cores.server import local_cores
from hushgraph.mechanisms.cycles.client import CycleCounts
from hushgraph.mechanisms.triangles.client import TwoRoundParameters
from hushgraph.mechanisms.triangles.server import one_round_triangles, two_round_triangles
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.study.protocols import BY_NAME, PROTOCOLS, protocol_for
from hushgraph.study.terms import Terms


class _LooseBounds(TwoRoundParameters):
    """The parameters of a very large roster, at a size that can be audited."""

    @property
    def has_tight_bounds(self) -> bool:
        """Never."""
        return False


def _two_rounds(variant: str, parameters: TwoRoundParameters) -> list[Case]:
    """Audit a transcript, and a node's reply to a collector who invents the noisy graph.

    Told of a clique, a node with all ties moves its count the most, and one with a single other
    tie moves the width of its noise the most. A reply may spend only the shares of round 2.
    """
    name = f"triangles/{variant}"
    hub, leaf = (neighbours.last_node(parameters.size, others) for others in (parameters.size, 1))
    lies = {"clique": (hub, b"\xff"), "clique-leaf": (leaf, b"\xff"), "empty": (hub, b"\0")}
    return [
        transcript(f"{name}/reports", hub, two_round_triangles(parameters)),
        *(
            _told(f"{name}/told-{lie}", pair, parameters, byte)
            for lie, (pair, byte) in lies.items()
        ),
    ]


def _told(name: str, pair: Pair, parameters: TwoRoundParameters, byte: bytes) -> Case:
    """Everyone is said to be present, and each byte of the noisy pairs to be this one."""
    (counts,) = parameters.rounds[1]
    return replies(
        name,
        pair,
        counts,
        lambda at: (bytes(4) + b"\xff" * at).ljust(counts.broadcast_size(at), byte),
    )


def _load(parameters: TwoRoundParameters) -> Case:
    """Audit alone, under a large ε, the report whose share is too small to show in a sum."""
    both: Any = _told(
        "triangles/two-rounds/load", neighbours.last_node(parameters.size, 1), parameters, b"\0"
    )
    return replace(
        both,
        observe=lambda *given: both.observe(*given)["last"]["load"],
        epsilon=float(parameters.load_epsilon),
    )


def _all_set(position: int) -> bytes:
    return b"\xff" * _CYCLE_COUNTS.broadcast_size(position)


def _study(statistic: str, rounds: int, groups: int = 0) -> Case:
    terms = Terms("", statistic, rounds, min(rounds, 3) * EPSILON, 12, 10**6, 0, "", groups)
    name = f"Participant/{statistic}/{rounds}{'/groups' if groups else ''}"
    # All bits are set, but not the sign of a value, since no h-index counts a negative one.
    byte = b"\x7f" if statistic in BY_NAME else b"\xff"
    return uploads(name, neighbours.last_node(12, 12), protocol_for(terms), byte)


def _both(name: str, pair: neighbours.Pair, **options: Any) -> list[Case]:
    function, _, variant = name.partition("/")
    return [
        public(f"{function}/{model}/{variant}".rstrip("/"), pair, model=model, **options)
        for model in ("central", "local")
    ]


def _clique_less_one(size: int) -> neighbours.Pair:
    return neighbours.without_and_with(size, [(a, b) for a in range(size) for b in range(a)])


_LONE, _HUBS = neighbours.lone_tie(2), neighbours.shared_neighbours()
_SMALL_HUBS = neighbours.without_and_with(200, [(end, k) for end in (0, 1) for k in range(2, 14)])
_NEWCOMER = neighbours.with_private_nodes(neighbours.first_wedge(3))
_HUBS_NEWCOMER = neighbours.with_private_nodes(
    neighbours.without_and_with(40, [(1, node) for node in range(2, 40)])
)
_CYCLE_COUNTS = CycleCounts(12, EPSILON, RandomizedResponse.at(EPSILON))

STATISTIC_CASES = [
    public("triangles/central", neighbours.shared_neighbours()),
    public("triangles/central/first-wedge", neighbours.first_wedge(), epsilon=2),
    public("triangles/one-round", neighbours.shared_neighbours(3), model="local", rounds=1),
    transcript(
        "triangles/one-round/reports", neighbours.lone_tie(), one_round_triangles(6, EPSILON)
    ),
    public("triangles/two-rounds", neighbours.last_node(3, 1), model="local", rounds=2, epsilon=3),
    *_two_rounds("two-rounds", TwoRoundParameters(12, 2 * EPSILON)),
    _load(TwoRoundParameters(4, 50 * EPSILON)),
    *_two_rounds("loose-bounds", _LooseBounds(12, 2 * EPSILON)),
    *_two_rounds("max-download", TwoRoundParameters(48, 2 * EPSILON, max_download=148)),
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
    *(
        replies(f"four_cycles/{name}", neighbours.last_node(12, ties), _CYCLE_COUNTS, _all_set)
        for name, ties in (("told-clique", 12), ("told-clique-leaf", 1))
    ),
    *_both("core_numbers", _LONE, epsilon=3),
    transcript("core_numbers/reports", _LONE, local_cores(2, 2 * EPSILON)),
    # Everyone's value is said to be vast, so every tie counts.
    replies("core_numbers/told-giants", _LONE, HIndices(2, EPSILON), lambda _: b"\x7f" * 8),
    public("core_numbers/levels", _LONE, method="levels", epsilon=2),
    *_both("densest_subgraph", neighbours.lone_tie(8), epsilon=3),
    public("densest_subgraph/levels", _LONE, method="levels", epsilon=2),
    # Each end is told that it ranks after the other.
    replies(
        "densest_subgraph/told-later",
        _LONE,
        RankedBefore(2, EPSILON),
        lambda position: (np.arange(2) == position).astype("<i4").tobytes(),
    ),
    *(_study(*protocol) for protocol in PROTOCOLS),
    *(_study(statistic, 1, groups=3) for statistic in ("summary", "table")),
]
