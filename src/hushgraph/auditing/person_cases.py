"""The cases of every mechanism that protects a person.

Those with ``max_degree`` spend nothing on choosing a cap, and so show the most.
"""

from __future__ import annotations

import dataclasses
from functools import partial

import numpy as np

from hushgraph.auditing import neighbours
from hushgraph.auditing.cases import DELTA, public
from hushgraph.auditing.person_pairs import changing, hub_of_clique, new_hub, turncoat

_case = partial(public, protect="person")

_HUB = new_hub(60)
_HEAVY_HUB = _HUB[0], dataclasses.replace(_HUB[1], weights=np.full(59, 1000.0))
_QUIET, _BUSY = (
    dataclasses.replace(x, directions=np.ones((2, x.edge_count))) for x in new_hub(100)
)
_HALVES = {node: node % 2 for node in range(60)}
_HALVES_OF_100 = {node: node % 2 for node in range(100)}
_NEWCOMER = neighbours.with_private_nodes(new_hub(41, [(a, a + 1) for a in range(1, 41, 2)]))
_STARS = changing(7, [], [1, 4], [(1, 2), (4, 5)])

PERSON_CASES = [
    _case("edges/person", _HUB, epsilon=2),
    _case("edges/person/max-degree", _HUB, max_degree=3),
    _case("triangles/person/private-nodes", _NEWCOMER, epsilon=3),
    _case("triangles/person/max-degree", new_hub(7, [(1, 2), (3, 4), (5, 6)]), max_degree=3),
    _case("stars/person", _STARS, max_degree=2),
    _case("degree_distribution/person", turncoat(12), max_degree=2),
    _case("summary/person", hub_of_clique(3), max_degree=2, epsilon=3),
    _case("group_table/person", _HEAVY_HUB, _HALVES, max_degree=2, max_weight=3, epsilon=2),
    _case("group_table/person/directed", (_QUIET, _BUSY), _HALVES_OF_100, max_degree=2, epsilon=3),
    _case("answer_cuts/person", _HUB, [[0], [0, 1], [0, 2]], max_degree=2, delta=DELTA),
]
