"""What every method must do, apart from its error."""

import math
import pickle

import numpy as np
import pytest
from cut_cases import CASES, UNBIASED, Recorder, make
from graphs import clique, empty

import hushgraph as hg
from hushgraph.mechanisms.cuts.methods import METHODS

GROUPS = {0: "a", 1: "a", 2: "b", 3: "c", 4: "c"}


def answers(release):
    table = release.table(GROUPS)
    asked = [
        release.cut([0, 1]),
        release.cut([0], [2, 3]),
        release.inside([1, 2, 3]),
        table["a", "c"],
    ]
    numbers = [number for a in asked for number in (a.value, a.std_error, *a.interval())]
    return np.array([*numbers, *table.values.ravel(), *table.std_errors.ravel()])


@pytest.mark.parametrize("case", CASES)
def test_answers_are_the_same_after_saving(case, tmp_path):
    release, _ = make(case)
    release.save(tmp_path / "file")
    loaded = hg.load_release(tmp_path / "file")
    np.testing.assert_array_equal(answers(loaded), answers(release))
    np.testing.assert_array_equal(answers(pickle.loads(pickle.dumps(release))), answers(release))
    assert (loaded.nodes, loaded.privacy, loaded.method) == (
        release.nodes,
        release.privacy,
        release.method,
    )


@pytest.mark.parametrize("case", CASES)
def test_the_ways_to_ask_agree(case):
    release, _ = make(case)
    table = release.table(GROUPS)
    for cell, asked in [
        (table["a", "c"], release.cut([0, 1], [3, 4])),
        (table["b", "a"], release.cut([0, 1], [2])),
        (table["c", "c"], release.inside([3, 4])),
        (table["b", "b"], release.inside([2])),
        (release.cuts([[4], [0, 1]])[1], release.cut(["1", 0, 0])),
        (release.cut([2, 3, 4, 5]), release.cut([0, 1])),
        (release.cut([0, 1], [2, 3, 4, 5]), release.cut([0, 1])),
    ]:
        np.testing.assert_allclose(
            [cell.value, cell.std_error], [asked.value, asked.std_error], rtol=1e-9, atol=1e-9
        )
    np.testing.assert_array_equal(table.values, table.values.T)


@pytest.mark.parametrize("case", CASES)
def test_a_question_about_no_pair_is_answered_exactly(case):
    release, _ = make(case)
    for answer in (
        release.cut([]),
        release.cut(range(6)),
        release.cut([0], []),
        release.inside([3]),
    ):
        assert (answer.value, answer.std_error, answer.interval()) == (0, 0, (0, 0))


@pytest.mark.parametrize("case", CASES)
def test_only_what_is_needed_is_charged(case):
    ledger = Recorder()
    release, _ = make(case, ledger=ledger)
    delta = 1e-6 if METHODS[release.method].needs_delta else 0
    assert ledger.spends == [(1, delta)] == [(release.privacy.epsilon, release.privacy.delta)]
    assert release.privacy.max_weight == CASES[case].get("max_weight")
    assert not release.privacy.secure


@pytest.mark.parametrize("case", CASES)
def test_parameters_are_the_same_for_every_graph(case):
    sparse, dense = (hg.release_cuts(g, epsilon=1, **CASES[case]) for g in (empty(6), clique(6)))
    assert sparse.parameters == dense.parameters
    assert sparse.arrays.keys() == dense.arrays.keys()
    assert sparse.privacy.secure


@pytest.mark.parametrize("case", UNBIASED)
@pytest.mark.parametrize("epsilon", [1e-3, 30, 1e9])
def test_extreme_budgets_give_finite_answers(case, epsilon):
    release, _ = make(case, epsilon=epsilon)
    assert np.isfinite(answers(release)).all()


@pytest.mark.parametrize("case", UNBIASED)
def test_two_nodes_are_enough(case):
    answer = hg.release_cuts(clique(2), epsilon=1, **CASES[case]).cut([0])
    assert math.isfinite(answer.value)
    assert answer.std_error > 0
