"""Integer noise and the exponential mechanism, with exactly the stated distributions."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.errors import InputError
from hushgraph.privacy import exponentials
from hushgraph.privacy.exponentials import exceeds
from hushgraph.privacy.randomness import Randomness

MAX_SCALE = 2**48  # keeps every draw far inside 64 bits
_DRAWS_AT_ONCE = 1 << 14  # the temporaries stay in the cache


@dataclass(frozen=True)
class DiscreteLaplace:
    """P(x) ∝ exp(−|x|/scale) on the integers.

    Privacy
    -------
    Added to each entry of an integer vector of L1 sensitivity Δ, it gives pure ε = Δ/scale.
    """

    scale: Fraction

    def __post_init__(self) -> None:
        _check_scale(self.scale)

    @property
    def variance(self) -> float:
        """The variance of one draw."""
        rate = float(1 / self.scale)
        return 2 * math.exp(-rate) / math.expm1(-rate) ** 2

    def half_width(self, level: float) -> float:
        """The least k for which a draw lies in [−k, k] with at least that probability."""
        ratio = math.exp(-1 / self.scale)
        return max(0, math.ceil(self.scale * -math.log((1 - level) * (1 + ratio) / 2)) - 1)

    def sample(self, count: int, source: Randomness) -> Ints:
        """Draw ``count`` values, each the difference of two geometric ones."""

        def draw(wanted: int) -> Ints:
            geometric = exponentials.floor_scaled(self.scale, 2 * wanted, source)
            return geometric[:wanted] - geometric[wanted:]

        return _fill(count, draw)


def two_draws_error(noise: DiscreteLaplace) -> float:
    """The standard error of the sum, or the difference, of two draws."""
    return math.sqrt(2 * noise.variance)


def two_draws_half_width(noise: DiscreteLaplace, level: float) -> float:
    """The least k for which the sum of two draws lies in [−k, k] with at least that probability."""
    rate = float(1 / noise.scale)
    ratio, gap = math.exp(-rate), -math.expm1(-rate)

    def is_enough(k: int) -> bool:
        # The sum is j with probability (gap/(1 + ratio))²·ratio^|j|·(|j| + offset).
        offset = (1 + ratio**2) / (gap * (1 + ratio))
        beyond = math.exp(-rate * (k + 1)) * (gap * (k + 1 + offset) + ratio)
        return 2 * beyond / (1 + ratio) ** 2 <= 1 - level

    return bisect_left(range(math.ceil(64 * noise.scale)), True, key=is_enough)


@dataclass(frozen=True)
class DiscreteGaussian:
    """P(x) ∝ exp(−x²/(2·sigma_squared)) on the integers.

    Sampled by rejection from a discrete Laplace, as in Canonne, Kamath and Steinke, "The Discrete
    Gaussian for Differential Privacy" (2020).
    """

    sigma_squared: Fraction

    def __post_init__(self) -> None:
        _check_scale(math.sqrt(max(float(self.sigma_squared), 0)))

    @property
    def variance(self) -> float:
        """The variance of one draw, which from σ = 2 on is σ² to the last digit of a float."""
        if self.sigma_squared >= 4:
            return float(self.sigma_squared)
        squares = np.arange(-40.0, 41.0) ** 2
        return float(np.average(squares, weights=np.exp(-squares / float(2 * self.sigma_squared))))

    def sample(self, count: int, source: Randomness) -> Ints:
        """Draw ``count`` values."""
        # The proposal's scale is σ²/centre. A whole centre near σ keeps |x| − centre exact, and
        # below σ = 1 a centre of σ² keeps the draws of 0 from being rejected.
        whole = math.isqrt(math.floor(self.sigma_squared))
        centre = Fraction(whole) if whole else Fraction(self.sigma_squared)
        proposal = DiscreteLaplace(self.sigma_squared / centre)

        def draw(wanted: int) -> Ints:
            values = proposal.sample(wanted + wanted // 2 + 8, source)
            kept = exponentials.exceeds(
                (np.abs(values) - float(centre)) ** 2 / float(2 * self.sigma_squared),
                lambda index: (abs(int(values[index])) - centre) ** 2 / (2 * self.sigma_squared),
                source,
            )
            return values.compress(kept)[:wanted]

        return _fill(count, draw)


def _fill(count: int, draw: Callable[[int], Ints]) -> Ints:
    """Gather ``count`` values from a function that returns at most as many as it is asked for."""
    values = np.empty(count, dtype=np.int64)
    filled = 0
    while filled < count:
        drawn = draw(min(count - filled, _DRAWS_AT_ONCE))
        values[filled : filled + len(drawn)] = drawn
        filled += len(drawn)
    return values


def _check_scale(scale: Fraction | float) -> None:
    if not 0 < scale <= MAX_SCALE:
        raise InputError(
            f"The noise would need a scale of {float(scale):g}, and must have one above 0 and "
            f"at most {MAX_SCALE:.2g}. Raise epsilon, or lower max_weight."
        )


def select(scores: Ints, epsilon: Fraction, source: Randomness) -> int:
    """Draw an index with probability ∝ exp(ε·score/2).

    A uniform candidate is accepted with probability exp(−ε·(best − score)/2), until one is.

    Privacy
    -------
    Pure ε, if one tie moves each score by 1 at most: a weight and the sum of the weights then each
    change by a factor of e^(ε/2) at most (McSherry and Talwar, 2007). The number of tries depends
    on the scores, so only the index may be published, and not the time taken.
    """
    best, span = int(scores.max()), 1 << (len(scores) - 1).bit_length()
    while True:
        drawn = source.words(min(4 * span, 1 << 16)) % np.uint64(span)
        drawn = drawn[drawn < len(scores)]
        gaps = best - scores[drawn].astype(np.int64)

        def exact(index: int, gaps: Ints = gaps) -> Fraction:
            return int(gaps[index]) * epsilon / 2

        if len(accepted := drawn[exceeds(gaps * float(epsilon / 2), exact, source)]):
            return int(accepted[0])
