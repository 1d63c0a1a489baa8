"""Spend ε on the measurements of a synthetic graph, where a person is protected."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.person.capped import CappedTies
from hushgraph.mechanisms.person.climb import choose_cap, most_ties, public_cap
from hushgraph.mechanisms.person.counts import capped_edges, capped_triangles
from hushgraph.mechanisms.person.degrees import capped_distribution
from hushgraph.mechanisms.person.tables import capped_table
from hushgraph.mechanisms.synthetic.measurements import Measurements, NoisyCounts
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.units import PERSON

TABLE_SHARE = Fraction(2, 5)
# Of what the table leaves.
_CLIMB, _DEGREES, _TIES, _TRIANGLES = (Fraction(percent, 100) for percent in (15, 35, 15, 35))
_HEADROOM = 3


def measure_people(
    graph: Graph, epsilon: Fraction, job: Job, groups: Ints | None, max_degree: int | None
) -> Measurements:
    """Measure the capped degree distribution, ties and triangles, and the groups' table.

    Privacy
    -------
    Pure ``epsilon`` for all the ties of one person, as the sum of the shares of `choose_cap`,
    `capped_distribution`, `capped_edges`, `capped_triangles` and `capped_table`. The chosen cap is
    public by the time that it is used. Nothing is measured of any one node.
    """
    size, count = graph.size, 1 if groups is None else int(groups.max()) + 1
    rest = epsilon * (1 - TABLE_SHARE) if count > 1 else epsilon
    cap = low_cap = public_cap(size, rest, max_degree)
    for_degrees = _DEGREES + _CLIMB
    if cap is None:
        all_ties, most = CappedTies(size, graph.low, graph.high), most_ties(size)
        low_cap = choose_cap(all_ties, rest * _CLIMB, job.noise, headroom=1, most=most)
        cap, for_degrees = min(_HEADROOM * low_cap, most), _DEGREES
    distribution = capped_distribution(graph, rest * for_degrees, job, low_cap)
    ties = capped_edges(graph, rest * _TIES, job, cap)
    triangles = capped_triangles(graph, rest * _TRIANGLES, job, max_degree)

    if groups is None or count == 1:
        groups = np.zeros(size, dtype=np.int64)
        table = NoisyCounts(np.array([[ties.value]]), ties.std_error)
    else:
        names = tuple(range(count))
        cells = capped_table(graph, epsilon - rest, job, names, groups, PERSON, max_degree)
        table = NoisyCounts(cells.values, cells.std_errors)
    capped = np.repeat(distribution.degrees, distribution.values)[::-1].astype(np.float64)
    degrees = _uncapped(capped, low_cap or 0, cap or 0, ties.value)
    return Measurements(degrees, ties, groups, table, triangles)


def _uncapped(degrees: Floats, low_cap: int, cap: int, ties: float) -> Floats:
    """Give the people near the low cap an exponential tail, which holds their lost ties.

    Each tie that the cap dropped had one end there. Its other end could be anywhere.
    """
    near = int(np.count_nonzero(degrees >= 0.8 * low_cap))
    tail = -np.log((np.arange(near) + 0.5) / max(near, 1))
    lost = max(ties - degrees.sum() / 2, 0)
    degrees[:near] = np.minimum(degrees[:near] + lost * tail / max(near, 1), cap)
    return degrees
