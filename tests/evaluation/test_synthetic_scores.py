import itertools

import numpy as np
import pytest
from graphs import clique, dense_blocks, empty

from hushgraph.evaluation.synthetic import Profile, adjusted_mutual_information, compare_synthetic
from hushgraph.mechanisms.synthetic.figures import Ties


def test_the_ami_is_1_for_the_same_partition_and_0_on_average_over_all_shuffles():
    first, second = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 1, 1])
    assert adjusted_mutual_information(first, 5 - first) == pytest.approx(1)
    shuffles = map(np.array, set(itertools.permutations(second)))
    found = [adjusted_mutual_information(first, other) for other in shuffles]
    assert np.mean(found) == pytest.approx(0, abs=1e-9)
    assert np.std(found) > 0.1


def test_errors_between_a_clique_and_two_cliques():
    one, two = (
        Profile.of(Ties(8, graph.low, graph.high), np.arange(8) // 4, None)
        for graph in (clique(8), dense_blocks(2, 4, density=1))
    )
    assert two.figures["modularity"] == 0.5
    assert two.error(one, "triangles") == pytest.approx(1 - 8 / 56)
    assert two.error(one, "degrees") == 1
    assert two.error(one, "share_of_ties_inside_groups") == pytest.approx(1 - 12 / 28)


def test_a_relative_error_is_missing_where_the_truth_is_0():
    assert compare_synthetic(empty(9), 1, 1, 0).rows[0]["error"] is None
