"""A privacy claim with all that is needed to audit it."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import hushgraph as hg
from hushgraph.auditing.auditor import audit
from hushgraph.auditing.empirical import Audit
from hushgraph.auditing.neighbours import Pair
from hushgraph.errors import check_confidence
from hushgraph.graph.model import Graph
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.units import Protect

QUICK_TRIALS, FULL_TRIALS = 1000, 20_000
EPSILON = Fraction(1)
DELTA, SMALL_DELTA = 0.2, 1e-6
"""At a large δ wrong calibration shows in common events. At a small one a rare failure counts."""


@dataclass(frozen=True)
class Case:
    """One claim to audit. Its name starts with that of the public function, then any variant."""

    name: str
    pair: Pair | None
    """None asks for a search."""
    observe: Callable[[Graph, InsecureSeed], object]
    epsilon: float | None = float(EPSILON)
    delta: float = 0.0
    sizes: Sequence[int] | None = None
    protect: Protect = "tie"

    def claim(self) -> dict[str, Any]:
        """The name and the claim, for JSON."""
        return {"mechanism": self.name, "claimed_epsilon": self.epsilon, "delta": self.delta}

    def audit(self, trials: int, seed: int | None = None, confidence: float = 0.99) -> Audit:
        """Run the audit."""
        noise = InsecureSeed(secrets.randbits(128) if seed is None else seed)
        first, second = self.pair or (..., ...)
        return audit(
            lambda graph: self.observe(graph, noise),
            first,
            second,
            trials,
            self.delta,
            confidence=confidence,
            sizes=self.sizes,
            protect=self.protect,
        )


def public(
    name: str,
    pair: Pair | None,
    *arguments: Any,
    see: Callable[[Any], object] | None = None,
    epsilon: int | Fraction = EPSILON,
    **options: Any,
) -> Case:
    """Audit ``hg.f(graph, *arguments, epsilon=ε, **options)`` under the name "f" or "f/variant".

    The observer sees the result's ``to_dict()``, or whatever ``see`` makes of the result. Where
    no one event takes much of ε, a larger ``epsilon`` lifts the bound out of the sampling error.
    """

    def observe(graph: Graph, seed: InsecureSeed) -> object:
        function = getattr(hg, name.partition("/")[0])
        result = function(graph, *arguments, epsilon=epsilon, insecure_seed=seed, **options)
        return see(result) if see else result

    return Case(
        name,
        pair,
        observe,
        float(epsilon),
        options.get("delta", 0.0),
        protect=options.get("protect", "tie"),
    )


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
