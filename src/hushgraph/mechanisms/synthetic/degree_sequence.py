"""From noisy degrees, and noisy sums over ranges of degree, to a degree sequence."""

from __future__ import annotations

import math

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels.isotonic import nearest_falling

_MOST_GRID = 1500


def degree_cuts(noisy_degrees: Ints, deviation: float) -> Ints:
    """Cut the degrees into ranges, from 0 on, for sums that will get noise of that deviation.

    A range is wide enough that its noise is small beside the nodes that reach it, but not so wide
    that the shape of the distribution is lost.
    """
    size, ordered = len(noisy_degrees), np.sort(noisy_degrees)
    highest = min(max(int(ordered[-1]), 1), max(size - 1, 1))
    narrowest = max(min(deviation / (0.015 * size), ordered.mean() / 3), 1)
    cuts = [0]
    while cuts[-1] < highest:
        reaching = size - np.searchsorted(ordered, cuts[-1])
        width = max(narrowest, min(deviation / (0.01 * reaching), 0.4 * cuts[-1]), 0.03 * cuts[-1])
        cuts.append(cuts[-1] + round(width))
    return np.array(cuts)


def sequence_from_sums(size: int, cuts: Ints, sums: Floats) -> Floats:
    """The degrees, from the highest down, of which ``sums[j]`` falls between cuts j and j + 1.

    Such a sum adds up, over the range, the number of nodes with each degree or more. Those numbers
    never rise, so the nearest falling steps are taken, and then smoothed without changing the sums.
    """
    widths = np.diff(cuts)
    ranges = np.repeat(np.arange(len(widths)), widths)
    steps = np.clip(nearest_falling((sums / widths)[ranges]), 0, size)
    wanted = np.bincount(ranges, steps)
    centres, knots = np.append(0, cuts[:-1] + (widths + 1) / 2), wanted / widths
    for _ in range(4):
        logs = np.interp(np.arange(1, cuts[-1] + 1), centres, np.log1p(np.append(size, knots)))
        tails = np.expm1(logs)
        factors = wanted / np.maximum(np.bincount(ranges, tails), 1e-9)
        knots = np.minimum(knots * factors, size)
    return sequence_from_tails(size, tails * factors[ranges])


def sequence_from_tails(size: int, tails: Floats) -> Floats:
    """The degrees, from the highest down, if ``tails[d − 1]`` nodes have degree d or more."""
    parts, whole = np.modf(np.clip(tails, 0, size))
    places = whole.astype(np.int64)
    above = len(tails) - np.cumsum(np.bincount(places, minlength=size + 1))
    return np.minimum((above + np.bincount(places, parts, size + 1))[:size], size - 1)


def expected_end_degrees(noisy_degrees: Ints, deviation: float, sequence: Floats) -> Floats:
    """Each node's expected degree, given its noisy one and that it is the end of a random tie."""
    degrees, counts = np.unique(np.rint(sequence[sequence >= 0.5]), return_counts=True)
    if not len(degrees):
        return np.zeros(len(noisy_degrees))
    grid = np.unique(noisy_degrees)
    grid = grid[np.linspace(0, len(grid) - 1, min(len(grid), _MOST_GRID)).astype(np.int64)]
    scale = max(deviation / math.sqrt(2), 0.1)
    logs = np.log(degrees * counts) - np.abs(grid[:, None] - degrees) / scale
    chances = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.interp(noisy_degrees, grid, (chances * degrees).sum(axis=1) / chances.sum(axis=1))
