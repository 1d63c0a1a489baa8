"""Counter-examples to the forms of projection that docs/projections.md rejects.

Each finds an event that is far likelier under one of two neighbouring graphs. The simulated ones
are seeded, and their margins are over six standard errors.
"""

from fractions import Fraction

import numpy as np
import pytest
from scipy import linalg, stats

from hushgraph.privacy.composition import Coefficient, node_noise_losses, rows_delta

pytestmark = pytest.mark.statistical

OVERLAY = 200  # calibrated for 1,000 rows at ε=1 and δ=10⁻⁶


def proven_delta(likely, unlikely):
    return np.mean(likely) - np.e * np.mean(unlikely)


def laplacian(matrix):
    return np.diag(matrix.sum(axis=1)) - matrix


def pendant(ties):
    """K₁₉₉, and one more node with that many ties to it."""
    matrix = 1 - np.eye(200)
    matrix[0, ties + 1 :] = matrix[ties + 1 :, 0] = 0
    return matrix


def test_sparsifying_a_well_connected_graph_and_projecting_is_not_private():
    """The pendant node's ties have so high a resistance that a sparsifier keeps them unchanged."""
    for ties in (1, 2):
        inverse = np.linalg.pinv(laplacian(pendant(ties)), rcond=1e-10, hermitian=True)
        assert (inverse[0, 0] + inverse[1, 1] - 2 * inverse[0, 1]) * np.log(200) > 1
    # Its 100 coordinates then have the variance 2 or 1. The event is that their squares pass 142.
    assert proven_delta(stats.chi2.sf(142 / 2, 100), stats.chi2.sf(142, 100)) > 0.97


def test_nor_is_it_with_the_overlay_first():
    """A kept tie is re-weighted, and stands out in the covariance of its two ends."""
    size, rows, overlay, trials = 10**5, 10**4, 608.4, 200_000
    rate, generator = np.log(size) * 2 / overlay, np.random.default_rng(0)

    def stands_out(weight):
        own = (generator.random(trials) < rate * weight) / rate
        first, second = own + generator.poisson(overlay * rate, (2, trials)).clip(1) / rate
        squares = first * generator.chisquare(rows, trials)
        rest = np.sqrt(squares * (second - own**2 / first)) * generator.normal(size=trials)
        return (own / first * squares + rest) / rows > 0.75 / rate

    assert proven_delta(stands_out(1 + overlay / size), stands_out(overlay / size)) > 0.01


def test_the_subsampled_hadamard_transform_is_not_private():
    """Its rows are signs, so the true graph explains a row exactly and its neighbour doesn't."""
    generator, size = np.random.default_rng(0), 16
    plain = np.full((size, size), OVERLAY / size)
    tied = plain.copy()
    tied[0, 1] = tied[1, 0] = 1 + OVERLAY / size

    def signs(length):
        return linalg.hadamard(length)[generator.integers(length)] * generator.choice(
            [-1, 1], length
        )

    def root(weights):
        values, vectors = np.linalg.eigh(laplacian(weights))
        return vectors[:, 1:] * np.sqrt(values[1:]) @ vectors[:, 1:].T

    def on_the_root(weights):
        row = root(weights) @ signs(size)
        return (row - row[-1]) / (2 * np.sqrt(OVERLAY))

    def on_the_incidence_matrix(weights):
        flows = np.triu(np.sqrt(weights) * signs(size * size).reshape(size, size), 1)
        return (flows.sum(axis=1) - flows.sum(axis=0)) / np.sqrt(OVERLAY / size)

    def whole(row):
        return np.allclose(row, row.round(), atol=1e-6)

    for transform, least in [(on_the_root, 0.3), (on_the_incidence_matrix, 0.99)]:
        seen = [[whole(transform(weights)) for _ in range(200)] for weights in (plain, tied)]
        assert np.mean(seen[0]) - np.mean(seen[1]) > least
        assert all(seen[0])


def test_the_weights_w_over_d_are_negative_on_a_sparse_expander():
    expander = sum(np.roll(np.eye(200), shift, 1) for k in range(1, 9) for shift in (k * k, -k * k))
    mixed = OVERLAY / 16 * laplacian(expander) + (1 - OVERLAY / 16) * laplacian(pendant(1))
    assert np.linalg.eigvalsh(mixed)[0] < -1000  # so it has no square root to project


def test_a_branch_on_conductance_shows_which_way_it_went():
    """One tie takes this graph from a conductance of 0 to about ½, and so removes its overlay."""
    generator = np.random.default_rng(0)
    overlaid, bare = (laplacian(pendant(0) + OVERLAY / 200), laplacian(pendant(1)))
    squares = [generator.chisquare(100, 1000) * matrix[0, 0] for matrix in (overlaid, bare)]
    assert proven_delta(squares[0] > 1000, squares[1] > 1000) == 1


def test_signs_on_a_sparse_overlay_reveal_the_parity_of_each_degree():
    generator = np.random.default_rng(0)
    odd = [generator.choice([-1, 1], (1000, 16 + ties)).sum(axis=1) % 2 for ties in (1, 0)]
    assert proven_delta(*odd) == 1


def test_reweighting_makes_the_rarest_pair_the_worst():
    losses = node_noise_losses(OVERLAY, Coefficient(Fraction(1, 400), 20))
    assert rows_delta(losses, 1000, 1, 1e-6) > 1e-3
