import numpy as np
import pytest
from cut_cases import make
from graphs import empty, random_matrix

import hushgraph as hg
from hushgraph.results.releases.sparsifier import sample_by_resistance


def forms(weights, vectors):
    return np.einsum(
        "ik,ij,jk->k", vectors, np.diag(weights.sum(axis=1)) - weights, vectors, optimize=True
    )


@pytest.mark.parametrize("accuracy", [0.5, 0.8])
def test_quadratic_forms_match_the_dense_laplacian(accuracy):
    generator = np.random.default_rng(0)
    weights = np.zeros((501, 501))  # the last node has no tie
    weights[:500, :500] = np.kron(np.diag([1, 30]), random_matrix(250, 0.9))
    weights[0, 499] = weights[499, 0] = 0.01
    kept, distortion = sample_by_resistance(weights, accuracy, generator)
    vectors = np.column_stack(
        [np.arange(501) < 250, np.eye(501)[:, :500], generator.normal(size=(501, 50))]
    )
    assert (
        np.abs(forms(kept, vectors) / forms(weights, vectors) - 1).max() <= distortion <= accuracy
    )
    assert np.count_nonzero(kept) < 0.5 * np.count_nonzero(weights)
    assert kept[0, 499] == 0.01


@pytest.mark.parametrize("case", ["degrees-rr", "hashed-rr", "jl", "gaussian, weighted"])
def test_the_sparse_graph_keeps_the_degrees_and_the_dense_group(case):
    release, _ = make(case, 240, epsilon=4)
    graph = hg.sparsify(release)
    weights = graph.weights.toarray()
    degrees = np.clip([answer.value for answer in release.cuts([n] for n in range(240))], 0, None)
    assert (np.abs(weights.sum(axis=1) - degrees) <= graph.distortion * degrees + 0.5).all()
    assert weights.min() == 0
    assert weights[:80, :80].mean() > 2 * weights[:80, 80:].mean()
    assert sum(weight for *_, weight in graph.edges()) == pytest.approx(weights.sum() / 2)


def test_no_ties_give_no_edges():
    assert hg.sparsify(hg.release_cuts(empty(5), epsilon=1e6)).edges() == []


@pytest.mark.parametrize(
    ("size", "accuracy", "message"), [(5, 0, "accuracy"), (5001, 0.5, "5,000")]
)
def test_bad_input(size, accuracy, message):
    with pytest.raises(hg.InputError, match=message):
        hg.sparsify(hg.release_cuts(empty(size), epsilon=1), accuracy)
