"""A noisy degree distribution."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.base import Tabular
from hushgraph.results.estimate import Estimate, NoisySum


@dataclass(frozen=True, eq=False)
class DegreeDistribution(Tabular):
    """How many nodes have each degree.

    ``values[d]`` is the fitted number for degree d. These are whole, never negative, and add up to
    the number of nodes, at the price of some bias. For an unbiased count, ask `at_least`.
    """

    display_as = "distribution"

    values: Ints
    privacy: Guarantee
    tails: Floats = field(repr=False)
    """For each degree from 0 on, an unbiased count of the nodes that have it or more."""
    variances: Floats = field(repr=False)
    """The variance of each of ``tails``. The last entries of both hold for all higher degrees."""
    half_width: Callable[[float], float] | None = field(default=None, repr=False)
    note: str | None = None
    cap: int | None = None
    """Where a person is protected, these are the degrees once nobody keeps more ties than this."""

    @classmethod
    def rounded(cls, fitted_tails: Floats, *rest: Any) -> DegreeDistribution:
        """Make one from a falling number of nodes with each degree or more."""
        whole = np.rint(fitted_tails).astype(np.int64)
        return cls(-np.diff(whole[whole > 0], append=0), *rest)

    @property
    def degrees(self) -> Ints:
        """The degree that each of ``values`` counts."""
        return np.arange(len(self.values))

    def at_least(self, degree: int) -> Estimate:
        """Count, without bias, the nodes that have this degree or a higher one."""
        if not isinstance(degree, Integral) or degree < 0:
            raise InputError(f"A degree is a whole number from 0, not {degree!r}.")
        at = min(degree, len(self.tails) - 1)
        tail = NoisySum(self.tails[at], self.variances[at], step=1).estimate(self.privacy)
        half_width = self.half_width if self.half_width and tail.std_error else tail.half_width
        return replace(tail, note=self.note, half_width=half_width, cap=self.cap)

    def doubling_ranges(self) -> list[tuple[int, int]]:
        """The start and stop of the degrees 0, 1, 2–3, 4–7 and so on, as far as there are any."""
        powers = range((len(self.values) - 1).bit_length() + 1)
        return [(2**power // 2, 2**power) for power in powers]

    def columns(self) -> dict[str, Any]:
        """Each degree, its fitted number of nodes, and the unbiased tail with its error."""
        shown = len(self.values)
        return {
            "degree": self.degrees.tolist(),
            "count": self.values.tolist(),
            "at_least": self.tails[:shown].round(2).tolist(),
            "at_least_std_error": np.sqrt(self.variances[:shown]).round(2).tolist(),
        }

    def facts(self) -> dict[str, str]:
        """The note, if there is one."""
        return {"note": self.note} if self.note else {}

    def to_dict(self) -> dict[str, Any]:
        """The columns and the guarantee, for JSON."""
        cap = {} if self.cap is None else {"cap": self.cap}
        return {**self.columns(), **self.privacy.to_dict(), **cap, **self.facts()}
