"""The cases of `synthesize`.

The observer sees the measurements themselves. A drawn graph is made from them alone, so it can
only show less.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.auditing import neighbours
from hushgraph.auditing.cases import Case
from hushgraph.auditing.neighbours import FIRST, SECOND
from hushgraph.auditing.person_pairs import new_hub
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.synthetic.measurements import Measurements
from hushgraph.mechanisms.synthetic.measuring import measure
from hushgraph.mechanisms.synthetic.people import measure_people
from hushgraph.privacy.guarantee import NO_GUARANTEE
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import InsecureSeed

_EPSILON = 3
_GROUPS = np.arange(8) % 2


def _observe(measuring: Callable[..., Measurements], graph: Graph, seed: InsecureSeed) -> object:
    found = measuring(graph, Fraction(_EPSILON), Job(seed.next_stream(), NO_GUARANTEE))
    estimates = found.ties, found.triangles, found.clustering, found.assortativity
    return {
        "together": float(found.blocks[FIRST] == found.blocks[SECOND]),
        "blocks": found.blocks,
        "sequence": found.degrees,
        "degrees": found.node_degrees.values if found.node_degrees else None,
        "table": found.table.values[:2, :2],
        "weights": found.weights.counts[:, -2:] if found.weights else None,
        "weight_sums": found.weight_sums.values if found.weight_sums else None,
        "figures": [[one.value, one.std_error] for one in estimates if one],
    }


SYNTHETIC_CASES = [
    Case("synthesize", neighbours.shared_neighbours(8), partial(_observe, measure), _EPSILON),
    Case(
        "synthesize/weights",
        neighbours.heavy_tie(8),
        partial(_observe, partial(measure, groups=_GROUPS, max_weight=3)),
        _EPSILON,
    ),
    Case(
        "synthesize/person",
        new_hub(8, [(1, 2), (3, 4), (5, 6)]),
        partial(_observe, partial(measure_people, groups=_GROUPS, max_degree=3)),
        _EPSILON,
        protect="person",
    ),
]
