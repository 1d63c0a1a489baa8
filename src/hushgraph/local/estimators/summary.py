"""The collector's side of the local summary."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.estimate import Estimate
from hushgraph.local.estimators.degrees import estimate_edges, estimate_stars
from hushgraph.local.estimators.distribution import estimate_distribution
from hushgraph.local.estimators.one_sided import stand_in_variance
from hushgraph.local.summary_plan import SummaryPlan
from hushgraph.results.summary import Summary


def estimate_summary(
    plan: SummaryPlan,
    degrees: Ints,
    triangles: Estimate,
    leavers: Floats | None = None,
    *,
    one_sided: bool = False,
) -> Summary:
    """Join the reported degrees, in any order, with the triangle count and its guarantee.

    ``leavers`` stands in for the nodes that answered round 1 but not round 2: for each, the sum of
    its debiased pair bits with all others who answered round 1. Those are doubtful if the lists
    are ``one_sided``.
    """
    noise, privacy = plan.degree_noise, triangles.privacy
    leavers = np.zeros(0) if leavers is None else leavers
    present = len(degrees) + len(leavers)
    edges = estimate_edges(degrees, noise, ends=2)
    stars = estimate_stars(degrees, noise, 2)
    distribution = estimate_distribution(degrees, noise, present, privacy)
    if len(leavers):
        each = plan.triangles.response.variance * (present - 1)
        # Two leavers share a bit, which can at most double the variance of their sum.
        shared = each * (1 + (len(leavers) - 1) / max(present - 1, 1))
        squares = max(float(np.sum((leavers - 0.5) ** 2 - each)), 0)
        edges = edges.plus(float(leavers.sum()) / 2, len(leavers) * shared / 4)
        pairs = float(np.sum(leavers * (leavers - 1) - each)) / 2
        stars = stars.plus(pairs, shared * (squares + len(leavers) * each / 2))
        if one_sided:
            of_ties = stand_in_variance(float(leavers.sum()) / 2, len(leavers), degrees / 2)
            of_stars = stand_in_variance(
                pairs, len(leavers), (degrees * (degrees - 1.0) - noise.variance) / 2
            )
            edges, stars = edges.plus(0, of_ties), stars.plus(0, of_stars)
        note = f"The distribution leaves out the {len(leavers):,} who left before round 2."
        distribution = replace(distribution, note=note)
    return Summary(edges.estimate(privacy), distribution, stars.estimate(privacy), triangles)
