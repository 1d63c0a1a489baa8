"""The search over one person's changes finds three tempting mistakes, with no hint of the pair.

The test of a sound mechanism raises a false alarm for 1% of seeds at most.
"""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import maximum_flow

import hushgraph as hg
from hushgraph.auditing.neighbours import ties_of
from hushgraph.auditing.person_pairs import candidates
from hushgraph.privacy.samplers import DiscreteLaplace

pytestmark = pytest.mark.statistical

CAP = 2


def first_ties(graph):
    """Keep a tie if it is among the first few of both its ends."""
    ends = np.column_stack([graph.low, graph.high]).ravel()
    order = np.argsort(ends, kind="stable")
    places = np.empty(len(ends), dtype=int)
    places[order] = np.arange(len(ends)) - np.searchsorted(ends[order], ends[order])
    return [(places.reshape(-1, 2) < CAP).all(axis=1).sum()], CAP


def true_cap(graph):
    return [graph.edge_count], max(int(graph.degrees.max()), 1)


def table_of_one_flow(graph):
    """Each cell of 3 groups holds the flow on its ties, which counts each from both ends."""
    size, nodes = graph.size, np.arange(graph.size)
    tails = np.hstack([graph.low, graph.high, np.full(size, 2 * size), size + nodes])
    heads = np.hstack([size + graph.high, size + graph.low, nodes, np.full(size, 2 * size + 1)])
    room = np.hstack([np.ones(2 * graph.edge_count), np.full(2 * size, CAP)]).astype(np.int32)
    network = sparse.csr_array((room, (tails, heads)), (2 * size + 2,) * 2)
    flow = maximum_flow(network, 2 * size, 2 * size + 1).flow[:size, size : 2 * size].tocoo()
    groups = np.sort([flow.row % 3, flow.col % 3], axis=0)
    return np.bincount(3 * groups[0] + groups[1], flow.data, 9).astype(int), 4 * CAP


def with_noise(figures):
    known, source = {}, hg.InsecureSeed(0).next_stream()

    def run(graph):
        if graph not in known:
            known[graph] = figures(graph)
        values, sensitivity = known[graph]
        return values + DiscreteLaplace(Fraction(sensitivity)).sample(len(values), source)

    return run


@pytest.mark.parametrize("figures", [first_ties, true_cap, table_of_one_flow])
def test_a_planted_leak_is_refuted(figures):
    found = hg.audit(with_noise(figures), trials=1000, protect="person")
    assert found.refutes(1), str(found)
    assert "is first tied to" in str(found)


def test_a_sound_count_stands():
    def exact(graph):
        return [
            round(2 * hg.edges(graph, epsilon=1e9, protect="person", max_degree=CAP).value)
        ], 2 * CAP

    found = hg.audit(with_noise(exact), trials=1000, protect="person")
    assert 0.3 < found.epsilon_lower_bound <= 1


def test_each_pair_of_the_search_differs_in_one_person():
    pairs = list(candidates([2, 3, 4, 6, 7, 40]))
    assert len(pairs) > 80
    for pair in pairs:
        assert ties_of(pair).keys() & {"tie", "person"}
