"""The numbers of ties and of triangles."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial

from hushgraph.graph.model import Graph
from hushgraph.mechanisms.person.capped import TOLERANCE, CappedCount, CappedTies, triangles_of
from hushgraph.mechanisms.person.climb import choose_cap, most_ties, public_cap
from hushgraph.mechanisms.person.noise import GridNoise
from hushgraph.privacy.jobs import Job
from hushgraph.results.estimate import Estimate

_CLIMB_SHARE = Fraction(2, 5)
# The climb stops where some dozens of people are over. The best cap is so many times higher.
_TIES_HEADROOM, _TRIANGLES_HEADROOM = 3, 6


def capped_edges(
    graph: Graph,
    epsilon: Fraction,
    job: Job,
    max_degree: int | None = None,
) -> Estimate:
    """Release the number of ties, with a cap on those of each person.

    Privacy
    -------
    Pure ``epsilon``. `choose_cap` spends a share unless the cap is given, and `release_capped`
    spends the rest. Neither uses the number of people where that is private.
    """
    ties = CappedTies(graph.size, graph.low, graph.high)
    if (cap := public_cap(graph.public_size, epsilon, max_degree)) is None:
        share, most = epsilon * _CLIMB_SHARE, most_ties(graph.public_size)
        cap = choose_cap(ties, share, job.noise, headroom=_TIES_HEADROOM, most=most)
        epsilon -= share
    return release_capped(ties, cap, GridNoise.of(epsilon), job, "ties")


def capped_triangles(
    graph: Graph,
    epsilon: Fraction,
    job: Job,
    max_degree: int | None = None,
) -> Estimate:
    """Release the number of triangles, with a cap on those of each person.

    Privacy
    -------
    As in `capped_edges`. Someone with ``max_degree`` ties is in one triangle at most for each two
    of them, and that is then the cap.
    """
    triangles = triangles_of(graph)
    if (degree := public_cap(graph.public_size, epsilon, max_degree)) is not None:
        cap = math.comb(degree, 2)
    else:
        share, most = epsilon * _CLIMB_SHARE, math.comb(most_ties(graph.public_size), 2)
        cap = choose_cap(triangles, share, job.noise, headroom=_TRIANGLES_HEADROOM, most=most)
        epsilon -= share
    noise = GridNoise.of(epsilon)
    return release_capped(triangles, cap, noise, job, "triangles")


def release_capped(
    count: CappedCount,
    cap: int,
    noise: GridNoise,
    job: Job,
    what: str,
    step: float = 1,
) -> Estimate:
    """Release a capped count, in which a weight of 1 stands for ``step``.

    Privacy
    -------
    That of the noise, for a public cap: the computed count moves by (1 + TOLERANCE)·cap at most.
    """
    sensitivity = (1 + TOLERANCE) * cap
    value = noise.add(count.at(cap), sensitivity, job.noise)
    spread, shown = float(sensitivity) * step, cap * step
    return Estimate(
        value * step,
        noise.deviation * spread,
        job.privacy,
        cap_note(f"{shown:,.15g} {what}"),
        partial(noise.half_width, spread, float(TOLERANCE) * shown),
        cap=shown,
    )


def cap_note(cap: str) -> str:
    """Say what a cap does to a count."""
    return (
        f"The cap is {cap} for each person. People over it count only up to it, so the whole "
        "count may be higher. The error and the interval are those of the capped count."
    )
