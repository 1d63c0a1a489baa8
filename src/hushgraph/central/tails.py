"""Fit a degree distribution to noisy counts of the nodes with each degree or more."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.kernels.isotonic import nearest_falling


def fit_tails(noisy: Floats, size: int, deviation: float) -> Floats:
    """Fit a falling sequence that starts at ``size``, to the counts for degree 1 and on.

    The nearest one, as in Hay, Li, Miklau and Jensen (2009), falls in few steps with level runs
    between. A step no larger than the noise could make is spread over half the run on each side.
    """
    counts = -np.diff(np.hstack([size, np.clip(nearest_falling(noisy), 0, size), 0]))
    steps = np.flatnonzero(counts)
    runs = np.diff(np.hstack([-1, steps, len(counts)]))
    before, after = (
        np.minimum(runs[:-1], 3 * runs[1:]) // 2,
        np.minimum(runs[1:], 3 * runs[:-1]) // 2,
    )
    soft = counts[steps] * np.exp(-((counts[steps] / (4 * deviation + 1e-9)) ** 2))
    changes = np.zeros(len(counts) + 1)
    np.add.at(changes, steps - before, soft / (before + after + 1))
    np.add.at(changes, steps + after + 1, -soft / (before + after + 1))
    counts[steps] -= soft
    return size - np.append(0, np.cumsum(counts + np.cumsum(changes)[:-1]))
