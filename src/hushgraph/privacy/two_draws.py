"""The error of the sum, or the difference, of two draws of discrete Laplace noise."""

from __future__ import annotations

import math
from bisect import bisect_left

from hushgraph.privacy.samplers import DiscreteLaplace


def two_draws_error(noise: DiscreteLaplace) -> float:
    """The standard error of the sum."""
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
