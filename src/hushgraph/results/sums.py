"""An estimate whose error is a sum of independent terms."""

from __future__ import annotations

import math
from functools import partial
from statistics import NormalDist
from typing import NamedTuple

from hushgraph.estimate import Estimate
from hushgraph.privacy.guarantee import Guarantee


class NoisySum(NamedTuple):
    """A figure, its variance, and the most that it moves when one term's noise moves by 1."""

    value: float
    variance: float
    step: float = 0.0

    def plus(self, value: float, variance: float) -> NoisySum:
        """Add an independent figure."""
        return NoisySum(self.value + value, self.variance + variance, self.step)

    def estimate(self, privacy: Guarantee, unit: float = 1.0) -> Estimate:
        """The figure, counted in ``unit``s, with a normal interval that allows for its steps."""
        std_error = math.sqrt(self.variance) / unit
        # At a large ε the error is mostly 0 and at times one step, which a normal interval misses.
        allowance = min(self.step / unit / 2, 1.5 * std_error)
        half_width = partial(_half_width, std_error, allowance)
        return Estimate(float(self.value) / unit, std_error, privacy, half_width=half_width)


def _half_width(std_error: float, allowance: float, level: float) -> float:
    return std_error * NormalDist().inv_cdf((1 + level) / 2) + allowance
