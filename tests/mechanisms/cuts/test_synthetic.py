import math

import numpy as np
import pytest
from cut_cases import between, planted
from graphs import all_matrices, from_matrix, neighbouring_indices

import hushgraph as hg
from hushgraph.mechanisms.cuts import mwem
from hushgraph.mechanisms.cuts.exponential import largest_errors
from hushgraph.privacy.samplers import DiscreteLaplace


def test_the_exponential_sanitizer_is_private_on_every_graph_of_four_nodes():
    weights = np.exp([-largest_errors(from_matrix(matrix)) / 2 for matrix in all_matrices(4)])
    logs = np.log(weights / weights.sum(axis=1, keepdims=True))
    assert 0.5 < max(np.abs(logs[a] - logs[b]).max() for a, b in neighbouring_indices(4)) <= 1


def test_a_huge_epsilon_draws_the_true_graph():
    graph, matrix = planted(7)
    release = hg.release_cuts(graph, epsilon=1000, method="exponential")
    np.testing.assert_array_equal(release.pair_weights(), matrix)
    assert math.isnan(release.cut([0]).std_error)


def test_mwem_fits_its_workload():
    graph, matrix = planted(90)
    sets = [range(30), range(20, 50), range(0, 90, 3), [4]]
    release = hg.release_cuts(graph, epsilon=1e4, method="mwem", workload=sets, rounds=12)
    fitted = [answer.value for answer in release.cuts(sets)]
    assert fitted == pytest.approx([between(matrix, members) for members in sets], abs=1)
    assert release.inside(range(90)).value == pytest.approx(graph.edge_count)


def test_mwem_spends_exactly_its_epsilon(monkeypatch):
    spent, select, sample = [], mwem.select, DiscreteLaplace.sample
    monkeypatch.setattr(mwem, "select", lambda s, e, r: spent.append(e) or select(s, e, r))
    monkeypatch.setattr(
        DiscreteLaplace, "sample", lambda d, n, r: spent.append(n / d.scale) or sample(d, n, r)
    )
    hg.release_cuts(planted(30)[0], epsilon=2, method="mwem", workload=[[0], [1, 2]], rounds=7)
    assert (len(spent), sum(spent)) == (15, 2)


@pytest.mark.parametrize("epsilon", [1e-6, 0.01, 1])
def test_mwem_keeps_its_total_under_heavy_noise(epsilon):
    graph, seed = planted(12)[0], hg.InsecureSeed(0)
    for _ in range(10):
        options = {"workload": [range(k, k + 3) for k in range(9)], "rounds": 50}
        release = hg.release_cuts(
            graph, epsilon=epsilon, method="mwem", insecure_seed=seed, **options
        )
        total = release.inside(range(12)).value
        assert 1 <= round(total) <= 66
        assert total == pytest.approx(round(total))
