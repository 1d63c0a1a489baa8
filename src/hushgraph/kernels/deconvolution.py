"""Fit a distribution on the whole numbers to a histogram blurred by two-sided geometric noise."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.kernels.compiling import kernel

_TRACE = 1e-150  # keeps sums above 0, and away from subnormal numbers, which are slow


@kernel
def blur(masses: Floats, ratio: float) -> Floats:
    """Σ_j masses[j]·ratio^|i − j| for each i, in one pass each way."""
    blurred = np.empty(len(masses))
    carried = 0.0
    for at in range(len(masses)):
        blurred[at] = carried = masses[at] + _TRACE + ratio * carried
    carried = 0.0
    for at in range(len(masses) - 1, -1, -1):
        blurred[at] += ratio * carried
        carried = masses[at] + _TRACE + ratio * carried
    return blurred


def unblur(histogram: Floats, ratio: float, steps: int) -> Floats:
    """Take steps of expectation-maximization from a flat start. Fewer give a smoother fit.

    Values beyond either end may be counted at that end, which changes no likelihood ratio.
    """
    fitted = np.ones(len(histogram))
    for _ in range(steps):
        fitted *= blur(histogram / blur(fitted, ratio), ratio)
        fitted[fitted < 1e-100] = 0
    return fitted
