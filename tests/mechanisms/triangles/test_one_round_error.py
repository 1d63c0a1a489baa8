"""Every bound is over 4 standard errors from its expectation: a false alarm in 10⁴ or fewer."""

import math

import numpy as np
import pytest
from graphs import biclique, clique, empty, plain_triangles, to_matrix

import hushgraph as hg

pytestmark = pytest.mark.statistical


def check(graph, epsilon, trials=400):
    matrix, size = to_matrix(graph), graph.size
    variance = math.exp(epsilon) / math.expm1(epsilon) ** 2
    formula = math.sqrt(
        variance * (np.triu(matrix @ matrix, 1) ** 2).sum()
        + variance**2 * graph.edge_count * (size - 2)
        + variance**3 * math.comb(size, 3)
    )
    seed, truth = hg.InsecureSeed(2), plain_triangles(matrix)
    runs = [
        hg.triangles(graph, epsilon=epsilon, model="local", rounds=1, insecure_seed=seed)
        for _ in range(trials)
    ]
    errors = np.array([run.value - truth for run in runs])
    assert abs(errors.mean()) < 4 * formula / math.sqrt(trials)
    assert math.sqrt(np.mean(errors**2)) == pytest.approx(formula, rel=0.15)
    assert np.median([run.std_error for run in runs]) == pytest.approx(formula, rel=0.1)
    assert np.mean([run.interval()[0] <= truth <= run.interval()[1] for run in runs]) >= 0.9


@pytest.mark.parametrize("epsilon", [0.01, 1, 4])
def test_error_and_intervals_on_a_social_graph(epsilon):
    check(hg.lookalike(600, 30, 0.4), epsilon)


@pytest.mark.parametrize("graph", [clique(100), empty(100), biclique(1, 99), biclique(4, 500)])
def test_error_and_intervals_on_awkward_graphs(graph):
    check(graph, 3)


def test_error_and_intervals_on_a_real_graph(shared):
    check(hg.read_graph(shared / "graphs/email-eu-core.txt", nodes="public"), 2)
