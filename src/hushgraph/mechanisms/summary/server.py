"""The local summary, and the collector's side of it.

It is the two-round triangle count, with one more number in round 2: each node's noisy degree. A
node counts only the neighbours that answered round 1, so that all five figures describe the same
graph.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.mechanisms.degrees.client import DegreesAmong
from hushgraph.mechanisms.degrees.server import (
    estimate_distribution,
    estimate_edges,
    estimate_stars,
)
from hushgraph.mechanisms.local.noisy_graph import debiased_degrees
from hushgraph.mechanisms.local.outliers import flagged, largest
from hushgraph.mechanisms.local.protocol import Collector, LocalProtocol
from hushgraph.mechanisms.summary.one_sided import (
    allow_for_disagreement,
    stand_in_variance,
)
from hushgraph.mechanisms.triangles.client import TwoRoundParameters
from hushgraph.mechanisms.triangles.server import both_rounds, estimate_from
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.results.estimate import Estimate
from hushgraph.results.summary import Summary

TRIANGLES_SHARE = Fraction(7, 10)


def local_summary(parameters: TwoRoundParameters) -> LocalProtocol[Summary]:
    """Add the degrees to a triangle count that takes its `TRIANGLES_SHARE` of ε.

    Privacy
    -------
    The degrees take the rest, half at each end of a tie. Unlike in a triangle count the earlier end
    speaks too, so a device must ask for this protocol.
    """
    first, second = parameters.rounds
    degrees = DegreesAmong(parameters.size, parameters.epsilon * (1 / TRIANGLES_SHARE - 1))
    collect = partial(_collect, parameters, degrees.noise)
    return LocalProtocol([first, [*second, degrees]], collect, True)


def _collect(
    parameters: TwoRoundParameters, noise: DiscreteLaplace, collector: Collector
) -> Summary:
    noisy, reports = both_rounds(parameters, collector, mark_present=True)
    triangles = estimate_from(parameters, collector, noisy, reports)
    degrees, response = reports["degree"], parameters.response
    if collector.is_simulated or noisy is None:
        return estimate_summary(noise, response, degrees, triangles)
    stayed = collector.answered[1][collector.answered[0]]
    by_bits = debiased_degrees(noisy, response)
    triangles, surplus = allow_for_disagreement(
        noise.variance, response, noisy, stayed, degrees, triangles
    )
    whole, rest = (
        estimate_summary(noise, response, kept, triangles, by_bits[~stayed], surplus)
        for kept in (degrees, degrees[~largest(degrees)])
    )
    return replace(whole, stars=flagged(whole.stars, rest.stars))


def estimate_summary(
    noise: DiscreteLaplace,
    response: RandomizedResponse,
    degrees: Ints,
    triangles: Estimate,
    leavers: Floats | None = None,
    surplus: Floats | None = None,
) -> Summary:
    """Join the reported degrees, in any order, with the triangle count and its guarantee.

    ``leavers`` stands in for the nodes that answered round 1 but not round 2: for each, the sum of
    its debiased pair bits with all others who answered round 1. Where the lists disagree, each
    of those sums may be too high by about its ``surplus``.
    """
    privacy = triangles.privacy
    leavers = np.zeros(0) if leavers is None else leavers
    present = len(degrees) + len(leavers)
    edges = estimate_edges(degrees, noise, ends=2)
    stars = estimate_stars(degrees, noise, 2)
    distribution = estimate_distribution(degrees, noise, present, privacy)
    if len(leavers):
        each = response.variance * (present - 1)
        # Two leavers share a bit, which can at most double the variance of their sum.
        shared = each * (1 + (len(leavers) - 1) / max(present - 1, 1))
        squares = max(float(np.sum((leavers - 0.5) ** 2 - each)), 0)
        edges = edges.plus(float(leavers.sum()) / 2, len(leavers) * shared / 4)
        pairs = float(np.sum(leavers * (leavers - 1) - each)) / 2
        stars = stars.plus(pairs, shared * (squares + len(leavers) * each / 2))
        if surplus is not None:
            of_ties = stand_in_variance(
                leavers.sum() / 2, len(leavers), degrees / 2, surplus.sum() / 2
            )
            of_stayers = (degrees * (degrees - 1.0) - noise.variance) / 2
            own = np.maximum(leavers - surplus, 0)
            of_stars = stand_in_variance(
                pairs, len(leavers), of_stayers, pairs - own @ (own - 1) / 2
            )
            edges, stars = edges.plus(0, of_ties), stars.plus(0, of_stars)
        note = f"The distribution leaves out the {len(leavers):,} who left before round 2."
        distribution = replace(distribution, note=note)
    return Summary(edges.estimate(privacy), distribution, stars.estimate(privacy), triangles)
