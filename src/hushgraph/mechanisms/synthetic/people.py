"""Spend ε on the measurements of a synthetic graph, where a person is protected."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.person.climb import degree_cap, most_ties
from hushgraph.mechanisms.person.counts import capped_edges, capped_triangles
from hushgraph.mechanisms.person.degrees import count_tails
from hushgraph.mechanisms.person.tables import capped_table
from hushgraph.mechanisms.synthetic.degree_sequence import sequence_from_sums
from hushgraph.mechanisms.synthetic.measurements import Caps, Measurements, NoisyCounts
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.samplers import DiscreteLaplace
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
    Pure ``epsilon`` for all the ties of one person, as the sum of the shares of `degree_cap`,
    `_capped_degrees`, `capped_edges`, `capped_triangles` and `capped_table`. The chosen cap is
    public by the time that it is used. Nothing is measured of any one node.
    """
    size, count = graph.size, 1 if groups is None else int(groups.max()) + 1
    rest = epsilon * (1 - TABLE_SHARE) if count > 1 else epsilon
    low_cap, spent = degree_cap(graph, rest, job.noise, max_degree, _CLIMB, headroom=1)
    cap = min(_HEADROOM * low_cap, most_ties(size)) if spent else low_cap
    most_degree = max(low_cap, 1)
    capped = _capped_degrees(graph, rest * (_DEGREES + _CLIMB) - spent, job, most_degree)
    ties = capped_edges(graph, rest * _TIES, job, cap)
    triangles = capped_triangles(graph, rest * _TRIANGLES, job, max_degree)

    cell_caps = None
    if groups is None or count == 1:
        groups = np.zeros(size, dtype=np.int64)
        table = NoisyCounts(np.array([[ties.value]]), ties.std_error)
    else:
        names = tuple(range(count))
        cells = capped_table(graph, epsilon - rest, job, names, groups, PERSON, max_degree)
        table = NoisyCounts(cells.values, cells.std_errors)
        assert cells.caps is not None
        cell_caps = float(cells.caps.min()), float(cells.caps.max())
    degrees = _uncapped(capped, low_cap, cap, ties.value)
    caps = Caps(ties.cap or 0, triangles.cap or 0, most_degree, cell_caps)
    return Measurements(degrees, ties, groups, table, triangles, caps=caps)


def _capped_degrees(graph: Graph, epsilon: Fraction, job: Job, cap: int) -> Floats:
    """The capped degree sequence, from the tails of `capped_distribution`, summed over ranges.

    Those tails have an L1 sensitivity of twice the cap, and summing can't raise it. One draw then
    serves a whole range of degrees.
    """
    noise = DiscreteLaplace(2 * cap / epsilon)
    deviation, cuts = math.sqrt(noise.variance), [0]
    while cuts[-1] < cap:
        width = max(min(deviation / (0.02 * graph.size), cuts[-1] + 2), 0.4 * cuts[-1], 1)
        cuts.append(cuts[-1] + round(width) if cuts[-1] + 1.5 * width < cap else cap)
    sums = np.add.reduceat(count_tails(graph, cap), cuts[:-1])
    noisy = (sums + noise.sample(len(sums), job.noise)).astype(np.float64)
    return sequence_from_sums(graph.size, np.array(cuts), noisy, deviation)


def _uncapped(degrees: Floats, low_cap: int, cap: int, ties: float) -> Floats:
    """Give the people near the low cap an exponential tail, which holds their lost ties.

    Each tie that the cap dropped had one end there. Its other end could be anywhere.
    """
    near = int(np.count_nonzero(degrees >= 0.8 * low_cap))
    tail = -np.log((np.arange(near) + 0.5) / max(near, 1))
    lost = max(ties - degrees.sum() / 2, 0)
    degrees[:near] = np.minimum(degrees[:near] + lost * tail / max(near, 1), cap)
    # One whose only ties were to hubs may have lost all, so the lowest degrees gain first.
    lowest = degrees[len(degrees) - min(round(lost / 2), int(np.sum(degrees < 0.5))) :]
    lowest[:] = 1
    return np.sort(degrees)[::-1]
