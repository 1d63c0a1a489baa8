"""Score synthetic graphs against a graph that needs no protection."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.mechanisms.synthetic.figures import Ties

RELATIVE = ("modularity", "transitivity", "average_clustering", "triangles")
SIX_ERRORS = (*RELATIVE, "degrees", "assortativity")


@dataclass(frozen=True, eq=False)
class Profile:
    """A graph's exact figures, and the communities that Louvain's method finds in it."""

    ties: Ties
    figures: dict[str, float]
    communities: Ints

    @classmethod
    def of(cls, ties: Ties) -> Profile:
        """Count and partition a graph."""
        try:
            import igraph
        except ImportError:
            raise InputError("This needs igraph. Install hushgraph[formats].") from None
        graph = igraph.Graph(ties.size, np.column_stack(ties[1:]))
        igraph.set_random_number_generator(random.Random(0))
        try:
            found = graph.community_multilevel()
        finally:
            igraph.set_random_number_generator(random)
        modularity = found.modularity if len(ties.low) else 0.0
        return cls(ties, ties.summary() | {"modularity": modularity}, np.array(found.membership))

    def errors(self, truth: Profile) -> dict[str, float]:
        """The error in the ties and in each of `SIX_ERRORS`.

        That of the degrees is the Kolmogorov–Smirnov distance, and that of the assortativity is
        absolute. The others are relative, or NaN where the true figure is 0.
        """
        gaps = {name: abs(value - truth.figures[name]) for name, value in self.figures.items()}
        size = self.ties.size
        ours, theirs = (np.bincount(one.ties.degrees, minlength=size) for one in (self, truth))
        return {
            **{name: gaps[name] / (truth.figures[name] or np.nan) for name in ("ties", *RELATIVE)},
            "degrees": float(np.abs(np.cumsum(ours - theirs)).max() / size),
            "assortativity": gaps["assortativity"],
        }


def score_rows(truth: Profile, drawn: Sequence[Profile]) -> list[dict[str, Any]]:
    """For each figure, its true value, its mean over the drawn graphs, and their mean error."""
    errors = [profile.errors(truth) for profile in drawn]
    rows: list[dict[str, Any]] = []
    for name in errors[0]:
        known, error = name in truth.figures, float(np.mean([one[name] for one in errors]))
        rows.append(
            {
                "figure": name,
                "true": truth.figures.get(name),
                "synthetic": float(np.mean([one.figures[name] for one in drawn]))
                if known
                else None,
                "error": error if np.isfinite(error) else None,
            }
        )
    shared = [adjusted_mutual_information(truth.communities, one.communities) for one in drawn]
    agreement = {"true": 1.0, "synthetic": float(np.mean(shared)), "error": None}
    return [*rows, {"figure": "communities_ami", **agreement}]


def adjusted_mutual_information(first: Ints, second: Ints) -> float:
    """How well two partitions agree: 1 if they are the same, and about 0 if only by chance.

    This is the measure of Vinh, Epps and Bailey (2010), scaled by the mean of the two entropies.
    """
    from scipy.special import entr, gammaln

    size = len(first)
    rows, columns, cells = (
        np.unique(labels, return_counts=True)[1]
        for labels in (first, second, first.astype(np.int64) * (second.max() + 1) + second)
    )
    left, right, joint = (float(entr(counts / size).sum()) for counts in (rows, columns, cells))
    factorials = gammaln(np.arange(size + 1) + 1)

    def choose(total: Any, chosen: Any) -> Any:
        return factorials[total] - factorials[chosen] - factorials[total - chosen]

    expected = 0.0
    for row, row_count in zip(*np.unique(rows, return_counts=True), strict=True):
        for column, count in zip(*np.unique(columns, return_counts=True), strict=True):
            both = np.arange(max(row + column - size, 1), min(row, column) + 1)
            logs = choose(row, both) + choose(size - row, column - both) - choose(size, column)
            gains = both / size * np.log(size * both / (row * column))
            expected += row_count * count * float(np.sum(np.exp(logs) * gains))
    most = (left + right) / 2 - expected
    return float((left + right - joint - expected) / most) if most > 1e-9 else 1.0
