"""Compare the ways to publish cuts on one graph. It sees the truth: not for publication."""

from __future__ import annotations

import math
import tempfile
import timeit
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError
from hushgraph.evaluation.scores import Row, rms
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.cuts import exponential, jl
from hushgraph.mechanisms.cuts.known import answer_cuts
from hushgraph.mechanisms.cuts.methods import METHODS, release_cuts
from hushgraph.mechanisms.cuts.projecting import Overlay, checked_rows
from hushgraph.mechanisms.cuts.request import CutRequest
from hushgraph.mechanisms.cuts.workload import memberships, true_cuts
from hushgraph.privacy.guarantee import Guarantee, exact_delta, exact_epsilon
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.results.releases.base import Release
from hushgraph.results.releases.sets import Groups, partition
from hushgraph.system.workers import with_progress

PUBLISHED, KNOWN, GLOBAL = "jl-published", "answer_cuts", "jl-sparsified-global"
CONTESTANTS = [
    *(name for name, method in METHODS.items() if method.weights != "required"),
    GLOBAL,
    PUBLISHED,
    KNOWN,
]
RATES = (1, 1 / 4, 1 / 16, 1 / 64, 1 / 256)
COLUMNS = ("experiment", "method", "x", "rmse", "worst", "seconds", "bytes")

_SETS_A_SIZE = 16
_BATCHES = (1, 4, 16, 64, 256)
_BATCH_SET_SIZE = 10


@dataclass
class Comparison:
    """Rows with the keys in `COLUMNS`, and why any method was left out.

    ============  ======================  =====================================================
    experiment    x                       measures
    ============  ======================  =====================================================
    release                               seconds, bytes, and the RMSE on the groups, if given
    set size      s                       the RMSE on random sets
    queries       k                       the mean worst error over k random sets of 10 nodes
    rate          the option ``rate``     the RMSE on random sets of 10 nodes, and seconds
    nodes, ties   n or m of a subgraph    seconds
    tiny graph    n                       the RMSE over all cuts of the 7 busiest nodes' subgraph
    ============  ======================  =====================================================
    """

    rows: list[Row] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)

    def add(self, experiment: str, method: str, **measured: float | None) -> None:
        self.rows.append(
            dict.fromkeys(COLUMNS) | {"experiment": experiment, "method": method} | measured
        )


def published_overlay(epsilon: float, delta: float, rows: int) -> float:
    """The overlay's weight w in Blocki, Blum, Datta and Sheffet (2012)."""
    return math.sqrt(32 * rows * math.log(2 / delta)) * math.log(4 * rows / delta) / epsilon


def published_release(graph: Graph, request: CutRequest, seed: InsecureSeed) -> Release:
    """`jl` with the published overlay in place of the calibrated one. It is only a baseline."""
    epsilon, delta, rows = float(request.epsilon), float(request.delta), checked_rows(request)
    overlay = Overlay(Fraction(published_overlay(epsilon, delta, rows)))
    privacy = Guarantee(epsilon, delta, "central", graph.node_source, secure=False)
    job = Job(seed.next_stream(), privacy)
    kind, *parts = jl.draw_projection(request, rows, jl.ALWAYS, overlay, graph, job)
    return kind(graph.roster, privacy, PUBLISHED, *parts)


def compare_cuts(
    graph: Graph,
    *,
    epsilon: float = 1.0,
    delta: float = 1e-6,
    groups: Groups | None = None,
    methods: Sequence[str] = CONTESTANTS,
    rows: int = 1000,
    trials: int = 5,
    seed: int = 0,
) -> Comparison:
    """Measure each method's error, time and file size. `mwem` is fitted to the sets it is asked."""
    for name in set(methods) - set(CONTESTANTS):
        raise InputError(f"There is no method {name!r}. Choose from {', '.join(CONTESTANTS)}.")
    if graph.size < 4 or not 1 <= trials <= 10_000:
        raise InputError("A comparison needs 4 nodes or more, and from 1 to 10,000 trials.")
    request = CutRequest(graph.size, exact_epsilon(epsilon), exact_delta(delta), rows=rows)
    if not request.delta:
        raise InputError("Several of the methods need a delta above 0. Try 1e-6.")
    checked_rows(request)
    real = [] if groups is None else partition(graph.roster, groups).members()
    bench = _Bench(graph, request, trials, seed, real)
    for name in with_progress(iter(methods), len(methods), "Comparing"):
        try:
            bench.run(name)
        except InputError as error:
            bench.result.skipped[name] = str(error)
    return bench.result


class _Bench:
    """The same questions and subgraphs for every method."""

    def __init__(
        self, graph: Graph, request: CutRequest, trials: int, seed: int, groups: list[Ints]
    ):
        self.result = Comparison()
        self._graph, self._request, self._trials, self._groups = graph, request, trials, groups
        self._seed, generator = InsecureSeed(seed), np.random.default_rng(seed)

        def sets(size: int, count: int) -> list[Ints]:
            return [generator.choice(graph.size, size, replace=False) for _ in range(count)]

        sizes = np.unique(np.geomspace(1, graph.size // 2, 5).round().astype(int)).tolist()
        self._by_size = {size: sets(size, _SETS_A_SIZE) for size in sizes}
        self._batch = sets(min(_BATCH_SET_SIZE, graph.size // 2), _BATCHES[-1])
        nodes, ties = generator.permutation(graph.size), generator.random(graph.edge_count)
        self._parts = [
            *(
                ("nodes", _induced(graph, nodes[: max(graph.size // part, 4)]))
                for part in (4, 2, 1)
            ),
            *(
                ("ties", Graph.from_pairs(graph.size, graph.low[kept], graph.high[kept]))
                for kept in (ties < share for share in (0.25, 0.5, 1))
            ),
        ]
        self._tiny = _induced(graph, np.argsort(-graph.degrees)[: exponential.MAX_NODES])

    def run(self, name: str) -> None:
        add, size = partial(self.result.add, method=name), self._tiny.size
        every = [np.flatnonzero(side >> np.arange(size) & 1) for side in range(1, 1 << size - 1)]
        add("tiny graph", x=size, rmse=rms(*self._errors(name, self._tiny, [every])))
        families = [self._batch, *self._by_size.values(), *filter(None, [self._groups])]
        batch, *others = self._errors(name, self._graph, families)
        for count, errors in zip(self._by_size, others, strict=False):
            add("set size", x=count, rmse=rms(errors))
        on_groups = rms(others[-1]) if self._groups else None
        if name == KNOWN:
            add("release", rmse=on_groups)
            return
        for count in _BATCHES:
            add(
                "queries", x=count, worst=float(np.abs(batch).reshape(-1, count).max(axis=1).mean())
            )
        make = self._maker(name, self._graph, self._groups or self._by_size[1])
        add("release", rmse=on_groups, seconds=_seconds(make), bytes=_file_bytes(make()))
        for experiment, part in self._parts:
            make = self._maker(name, part, np.array_split(np.arange(part.size), 4))
            add(
                experiment,
                x=part.size if experiment == "nodes" else part.edge_count,
                seconds=_seconds(make),
            )
        for rate in RATES if "rate" in _options(name) else ():
            (errors,) = self._errors(name, self._graph, [self._batch], rate)
            seconds = _seconds(self._maker(name, self._graph, [], rate))
            add("rate", x=rate, rmse=rms(errors), seconds=seconds)

    def _errors(
        self, name: str, graph: Graph, families: list[list[Ints]], rate: float | None = None
    ) -> Iterator[Floats]:
        """For each family of sets, the errors of all trials, one after another."""
        asked = [_labelled(graph, sets) for sets in families]
        values: list[list[float]] = [[] for _ in families]
        for _ in range(self._trials):
            shared = None if name in ("mwem", KNOWN) else self._maker(name, graph, [], rate)()
            for sets, labels, seen in zip(families, asked, values, strict=True):
                if name == KNOWN:
                    answers = answer_cuts(graph, labels, **self._budget)
                else:
                    answers = (shared or self._maker(name, graph, sets)()).cuts(labels)
                seen += [answer.value for answer in answers]
        for sets, seen in zip(families, values, strict=True):
            truth = true_cuts(graph, memberships(graph.size, sets), np.ones(graph.edge_count, int))
            yield seen - np.tile(truth[: len(sets)], self._trials).astype(float)

    def _maker(
        self, name: str, graph: Graph, workload: list[Ints], rate: float | None = None
    ) -> Callable[[], Release]:
        if name == PUBLISHED:
            return partial(
                published_release, graph, replace(self._request, size=graph.size), self._seed
            )
        offered = {
            "rows": self._request.rows,
            "rate": rate,
            "workload": _labelled(graph, workload),
            "sparsifier": "global" if name == GLOBAL else None,
        }
        options: dict[str, Any] = {key: offered.get(key) for key in _options(name)}
        return partial(
            release_cuts, graph, method=name.removesuffix("-global"), **self._budget, **options
        )

    @property
    def _budget(self) -> dict[str, Any]:
        request = self._request
        return {"epsilon": request.epsilon, "delta": request.delta, "insecure_seed": self._seed}


def _options(name: str) -> tuple[str, ...]:
    method = METHODS.get(name.removesuffix("-global"))
    return method.options if method else ()


def _labelled(graph: Graph, sets: list[Ints]) -> list[list[Any]]:
    return [[graph.nodes[node] for node in nodes] for nodes in sets]


def _induced(graph: Graph, nodes: Ints) -> Graph:
    renamed = np.full(graph.size, -1)
    renamed[nodes] = np.arange(len(nodes))
    ends = renamed[np.array([graph.low, graph.high])]
    return Graph.from_pairs(len(nodes), *ends[:, ends.min(axis=0) >= 0])


def _seconds(job: Callable[[], object]) -> float:
    """The lesser of two runs, since the first may calibrate or load compiled code."""
    return min(timeit.repeat(job, repeat=2, number=1))


def _file_bytes(release: Release) -> int:
    with tempfile.TemporaryDirectory() as folder:
        release.save(path := Path(folder) / "release")
        return path.stat().st_size
