"""Score synthetic graphs against a graph that needs no protection."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError, check_whole
from hushgraph.graph.model import Graph, check_graph, merge_pairs
from hushgraph.mechanisms.synthetic.fidelity import drawn_figures
from hushgraph.mechanisms.synthetic.figures import Ties
from hushgraph.mechanisms.synthetic.plans import synthesize
from hushgraph.privacy.randomness import InsecureSeed
from hushgraph.results.releases.sets import partition
from hushgraph.roster import Roster

SIX_ERRORS = (
    "modularity",
    "transitivity",
    "average_clustering",
    "triangles",
    "degrees",
    "assortativity",
)


@dataclass(frozen=True, eq=False)
class Profile:
    """A graph's exact figures, and the communities that Louvain's method finds in it."""

    ties: Ties
    figures: dict[str, float]
    communities: Ints

    @classmethod
    def of(cls, ties: Ties, blocks: Ints, weights: Floats | None) -> Profile:
        """Count and partition a graph. The partition ignores the weights."""
        try:
            import igraph
        except ImportError:
            raise InputError("Scoring needs igraph: pip install 'hushgraph[formats]'.") from None
        graph = igraph.Graph(ties.size, np.column_stack(ties[1:]))
        igraph.set_random_number_generator(random.Random(0))
        try:
            found = graph.community_multilevel()
        finally:
            igraph.set_random_number_generator(random)
        modularity = {"modularity": found.modularity if len(ties.low) else 0.0}
        figures = drawn_figures(ties, blocks, weights) | modularity
        return cls(ties, figures, np.array(found.membership))

    def error(self, truth: Profile, name: str) -> float:
        """The error in a figure. It is NaN if it is relative and the true figure is 0."""
        if name == "degrees":  # the Kolmogorov–Smirnov distance
            size = self.ties.size
            ours, theirs = (np.bincount(one.ties.degrees, minlength=size) for one in (self, truth))
            return float(np.abs(np.cumsum(ours - theirs)).max() / size)
        gap = abs(self.figures[name] - truth.figures[name])
        is_absolute = name == "assortativity" or name.startswith("share")
        return gap if is_absolute else gap / (truth.figures[name] or math.nan)


class Comparison(NamedTuple):
    """A true graph, synthetic ones on the same nodes, and the figures to compare."""

    truth: Profile
    drawn: list[Profile]
    names: list[str]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """For each figure, its true value, its mean over the drawn graphs, and their mean error."""
        rows, truth = [], self.truth
        for name in self.names:
            values = [one.figures.get(name, math.nan) for one in self.drawn]
            errors = [one.error(truth, name) for one in self.drawn]
            rows.append((name, truth.figures.get(name), _mean(values), _mean(errors)))
        shared = [adjusted_mutual_information(truth.communities, d.communities) for d in self.drawn]
        rows.append(("communities_ami", 1.0, _mean(shared), None))
        return [
            dict(zip(("figure", "true", "synthetic", "error"), row, strict=True)) for row in rows
        ]


def compare_synthetic(
    graph: Graph, epsilon: float, trials: int, seed: int, **options: Any
) -> Comparison:
    """Synthesize a graph several times, each with new noise. Options are those of `synthesize`.

    The nodes are shuffled first, since public files often number them by community.
    """
    check_graph(graph)
    check_whole("trials", trials, 1, 1000)
    groups, max_weight = options.pop("groups", None), options.get("max_weight")
    names, new = ["ties", *SIX_ERRORS], np.random.default_rng(seed).permutation(graph.size)
    blocks = np.zeros(graph.size, dtype=np.int64)
    if groups is not None:
        blocks[new] = partition(graph.roster, groups).group_of
        groups = dict(enumerate(blocks.tolist()))
        names += ["share_of_ties_inside_groups"]
    low, high, weights = merge_pairs(graph.size, new[graph.low], new[graph.high], graph.weights)
    shuffled = Graph(Roster(range(graph.size)), low, high, "public", weights)
    if max_weight is not None:
        names += ["mean_weight"] + ["share_of_weight_inside_groups"] * (groups is not None)
        weights = np.clip(np.ones(len(low)) if weights is None else weights, 0, max_weight)
    truth = Profile.of(Ties(graph.size, low, high), blocks, weights)
    options |= {"groups": groups, "keep_labels": True, "insecure_seed": InsecureSeed(seed)}
    made = (synthesize(shuffled, epsilon=epsilon, **options) for _ in range(trials))
    return Comparison(truth, [Profile.of(one.ties, blocks, one.weights) for one in made], names)


def _mean(values: list[float]) -> float | None:
    return mean if math.isfinite(mean := float(np.mean(values))) else None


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
