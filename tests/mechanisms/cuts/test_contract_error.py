"""Every method with an error formula is unbiased, and its standard errors match.

Each of about 250 means is allowed 4.5 standard errors, and each deviation 25%, which is 3.9 of its
own or more. Over new seeds the file would raise a false alarm about once in a hundred runs.
"""

import numpy as np
import pytest
from cut_cases import CASES, UNBIASED, between, exact_table, planted

import hushgraph as hg

pytestmark = pytest.mark.statistical

SIZE, TRIALS = 70, 300
SETS = [[0], [68, 69], range(10), range(23), range(0, 70, 2)]
GROUPS = {node: node // 20 for node in range(45)}


@pytest.mark.parametrize("case", UNBIASED)
def test_unbiased_with_matching_errors(case):
    graph, matrix = planted(SIZE, "max_weight" in CASES[case])
    truth = [between(matrix, members) for members in SETS] + [between(matrix, [0, 1], [2])]
    truth += list(exact_table(matrix, GROUPS)[np.triu_indices(3)])
    seed, values, errors = hg.InsecureSeed(1), [], []
    for _ in range(TRIALS):
        release = hg.release_cuts(graph, epsilon=2, insecure_seed=seed, **CASES[case])
        asked = [*release.cuts(SETS), release.cut([0, 1], [2])]
        asked += [estimate for *_, estimate in release.table(GROUPS).cells()]
        values.append([answer.value for answer in asked])
        errors.append([answer.std_error for answer in asked])
    misses = np.array(values) - truth
    stated = np.sqrt(np.square(errors).mean(axis=0))
    assert (np.abs(misses.mean(axis=0)) < 4.5 * stated / np.sqrt(TRIALS)).all()
    np.testing.assert_allclose(misses.std(axis=0), stated, rtol=0.25)
    assert 0.9 < (misses / errors).std() < 1.1


@pytest.mark.parametrize("case", ["degrees-rr", "hashed-rr", "gaussian", "jl", "jl-fast"])
def test_joint_intervals_hold_for_every_node_at_once(case):
    """For Laplace noise, normal intervals would miss far more often. Odds of 13 misses: 0.002."""
    graph, matrix = planted(300)
    seed, missed = hg.InsecureSeed(2), 0
    for _ in range(100):
        release = hg.release_cuts(graph, epsilon=1, insecure_seed=seed, **CASES[case])
        low, high = np.array(hg.joint_intervals(release.cuts([n] for n in range(300)))).T
        missed += ((matrix.sum(axis=0) < low) | (high < matrix.sum(axis=0))).any()
    assert missed < 13


@pytest.mark.parametrize("epsilon", [100, 1e9])
def test_intervals_allow_for_heavy_ties_that_share_a_bucket(epsilon):
    """An eighth of the buckets hold a tie. Taken for Laplace noise, they were missed as often."""
    upper = np.triu(np.random.default_rng(3).random((400, 400)) < 0.026, 1)
    matrix = 5.0 * (upper + upper.T)
    graph, seed = hg.as_graph(matrix, nodes=range(400)), hg.InsecureSeed(3)
    couples = [[node, node + 1] for node in range(0, 400, 2)]
    truth, held = np.array([between(matrix, couple) for couple in couples]), []
    for _ in range(5):
        release = hg.release_cuts(
            graph, epsilon=epsilon, method="hashed-laplace", max_weight=5, insecure_seed=seed
        )
        low, high = np.array([answer.interval() for answer in release.cuts(couples)]).T
        held.append((low <= truth) & (truth <= high))
    assert np.mean(held) > 0.93
