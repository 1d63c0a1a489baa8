"""Isotonic regression. Loading SciPy's would slow a small summary by a quarter."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.kernels.compiling import kernel


@kernel
def nearest_falling(values: Floats) -> Floats:
    """The sequence that never rises and is nearest in squares, by pooling adjacent violators."""
    sums, lengths = np.empty(len(values)), np.empty(len(values), dtype=np.int64)
    runs = 0
    for value in values:
        total, length = value, 1
        while runs and sums[runs - 1] * length <= total * lengths[runs - 1]:
            runs -= 1
            total, length = total + sums[runs], length + lengths[runs]
        sums[runs], lengths[runs] = total, length
        runs += 1
    return np.repeat(sums[:runs] / lengths[:runs], lengths[:runs])
