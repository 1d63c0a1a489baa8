"""From a noisy histogram of weights to a weight for each drawn tie."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.mechanisms.synthetic.measurements import WeightCounts

_LIGHT_CLASSES = 24  # doublings below 1, or below max_weight if that is less
_FAINT_CLASSES = 5  # those above the last clear one that are still fitted
_QUANTILES = 20_000
_PARTS = 4  # of a doubling, in the fitted distribution
_BEYOND = 3  # doublings above max_weight, whose ties are clipped to it
# From one doubling to the next, the slope of the log counts usually falls by about this much, as it
# does for a log-normal distribution, give or take as much again.
_BEND = 0.17


def class_floors(max_weight: float) -> Floats:
    """0, the powers of two from far below 1 up to ``max_weight``, and ``max_weight`` itself."""
    top = math.ceil(math.log2(max_weight) - 1e-6)  # a sliver of a class could not be fitted
    return np.hstack([0, 2.0 ** np.arange(min(top, 0) - _LIGHT_CLASSES, top), max_weight])


def clear_classes(measured: WeightCounts) -> range:
    """From the first class that stands out of the noise to the last. There may be none.

    A class far from the fullest must stand out more, since one false class there spoils the mean.
    """
    totals, deviation = measured.counts.sum(axis=0), measured.deviation
    with_neighbours = np.convolve(totals, np.ones(3), "same")
    peak = int(np.argmax(with_neighbours))
    if with_neighbours[peak] <= 10 * deviation + 0.5:
        return range(0)
    bars = np.clip(3 + np.abs(np.arange(len(totals)) - peak), 6, 12)
    clear = np.flatnonzero(totals > bars * deviation + 0.5).tolist() or [peak]
    first = clear[0]
    # A light neighbour needs less proof, unless it would be the only sign of weights below 1.
    while first and measured.floors[first] != 1 and totals[first - 1] > 2 * deviation + 0.5:
        first -= 1
    return range(first, clear[-1] + 1)


@dataclass(frozen=True, eq=False)
class WeightModel:
    """The distribution of weights for ties inside blocks, and for those between them."""

    logs: Floats
    """Points on the scale of log₂ weight."""
    below: Floats
    """For each of the two kinds, the share of its ties below each point."""
    max_weight: float
    is_whole: bool

    @classmethod
    def fit(cls, measured: WeightCounts, more_noise: Floats | float = 0) -> WeightModel:
        """Fit counts that change smoothly from class to class.

        Raw counts would not do: a few ties that noise adds to the heaviest classes would outweigh
        all the others. Classes below the clear ones, or far above them, are left out. If none is
        clear, the weights are taken to start at 1. ``more_noise`` shows how much the fit varies.
        """
        floors, counts, deviation = measured
        clear = clear_classes(measured) or [int(np.searchsorted(floors, min(floors[-1], 1)))]
        first, stop = max(clear[0], 1), clear[-1] + 1 + _FAINT_CLASSES
        is_whole = bool(floors[first] >= 1 and floors[-1].is_integer())
        floors, counts = floors[:stop], (counts + more_noise)[:, :stop]
        lightest, top = math.log2(floors[first]), math.log2(floors[-1])
        starts = np.append(np.arange(lightest, top - 1e-9, 1 / _PARTS), top)
        logs = np.append(starts, top + np.arange(1, _BEYOND * _PARTS + 1) / _PARTS)
        classes = np.searchsorted(np.log2(floors[first:]), logs[:-1] + 1e-12) - 1
        masses = [_smooth(row[first:], deviation, classes, np.diff(logs)) for row in counts]
        below = np.cumsum(np.pad(masses, ((0, 0), (1, 0))), axis=1)
        return cls(logs, below / below[:, -1:], float(floors[-1]), is_whole)

    def means(self) -> tuple[float, float]:
        """The mean weight of a tie inside a block, and of one between blocks."""
        shares = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
        inside, between = (float(self._quantiles(below, shares).mean()) for below in self.below)
        return inside, between

    def draw(self, between: Bools, random: np.random.Generator) -> Floats:
        """Give each tie a weight. They are evenly spaced quantiles, so that totals vary little."""
        weights = np.empty(len(between))
        for below, chosen in zip(self.below, (~between, between), strict=True):
            count = np.count_nonzero(chosen)
            shares = (random.permutation(count) + random.random(count)) / max(count, 1)
            weights[chosen] = self._quantiles(below, shares)
        return weights

    def _quantiles(self, below: Floats, shares: Floats) -> Floats:
        weights = np.exp2(np.interp(shares, below, self.logs))
        return np.minimum(np.floor(weights) if self.is_whole else weights, self.max_weight)


def _smooth(counts: Floats, deviation: float, classes: Ints, widths: Floats) -> Floats:
    """The ties in each part, so that their logs bend little and each class nears its count."""
    member = (classes == np.arange(len(counts))[:, None]) * widths
    bends = np.diff(np.eye(len(widths)), 2, axis=0) * _PARTS**1.5 / _BEND
    slopes = np.diff(np.eye(len(widths)), axis=0) * _PARTS**0.5 / 10
    penalty = bends.T @ bends + slopes.T @ slopes
    usual = -_BEND / 2 * (np.arange(len(widths)) / _PARTS) ** 2
    # Once the tail sinks into the noise, classes are ever more surely empty, unless they stand out.
    sunk = np.cumsum((counts < deviation) & (np.arange(len(counts)) > np.argmax(counts))) > 0
    sunk &= counts < 5 * deviation
    counts = np.where(sunk, 0, counts)
    errors = np.hypot(np.maximum(deviation / 2.0 ** (sunk * np.cumsum(sunk)), 0.3), 0.01 * counts)
    logs = np.log(np.maximum(counts, errors) / member.sum(axis=1))[classes]
    for _ in range(60):  # damped Gauss–Newton steps
        slope = member * np.exp(logs) / errors[:, None]
        misses = counts / errors - slope.sum(axis=1)
        step = np.linalg.solve(
            slope.T @ slope + penalty + 0.01 * np.eye(len(logs)),
            slope.T @ misses - penalty @ (logs - usual),
        )
        logs += 0.7 * step / max(np.abs(step).max(), 1)
    # The smooth curve can't follow a sharp edge or a second peak, where the counts must prevail.
    totals = np.clip(member @ np.exp(logs), counts - 2 * errors, counts + 2 * errors)
    levels = member @ logs / member.sum(axis=1)
    shapes = np.exp(np.clip(logs - levels[classes], -0.3, 0.3))
    return widths * shapes * (np.maximum(totals, 1e-9) / (member @ shapes))[classes]
