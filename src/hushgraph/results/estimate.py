"""A noisy number, with its error and its guarantee."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from statistics import NormalDist
from typing import Any, NamedTuple

from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import NO_GUARANTEE, Guarantee
from hushgraph.results.base import Displayed

_NEAR_ZERO_SHARE = 0.1


class Fitted(NamedTuple):
    """A value and an interval that hold no impossible number."""

    value: float
    low: float
    high: float
    mostly_noise: bool
    """Whether the interval reaches 0, or spans over half of all that is possible.

    A share that is known to be under a tenth is not noise, though it may be 0.
    """


@dataclass(frozen=True)
class Estimate(Displayed):
    """A private answer. Every field is safe to publish.

    Counts are unbiased, so a small one can come out negative.
    """

    display_as = "estimate"

    value: float
    std_error: float
    privacy: Guarantee = NO_GUARANTEE
    note: str | None = None
    """What a reader must know to use the value, if anything."""
    half_width: Callable[[float], float] | None = field(default=None, repr=False, compare=False)
    """Maps a level to half the interval's width, where the error is not normal."""
    cap: float | None = field(default=None, kw_only=True)
    """Where a person is protected, the most that one counts for. The value and the interval are
    then those of the capped count, and the note says what is capped."""

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The range that holds the true value with probability ``level``."""
        half = self.margin(level)
        return self.value - half, self.value + half

    def margin(self, level: float = 0.95) -> float:
        """Half the interval's width, for a count whose interval is symmetric."""
        if not 0 < level < 1:
            raise InputError(f"The level must lie between 0 and 1, not {level!r}. Try 0.95.")
        if self.half_width is None:
            return _half_width(self.std_error, 0, level)
        return self.half_width(level)

    def fitted(self, most: float = math.inf, level: float = 0.95) -> Fitted:
        """Bring the value within 0 and ``most``. Its interval moves with it, and is cut there."""
        value = min(max(self.value, 0.0), most)
        low, high = (min(max(end + value - self.value, 0.0), most) for end in self.interval(level))
        width, tolerated = high - low, _NEAR_ZERO_SHARE if most == 1 else 0
        return Fitted(value, low, high, width > most / 2 or (low <= 0 and width > tolerated))

    def to_dict(self) -> dict[str, Any]:
        """The estimate, its 95% interval and its guarantee, for JSON. An unknown error is None."""
        known = math.isfinite(self.std_error)
        return {
            "value": self.value,
            "std_error": self.std_error if known else None,
            "interval": list(self.interval()) if known else None,
            **self.privacy.to_dict(),
            **({} if self.cap is None else {"cap": self.cap}),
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
        text = f"{self.format(self.value)} ± {self.format(self.std_error)} ({self.privacy})"
        return text if self.cap is None else f"{text}. {self.note}"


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


def joint_intervals(answers: Iterable[Estimate], level: float = 0.95) -> list[tuple[float, float]]:
    """Give intervals that all hold their true values together, with probability ``level``.

    Each of k answers may miss with probability (1 − level)/k. That union bound needs no
    independence, so the answers may share a release. The questions must not depend on its noise.

    Parameters
    ----------
    answers
        Estimates that have intervals.
    level
        The probability that none of the intervals misses.

    Returns
    -------
    The low and high end for each answer.

    Privacy
    -------
    It reads only what has been published, and so spends nothing.

    References
    ----------
    Dunn, "Multiple Comparisons among Means" (1961), for this Bonferroni correction.

    Examples
    --------
    >>> import hushgraph as hg
    >>> [round(high, 2) for _, high in hg.joint_intervals([hg.Estimate(0, 1)] * 2)]
    [2.24, 2.24]
    """
    answers = list(answers)
    for answer in answers:
        answer.interval(level)  # checks the level
        if math.isnan(answer.std_error):
            raise InputError(f"These answers have no intervals. {answer.note or ''}".strip())
    return [answer.interval(1 - (1 - level) / len(answers)) for answer in answers]
