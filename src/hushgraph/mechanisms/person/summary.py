"""The summary, whose parts share a cap."""

from __future__ import annotations

from fractions import Fraction

from hushgraph.graph.model import Graph
from hushgraph.mechanisms.person.climb import degree_cap, most_ties
from hushgraph.mechanisms.person.counts import capped_edges, capped_triangles
from hushgraph.mechanisms.person.degrees import capped_distribution, capped_stars
from hushgraph.privacy.jobs import Job
from hushgraph.results.summary import Summary

_TRIANGLES_SHARE, _CLIMB_SHARE = Fraction(35, 100), Fraction(20, 100)
# Of what those two leave.
_EDGES_SHARE, _DISTRIBUTION_SHARE, _STARS_SHARE = Fraction(2, 9), Fraction(3, 9), Fraction(4, 9)
_HEADROOM = 2


def capped_summary(
    graph: Graph,
    epsilon: Fraction,
    job: Job,
    max_degree: int | None = None,
) -> Summary:
    """Release four parts, of which three share one climb.

    Privacy
    -------
    Pure ``epsilon``: the climb and the parts have independent noise, and shares that add up to it.
    What the climb chose is public by the time that a part uses it.
    """
    # A distribution's noise grows faster with the cap than its bias falls: it gets no headroom.
    lower_cap, spent = degree_cap(graph, epsilon, job.noise, max_degree, _CLIMB_SHARE, headroom=1)
    cap = min(_HEADROOM * lower_cap, most_ties(graph.size)) if spent else lower_cap
    rest = epsilon * (1 - _TRIANGLES_SHARE) - spent
    return Summary(
        capped_edges(graph, rest * _EDGES_SHARE, job, cap),
        capped_distribution(graph, rest * _DISTRIBUTION_SHARE, job, lower_cap),
        capped_stars(graph, rest * _STARS_SHARE, job, cap),
        capped_triangles(graph, epsilon * _TRIANGLES_SHARE, job, max_degree),
    )
