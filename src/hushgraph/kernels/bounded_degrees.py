"""Bound the degrees of a graph by taking its ties in order."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.kernels.compiling import kernel


@kernel
def bounded_degrees(size: int, low: Ints, high: Ints, cap: int) -> Ints:
    """The degrees after keeping, in order, each tie whose ends both have room under the cap."""
    degrees = np.zeros(size, dtype=np.int64)
    for tie in range(len(low)):
        if degrees[low[tie]] < cap and degrees[high[tie]] < cap:
            degrees[low[tie]] += 1
            degrees[high[tie]] += 1
    return degrees
