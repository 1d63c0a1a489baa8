"""The search for a pair. Refuting a false claim is no false alarm, so those tests check power."""

import itertools
import json
import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import hushgraph as hg
from hushgraph.auditing.neighbours import (
    candidates,
    describe,
    shared_neighbours,
    ties_of,
    without_and_with,
)

pytestmark = pytest.mark.statistical


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def noise(rng, scale):
    chance = -math.expm1(-1 / scale)
    return int(rng.geometric(chance) - rng.geometric(chance))


def triangles_and_local_sensitivity(graph):
    matrix = np.zeros((graph.size, graph.size), dtype=int)
    matrix[graph.low, graph.high] = matrix[graph.high, graph.low] = 1
    paths = matrix @ matrix
    np.fill_diagonal(paths, 0)
    return (paths * matrix).sum() // 6, paths.max()


def by_local_sensitivity(rng, graph):
    count, sensitivity = triangles_and_local_sensitivity(graph)
    return count + noise(rng, max(sensitivity, 1))


def by_highest_degree(rng, graph):
    return triangles_and_local_sensitivity(graph)[0] + noise(rng, max(graph.degrees.max(), 1))


def with_float_noise(rng, graph):
    return graph.edge_count + rng.laplace(0, 1)


@pytest.mark.parametrize("broken", [by_local_sensitivity, by_highest_degree, with_float_noise])
def test_a_broken_mechanism_is_refuted_on_a_pair_that_refutes_it_again(rng, broken):
    found = hg.audit(lambda graph: broken(rng, graph), trials=8000)
    assert found.refutes(1)
    assert hg.audit(lambda graph: broken(rng, graph), *found.pair, trials=8000).refutes(1)
    assert describe(found.pair) in str(found)


def test_the_search_adds_no_false_alarms(rng):
    """Every pair loses exactly ε=1. At the stated rate, 9 alarms in 20 have odds of 6·10⁻⁵."""
    found = [
        hg.audit(lambda g: g.edge_count + noise(rng, 1), trials=200, confidence=0.9, sizes=[4])
        for _ in range(20)
    ]
    assert sum(audit.refutes(1) for audit in found) < 9
    assert np.median([audit.epsilon_lower_bound for audit in found]) > 0.3


def test_the_runs_that_chose_the_pair_never_measure_it():
    calls = itertools.count()
    hg.audit(lambda _: next(calls) * 0, trials=400, sizes=[3])
    choosing, calls = next(calls) - 400, itertools.count()
    found = hg.audit(lambda g: g.edge_count * (next(calls) < choosing), trials=400, sizes=[3])
    assert found.epsilon_lower_bound == 0


def test_the_calls_stay_within_the_stated_number():
    calls = itertools.count()
    found = hg.audit(lambda graph: next(calls) * 0 + graph.edge_count, trials=2000)
    assert next(calls) < 17 * 2000
    assert json.loads(json.dumps(found.to_dict()))["pair"] == ties_of(found.pair)


def test_sizes_on_which_the_function_fails_are_left_out():
    found = hg.audit(lambda graph: graph.degrees @ np.ones(5), trials=1000)
    assert found.refutes(1)
    assert (found.pair[0].size, found.failed_sizes) == (5, (3, 4, 6, 40))


def test_a_function_of_another_size_needs_it_named():
    with pytest.raises(hg.InputError, match=r"last with ValueError.*--size"):
        hg.audit(lambda graph: graph.degrees @ np.ones(9), trials=200)
    assert hg.audit(lambda graph: graph.degrees @ np.ones(9), trials=200, sizes=[9]).refutes(1)


def test_an_exception_that_depends_on_a_tie_is_a_leak():
    found = hg.audit(lambda graph: 0 * graph.low.max(), trials=200, sizes=[3])
    assert found.refutes(1)
    assert found.pair[0].edge_count == 0


def test_every_shape_is_tried_and_every_labelling_of_the_smallest():
    def shape(pair):
        size, ties, tie = ties_of(pair).values()
        graph = nx.empty_graph(size)
        graph.add_edges_from(ties, kind="kept")
        graph.add_edge(*tie, kind="changed")
        return size, nx.weisfeiler_lehman_graph_hash(graph, edge_attr="kind")

    pairs = list(candidates([3, 4, 5, 6]))
    assert len(set(map(describe, pairs))) == len(pairs)
    assert Counter(pair[0].size for pair in pairs) == {3: 3 * 2**2, 4: 6 * 2**5, 5: 74, 6: 572}
    for size in (5, 6):
        atlas = [graph for graph in nx.graph_atlas_g() if len(graph) == size]
        wanted = {
            shape(without_and_with(size, list(graph.edges), tie))
            for graph in atlas
            for tie in graph.edges
        }
        assert wanted == {shape(pair) for pair in pairs if pair[0].size == size}


def test_a_long_run_of_ties_is_cut_short():
    assert describe(shared_neighbours()) == (
        "40 nodes with the ties 0-2 to 0-39, 1-2 to 1-39, without and with the tie 0-1"
    )


@pytest.mark.parametrize(
    ("inputs", "sizes", "message"),
    [
        ([0], None, "two neighbouring inputs"),
        ([0, 1], [3], "no sizes"),
        ([], [], "sizes must list"),
        ([], 3, "sizes must list"),
        ([], [1], "size must be"),
    ],
)
def test_bad_input(inputs, sizes, message):
    with pytest.raises(hg.InputError, match=message):
        hg.audit(abs, *inputs, sizes=sizes)
