"""Every mechanism that we ship, with its claim, its hardest pair and what an observer sees.

To add one, add a line to `CASES`. A test fails while a spending function or a release method has
none, and both `hushgraph audit` and the quick audit among the tests run whatever is listed.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

import hushgraph as hg
from hushgraph.auditing import neighbours, observers
from hushgraph.auditing.empirical import Audit, audit
from hushgraph.auditing.neighbours import FIRST, SECOND, Pair
from hushgraph.graph.model import Graph
from hushgraph.local.plan import TwoRoundPlan
from hushgraph.privacy.randomness import InsecureSeed

EPSILON = Fraction(1)
DELTA = 0.01
"""Large, since runs by the thousand can't see events as rare as a usual δ."""


@dataclass(frozen=True)
class Case:
    """One claim to audit. Its name starts with that of the public function, then any variant."""

    name: str
    pair: Pair
    observe: Callable[[Graph, InsecureSeed], object]
    epsilon: float = float(EPSILON)
    delta: float = 0.0

    def audit(self, trials: int, seed: int | None = None, confidence: float = 0.99) -> Audit:
        """Run the audit."""
        noise = InsecureSeed(secrets.randbits(128) if seed is None else seed)
        return audit(
            lambda graph: self.observe(graph, noise),
            *self.pair,
            trials,
            self.delta,
            confidence=confidence,
        )


def public(
    name: str,
    pair: Pair,
    *arguments: Any,
    see: Callable[[Any], object] | None = None,
    **options: Any,
) -> Case:
    """Audit ``hg.f(graph, *arguments, epsilon=1, **options)`` under the name "f" or "f/variant".

    The observer sees the result's ``to_dict()``, or whatever ``see`` makes of the result.
    """

    def observe(graph: Graph, seed: InsecureSeed) -> object:
        function = getattr(hg, name.partition("/")[0])
        result = function(graph, *arguments, epsilon=EPSILON, insecure_seed=seed, **options)
        return see(result) if see else result

    return Case(name, pair, observe, delta=options.get("delta", 0.0))


def release(method: str, pair: Pair, variant: str = "", **options: Any) -> Case:
    """Audit a method of `release_cuts`."""
    name = f"release_cuts/{method}/{variant}".rstrip("/")
    return public(name, pair, see=observers.whole_release, method=method, **options)


def two_rounds(variant: str, plan: TwoRoundPlan) -> list[Case]:
    """Audit a plan's transcript, and round 2 under a collector who invents the noisy graph.

    One lie makes the tie move its owner's count the most. The other makes it move the count's
    bound from its least value, where the noise is narrowest.
    """
    name, pair = f"triangles/{variant}", neighbours.last_in_clique(plan.size)
    share = float(observers.round_two_share(plan))
    full = ~np.eye(plan.size, dtype=bool)
    star = full & (np.minimum.outer(range(plan.size), range(plan.size)) == 0)
    return [
        Case(f"{name}/reports", pair, lambda g, seed: observers.two_round_reports(g, plan, seed)),
        *(
            Case(f"{name}/{lie}", pair, partial(observers.replies_to_lies, plan, claimed), share)
            for lie, claimed in (("told-clique", full), ("told-star", star))
        ),
    ]


_LONE, _HEAVY = neighbours.lone_tie(), neighbours.heavy_tie()
_GROUPS = {node: node % 2 for node in range(6)}
_CROSSING = [[FIRST], [SECOND], [FIRST, 2]]
_MANY_CROSSING = [[FIRST, *range(2, 2 + extra)] for extra in range(16)]

CASES = [
    public("triangles/central", neighbours.shared_neighbours()),
    public("triangles/central/first-wedge", neighbours.first_wedge()),
    public("triangles/one-round", neighbours.shared_neighbours(3), model="local", rounds=1),
    Case(
        "triangles/one-round/reports",
        _LONE,
        lambda graph, seed: observers.one_round_reports(graph, EPSILON, seed),
    ),
    public("triangles/two-rounds", neighbours.last_in_clique(4), model="local"),
    *two_rounds("two-rounds", TwoRoundPlan(12, EPSILON)),
    *two_rounds("loose-bounds", observers.LoosePlan(12, EPSILON)),
    *two_rounds("max-download", TwoRoundPlan(48, EPSILON, max_download=144)),
    public("group_table", _LONE, _GROUPS),
    public("group_table/weights", _HEAVY, _GROUPS, max_weight=3),
    public("answer_cuts", _LONE, _CROSSING),
    public("answer_cuts/weights", _HEAVY, _CROSSING, max_weight=3),
    public("answer_cuts/delta", neighbours.lone_tie(20), _MANY_CROSSING, delta=DELTA),
    release("auto", _LONE),
    release("rr", _LONE),
    release("degrees-rr", _LONE),
    release("hashed-rr", _LONE),
    release("laplace", _HEAVY, max_weight=3),
    release("degrees-laplace", _HEAVY, max_weight=3),
    release("hashed-laplace", _HEAVY, max_weight=3),
    release("gaussian", _LONE, delta=DELTA),
    release("gaussian", _HEAVY, "weights", delta=DELTA, max_weight=3),
]
