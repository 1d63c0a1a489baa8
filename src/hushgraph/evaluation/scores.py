"""Sum up the errors of repeated results, for each kind of result."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hushgraph.arrays import Floats, Ints
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.person.capped import CappedTies, CappedTriangles
from hushgraph.mechanisms.person.degrees import count_stars
from hushgraph.results.distribution import DegreeDistribution
from hushgraph.results.estimate import Estimate
from hushgraph.results.nodes import NodeValues, Subgraph

Row = dict[str, Any]


def score(results: Sequence[Estimate | float], truth: float) -> Row:
    """Score a number, and its interval if it has one."""
    estimates = [result for result in results if isinstance(result, Estimate)]
    values = [result.value if isinstance(result, Estimate) else result for result in results]
    errors = _errors(np.array(values, dtype=np.float64), float(truth))
    rmse = errors["rmse"]
    covered = [low <= truth <= high for low, high in (result.interval() for result in estimates)]
    std_errors = [result.std_error for result in estimates]
    return {
        "truth": truth,
        **errors,
        "coverage": float(np.mean(covered)) if estimates else None,
        "width": float(np.median(std_errors)) / rmse if estimates and rmse else None,
    }


def score_values(results: Sequence[Any], truth: Ints) -> Row:
    """Score a value for each node. The factor is max/min of it and the truth, each at least 1."""
    values = np.array([getattr(result, "values", result) for result in results], dtype=np.float64)
    ratios = np.maximum(values, 1) / np.maximum(truth, 1)
    return {**_errors(values, truth), "mean_factor": float(np.maximum(ratios, 1 / ratios).mean())}


def score_distribution(results: Sequence[Any], truth: Ints) -> Row:
    """Score the nodes of each degree. The distance is the mean error of the sorted degrees."""
    counts = [truth, *(getattr(result, "values", result) for result in results)]
    width = max(map(len, counts))
    padded = np.array([np.pad(row, (0, width - len(row))) for row in counts], dtype=np.float64)
    moved = np.abs(np.cumsum(padded[1:] - padded[0], axis=1)).sum(axis=1)
    return {**_errors(padded[1:], padded[0]), "distance": float(moved.mean() / truth.sum())}


def score_subgraph(results: Sequence[Any], truth: tuple[Graph, float]) -> Row:
    """Score the true density of each set of nodes against that of greedy peeling."""
    graph, greedy = truth

    def density(result: Any) -> float:
        chosen = np.zeros(graph.size, dtype=bool)
        chosen[graph.roster.indices(getattr(result, "nodes", result))] = True
        return float((chosen[graph.low] & chosen[graph.high]).sum() / max(chosen.sum(), 1))

    densities = list(map(density, results))
    ratio = float(np.mean(densities)) / greedy if greedy else None
    return {"truth": greedy, **_errors(np.array(densities), greedy), "density_ratio": ratio}


def rms(values: ArrayLike) -> float:
    """The root mean square."""
    return math.sqrt(np.mean(np.square(values)))


def _errors(values: Floats, truth: Floats | Ints | float) -> Row:
    rmse, size = rms(values - truth), rms(truth)
    bias = float(np.mean(values - truth))
    return {"bias": bias, "rmse": rmse, "relative_rmse": rmse / size if size else None}


SCORES: dict[type, Callable[[Sequence[Any], Any], Row]] = {
    Estimate: score,
    NodeValues: score_values,
    DegreeDistribution: score_distribution,
    Subgraph: score_subgraph,
}
"""For each kind of result: a function of the results of all trials, and of the exact value."""


def capped_value(graph: Graph, statistic: str, k: int = 2) -> Callable[[Any], float]:
    """Map an estimate to the value that it would have had at its caps, without noise."""
    ties = cache(lambda cap: float(CappedTies(graph.size, graph.low, graph.high).at(cap)))
    triangles = cache(lambda cap: float(CappedTriangles(graph).at(cap)))
    stars = cache(lambda cap: count_stars(graph, cap, k))
    values: dict[str, Callable[[Any], float]] = {
        "edges": lambda count: ties(count.cap),
        "triangles": lambda count: triangles(count.cap),
        "stars": lambda count: stars(count.cap),
        "transitivity": lambda ratio: min(
            3 * triangles(ratio.triangles.cap) / max(stars(ratio.stars.cap), 1), 1
        ),
    }
    return lambda result: values[statistic](result)


def score_capped(results: Sequence[Any], truth: Any, capped: Callable[[Any], float]) -> Row:
    """Score results that protect a person, whose intervals are for capped values.

    It gives the median cap and, for a number, the median error and the capped value's coverage.
    """
    row: Row = {"cap": None}
    if np.ndim(truth) == 0:
        errors = [abs(getattr(result, "value", result) - truth) for result in results]
        row["median_error"] = float(np.median(errors)) / truth if truth else None
    if all(getattr(result, "cap", None) is not None for result in results):
        row["cap"] = float(np.median([result.cap for result in results]))
        if isinstance(results[0], Estimate):
            ranges = [(*result.interval(), capped(result)) for result in results]
            row["coverage"] = float(np.mean([low <= at <= high for low, high, at in ranges]))
    return row
