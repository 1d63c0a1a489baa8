"""The stars and the degree distribution, of the ties that fit under a cap.

The ties are taken in a public order, and each is kept if both its ends still have fewer than the
cap (Day, Li and Lyu, 2016).

Privacy
-------
Run this with one person's ties and without them, and follow the L1 distance between the two runs'
degrees of everyone else. Each tie that the person keeps adds at most 1 to it. Any other tie that
only one run keeps has an end that is full in the other run alone. That end's difference shrinks by
1, so the distance does not grow. If the person keeps d ties in one graph and e in another, the
others' degrees in the two are thus within d + e of each other, in all.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.graph.model import Graph
from hushgraph.kernels.packing import bounded_degrees
from hushgraph.mechanisms.person.climb import degree_cap, most_ties
from hushgraph.mechanisms.person.counts import cap_note
from hushgraph.mechanisms.person.noise import GridNoise
from hushgraph.mechanisms.person.smoothing import smooth_tails
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import KeyedFunction
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.results.distribution import DegreeDistribution
from hushgraph.results.estimate import Estimate

_STARS_CLIMB_SHARE, _STARS_HEADROOM = Fraction(3, 10), 2
_DISTRIBUTION_CLIMB_SHARE, _DISTRIBUTION_HEADROOM = Fraction(3, 20), Fraction(7, 4)
_PUBLIC_KEY = bytes(32)


def capped_stars(
    graph: Graph,
    epsilon: Fraction,
    job: Job,
    max_degree: int | None = None,
    k: int = 2,
) -> Estimate:
    """Release Σ C(degree, k), over the capped degrees.

    Privacy
    -------
    Pure ``epsilon``. `choose_cap` spends a share unless the cap is given, and the rest pays for
    noise to `star_sensitivity`. Neither uses the number of people where that is private.
    """
    cap, spent = degree_cap(
        graph, epsilon, job.noise, max_degree, _STARS_CLIMB_SHARE, _STARS_HEADROOM
    )
    if spent:  # a chosen cap leaves room for a star
        cap = min(max(cap, k), most_ties(graph.public_size))
    noise, sensitivity = GridNoise.of(epsilon - spent), star_sensitivity(cap, k)
    count = Fraction(count_stars(graph, cap, k))
    return Estimate(
        noise.add(count, Fraction(sensitivity), job.noise),
        noise.deviation * sensitivity,
        job.privacy,
        cap_note(f"{cap:,} ties"),
        partial(noise.half_width, float(sensitivity), 0.0),
        cap=cap,
    )


def count_stars(graph: Graph, cap: int, k: int) -> int:
    """The secret capped count. Ties go in the order of their labels, whoever else is present."""
    people = np.bincount(bounded_degrees(graph.size, graph.low, graph.high, cap))
    return sum(int(people[degree]) * math.comb(degree, k) for degree in np.flatnonzero(people))


def star_sensitivity(cap: int, k: int) -> int:
    """The most that one person moves `count_stars`.

    A degree that moves by 1 under the cap moves it by C(cap − 1, k − 1) at most. The others'
    degrees move by d + e and the person's own by |d − e|, which makes twice the cap at most.
    """
    return 2 * k * math.comb(cap, k)


def capped_distribution(
    graph: Graph,
    epsilon: Fraction,
    job: Job,
    max_degree: int | None = None,
) -> DegreeDistribution:
    """Release, for each d from 1 to the cap, how many people keep d ties or more.

    Privacy
    -------
    Pure ``epsilon``. `choose_cap` spends a share unless the cap is given. A degree that moves by 1
    moves one of these counts by 1. The others' degrees move by d + e and the person's own by
    |d − e|, so the L1 sensitivity is twice the cap.
    """
    cap, spent = degree_cap(
        graph, epsilon, job.noise, max_degree, _DISTRIBUTION_CLIMB_SHARE, _DISTRIBUTION_HEADROOM
    )
    noise = DiscreteLaplace(2 * max(cap, 1) / (epsilon - spent))
    noisy = (count_tails(graph, cap) + noise.sample(cap, job.noise)).astype(np.float64)
    return DegreeDistribution.rounded(
        smooth_tails(noisy, graph.size, math.sqrt(noise.variance)),
        job.privacy,
        np.hstack([graph.size, noisy, 0]),
        np.hstack([0, np.full(cap, noise.variance), 0]),
        noise.half_width,
        f"The cap is {cap:,} ties for each person. People over it count only up to it, and the "
        "ties that they lose are lost to their contacts too, so true degrees may be higher.",
        cap,
    )


def count_tails(graph: Graph, cap: int) -> Ints:
    """The secret numbers of people who keep at least 1 tie, at least 2, and so on to the cap.

    Ties go in a fixed, scrambled order of all pairs. In the roster's order, hubs that are listed
    first would fill up on each other, and leave more of their other contacts without any tie.
    """
    # Someone who is not over the cap always has room, so the order matters only for the others.
    over = graph.degrees > cap
    contested = np.flatnonzero(over[graph.low] | over[graph.high])
    low, high = graph.low[contested], graph.high[contested]
    order = np.argsort(KeyedFunction(_PUBLIC_KEY)(low.astype(np.int64) << 32 | high), kind="stable")
    degrees = graph.degrees - np.bincount(np.append(low, high), minlength=graph.size)
    degrees += bounded_degrees(graph.size, low[order], high[order], cap)
    return (graph.size - np.cumsum(np.bincount(degrees, minlength=cap + 1)))[:-1]
