"""What passes between `release_cuts` and a method."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

from hushgraph.arrays import Ints
from hushgraph.cuts.releases.base import Release
from hushgraph.graph.model import Graph
from hushgraph.privacy.randomness import Randomness

BYTES_A_TIE = 72
"""The most working memory that a tie takes while it is rounded, sorted and summed."""


@dataclass(frozen=True)
class Request:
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


Draw: TypeAlias = Callable[[Graph, Randomness], Draft]


class Plan(NamedTuple):
    """A planned method. Planning makes every choice and refusal, and has no graph to look at."""

    draw: Draw
    sizes: Callable[[int], tuple[float, float]]
    """Maps a number of ties to the most bytes of the large array, and of the work on it.

    It steers nothing in the draw.
    """
    trial: Callable[[Graph, Randomness], object] | None = None
    """What to run on a small graph before paying, if ``draw`` is slow even there."""
