"""Release one count, with noise scaled to a smooth upper bound on its local sensitivity."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.privacy.jobs import Job
from hushgraph.privacy.smooth import SmoothNoise
from hushgraph.results.estimate import Estimate


def error_bar_share(size: int | None) -> Fraction:
    """The share of ε for the noisy bound on the sensitivity, which gives the standard error.

    Larger graphs tend to have a larger bound, which less of ε measures well enough. The size
    is None where it is private.
    """
    if size is None:
        return Fraction(7, 100)
    return Fraction(min(max(150 // math.isqrt(size), 3), 10), 100)


def release_count(
    count: int,
    bound: int,
    public_bound: float,
    unit: int,
    epsilon: Fraction,
    job: Job,
) -> Estimate:
    """Add noise by the secret ``bound``, and state the error that ``public_bound`` would give.

    Privacy
    -------
    Pure ``epsilon``, by `SmoothNoise`, if a tie changes the count by no more than the bound of
    either graph, and the bound by no more than the public ``unit``.

    Both are exact until they are divided by the unit. The count must be at most 2³² times the
    bound, so that this rounding stays within the float error that `SmoothNoise` allows.
    """
    noise, shown = SmoothNoise(epsilon), public_bound / unit
    value = noise.release(np.array([count / unit]), np.array([bound / unit]), job.noise)[0]
    std_error = unit * math.sqrt(noise.variance(np.array(shown)))
    half_width = partial(_half_width, noise, shown, unit)
    return Estimate(unit * float(value), std_error, job.privacy, half_width=half_width)


def _half_width(noise: SmoothNoise, bound: float, unit: int, level: float) -> float:
    return unit * noise.half_width(bound, level)
