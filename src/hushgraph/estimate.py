"""A noisy number, with its error and its guarantee."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

from hushgraph.display.notebook import Displayed
from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Guarantee


@dataclass(frozen=True)
class Estimate(Displayed):
    """A private answer. Every field is safe to publish.

    Counts are unbiased, so a small one can come out negative.
    """

    display_as = "estimate"

    value: float
    std_error: float
    privacy: Guarantee
    note: str | None = None
    """What a reader must know to use the value, if anything."""
    half_width: Callable[[float], float] | None = field(default=None, repr=False, compare=False)
    """Maps a level to half the interval's width, where the error is not normal."""

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The range that holds the true value with probability ``level``."""
        if not 0 < level < 1:
            raise InputError(f"The level must lie between 0 and 1, not {level!r}. Try 0.95.")
        if self.half_width is None:
            half = self.std_error * NormalDist().inv_cdf((1 + level) / 2)
        else:
            half = self.half_width(level)
        return self.value - half, self.value + half

    def to_dict(self) -> dict[str, Any]:
        """The estimate, its 95% interval and its guarantee, for JSON. An unknown error is None."""
        known = math.isfinite(self.std_error)
        return {
            "value": self.value,
            "std_error": self.std_error if known else None,
            "interval": list(self.interval()) if known else None,
            **self.privacy.to_dict(),
            **({"note": self.note} if self.note else {}),
        }

    @property
    def decimals(self) -> int:
        """How many decimals this estimate's error justifies."""
        return min(1 - math.floor(math.log10(self.std_error)), 6) if 0 < self.std_error < 10 else 0

    def format(self, number: float) -> str:
        """Write a number to those decimals, or as the whole number that integer noise gives."""
        is_whole = self.std_error >= 0.5 and float(number).is_integer()
        return f"{number:z,.{0 if is_whole else self.decimals}f}"

    def __str__(self) -> str:
        return f"{self.format(self.value)} ± {self.format(self.std_error)} ({self.privacy})"
