"""The published upper bounds on the error of local triangle counts, measured.

One round has error O(n²/ε + n^1.5/ε³), and two rounds O(n²/ε + n^1.5/ε²). The bounds are for the
worst graph, so each sweep runs on a dense random one, where one of the two terms leads.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hushgraph.evaluation.scores import Row
from hushgraph.evaluation.trials import evaluate
from hushgraph.graph.model import Graph


class _Sweep(NamedTuple):
    name: str
    against: str
    sizes: tuple[int, ...]
    epsilons: tuple[float, ...]
    one_round_slope: float
    two_round_slope: float


_SWEEPS = [
    _Sweep("against n, at ε=4", "nodes", (128, 256, 512, 1024), (4,), 2, 2),
    _Sweep("against n, at ε=0.1", "nodes", (128, 256, 512, 1024), (0.1,), 1.5, 1.5),
    _Sweep("against large ε, at n=1024", "epsilon", (1024,), (0.75, 1.5, 3), -1, -1),
    _Sweep("against small ε, at n=512", "epsilon", (512,), (0.05, 0.1, 0.2), -3, -2),
]
_PROTOCOLS = ["one-round", "two-rounds", "imola-2022"]


def scaling(*, trials: int = 40, seed: int = 0) -> list[Row]:
    """Measure the RMSE along each sweep, with its fitted slope on log axes and the bound's."""
    return [row for sweep in _SWEEPS for row in _measure(sweep, trials, seed)]


def _measure(sweep: _Sweep, trials: int, seed: int) -> Iterator[Row]:
    rows = [
        {"nodes": size, **row}
        for size in sweep.sizes
        for row in evaluate(
            _dense(size), protocols=_PROTOCOLS, epsilons=sweep.epsilons, trials=trials, seed=seed
        )
    ]
    for protocol in _PROTOCOLS:
        own = [row for row in rows if row["protocol"] == protocol]
        points = np.log([(row[sweep.against], row["rmse"]) for row in own])
        slopes = {
            "slope": float(np.polyfit(points[:, 0], points[:, 1], 1)[0]),
            "bound_slope": sweep.one_round_slope
            if protocol == "one-round"
            else sweep.two_round_slope,
        }
        for row in own:
            point = {key: row[key] for key in ("protocol", "nodes", "epsilon", "rmse")}
            yield {"sweep": sweep.name, "against": sweep.against, **point, **slopes}


def _dense(size: int) -> Graph:
    tied = np.random.default_rng(size).random((size, size)) < 0.5
    return Graph.from_pairs(size, *np.nonzero(np.tril(tied)))
