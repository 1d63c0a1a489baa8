"""Set what was measured in the true graph beside what a drawn graph has."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.mechanisms.synthetic.doubts import LONG_TAILS
from hushgraph.mechanisms.synthetic.figures import Ties
from hushgraph.mechanisms.synthetic.measurements import (
    Caps,
    Inferred,
    Measurements,
    WeightCounts,
    WeightSums,
)
from hushgraph.mechanisms.synthetic.weight_classes import unseen_weight
from hushgraph.results.estimate import Estimate
from hushgraph.results.summary import Transitivity


@dataclass(frozen=True)
class _Bounded(Estimate):
    """An estimate of a figure that can only lie between two limits."""

    limits: tuple[float, float] = field(kw_only=True)
    upward: float = field(default=0, kw_only=True)
    """A further standard error, by which the true figure can only be higher."""

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Around the nearest possible value, and cut to the limits."""
        centre = np.clip(self.value, *self.limits)
        unit = Estimate(0, 1).interval(level)[1]
        errors = np.array([-self.std_error, math.hypot(self.std_error, self.upward)])
        low, high = np.clip(centre + unit * errors, *self.limits).tolist()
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


def measured_figures(measured: Measurements) -> dict[str, Estimate]:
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
    if measured.has_groups:
        inside = _Bounded(*measured.inner_share, privacy, limits=(0, 1))
        figures["share_of_ties_inside_groups"] = inside
    if measured.weights and measured.weight_sums:
        mean, inner = _weight_figures(measured.weights, measured.weight_sums, measured.ties)
        figures["mean_weight"] = mean
        figures["share_of_weight_inside_groups"] = inner if measured.has_groups else None
    return {name: figure for name, figure in figures.items() if figure}


def _doubted(found: Inferred | None, least: float, most: float) -> Estimate | None:
    if found is None:
        return None
    error = math.hypot(found.std_error, found.doubt)
    return _Bounded(found.value, error, found.privacy, limits=(least, most))


def _weight_figures(
    classes: WeightCounts, sums: WeightSums, ties: Estimate
) -> tuple[Estimate, Estimate]:
    """The mean weight, and the share of all weight that lies inside blocks.

    They are those of the capped sums. What the cap cut off is unseen, and widens the intervals.
    """
    most, count = float(classes.floors[-1]), max(ties.value, 1)
    inside, between = np.maximum(sums.values, 0).tolist()
    (unseen,) = unseen_weight(classes, count, np.array([sums.cap])).tolist()
    total = inside + between
    noise = math.hypot(1, LONG_TAILS) * sums.deviation
    mean, share = min(total / count, most), inside / total if total else 0.5
    error = math.hypot(math.sqrt(2) * noise, mean * ties.std_error) / count
    if ties.value < 3 * ties.std_error:  # there may be next to no ties to divide by
        error = most
    upward = 1.4 * unseen / count  # in a power law, the few heaviest ties are down to luck
    # An unseen weight may lie inside or between, in any proportion.
    spread = math.hypot(noise * math.hypot(share, 1 - share), unseen / 4)
    share_error = spread / total if total > 3 * noise else 1.0
    return (
        _Bounded(mean, min(error, most), ties.privacy, limits=(0, most), upward=upward),
        _Bounded(share, min(share_error, 1), ties.privacy, limits=(0, 1)),
    )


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
        if (sums := measured.weight_sums) and sums.cap < measured.weights.floors[-1]:
            limits.append(
                f"weights over {sums.cap:,g}: the measured figures count each tie up to that. The "
                "intervals allow for a longer tail, but not for a few ties far above all the rest."
            )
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
