"""Several figures for one ε."""

from __future__ import annotations

import math
from fractions import Fraction

from hushgraph.graph.model import Graph
from hushgraph.mechanisms.person.capped import CappedTies
from hushgraph.mechanisms.person.climb import choose_cap, most_ties, public_cap
from hushgraph.mechanisms.person.counts import capped_edges, capped_triangles
from hushgraph.mechanisms.person.degrees import capped_distribution, capped_stars
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.randomness import Randomness
from hushgraph.results.ratio import Transitivity
from hushgraph.results.summary import Summary

_TRIANGLES_SHARE, _CLIMB_SHARE = Fraction(35, 100), Fraction(20, 100)
# Of what those two leave.
_EDGES_SHARE, _DISTRIBUTION_SHARE, _STARS_SHARE = Fraction(2, 9), Fraction(3, 9), Fraction(4, 9)
_HEADROOM = 2
# A distribution's noise grows faster with the cap than its bias falls.
_DISTRIBUTION_CAP = Fraction(1, 2)


def capped_transitivity(
    graph: Graph,
    epsilon: Fraction,
    source: Randomness,
    privacy: Guarantee,
    max_degree: int | None = None,
) -> Transitivity:
    """Divide the capped triangles by the capped 2-stars.

    Privacy
    -------
    Pure ``epsilon``: the two counts have independent noise, and half of it each.
    """
    return Transitivity.of(
        capped_triangles(graph, epsilon / 2, source.child("triangles"), privacy, max_degree),
        capped_stars(graph, epsilon / 2, source.child("stars"), privacy, max_degree),
    )


def capped_summary(
    graph: Graph,
    epsilon: Fraction,
    source: Randomness,
    privacy: Guarantee,
    max_degree: int | None = None,
) -> Summary:
    """Release four parts, of which three share one climb.

    Privacy
    -------
    Pure ``epsilon``: the climb and the parts have independent noise, and shares that add up to it.
    What the climb chose is public by the time that a part uses it.
    """
    rest = epsilon * (1 - _TRIANGLES_SHARE)
    cap = lower_cap = public_cap(graph.size, epsilon, max_degree)
    if cap is None:
        ties, share = CappedTies(graph.size, graph.low, graph.high), epsilon * _CLIMB_SHARE
        cap = choose_cap(
            ties, share, source.child("cap"), headroom=_HEADROOM, most=most_ties(graph.size)
        )
        rest, lower_cap = rest - share, math.ceil(cap * _DISTRIBUTION_CAP)
    return Summary(
        capped_edges(graph, rest * _EDGES_SHARE, source.child("edges"), privacy, cap),
        capped_distribution(
            graph, rest * _DISTRIBUTION_SHARE, source.child("distribution"), privacy, lower_cap
        ),
        capped_stars(graph, rest * _STARS_SHARE, source.child("stars"), privacy, cap),
        capped_triangles(
            graph, epsilon * _TRIANGLES_SHARE, source.child("triangles"), privacy, max_degree
        ),
    )
