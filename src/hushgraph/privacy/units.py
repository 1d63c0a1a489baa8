"""The unit of privacy: what two neighbouring graphs may differ in, and so the sensitivities."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace

Protect = Literal["tie", "person"]

_MOST_STEPS = 2**28  # sums over all ties stay inside 64 bits


class Unit(NamedTuple):
    """Neighbouring graphs differ in one pair, or in all the pairs of one person.

    A pair weighs up to ``top`` whole steps, and without a ``max_weight`` a tie is one step. Weights
    lie on a grid, so that they can take integer noise. The noises here are for one pair.
    """

    protect: str = "tie"
    max_weight: float | None = None
    step: float = 1.0
    top: int = 1

    @classmethod
    def weighted(cls, max_weight: float | None, epsilon: Fraction, steps: int) -> Unit:
        """A pair's weight, on a grid on which noise for ε spans at least ``steps`` steps.

        The step is a power of two, so that whole weights lie on a fine grid exactly.
        """
        if max_weight is None:
            return TIE
        wanted = min(steps * max(float(epsilon), 1), _MOST_STEPS)
        step = 2.0 ** math.floor(math.log2(max_weight / wanted))
        return cls(max_weight=max_weight, step=step, top=math.ceil(max_weight / step))

    def sum_noise(self, epsilon: Fraction, places: int = 1) -> DiscreteLaplace:
        """Noise for a pure ε, on sums in which a pair counts at most ``places`` times in all."""
        return DiscreteLaplace(places * self.top / epsilon)

    def degree_noise(self, epsilon: Fraction) -> DiscreteLaplace:
        """Noise for a pure ε, on numbers that a pair moves at each of its two ends."""
        return self.sum_noise(epsilon, places=2)

    def steps(self, weights: Floats | None, ties: int, source: Randomness) -> Ints:
        """Clip each tie's weight, and round it up or down at random, so that it stays unbiased.

        Privacy
        -------
        Ties are rounded independently, to between 0 and ``top``. Given the others' roundings, two
        neighbouring graphs are mixtures of integer graphs that differ by up to ``top`` in one pair,
        and a guarantee for every two of those holds for their mixtures. This needs each weight to
        be a function of its own pair's rows alone. One that is negative or NaN counts as 0.
        """
        if self.max_weight is None:
            return np.ones(ties, dtype=np.int64)
        weights = np.ones(ties) if weights is None else weights
        exact = np.fmin(np.fmax(weights, 0), self.max_weight) / self.step
        uniform = (source.words(len(exact)) >> np.uint64(11)) * 2.0**-53
        return np.minimum(np.floor(exact).astype(np.int64) + (uniform < exact % 1), self.top)

    def arc_steps(self, weights: Floats, source: Randomness) -> Ints:
        """As `steps`, for one direction of each tie. Where the weight is NaN there is no arc."""
        return self.steps(weights, len(weights), source) * ~np.isnan(weights)

    def __str__(self) -> str:
        if self.protect == "person":
            weights = (
                f", each pair's weight clipped to {self.max_weight:g}" if self.max_weight else ""
            )
            return f"all the ties of any one person{weights}"
        if self.max_weight is None:
            return f"any one {self.protect}"
        return f"any one pair's weight, clipped to {self.max_weight:g}"


TIE, PERSON = Unit("tie"), Unit("person")


def check_protect(protect: object) -> None:
    """Refuse anything but the name of a unit."""
    if protect not in ("tie", "person"):
        raise InputError(f"protect must be 'tie' or 'person', not {protect!r}.")
