"""From noisy degrees, and noisy sums over ranges of degree, to a degree sequence."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels.isotonic import nearest_falling

_BEND = 0.4  # how much a tail's slope against log degree usually changes, for a tail of 1


def degree_cuts(noisy_degrees: Ints, deviation: float) -> Ints:
    """Cut the degrees into ranges, from 0 on, for sums that will get noise of that deviation.

    A range is wide enough that its noise is small beside the nodes that reach it, but not so wide
    that the shape of the distribution is lost.
    """
    size, ordered = len(noisy_degrees), np.sort(noisy_degrees)
    highest = min(max(int(ordered[-1]), 1), max(size - 1, 1))
    cuts = [0]
    while cuts[-1] < highest:
        reaching = max(size - int(np.searchsorted(ordered, cuts[-1])), 1)
        width = min(deviation / (0.003 * reaching), 0.6 * cuts[-1] + 0.7)
        cuts.append(cuts[-1] + round(max(width, 0.03 * cuts[-1], 1)))
    return np.array(cuts)


def sequence_from_sums(size: int, cuts: Ints, sums: Floats, deviation: float) -> Floats:
    """The degrees, from the highest down, of which ``sums[j]`` falls between cuts j and j + 1.

    Such a sum adds up, over the range, the number of nodes with each degree or more. Those numbers
    never rise, so the nearest falling steps are taken, and rounded off without changing the sums.
    """
    widths = np.diff(cuts)
    ranges = np.repeat(np.arange(len(widths)), widths)
    centres = np.append(0, cuts[:-1] + (widths + 1) / 2)
    means = _smoothed(centres, np.append(size, sums / widths), deviation / widths)
    wanted = np.bincount(ranges, np.clip(nearest_falling(means[ranges]), 0, size))
    knots = wanted / widths
    for _ in range(4):
        logs = np.interp(np.arange(1, cuts[-1] + 1), centres, np.log1p(np.append(size, knots)))
        tails = np.expm1(logs)
        factors = wanted / np.maximum(np.bincount(ranges, tails), 1e-9)
        knots = np.minimum(knots * factors, size)
    # No tail can be above the mean of the range before it, or below that of the next.
    means = np.hstack([size, wanted / widths, 0])
    for _ in range(30):
        tails = np.clip(tails * factors[ranges], means[ranges + 2], means[ranges])
        factors = wanted / np.maximum(np.bincount(ranges, tails), 1e-9)
    return sequence_from_tails(size, tails)


def _smoothed(centres: Floats, tails: Floats, deviations: Floats) -> Floats:
    """A smoothing spline against log degree. The first tail is the number of nodes, and is cut."""
    size, places = tails[0], np.log1p(np.maximum(centres, 0.6))
    # Beyond these limits the equations could be singular.
    deviations = np.append(0.15 * size, np.clip(deviations, 1e-3, 100 * size))
    levels = np.clip(np.maximum.accumulate((tails + deviations)[::-1])[::-1], 1, size)
    slopes = np.diff(np.eye(len(tails)), axis=0) / np.diff(places)[:, None]
    usual = _BEND * levels[:-2] * np.sqrt((places[2:] - places[:-2]) / 2)
    bends = np.diff(slopes, axis=0) / usual[:, None]
    return np.linalg.solve(np.diag(deviations**-2) + bends.T @ bends, tails / deviations**2)[1:]


def sequence_from_tails(size: int, tails: Floats) -> Floats:
    """The degrees, from the highest down, if ``tails[d − 1]`` nodes have degree d or more."""
    parts, whole = np.modf(np.clip(tails, 0, size))
    places = whole.astype(np.int64)
    above = len(tails) - np.cumsum(np.bincount(places, minlength=size + 1))
    return np.minimum((above + np.bincount(places, parts, size + 1))[:size], size - 1)


def whole_degrees(sequence: Floats, ties: float) -> Ints:
    """Scale and round the degrees so that they add up to twice the ties. The highest is first."""
    size = len(sequence)
    wanted = min(max(2 * ties, 0), size * (size - 1))
    scaled = sequence * wanted / sequence.sum() if sequence.any() else np.full(size, wanted / size)
    scaled = np.minimum(scaled, size - 1)
    whole = np.rint(scaled).astype(np.int64)
    missing = round(scaled.sum()) - int(whole.sum())
    whole[np.argsort(np.sign(missing) * (whole - scaled))[: abs(missing)]] += np.sign(missing)
    return np.sort(whole)[::-1]
