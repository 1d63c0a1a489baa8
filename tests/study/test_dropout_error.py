"""Whole studies with dropouts, without a network.

A case fails by chance with a probability of about 0.001: its mean may be 4 standard errors off,
and an honest 95% interval covers fewer than 52 of 60 runs once in 1,400.
"""

import numpy as np
import pytest
from graphs import plain_triangles, random_matrix
from studies import protocol_of, result_of, run_protocol

import hushgraph as hg

pytestmark = pytest.mark.statistical
SIZE, RUNS = 48, 60


@pytest.mark.parametrize(
    ("rounds", "epsilon", "leaving"), [(1, 1, 0), (2, 1, 0.3), (2, 4, 0.3), (2, 2, 1)]
)
def test_the_count_is_unbiased_and_its_interval_is_honest(rounds, epsilon, leaving):
    matrix, draws = random_matrix(SIZE, 0.7), np.random.default_rng(0).random((2, SIZE))
    present = draws[0] >= 0.15
    stayed = present & (draws[1] >= leaving)
    protocol, seed = protocol_of(SIZE, epsilon, rounds=rounds), hg.InsecureSeed(0)
    runs = (
        run_protocol(protocol, matrix, seed.next_stream(), present, stayed) for _ in range(RUNS)
    )
    estimates = [result_of(protocol, reports) for reports in runs]
    errors = np.array([e.value for e in estimates]) - plain_triangles(matrix[present][:, present])
    stated = np.array([e.std_error for e in estimates])
    assert abs(errors.mean()) < 4 * errors.std() / RUNS**0.5
    assert np.sum(np.abs(errors) < 1.96 * stated) >= 52
    assert np.median(stated) < 2.5 * errors.std()
