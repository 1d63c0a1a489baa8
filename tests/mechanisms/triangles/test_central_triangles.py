import numpy as np
import pytest
from graphs import (
    all_matrices,
    from_matrix,
    neighbouring_indices,
    plain_triangles,
    random_matrix,
    to_matrix,
)

import hushgraph as hg
from hushgraph.kernels.triangles import count_triangles, most_common_neighbours


def count_and_bound(graph):
    ties = graph.size, graph.low, graph.high
    return count_triangles(*ties), most_common_neighbours(*ties)


def test_on_all_neighbouring_graphs_the_bound_is_true_smooth_and_reached():
    counts, bounds = np.array([count_and_bound(from_matrix(ties)) for ties in all_matrices(5)]).T
    without, with_tie = np.array(neighbouring_indices(5)).T
    slack = np.minimum(bounds[without], bounds[with_tie]) - abs(counts[with_tie] - counts[without])
    assert slack.min() == 0
    assert abs(bounds[with_tie] - bounds[without]).max() == 1


@pytest.mark.parametrize(("degree", "clustering"), [(2, 0), (10, 0.1), (40, 0.6)])
def test_the_pruned_search_finds_the_largest_overlap(degree, clustering):
    graph = hg.lookalike(400, degree, clustering)
    matrix = to_matrix(graph)
    assert count_and_bound(graph)[1] == np.triu(matrix @ matrix, 1).max()


@pytest.mark.parametrize("size", [17, 65, 600])
@pytest.mark.parametrize(("outside", "core"), [(0.01, 0.01), (0.01, 0.9), (0.06, 0.3), (1, 1)])
def test_rows_of_bits_and_lists_together_give_the_plain_figures(size, outside, core):
    matrix = random_matrix(size, outside)
    matrix[::4, ::4] = random_matrix(len(matrix[::4]), core, 1)
    plain = plain_triangles(matrix), np.triu(matrix @ matrix, 1).max()
    assert count_and_bound(from_matrix(matrix)) == plain
