"""Each count moves by no more than its stated sensitivity, and some graph comes near that."""

from dataclasses import replace
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from graphs import all_matrices, from_matrix, neighbouring_indices, random_matrix

from hushgraph.mechanisms.synthetic import counts
from hushgraph.mechanisms.synthetic.measuring import split_epsilon
from hushgraph.mechanisms.synthetic.weight_classes import class_floors

BLOCKS = np.array([0, 1, 0, 2, 1])
OFFSETS = np.array([3, -2, 0.1, 1, -4])
COUNTS = {
    "degrees": counts.node_degrees,
    "ranges": lambda graph: counts.degree_sums(graph, np.array([0, 1, 3])),
    "table": lambda graph: counts.table_cells(graph, BLOCKS, 3),
    "clustering": lambda graph: counts.clustering_sum(graph, 2, 1.0),
    "clustering from 3": lambda graph: counts.clustering_sum(graph, 3, 0.3),
    "products": lambda graph: counts.score_products(graph, counts.Scores(OFFSETS, 1, 0, 4, 2.5)),
    "products of degrees": lambda graph: counts.score_products(
        graph, counts.Scores(np.array([-0.9, -0.9, 9, 9, 9]), 0.6, 4, 1.5, 2)
    ),
}


@pytest.fixture(scope="module")
def small_graphs():
    return [from_matrix(matrix) for matrix in all_matrices(5)]


@pytest.mark.parametrize("name", COUNTS)
def test_sensitivity_over_all_graphs_of_five_nodes(name, small_graphs):
    found = [COUNTS[name](graph) for graph in small_graphs]
    (sensitivity,) = {one.sensitivity for one in found}
    most = max(np.abs(found[a].values - found[b].values).sum() for a, b in neighbouring_indices(5))
    assert 0.55 * sensitivity < most <= sensitivity


@pytest.mark.parametrize(("least", "cap"), [(2, 0.5), (2, 0), (5, 0.1), (12, 0.2)])
def test_no_tie_moves_the_clustering_sum_too_far_beside_two_hubs(least, cap):
    # A tie between nodes 0 and 1 closes a triangle at each of the others.
    matrix = random_matrix(20, 0.15)
    matrix[:2, 2:] = matrix[2:, :2] = 1
    before = counts.clustering_sum(from_matrix(matrix), least, cap)
    for first, second in zip(*np.triu_indices(20, 1), strict=True):
        other = matrix.copy()
        other[first, second] = other[second, first] = 1 - matrix[first, second]
        after = counts.clustering_sum(from_matrix(other), least, cap)
        assert abs(after.values[0] - before.values[0]) <= before.sensitivity


@pytest.mark.parametrize("limit", [1, 2, 9])
def test_a_tie_between_two_neighbours_of_hubs_moves_the_products_by_all_of_the_sensitivity(limit):
    matrix = np.zeros((limit + 1, limit + 1), dtype=np.int64)
    matrix[:2, 2:] = matrix[2:, :2] = 1
    offsets = np.append(np.full(2, 2 - limit / 8), np.full(limit - 1, 50))
    scores = counts.Scores(offsets, 1 / 8, limit, most=2, cap=4)
    before = counts.score_products(from_matrix(matrix), scores)
    matrix[0, 1] = matrix[1, 0] = 1
    assert counts.score_products(from_matrix(matrix), scores).values - before.values == [
        before.sensitivity
    ]


def test_with_a_high_cap_the_clustering_sum_is_the_plain_one():
    matrix = random_matrix(60, 0.15)
    total = counts.clustering_sum(from_matrix(matrix), 2, 64).values[0] / counts.STEPS
    assert total == pytest.approx(60 * nx.average_clustering(nx.from_numpy_array(matrix)), abs=1e-5)


def test_the_degree_sums_hold_every_end_even_past_the_last_cut():
    graph = from_matrix(random_matrix(40, 0.5))
    sums = counts.degree_sums(graph, np.array([0, 2, 5, 9])).values
    assert sums.tolist() == [80, 120, 2 * graph.edge_count - 200]


def test_any_change_to_one_weight_moves_two_classes_at_most():
    graph, floors = from_matrix(random_matrix(5, 0.7)), class_floors(100)
    found = []
    for weight in (np.nan, -3, 0, 1e-40, 1, 63.9, 64, 100, 1e300, np.inf):
        weights = np.append(weight, np.arange(1.0, graph.edge_count))
        found.append(counts.weight_classes(replace(graph, weights=weights), BLOCKS, floors))
        assert found[-1].values.sum() == graph.edge_count
    most = max(np.abs(one.values - other.values).sum() for one in found for other in found)
    assert most == found[0].sensitivity


@pytest.mark.parametrize("cap", [1e-30, 0.3, 64, 1e30])
def test_any_change_to_one_weight_moves_the_sums_by_the_cap_at_most(cap):
    graph, found = from_matrix(random_matrix(5, 0.7)), []
    for weight in (np.nan, -3, 0, 1e-40, 1, 63.9, 64, 1e300, np.inf):
        weights = np.append(weight, np.arange(1.0, graph.edge_count))
        found.append(counts.weight_sums(replace(graph, weights=weights), BLOCKS, cap))
    most = max(np.abs(one.values - other.values).sum() for one in found for other in found)
    assert most == found[0].sensitivity


@pytest.mark.parametrize("has_groups", [False, True])
@pytest.mark.parametrize("has_weights", [False, True])
@pytest.mark.parametrize(("size", "mean_degree"), [(1, 1.0), (900, 31.7), (10**7, 500.0)])
def test_the_parts_of_epsilon_add_up_exactly(size, mean_degree, has_groups, has_weights):
    parts = split_epsilon(Fraction(7, 9), size, mean_degree, has_groups, has_weights)
    assert sum(parts.values()) == Fraction(7, 9)
    assert min(parts.values()) > 0
