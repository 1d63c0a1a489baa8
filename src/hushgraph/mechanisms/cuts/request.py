"""What passes between `release_cuts` and a method, and what the methods share."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph, check_graph
from hushgraph.mechanisms.plans import Request
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.units import Unit
from hushgraph.results.releases.base import Release

BYTES_A_TIE = 72
"""The most working memory that a tie takes while it is rounded, sorted and summed."""


@dataclass(frozen=True)
class CutRequest:
    """The public values from which a method is planned."""

    size: int
    epsilon: Fraction
    delta: Fraction = Fraction(0)
    max_weight: float | None = None
    rows: int | None = None
    rate: float | None = None
    sparsifier: str | None = None
    workload: Sequence[Ints] | None = None
    rounds: int | None = None


class Draft(NamedTuple):
    """All that a method publishes, and the kind of release that reads it."""

    kind: type[Release]
    parameters: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]


Draw: TypeAlias = Callable[[Graph, Job], Draft]


class Drawing(NamedTuple):
    """A planned method. Planning makes every choice and refusal, and has no graph to look at."""

    draw: Draw
    sizes: Callable[[int], tuple[float, float]]
    """Maps a number of ties to the most bytes of the large array, and of the work on it.

    It steers nothing in the draw.
    """
    trial: Callable[[Graph, Job], object] | None = None
    """What to run on a small graph before paying, if ``draw`` is slow even there."""


def narrowest(largest: float) -> type[np.signedinteger[Any]]:
    """The narrowest integer type that holds ±``largest``."""
    return next((t for t in (np.int8, np.int16, np.int32) if largest <= np.iinfo(t).max), np.int64)


def narrowed(noisy: Ints) -> Ints:
    """Store released values in the narrowest type, which so depends on nothing else."""
    return noisy.astype(narrowest(max(-int(noisy.min()), int(noisy.max()))), copy=False)


def checked_max_weight(graph: Graph, max_weight: float | None) -> float | None:
    """Check a graph whose nodes must be public, and a public bound on its weights."""
    check_graph(graph)
    if max_weight is None:
        if graph.weights_wanted:
            message = (
                "The graph was read with weight=, but without max_weight each tie counts once."
            )
            warnings.warn(message, stacklevel=3)
        return None
    if not isinstance(max_weight, Real) or not 1e-30 <= float(max_weight) <= 1e30:
        raise InputError(
            f"max_weight must be a number from 1e-30 to 1e30, not {max_weight!r}. "
            "Give the most that one pair may count for, or leave it out to count each tie once."
        )
    return float(max_weight)


def summed(length: int, places: Ints, steps: Ints) -> Ints:
    """Add up steps by place, in exact integers."""
    sums = np.zeros(length, dtype=np.int64)
    np.add.at(sums, places, steps)
    return sums


def fine_unit(request: Request) -> Unit:
    """One draw covers up to size²/2 pairs, whose roundings must stay small beside it."""
    return Unit.weighted(request.max_weight, request.epsilon, max(2**16, 4 * request.size))
