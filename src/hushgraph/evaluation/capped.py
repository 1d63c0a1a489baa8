"""Scores for results that protect a person, whose intervals are for capped values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from hushgraph.evaluation.scores import Row
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.person.capped import CappedTies, CappedTriangles
from hushgraph.mechanisms.person.degrees import count_stars
from hushgraph.results.estimate import Estimate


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
    """The median cap and, for a number, the median error and the coverage of the capped value."""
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
