"""Fit a degree distribution whose noise is large beside the number of people with one degree."""

from __future__ import annotations

import itertools
import math

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.kernels.isotonic import nearest_falling
from hushgraph.mechanisms.degrees.central import fit_tails

_KNOT_RATIO, _REFITS = 1.15, 4
_USUAL_BEND = 0.4  # of the slope of the share of people, over one unit of log degree


def smooth_tails(noisy: Floats, size: int, deviation: float) -> Floats:
    """Like `fit_tails`, but drawn toward a smooth curve, by one scale of the noise at most.

    That limit keeps a true step, as where everyone has the same degree. Without noise it is exact.
    """
    steps, scale = fit_tails(noisy, size, deviation), deviation / math.sqrt(2)
    if len(noisy) < 2 or scale < 0.5:
        return steps
    # Beyond a deviation of everyone, a higher penalty would only ill-condition the equations.
    curve = size * _spline(noisy / size, min(deviation / size, 1))
    steps[1:-1] += np.clip(np.clip(nearest_falling(curve), 0, size) - steps[1:-1], -scale, scale)
    return steps


def _spline(shares: Floats, deviation: float) -> Floats:
    """A broken line against log degree, with a penalty on its bends.

    Each refit eases the penalty where the last fit bent, so a few sharp bends are allowed.
    """
    cap = len(shares)
    spaced = np.geomspace(1, cap, math.ceil(math.log(cap, _KNOT_RATIO)) + 1)
    knots = np.log1p(np.unique(np.rint(spaced)))
    count, identity = len(knots), np.eye(len(knots))
    places = np.interp(np.log1p(np.arange(1, cap + 1)), knots, np.arange(count))
    left = np.minimum(places.astype(np.int64), count - 2)
    # The normal equations: each degree weighs on the two knots around it.
    sides = (left, left + 1 - places), (left + 1, places - left)
    seen = sum(np.bincount(knot, weight * shares, count) for knot, weight in sides)
    gram = np.zeros((count, count))
    for (row, first), (column, second) in itertools.product(sides, repeat=2):
        gram += np.bincount(row * count + column, first * second, count**2).reshape(count, count)
    bends = np.diff(np.diff(identity, axis=0) / np.diff(knots)[:, None], axis=0)
    allowed = usual = _USUAL_BEND**2 * (knots[2:] - knots[:-2]) / 2
    for _ in range(_REFITS):
        penalty = deviation**2 * bends.T @ (bends / allowed[:, None])
        heights = np.linalg.solve(gram + penalty, seen)
        allowed = (usual + 3 * (bends @ heights) ** 2) / 2
    return np.interp(places, np.arange(count), heights)
