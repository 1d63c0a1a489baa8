"""Spend ε on the measurements of a synthetic graph, where one tie is protected."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.synthetic import counts, doubts
from hushgraph.mechanisms.synthetic.communities import cluster_count, sweep
from hushgraph.mechanisms.synthetic.degree_sequence import degree_cuts, sequence_from_sums
from hushgraph.mechanisms.synthetic.figures import neighbour_pairs, two_stars
from hushgraph.mechanisms.synthetic.measurements import (
    Inferred,
    Measurements,
    NoisyCounts,
    WeightCounts,
    WeightSums,
)
from hushgraph.mechanisms.synthetic.scoring import choose_scoring
from hushgraph.mechanisms.synthetic.weight_classes import choose_weight_cap, class_floors
from hushgraph.mechanisms.triangles.statistics import noisy_triangles
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.results.estimate import Estimate


def measure(
    graph: Graph,
    epsilon: Fraction,
    job: Job,
    groups: Ints | None = None,
    max_weight: float | None = None,
) -> Measurements:
    """Measure the degrees, the blocks and their table, the triangles and the degrees' correlation.

    ``groups`` gives each node's public group, numbered from 0. Without it, communities are found.

    Privacy
    -------
    Pure ``epsilon``, for one tie or for any change to one pair's weight. The noisy degrees come
    first, at a fixed share. They decide how `split_epsilon` divides the rest, but its parts always
    add up to that rest. Each later step is private at its part, for any values of the earlier
    results, which are all that its ranges, order, blocks, scores and caps depend on. So by
    adaptive composition the whole costs ``epsilon``.

    The steps are `sweep`, `noisy_triangles`, and discrete Laplace noise on the functions of
    `counts`. Only `weight_classes` and `weight_sums` read weights. To the others, a change of
    weight is one tie more, one less, or nothing.
    """
    size = graph.size
    first = epsilon * Fraction(12, 100)
    node_degrees = _noisy(counts.node_degrees(graph), first, job.noise)
    noisy_degrees = node_degrees.values.astype(np.int64)
    mean_degree = min(max(float(noisy_degrees.mean()), 1.0), size)
    parts = split_epsilon(
        epsilon - first, size, mean_degree, groups is not None, max_weight is not None
    )
    meter = _Meter(graph, parts, job)

    cuts = degree_cuts(noisy_degrees, math.sqrt(DiscreteLaplace(2 / parts["ranges"]).variance))
    sums = meter.noisy("ranges", counts.degree_sums(graph, cuts))
    sequence = sequence_from_sums(size, cuts, sums.values, float(sums.deviations))
    stars_error = doubts.stars_error(sequence, cuts, sums)

    if groups is None:
        order = np.argsort(-noisy_degrees, kind="stable")
        count = cluster_count(size, mean_degree, parts["sweep"])
        blocks = sweep(graph, order, sequence, count, parts["sweep"], job.noise)
    else:
        blocks, count = groups, int(groups.max()) + 1
    cells = meter.noisy("table", counts.table_cells(graph, blocks, count))
    table = np.empty((count, count))
    table[np.triu_indices(count)] = table.T[np.triu_indices(count)] = cells.values

    ties = meter.pooled_ties([(node_degrees, 2), (sums, 2), (cells, 1)])
    triangles = noisy_triangles(graph, parts["triangles"], job)
    transitivity = 3 * triangles.value / max(two_stars(sequence), 1)
    weights = None if max_weight is None else meter.weights(blocks, max_weight)
    return Measurements(
        degrees=sequence,
        ties=ties,
        blocks=blocks,
        table=NoisyCounts(table, cells.deviations),
        sweep_epsilon=float(parts.get("sweep", 0)),
        node_degrees=node_degrees,
        stars=Estimate(two_stars(sequence), stars_error, job.privacy),
        triangles=triangles,
        clustering=meter.clustering(sequence, min(max(transitivity, 0), 1)),
        assortativity=meter.assortativity(node_degrees, sequence, max(ties.value, 1)),
        weights=weights,
        weight_sums=weights and meter.weight_sums(blocks, weights, ties.value),
    )


def split_epsilon(
    epsilon: Fraction, size: int, mean_degree: float, has_groups: bool, has_weights: bool
) -> dict[str, Fraction]:
    """Divide ε exactly among the steps that follow the noisy degrees.

    A large, dense graph has large counts, which need little ε, and so its communities get most.
    """
    claims = {"ranges": 25, "table": 12, "triangles": 32, "clustering": 20, "assortativity": 11}
    parts = {}
    if has_groups:
        claims |= {"ranges": 45, "table": 40}
    else:
        for_counts = 300 / (mean_degree * math.sqrt(size * epsilon))
        parts["sweep"] = epsilon * Fraction(
            100 - round(100 * min(max(for_counts, 0.12), 0.55)), 100
        )
    if has_weights:
        claims["weights"], claims["weight_sums"] = (130, 70) if has_groups else (25, 20)
    unit = (epsilon - sum(parts.values())) / sum(claims.values())
    return parts | {name: unit * claim for name, claim in claims.items()}


def _noisy(exact: counts.Counts, epsilon: Fraction, source: Randomness) -> NoisyCounts:
    noise = DiscreteLaplace(exact.sensitivity / epsilon)
    values = exact.values + noise.sample(len(exact.values), source)
    return NoisyCounts(values.astype(np.float64), math.sqrt(noise.variance))


@dataclass(frozen=True)
class _Meter:
    """Takes each measurement with its own part of ε."""

    graph: Graph
    parts: dict[str, Fraction]
    job: Job

    def noisy(self, name: str, exact: counts.Counts) -> NoisyCounts:
        return _noisy(exact, self.parts[name], self.job.noise)

    def pooled_ties(self, totals: list[tuple[NoisyCounts, int]]) -> Estimate:
        """Average, by their precision, sets of counts that each hold every tie so many times."""
        values = [noisy.values.sum() / times for noisy, times in totals]
        precisions = [
            times**2 / max(len(noisy.values) * float(noisy.deviations) ** 2, 1e-12)
            for noisy, times in totals
        ]
        value = float(np.average(values, weights=precisions))
        return Estimate(value, sum(precisions) ** -0.5, self.job.privacy)

    def clustering(self, sequence: Floats, transitivity: float) -> Inferred:
        """The average clustering, inferred from that of the nodes whose degree is not too low."""
        size, degrees = self.graph.size, np.rint(sequence)
        # The sensitivity at which the noise would be about 2% of a usual sum.
        affordable = 0.014 * (transitivity + 0.1) * size * float(self.parts["clustering"])
        least = max(round(min(6 / affordable, 0.6 * degrees.mean())), 2)
        cap = min(max(affordable - 4 / least, 2 / least), counts.MOST_TIE_SHARE)
        exact = counts.clustering_sum(self.graph, least, cap)
        counted = np.sum(neighbour_pairs(degrees, 1) / neighbour_pairs(degrees, least))
        # The cap hides a little, and the nodes that count in part tend to be more clustered.
        hidden = 0.02 + 0.04 * math.log(least / 2)
        scale = (1 + hidden) * max(int(np.sum(degrees > 1)), 1) / max(float(counted), 1)
        found = self._ratio("clustering", exact, size / scale)
        error = math.hypot(found.std_error, (0.02 + hidden / 2) * found.value)
        doubt = doubts.clustering_doubt(found, degrees, least, cap)
        return Inferred(found.value, error, self.job.privacy, doubt=doubt)

    def assortativity(self, noisy: NoisyCounts, sequence: Floats, ties: float) -> Inferred:
        """Correlate the ends' scores, and undo the weakening that the noise in those causes."""
        scoring = choose_scoring(noisy, sequence, ties, float(self.parts["assortativity"]))
        exact = counts.score_products(self.graph, scoring.scores)
        found = self._ratio("assortativity", exact, ties * scoring.slope**2)
        # The scores miss part of the degrees, and the cap trims what the hubs add.
        error = math.hypot(found.std_error, 0.07 * scoring.hidden, 0.15 * found.value)
        doubt = doubts.assortativity_doubt(found, scoring.hidden, scoring.trimmed)
        return Inferred(found.value, error, self.job.privacy, doubt=doubt)

    def weights(self, blocks: Ints, max_weight: float) -> WeightCounts:
        floors = class_floors(max_weight)
        noisy = self.noisy("weights", counts.weight_classes(self.graph, blocks, floors))
        return WeightCounts(floors, noisy.values.reshape(2, -1), float(noisy.deviations))

    def weight_sums(self, blocks: Ints, classes: WeightCounts, ties: float) -> WeightSums:
        cap = choose_weight_cap(classes, ties, float(self.parts["weight_sums"]))
        noisy = self.noisy("weight_sums", counts.weight_sums(self.graph, blocks, cap))
        unit = cap / counts.STEPS
        return WeightSums(noisy.values * unit, float(noisy.deviations) * unit, cap)

    def _ratio(self, name: str, exact: counts.Counts, divisor: float) -> Estimate:
        noisy, unit = self.noisy(name, exact), counts.STEPS * divisor
        return Estimate(noisy.values[0] / unit, float(noisy.deviations) / unit, self.job.privacy)
