"""The ratio of a noisy part to a noisy whole."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hushgraph.results.estimate import Estimate


class Term(NamedTuple):
    """A count, and how many times it enters the part and the whole."""

    estimate: Estimate
    in_part: float
    in_whole: float


@dataclass(frozen=True)
class Share(Estimate):
    """A value from 0 to 1. It is 0, and may be anything, if the noise leaves no whole.

    A ratio is not unbiased, and its interval is not symmetric.
    """

    terms: tuple[Term, ...] = field(kw_only=True, repr=False)

    @classmethod
    def of(cls, *terms: Term, note: str | None = None) -> Share:
        """Divide one sum of counts by another. The counts' errors must be uncorrelated."""
        part, whole = _part_and_whole(terms)
        value, error = 0.0, 0.5
        if whole:
            value = part / whole
            spread = math.hypot(*((p - value * w) * count.std_error for count, p, w in terms))
            error = min(spread / whole, error)
        return cls(value, error, terms[0].estimate.privacy, note, terms=terms)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Fieller's interval: each s for which part − s·whole is within its error of 0."""
        sums = np.array(_part_and_whole(self.terms))
        errors = np.array([[p, w] for _, p, w in self.terms], dtype=float)
        errors *= [[count.margin(level)] for count, *_ in self.terms]
        (at_zero, middle), (_, leading) = np.outer(sums, sums) - errors.T @ errors
        ends = [self.value]
        ends += [s for s in (0, 1) if at_zero - 2 * middle * s + leading * s <= 0]
        if leading and (square := middle**2 - leading * at_zero) > 0:
            roots = (middle + np.array([-1, 1]) * math.sqrt(square)) / leading
            ends += roots[(roots > 0) & (roots < 1)].tolist()
        return float(min(ends)), float(max(ends))


def _part_and_whole(terms: tuple[Term, ...]) -> tuple[float, float]:
    whole = sum(max(count.value, 0) * times for count, _, times in terms)
    part = sum(max(count.value, 0) * times for count, times, _ in terms)
    return min(max(part, 0), whole), whole
