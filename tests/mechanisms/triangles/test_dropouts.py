import itertools
from fractions import Fraction

import numpy as np
import pytest
from graphs import all_matrices, pack, random_matrix

from hushgraph.mechanisms.local.noisy_graph import among
from hushgraph.mechanisms.triangles import dropouts
from hushgraph.privacy.flips import RandomizedResponse

RESPONSE = RandomizedResponse(Fraction(1, 4))


def leavers_sum(matrix, left):
    rows = [(matrix[i, :i], matrix[:i, :i]) for i in np.flatnonzero(left)]
    return sum(row @ np.tril(before, -1) @ row for row, before in rows)


def test_among_keeps_the_bits_of_the_present():
    matrix, present = random_matrix(700, 0.3), np.arange(700) % 7 > 0
    found, expected = among(pack(matrix), present), pack(matrix[present][:, present])
    for ours, theirs in zip(found.bands, expected.bands, strict=True):
        assert np.array_equal(ours.words, theirs.words)


def test_the_value_is_the_plain_sum_over_the_leavers_triples():
    matrix, left = random_matrix(1100, 0.3), np.arange(1100) % 97 == 2
    value, _ = dropouts.count_for_leavers(pack(matrix), left, RESPONSE).added_to(5, 0)
    assert value == pytest.approx(5 + leavers_sum(2 * matrix - 0.5, left))


@pytest.mark.parametrize("left", [[0, 0, 1, 0, 1], [1, 0, 0, 1, 0]])
def test_over_all_noise_the_value_and_the_variance_formula_are_exact(left):
    """Weighs each of the 1,024 noisy graphs on five nodes by its probability."""
    left, truth, outcomes = np.array(left, bool), random_matrix(5, 0.75, seed=3), all_matrices(5)
    flips = (outcomes != truth).sum(axis=(1, 2)) // 2
    chances = 0.25**flips * 0.75 ** (10 - flips)
    graphs = list(map(pack, outcomes))
    values = np.array([dropouts.count_for_leavers(noisy, left, RESPONSE)[0] for noisy in graphs])
    assert chances @ values == pytest.approx(leavers_sum(truth, left))

    triples = [triple for triple in itertools.combinations(range(5), 3) if left[triple[2]]]
    ties = sum(truth[pair] for triple in triples for pair in itertools.combinations(triple, 2))
    squares = chances @ [dropouts._squared_closings(noisy, left, RESPONSE) for noisy in graphs]
    formula = np.polyval([len(triples), ties, squares, 0], RESPONSE.variance)
    assert squares > 0
    assert chances @ (values - chances @ values) ** 2 == pytest.approx(formula)
