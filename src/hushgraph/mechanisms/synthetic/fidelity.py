"""Set what was measured in the true graph beside what a drawn graph has."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.mechanisms.synthetic.figures import Ties
from hushgraph.mechanisms.synthetic.measurements import Caps, Inferred, Measurements, WeightCounts
from hushgraph.mechanisms.synthetic.weights import WeightModel, clear_classes
from hushgraph.results.estimate import Estimate
from hushgraph.results.summary import Transitivity

_REFITS = 16


@dataclass(frozen=True)
class _Bounded(Estimate):
    """An estimate of a figure that can only lie between two limits."""

    limits: tuple[float, float] = field(kw_only=True)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Around the nearest possible value, and cut to the limits."""
        low, high = super().interval(level)
        centre, half = np.clip(self.value, *self.limits), (high - low) / 2
        low, high = np.clip([centre - half, centre + half], *self.limits).tolist()
        return low, high


class Figure(NamedTuple):
    """One figure: the true graph's, with noise, and the drawn graph's, exactly."""

    measured: Estimate
    drawn: float

    def texts(self) -> tuple[str, str, str]:
        """The measured value, its 95% interval, and the drawn value."""
        show = self.measured.format
        interval = " to ".join(map(show, self.measured.interval()))
        return show(self.measured.value), interval, show(self.drawn)

    def to_dict(self) -> dict[str, Any]:
        """The same, and the standard error, for JSON."""
        return {
            "measured": self.measured.value,
            "std_error": self.measured.std_error,
            "interval": list(self.measured.interval()),
            "drawn": self.drawn,
        }


def measured_figures(measured: Measurements, random: np.random.Generator) -> dict[str, Estimate]:
    """The figures that the measurements give, under the names of `drawn_figures`."""
    stars, triangles, privacy = measured.stars, measured.triangles, measured.ties.privacy
    figures = {
        "ties": measured.ties,
        "two_stars": stars,
        "triangles": triangles,
        "transitivity": stars and Transitivity.of(triangles, stars),
        "average_clustering": _doubted(measured.clustering, 0, 1),
        "assortativity": _doubted(measured.assortativity, -1, 1),
    }
    table, deviations = measured.table
    variances = np.broadcast_to(deviations, table.shape) ** 2
    ties, ties_error = max(measured.ties.value, 1), measured.ties.std_error
    if measured.ties.cap is not None:  # the cells have caps of their own
        ties, ties_error = max(np.triu(table).sum(), 1), math.sqrt(np.triu(variances).sum())
    share = float(min(max(table.trace() / ties, 0), 1))
    if measured.has_groups:
        error = math.hypot(math.sqrt(variances.trace()), share * ties_error) / float(ties)
        figures["share_of_ties_inside_groups"] = _Bounded(share, error, privacy, limits=(0, 1))
    if measured.weights:
        mean, inner = _weight_figures(measured.weights, share, random)
        figures["mean_weight"] = _Bounded(*mean, privacy, limits=(0, measured.weights.floors[-1]))
        if measured.has_groups:
            figures["share_of_weight_inside_groups"] = _Bounded(*inner, privacy, limits=(0, 1))
    return {name: figure for name, figure in figures.items() if figure}


def _doubted(found: Inferred | None, least: float, most: float) -> Estimate | None:
    if found is None:
        return None
    error = math.hypot(found.std_error, found.doubt)
    return _Bounded(found.value, error, found.privacy, limits=(least, most))


def _weight_figures(
    weights: WeightCounts, share: float, random: np.random.Generator
) -> list[tuple[float, float]]:
    """The mean weight, and the share of all weight inside blocks, each with its error.

    The errors come from fitting again with more noise, and allow a little for the fit's own bias.
    """

    def fitted(noise: Floats | float) -> tuple[float, float]:
        inner, outer = WeightModel.fit(weights, noise).means()
        mean = share * inner + (1 - share) * outer
        return mean, share * inner / mean

    scale, shape = weights.deviation / math.sqrt(2), weights.counts.shape
    mean, inner = fitted(0)
    if not clear_classes(weights):  # the weights could be anything
        return [(mean, float(weights.floors[-1])), (inner, 1.0)]
    refits = np.array([fitted(random.laplace(0, scale, shape)) for _ in range(_REFITS)])
    # With twice the noise, a refit at times believes a heavy class that is empty. So the largest
    # misses are passed over: 80% of a normal error's lie within 1.28 deviations.
    errors = np.quantile(np.abs(refits - (mean, inner)), 0.8, axis=0) / 1.28
    return [(mean, math.hypot(errors[0], 0.07 * mean)), (inner, math.hypot(errors[1], 0.01))]


def drawn_figures(ties: Ties, blocks: Ints, weights: Floats | None) -> dict[str, float]:
    """Every figure that can be measured, exactly, in a graph that needs no protection."""
    inside = blocks[ties.low] == blocks[ties.high]
    weights = np.ones(len(inside)) if weights is None else weights
    return {
        **ties.summary(),
        "share_of_ties_inside_groups": float(inside.sum() / max(len(inside), 1)),
        "mean_weight": float(weights.sum() / max(len(inside), 1)),
        "share_of_weight_inside_groups": float(weights[inside].sum() / (weights.sum() or 1)),
    }


def unfitted(measured: Measurements) -> tuple[str, ...]:
    """What a user might expect of the graph, and should not."""
    limits = ["who is tied to whom: no tie is a fact about anyone"]
    if measured.sweep_epsilon:
        limits.append("small communities; the modularity of the large ones is only inferred")
    else:
        limits.append(
            f"communities{' other than the groups' * measured.has_groups}, and modularity"
        )
    if measured.caps:
        limits.append("assortativity, average clustering, and which nodes are the hubs")
        limits.append(_over_caps(measured.caps))
    limits.append("distances, components, cores, cliques and centralities")
    if measured.weights:
        between = "groups" if measured.has_groups else "communities"
        limits.append(f"which ties are heavy, beyond being inside or between {between}")
    return tuple(limits)


def _over_caps(caps: Caps) -> str:
    text = (
        "the largest degrees: the figures are of capped counts, and may be too low. The caps for "
        f"each person are {caps.ties:,.0f} ties, {caps.triangles:,.0f} triangles, and "
        f"{caps.degrees:,.0f} ties in the degree distribution."
    )
    if caps.ties_between_groups:
        ends = " to ".join(dict.fromkeys(f"{cap:,.0f}" for cap in caps.ties_between_groups))
        text += f" Inside a group or between two, the cap is {ends} ties."
    return text
