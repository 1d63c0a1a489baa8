"""Every mechanism that we ship, with its claim, its hardest pair and what an observer sees.

A statistic of the catalog that has no case gets a search over small graphs. For anything else add a
line to `CASES`: a test fails while a spending function or a release method has none.
Both `hushgraph audit` and the quick audit among the tests run whatever is listed.
Claim an ε of 3 or less, since the quick audit can't prove a loss above 4.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import hushgraph as hg
from hushgraph.auditing import neighbours, observers
from hushgraph.auditing.cases import DELTA, EPSILON, SMALL_DELTA, Case, public
from hushgraph.auditing.helper_cases import HELPER_CASES
from hushgraph.auditing.neighbours import FIRST, SECOND, Pair
from hushgraph.auditing.person_cases import PERSON_CASES
from hushgraph.auditing.statistic_cases import STATISTIC_CASES
from hushgraph.auditing.synthetic_cases import SYNTHETIC_CASES
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.catalog import CATALOG, find_statistic
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.privacy.units import TIE
from hushgraph.results.shares import Share


def release(method: str, pair: Pair, variant: str = "", **options: Any) -> Case:
    """Audit a method of `release_cuts`."""
    name = f"release_cuts/{method}/{variant}".rstrip("/")
    return public(name, pair, see=observers.whole_release, method=method, **options)


def at_both_deltas(method: str, **options: Any) -> list[Case]:
    """Audit a method of `release_cuts` that spends a δ.

    At a small δ the loss lies in rare events. A larger ε, over many rows, shows it in common ones.
    """
    many = options | ({"rows": 256} if "rows" in options else {})
    return [
        release(method, _LONE, delta=DELTA, **options),
        release(method, _LONE, "small-delta", delta=SMALL_DELTA, epsilon=3, **many),
    ]


def _twice(graph: Graph, seed: InsecureSeed) -> object:
    """Two tables, of which the second leaves the tie out. If they shared noise it would cancel."""
    return [
        hg.group_table(graph, {FIRST: "a", other: "b"}, epsilon=EPSILON, insecure_seed=seed).values
        for other in (SECOND, 2)
    ]


def _measurements(report: hg.Report) -> object:
    """All else in a report follows from these."""
    return {"table": report.table.values, "summary": report.summary}


def _couples(table: hg.GroupTable) -> object:
    """The cells, the sums and differences that took the noise, and the reciprocity's counts."""
    assert isinstance(table.reciprocity, Share)
    counts = [term.estimate.value for term in table.reciprocity.terms]
    return [table.values, table.values + table.values.T, table.values - table.values.T, counts]


_LONE, _HEAVY = neighbours.lone_tie(), neighbours.heavy_tie()
_GROUPS = {node: node % 2 for node in range(6)}
_CROSSING = [[FIRST], [SECOND]]

CASES = [
    *STATISTIC_CASES,
    *HELPER_CASES,
    *PERSON_CASES,
    *SYNTHETIC_CASES,
    public("report", neighbours.shared_neighbours(6), _GROUPS, epsilon=3, see=_measurements),
    public("group_table/directed", neighbours.turned_tie((1, 0), (0, 1)), _GROUPS, see=_couples),
    public(
        "group_table/directed/weights",
        neighbours.turned_tie((0, 0), (1000, 1000)),
        _GROUPS,
        see=_couples,
        max_weight=3,
    ),
    public("group_table", _LONE, _GROUPS),
    public("group_table/weights", _HEAVY, _GROUPS, max_weight=3),
    Case("group_table/twice", _LONE, _twice, 2 * float(EPSILON)),
    public("answer_cuts", _LONE, _CROSSING),
    public("answer_cuts/weights", _HEAVY, _CROSSING, max_weight=3),
    public("answer_cuts/delta", _HEAVY, _CROSSING, delta=DELTA, max_weight=3),
    release("auto", _LONE),
    release("rr", _LONE),
    release("degrees-rr", _LONE),
    release("hashed-rr", _LONE),
    # With one more tie, 16 buckets for each would pass a power of two.
    release("hashed-rr", neighbours.one_past(1024), "size"),
    release("laplace", _HEAVY, max_weight=3),
    release("degrees-laplace", _HEAVY, max_weight=3),
    release("hashed-laplace", _HEAVY, max_weight=3),
    *at_both_deltas("gaussian"),
    release("gaussian", _HEAVY, "weights", delta=DELTA, max_weight=3),
    *at_both_deltas("jl", rows=4),
    release("jl", _HEAVY, "weights", delta=DELTA, rows=4, max_weight=3),
    *at_both_deltas("jl-fast", rows=64, rate=1 / 16),
    *at_both_deltas("jl-expander", rows=4),
    *at_both_deltas("jl-sparsified", rows=4, rate=0.25),
    release("jl-sparsified", _LONE, "global", delta=DELTA, rows=4, rate=0.25, sparsifier="global"),
    release("mwem", neighbours.lone_tie(4), workload=[[FIRST], [2]], rounds=1, epsilon=2),
    release("exponential", neighbours.lone_tie(3), epsilon=2),
]

CASES += [
    public(f"{name}/{model}", None, model=model)
    if unit == TIE
    else public(f"{name}/{unit.protect}", None, model=model, protect=unit.protect)
    for name in CATALOG
    if not any(case.name.startswith(f"{name}/") for case in CASES)
    for unit, model in find_statistic(name).plans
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
