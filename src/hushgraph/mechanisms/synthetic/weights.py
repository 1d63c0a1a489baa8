"""From noisy classes and sums of weights to a weight for each drawn tie."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.mechanisms.synthetic.measurements import Measurements, WeightCounts
from hushgraph.mechanisms.synthetic.weight_classes import clear_classes, unseen_weight

_FAINT_CLASSES = 5  # those above the last clear one that are still fitted
_POINTS = 100  # at which the mean weight of a part is taken
_MOST_TILT = 10.0
_PARTS = 4  # of a doubling, in the fitted distribution
_BEYOND = 3  # doublings above max_weight, whose ties are clipped to it
# From one doubling to the next, the slope of the log counts usually falls by about this much, as it
# does for a log-normal distribution, give or take as much again.
_BEND = 0.17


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
    def of(cls, measured: Measurements) -> WeightModel | None:
        """Fit the classes, and then move the means toward those that the sums give."""
        classes, sums = measured.weights, measured.weight_sums
        if classes is None or sums is None:
            return None
        model, (share, share_error) = cls.fit(classes, sums.cap), measured.inner_share
        ties = np.maximum(measured.ties.value * np.array([share, 1 - share]), 1)
        means = model.means(sums.cap)
        errors = np.hypot(sums.deviation, means * share_error * ties.sum()) / ties
        gaps = sums.values / ties - means
        # The classes don't show where in each the weights lie, and the heaviest are noisy.
        heaviest = classes.floors[min(clear_classes(classes).stop, len(classes.floors) - 1)]
        doubts = np.hypot(0.08 * (means - model.is_whole), classes.deviation * heaviest / ties)
        # A sum that is far from the fit shows that the classes missed something.
        doubts = np.maximum(doubts, np.abs(gaps) - 3 * errors) + 1e-9 * means
        wanted = means + gaps * (doubts / np.hypot(doubts, errors)) ** 2
        capped = model._part_means(sums.cap)
        over = model._part_means(math.inf) - capped
        (unseen,) = unseen_weight(classes, ties.sum(), np.array([sums.cap])) / ties.sum()
        for _ in range(3):  # the smooth fit may run on where the tail can't
            model = model._tilted(capped, wanted)
            model = model._tilted(over, np.minimum(np.diff(model.below) @ over, unseen))
        return model

    @classmethod
    def fit(cls, measured: WeightCounts, reach: float = 0) -> WeightModel:
        """Fit counts that change smoothly from class to class.

        Raw counts would not do: a few ties that noise adds to the heaviest classes would outweigh
        all the others. Classes below the clear ones are left out, and so are those far above them
        and above ``reach``. If none is clear, the weights are taken to start at 1.
        """
        floors, counts, deviation = measured
        clear = clear_classes(measured) or [int(np.searchsorted(floors, min(floors[-1], 1)))]
        first, stop = max(clear[0], 1), clear[-1] + 1 + _FAINT_CLASSES
        if clear_classes(measured):
            stop = max(stop, int(np.searchsorted(floors, reach)) + 1)
        is_whole = bool(floors[first] >= 1 and floors[-1].is_integer())
        floors, counts = floors[:stop], counts[:, :stop]
        lightest, top = math.log2(floors[first]), math.log2(floors[-1])
        starts = np.append(np.arange(lightest, top - 1e-9, 1 / _PARTS), top)
        logs = np.append(starts, top + np.arange(1, _BEYOND * _PARTS + 1) / _PARTS)
        classes = np.searchsorted(np.log2(floors[first:]), logs[:-1] + 1e-12) - 1
        masses = [_smooth(row[first:], deviation, classes, np.diff(logs)) for row in counts]
        below = np.cumsum(np.pad(masses, ((0, 0), (1, 0))), axis=1)
        return cls(logs, below / below[:, -1:], float(floors[-1]), is_whole)

    def means(self, cap: float = math.inf) -> Floats:
        """The mean weight of a tie inside a block, and of one between blocks, up to a cap."""
        return np.diff(self.below) @ self._part_means(cap)

    def draw(self, between: Bools, random: np.random.Generator) -> Floats:
        """Give each tie a weight. They are evenly spaced quantiles, so that totals vary little."""
        weights = np.empty(len(between))
        for below, chosen in zip(self.below, (~between, between), strict=True):
            count = np.count_nonzero(chosen)
            shares = (random.permutation(count) + random.random(count)) / max(count, 1)
            weights[chosen] = self._weights(np.interp(shares, below, self.logs))
        return weights

    def _tilted(self, values: Floats, means: Floats) -> WeightModel:
        """The nearest distributions, in relative entropy, where the parts' values average so."""
        if not values[-1]:
            return self
        logs, scaled = np.log(np.diff(self.below) + 1e-300), values / values[-1]
        low, high = np.full((2, 1), -_MOST_TILT), np.full((2, 1), _MOST_TILT)
        for _ in range(40):  # bisection
            middle = (low + high) / 2
            tilted = logs + np.sinh(middle) * scaled
            masses = np.exp(tilted - tilted.max(axis=1, keepdims=True))
            masses /= masses.sum(axis=1, keepdims=True)
            too_light = (masses @ values < means)[:, None]
            low, high = np.where(too_light, middle, low), np.where(too_light, high, middle)
        return replace(self, below=np.cumsum(np.pad(masses, ((0, 0), (1, 0))), axis=1))

    def _part_means(self, cap: float) -> Floats:
        steps = (np.arange(_POINTS) + 0.5) / _POINTS
        logs = self.logs[:-1, None] + np.diff(self.logs)[:, None] * steps
        return np.minimum(self._weights(logs), cap).mean(axis=1)

    def _weights(self, logs: Floats) -> Floats:
        weights = np.exp2(logs)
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
