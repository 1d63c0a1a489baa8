"""Every mechanism that we ship, with its claim, its hardest pair and what an observer sees.

To add one, add a line to `CASES`. A test fails while a spending function or a release method has
none, and both `hushgraph audit` and the quick audit among the tests run whatever is listed.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import hushgraph as hg
from hushgraph.auditing import neighbours, observers
from hushgraph.auditing.checks import check_confidence
from hushgraph.auditing.empirical import Audit, audit
from hushgraph.auditing.neighbours import FIRST, SECOND, Pair
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.local.plan import TwoRoundPlan
from hushgraph.privacy.randomness import InsecureSeed

QUICK_TRIALS, FULL_TRIALS = 1000, 20_000
EPSILON = Fraction(1)
DELTA = 0.01
"""Large, since runs by the thousand can't see events as rare as a usual δ."""


@dataclass(frozen=True)
class Case:
    """One claim to audit. Its name starts with that of the public function, then any variant."""

    name: str
    pair: Pair
    observe: Callable[[Graph, InsecureSeed], object]
    epsilon: float | None = float(EPSILON)
    delta: float = 0.0

    def claim(self) -> dict[str, Any]:
        """The name and the claim, for JSON."""
        return {"mechanism": self.name, "claimed_epsilon": self.epsilon, "delta": self.delta}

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
    """Audit a plan's transcript, and a node's reply to a collector who invents the noisy graph.

    Told of a clique, a node with all ties moves its count the most, and one with a single other
    tie moves the width of its noise the most. A reply may spend only the shares of round 2.
    """
    name = f"triangles/{variant}"
    hub, leaf = (neighbours.last_node(plan.size, others) for others in (plan.size, 1))
    share = float(plan.count_noise.epsilon + plan.load_epsilon)
    lies = {"clique": (hub, 0xFF), "clique-leaf": (leaf, 0xFF), "empty": (hub, 0)}
    return [
        Case(
            f"{name}/reports", hub, partial(observers.two_round_reports, plan), float(plan.epsilon)
        ),
        *(
            Case(f"{name}/told-{lie}", pair, partial(observers.reply_to_lie, plan, told), share)
            for lie, (pair, told) in lies.items()
        ),
    ]


def small_shares(plan: TwoRoundPlan) -> list[Case]:
    """Audit alone, under a large ε, the two reports whose shares are too small to show in a sum."""
    pair = neighbours.last_node(plan.size, 1)
    rest = plan.epsilon - plan.bits_epsilon - plan.load_epsilon - plan.count_noise.epsilon
    return [
        Case(
            "triangles/two-rounds/later-degrees",
            pair,
            lambda graph, seed: observers.two_round_reports(plan, graph, seed)["later degrees"],
            float(rest),
        ),
        Case(
            "triangles/two-rounds/load",
            pair,
            lambda graph, seed: observers.reply_to_lie(plan, 0, graph, seed)["load"],
            float(plan.load_epsilon),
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
    Case("triangles/one-round/reports", _LONE, partial(observers.one_round_reports, EPSILON)),
    public("triangles/two-rounds", neighbours.last_node(4, 2), model="local"),
    *two_rounds("two-rounds", TwoRoundPlan(12, 2 * EPSILON)),
    *small_shares(TwoRoundPlan(4, 50 * EPSILON)),
    *two_rounds("loose-bounds", observers.LoosePlan(12, 2 * EPSILON)),
    *two_rounds("max-download", TwoRoundPlan(48, 2 * EPSILON, max_download=144)),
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
    release("jl", _LONE, delta=DELTA, rows=4),
    release("jl", _HEAVY, "weights", delta=DELTA, rows=4, max_weight=3),
    release("jl-fast", _LONE, delta=DELTA, rows=16, rate=0.09),
    release("jl-expander", _LONE, delta=DELTA, rows=4),
    release("jl-sparsified", _LONE, delta=DELTA, rows=4, rate=0.25),
    release("jl-sparsified", _LONE, "global", delta=DELTA, rows=4, rate=0.25, sparsifier="global"),
    release("mwem", neighbours.lone_tie(4), workload=[[FIRST], [2]], rounds=1),
    release("exponential", neighbours.lone_tie(3)),
]


def find_cases(names: Sequence[str] | None) -> list[Case]:
    """The cases that have one of the names, whole or between slashes. None stands for all."""
    if names is None:
        return list(CASES)
    found: dict[str, Case] = {}
    for name in names:
        matches = {case.name: case for case in CASES if f"/{name}/" in f"/{case.name}/"}
        if not matches:
            raise InputError(
                f"No mechanism is named {name!r}. See `hushgraph audit --list`, or name your own "
                "as module:function."
            )
        found |= matches
    return list(found.values())


def audit_cases(
    cases: Sequence[Case], trials: int, seed: int | None = None, confidence: float = 0.99
) -> list[dict[str, Any]]:
    """Audit each case. They share the risk, so all the bounds hold together at the confidence."""
    check_confidence(confidence)
    rows = []
    for case in cases:
        found = case.audit(trials, seed, 1 - (1 - confidence) / len(cases))
        refuted = case.epsilon is not None and found.refutes(case.epsilon)
        rows.append(case.claim() | found.to_dict() | {"refuted": refuted})
    return rows
