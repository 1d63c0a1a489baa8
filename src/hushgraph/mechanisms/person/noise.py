"""Noise for a number whose sensitivity is a cap."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist

from hushgraph.privacy.calibration import quietest_noise
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteGaussian, DiscreteLaplace

_STEPS_IN_NOISE = 1024


@dataclass(frozen=True)
class GridNoise:
    """Integer noise on a grid that has ``steps`` steps to one sensitivity, whatever that is.

    Privacy
    -------
    Two numbers within the sensitivity of each other are within ``steps`` of each other once both
    are rounded to the grid, since that is a whole number. The rounding is exact.
    """

    steps: int
    draws: DiscreteLaplace | DiscreteGaussian

    @classmethod
    def of(cls, epsilon: Fraction, delta: Fraction = Fraction(0), numbers: int = 1) -> GridNoise:
        """The least noise for so many numbers, each of which may move by its whole sensitivity."""
        steps = math.ceil(_STEPS_IN_NOISE * epsilon)
        return cls(steps, quietest_noise(epsilon, delta, steps, numbers))

    @property
    def deviation(self) -> float:
        """The standard deviation, in sensitivities."""
        return math.sqrt(self.draws.variance) / self.steps

    def add(self, value: Fraction, sensitivity: Fraction, source: Randomness) -> float:
        """The noisy value. One that no person can move gets no noise."""
        if not sensitivity:
            return float(value)
        step = sensitivity / self.steps
        nearest = math.floor(value / step + Fraction(1, 2))
        return float((nearest + int(self.draws.sample(1, source)[0])) * step)

    def half_width(self, sensitivity: float, allowance: float, level: float) -> float:
        """Half an interval's width, if the value was off by up to ``allowance`` before noise."""
        if isinstance(self.draws, DiscreteLaplace):
            steps = self.draws.half_width(level)
        else:
            steps = math.sqrt(self.draws.variance) * NormalDist().inv_cdf((1 + level) / 2)
        return (steps + 0.5) * sensitivity / self.steps + allowance
