"""The doubling classes of weight, and what their noisy counts show. No true tie is read."""

from __future__ import annotations

import math

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.mechanisms.synthetic.measurements import WeightCounts

_LIGHT_CLASSES = 24  # doublings below 1, or below max_weight if that is less
# Above the clear classes, each may hold this share of the ties of the one before, at least and at
# most. Further out the share falls, or a generous bound would make every interval useless.
_RATIOS = 0.05, 0.8
_REACH = 9  # classes, over which that share falls by a factor of e
_SUSPECT = 5  # deviations, which noise alone gives one empty class in 500
_USUAL = 0.3  # the part of the unseen weight that a usual graph has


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


def unseen_weight(classes: WeightCounts, ties: float, caps: Floats) -> Floats:
    """For each cap, the total weight that it cuts off, if the tail is as long as it may well be."""
    floors, counts, deviation = classes
    totals, clear = counts.sum(axis=0), clear_classes(classes)
    likely = np.maximum(totals, 0)
    if 0 < clear.stop < len(floors):
        faint, heaviest = totals[clear.stop :], max(totals[clear[-1]], 1)
        # Both the next class and the ties that no clear class holds show how slowly the tail falls.
        following = max(faint[0], 0) + 2 * deviation
        missing = max(ties - totals[clear].sum(), 0)
        ratio = np.clip(max(following / heaviest, missing / (missing + heaviest)), *_RATIOS)
        # Counts that rose to a peak and then fell are taken to go on bending. A power law does not.
        steps, peak = np.arange(len(faint)), clear[np.argmax(totals[clear])]
        bend = 1 / (clear.stop - peak) if peak > clear[0] else 0
        ratios = ratio ** (1 + bend * steps) * np.exp(-((steps / _REACH) ** 2))
        # The bar rises, so that many empty classes give few more false alarms.
        suspect = np.where(faint > (_SUSPECT + steps / 12) * deviation + 0.5, faint, 0)
        likely[clear.stop :] = np.maximum(heaviest * np.cumprod(ratios), suspect)
    weights = np.minimum(1.5 * floors, floors[-1])
    return np.maximum(weights - caps[:, None], 0) @ likely


def choose_weight_cap(classes: WeightCounts, ties: float, epsilon: float) -> float:
    """The cap for the sums of weights that promises the least error, from noise and from cutting.

    If no class is clear, the weights could be anything, and only the bound will do.
    """
    clear = clear_classes(classes)
    if not clear:
        return float(classes.floors[-1])
    caps = classes.floors[min(clear.stop, len(classes.floors) - 1) :]
    errors = np.hypot(2 * caps / epsilon, _USUAL * unseen_weight(classes, ties, caps))
    return float(caps[np.argmin(errors)])
