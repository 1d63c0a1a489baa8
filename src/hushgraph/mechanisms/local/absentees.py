"""Scale a count among those who answered to the whole roster, as if they were a random sample.

Of n people m answered, and a count needs k of them at once: three for a triangle, or one for a
name on their own list. It is scaled by C(n, k)/C(m, k). If t_i is the part of the count that holds
person i, the sampling adds a variance of about (1 − m/n)·Σ (t_i − mean)², before scaling. That is
the jackknife, which errs high for k above 1. Call the sum of squares the count's spread.
"""

from __future__ import annotations

import math
from functools import partial
from math import comb

import numpy as np
from scipy.special import stdtrit

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.mechanisms.local.noisy_graph import (
    NoisyGraph,
    debiased_degrees,
    debiased_rows,
    in_blocks,
    opposite_cycles,
)
from hushgraph.mechanisms.triangles.one_round_estimator import sample_by_degree
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.results.estimate import Estimate
from hushgraph.results.survey import Scaled

_UPPER_ARM = 1.6
"""A sample that misses the few with most ties has both a low count and a low spread. The sampling
error is taken to be this much larger upward, which makes up for that on skewed social graphs."""


def scale_up(count: Estimate, spread: float, order: int, answered: int, size: int) -> Estimate:
    """The count on the whole roster. Its error is NaN if too few answered to tell."""
    if answered == size:
        return count
    factor = comb(size, order) / max(comb(answered, order), 1)
    if answered <= order:
        return Estimate(factor * count.value, math.nan, count.privacy)
    # The 1 allows for something rare, which only an absent person has.
    sampling = (1 - answered / size) * (spread * answered / (answered - 1) + 1)
    errors = factor * count.std_error, factor * math.sqrt(sampling)
    return Scaled(
        factor * count.value,
        math.hypot(*errors),
        count.privacy,
        half_width=partial(_half_width, math.hypot(*errors), answered - order),
        upper_error=math.hypot(errors[0], _UPPER_ARM * errors[1]),
    )


def _half_width(std_error: float, degrees_of_freedom: int, level: float) -> float:
    return std_error * float(stdtrit(degrees_of_freedom, (1 + level) / 2))


def spread_of_shares(shares: Floats | Ints, noise: float, order: int = 1) -> float:
    """The spread of a count that is the sum of each person's share, whose noise has that variance.

    Where ``order`` people hold each item but it is in the share of one, this errs high.
    """
    if len(shares) < 2:
        return 0.0
    return order**2 * max(len(shares) * float(np.var(shares)) - noise * (1 - 1 / len(shares)), 0)


def spread_of_cycles(
    noisy: NoisyGraph,
    response: RandomizedResponse,
    length: int,
    noise: float,
    part: Bools | None = None,
    mean: float | None = None,
) -> float:
    """The spread of the cycles of 3 or 4 ties in the bits, whose count has the variance ``noise``.

    It takes the cycles through each of a sample of nodes. For what a ``part`` of the nodes adds
    to the spread, give the ``mean`` of all nodes too.
    """
    if noisy.size <= length:
        return 0.0
    part = np.ones(noisy.size, dtype=bool) if part is None else part
    picked, weights = sample_by_degree(debiased_degrees(noisy, response)[part])
    nodes = np.flatnonzero(part)[picked]
    own, through = debiased_rows(noisy, response, nodes), np.zeros(len(nodes))
    for others, rows in in_blocks(noisy, response, np.arange(noisy.size)):
        if length == 3:
            through += np.sum(own @ rows.T * own[:, others], axis=1) / 2
        else:
            through += np.sum(opposite_cycles(own, rows), axis=1, where=nodes[:, None] != others)
    mean = np.average(through, weights=weights) if mean is None else mean
    squares = float(weights @ (through - mean) ** 2)
    # Each term of the noise is in the cycles of two nodes or more, and the purest in those of all.
    purest = least_cycle_variance(noisy.size, response, length)
    of_noise = (2 * noise + (length - 2) * purest) * (1 - length / noisy.size)
    return max(squares - of_noise * part.mean(), 0)


def spread_of_absent_hubs(pairs: NoisyGraph, present: Bools, response: RandomizedResponse) -> float:
    """What to add to the spread of triangles, for absent people whom many of the others name.

    No count among those who answered shows such a hub, but their bits about it do.
    """
    later: Ints = np.cumsum(present[::-1])[::-1] - present
    named = (pairs.later_degrees - float(response.flip_probability) * later) / float(response.gain)
    density = max(named[present].sum() / max(later[present].sum(), 1), 0)
    by_chance = (response.variance + density) * later + 1
    hubs = ~present & (named - density * later > np.sqrt(by_chance * 2 * math.log(pairs.size)))
    # The later nodes are a random sample of all who might name it, and are as tied as any others.
    naming = np.minimum(named[hubs] / later[hubs], 1) * present.sum()
    # An interval reaches about three roots of the spread upward.
    return float(np.sum((naming**2 * density / 2 / 3) ** 2))


def least_cycle_variance(size: int, response: RandomizedResponse, length: int) -> float:
    """The variance of the count of cycles in the bits of a graph that has no tie."""
    return response.variance**length * comb(size, length) * math.factorial(length - 1) / 2
