"""The error that comes of reading each pair from one end, where the two ends may disagree.

Call "i names j and k, and j names k" a closed triple. A triangle of mutual ties holds six, and the
protocols count the one that agrees with the order of the nodes. Over all orders, the count's mean
is therefore a sixth of the closed triples. For lists that agree, every order gives the same count.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph, debiased_degrees
from hushgraph.mechanisms.triangles.two_round_estimator import times_named
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.results.estimate import Estimate


def allow_for_disagreement(
    degree_variance: float,
    response: RandomizedResponse,
    noisy: NoisyGraph,
    stayed: Bools,
    degrees: Ints | Floats,
    triangles: Estimate,
) -> tuple[Estimate, Floats | None]:
    """Widen the triangles' error to cover their mean over all orders.

    Also returns each leaver's `_surplus`, or None if there is no sign that the lists disagree.
    ``degrees`` are those reported by the nodes that ``stayed`` for round 2, in their order.
    """
    size = noisy.size
    noise = response.variance * (size - 1) + degree_variance
    share = max(stayed.mean(), 1 / size)
    ties = max(degrees.sum() / share, size) / 2
    imbalances = debiased_degrees(noisy, response)[stayed] - degrees
    apart = _disagreement(imbalances, noise) / share

    surplus, variance = _surplus(degree_variance, response, noisy, stayed, degrees)
    # Among so many nodes, chance alone seldom passes this.
    hubs = surplus > np.sqrt(variance * (2 * math.log(size) + 2))
    # A hub who left is unlike those who stayed, and may name nobody.
    surplus = np.where(hubs & ~stayed, times_named(noisy, response), surplus)
    # The later nodes are a random sample of all who might name a hub.
    unreturned = surplus[hubs] * (size - 1) / np.maximum(size - 1 - np.flatnonzero(hubs), 1)
    # A hub too late in the order for that shows only as contacts that the bits lack.
    unseen = -imbalances.sum() / share
    if not hubs.any() and unseen > 2.5 * math.sqrt(2 * noise * size / share):
        unreturned = np.array([unseen])

    on_each_tie = 3 * max(triangles.value, 0) / max(ties, 1)
    by_order = _order_variance(apart, on_each_tie)
    by_order += _hub_variance(unreturned, on_each_tie, 2 * ties / size**2, size)
    widened = replace(triangles, std_error=math.sqrt(triangles.std_error**2 + by_order))
    leavers_stand_out = surplus[~stayed].sum() > 2 * math.sqrt(variance[~stayed].sum())
    return widened, surplus[~stayed] if apart > 0 or hubs.any() or leavers_stand_out else None


def _disagreement(imbalances: Floats, noise: float) -> float:
    """How far the lists disagree, in squared ties, or 0 if that is within the noise.

    A node's imbalance is its degree by the bits less its own number of contacts: the later nodes
    that name it, less those that it names. If all agree it is noise, of this variance.
    """
    size = len(imbalances)
    # Each sum of squares loses its noise, and a deviation of that, so that noise seldom counts.
    spread = float(np.sum(imbalances**2)) - noise * (size + math.sqrt(2 * size))
    drift = float(imbalances.sum()) ** 2 - 2 * noise * size * (1 + math.sqrt(2))
    return max(spread, 0) + max(drift, 0) / 2


def _order_variance(disagreement: float, on_each_tie: float) -> float:
    """Estimate the variance of the count over the orders, on the high side.

    Moving a node in the order shows or hides about its imbalance in ties, and their triangles.
    """
    # The half allows for a tie between two hubs, which this order may hide with all its triangles.
    return (on_each_tie + 0.5) ** 2 * disagreement * 3 / 4


def _hub_variance(unreturned: Floats, on_each_tie: float, density: float, size: int) -> float:
    """The same for the triangles on hubs, each of whom has so many ``unreturned`` nominations.

    Those count only if the hub comes first of the three, so this order may show all or none.
    """
    # A hub's triangles are the ties among those who name it, who are no less tied than any others.
    on_each = np.maximum(np.minimum(unreturned, size) * density, on_each_tie)
    triangles = unreturned * on_each / 2
    # A third show on average. The error is up to two thirds, which is taken as 1.75 deviations.
    return float(np.sum((triangles * 2 / 3 / 1.75) ** 2))


def _surplus(
    degree_variance: float,
    response: RandomizedResponse,
    noisy: NoisyGraph,
    stayed: Bools,
    degrees: Ints | Floats,
) -> tuple[Floats, Floats]:
    """How many more later nodes name each node than it is likely to name, with the variance.

    The variance is that for lists that agree. A leaver is taken to name as many as those who
    stayed, unless its own bits show otherwise.
    """
    others = max(noisy.size - 1, 1)
    named, later = times_named(noisy, response), np.arange(noisy.size)[::-1]
    earlier = np.maximum(later[::-1], 1)
    usual, scatter = (degrees.mean(), degrees.var()) if len(degrees) else (0, others**2)
    usual, scatter = max(usual, 0) / others, scatter / others**2

    own = (debiased_degrees(noisy, response) - named) / earlier
    own_variance = (response.variance + np.maximum(own, usual)) / earlier
    differs = (own - usual) ** 2 > 4 * own_variance
    rates, doubts = np.where(differs, own, usual), np.where(differs, own_variance, scatter)
    rates[stayed], doubts[stayed] = degrees / others, degree_variance / others**2

    expected = later * np.clip(rates, 0, 1)
    by_chance = np.maximum(named + expected, 0) / 2
    return named - expected, response.variance * later + by_chance + doubts * later**2


def stand_in_variance(by_bits: float, leavers: int, of_stayers: Floats, surplus: float) -> float:
    """The variance added by estimating the leavers' own lists from who named them.

    ``surplus`` is the part of the sum that the leavers' `_surplus` accounts for.
    """
    if not len(of_stayers):
        return by_bits**2
    off = max(abs(by_bits - leavers * of_stayers.mean()), abs(surplus))
    return float(off**2 + leavers * of_stayers.var())
