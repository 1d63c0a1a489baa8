import numpy as np

from hushgraph.graph.model import merge_pairs


def test_one_pairs_rows_change_no_other_pairs_weight():
    first, second = np.tile(np.triu_indices(60, 1), 3)[:, 1:]
    weights = np.repeat([1e17, 1, -1e17], 1770)[1:]
    others = (first > 0) | (second > 1)
    with_pair = merge_pairs(60, first, second, weights)[2]
    without = merge_pairs(60, first[others], second[others], weights[others])[2]
    assert np.array_equal(with_pair[1:], without)
