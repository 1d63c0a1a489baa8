"""Every mechanism that we ship, with its claim, its hardest pair and what an observer sees.

A statistic of the catalog that has no case gets a search over small graphs. For anything else add a
line to `CASES`: a test fails while a spending function or a release method has none.
Both `hushgraph audit` and the quick audit among the tests run whatever is listed.
Claim an ε of 3 or less, since the quick audit can't prove a loss above 4.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import hushgraph as hg
from hushgraph.auditing import neighbours, observers
from hushgraph.auditing.cases import DELTA, EPSILON, SMALL_DELTA, Case, public
from hushgraph.auditing.neighbours import FIRST, SECOND, Pair
from hushgraph.auditing.person_pairs import changing, hub_of_clique, new_hub, turncoat
from hushgraph.auditing.statistic_cases import STATISTIC_CASES
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.catalog import CATALOG, find_statistic
from hushgraph.mechanisms.synthetic.measuring import measure
from hushgraph.mechanisms.synthetic.people import measure_people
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


def _halves(size: int) -> dict[int, int]:
    return {node: node % 2 for node in range(size)}


_person = partial(public, protect="person")

_LONE, _HEAVY = neighbours.lone_tie(), neighbours.heavy_tie()
_GROUPS, _BLOCKS = _halves(6), np.arange(8) % 2
_CROSSING = [[FIRST], [SECOND]]
_HUB = new_hub(60)
_HEAVY_HUB = _HUB[0], replace(_HUB[1], weights=np.full(59, 1000.0))
_QUIET, _BUSY = (replace(x, directions=np.ones((2, x.edge_count))) for x in new_hub(100))
_NEWCOMER = neighbours.with_private_nodes(new_hub(41, [(a, a + 1) for a in range(1, 41, 2)]))
_STARS = changing(7, [], [1, 4], [(1, 2), (4, 5)])
_THREE_TIES = [(1, 2), (3, 4), (5, 6)]

CASES = [
    *STATISTIC_CASES,
    observers.opened("triangles", "tie", neighbours.shared_neighbours(4)),
    observers.opened("summary", "tie", neighbours.shared_neighbours(4), groups=2),
    observers.opened("triangles", "person", hub_of_clique(5)),
    # Those with max_degree spend nothing on choosing a cap, and so show the most.
    _person("edges/person", _HUB, epsilon=2),
    _person("edges/person/max-degree", _HUB, max_degree=3),
    _person("triangles/person/private-nodes", _NEWCOMER, epsilon=3),
    _person("triangles/person/max-degree", new_hub(7, _THREE_TIES), max_degree=3),
    _person("stars/person", _STARS, max_degree=2),
    _person("degree_distribution/person", turncoat(12), max_degree=2),
    _person("summary/person", hub_of_clique(3), max_degree=2, epsilon=3),
    _person("group_table/person", _HEAVY_HUB, _halves(60), max_degree=2, max_weight=3, epsilon=2),
    _person("group_table/person/directed", (_QUIET, _BUSY), _halves(100), max_degree=2, epsilon=3),
    _person("answer_cuts/person", _HUB, [[0], [0, 1], [0, 2]], max_degree=2, delta=DELTA),
    observers.measurements("synthesize", neighbours.shared_neighbours(8), measure),
    observers.measurements(
        "synthesize/weights",
        neighbours.heavy_tie(8),
        partial(measure, groups=_BLOCKS, max_weight=3),
    ),
    observers.measurements(
        "synthesize/person",
        new_hub(8, _THREE_TIES),
        partial(measure_people, groups=_BLOCKS, max_degree=3),
        "person",
    ),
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
