import itertools
import json
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import hushgraph as hg
from hushgraph.auditing.empirical import epsilon_bound


def test_the_bound_is_that_of_clopper_and_pearson():
    low = stats.binomtest(700, 1000).proportion_ci(0.95).low
    high = stats.binomtest(30, 1000).proportion_ci(0.95).high
    assert epsilon_bound(700, 30, 1000, 0.1, 0.95) == pytest.approx(math.log((low - 0.1) / high))
    assert epsilon_bound(0, 1000, 1000, 0, 0.95) == 0


def test_it_runs_the_very_objects_the_stated_number_of_times():
    first, second, calls = object(), object(), Counter()

    def run(given):
        calls[given] += 1
        return given is second

    found = hg.audit(run, first, second, trials=101)
    assert calls == {first: 101, second: 101}
    assert {found.hits_a, found.hits_b} == {0, found.held_out} == {0, 51}
    assert found.epsilon_lower_bound == epsilon_bound(51, 0, 51, 0, 0.99)
    assert json.loads(json.dumps(found.to_dict()))["test"] in str(found)


def test_the_runs_that_chose_the_test_never_measure_it():
    calls = itertools.count()
    found = hg.audit(lambda x: x if next(calls) < 1000 else 0, 0, 1, trials=1000)
    assert found.epsilon_lower_bound == 0


def test_a_cycle_in_the_function_is_no_leak():
    calls = itertools.count()
    assert hg.audit(lambda _: next(calls) % 2, 0, 1, trials=1000).epsilon_lower_bound == 0


def test_a_reused_buffer_is_copied():
    buffer = np.zeros(3)
    assert hg.audit(lambda x: np.add(x, 0, out=buffer), 0, 1, trials=200).refutes(2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "output",
    [
        None,
        [],
        {},
        "",
        b"ab",
        [np.nan] * 9,
        [np.inf, -np.inf, 1e308, 1e308],
        10**400,
        Fraction(1, 3),
        1j,
        np.array([1j]),
        np.array(["a", "b"]),
        [[1], [2, 3], {"a": None}],
        {1, 2},
        np.eye(3, dtype=bool),
    ],
    ids=lambda output: type(output).__name__,
)
def test_any_constant_is_private_and_differs_from_another(output):
    assert hg.audit(lambda _: output, 0, 1, trials=8).epsilon_lower_bound == 0
    assert hg.audit(lambda x: 7.5 if x else output, 0, 1, trials=100).refutes(1)


def test_our_own_results_can_be_returned_as_they_are():
    graphs = [hg.as_graph(ties, nodes=range(3)) for ties in ([(0, 1)], [(0, 1), (1, 2)])]
    for run in (
        lambda graph: hg.release_cuts(graph, epsilon=50),
        lambda graph: hg.answer_cuts(graph, [[2]], epsilon=50),
    ):
        assert hg.audit(run, *graphs, trials=100).refutes(1)


@pytest.mark.parametrize(
    ("run", "options", "message"),
    [
        (3, {}, "function of one graph"),
        (abs, {"trials": 3}, "trials must be"),
        (abs, {"trials": 1e4}, "trials must be"),
        (abs, {"delta": 1}, "delta must be"),
        (abs, {"confidence": 95}, "confidence must be"),
        (lambda _: {"a": object()}, {}, "Can't audit a, which is"),
        (lambda _: np.zeros(2_000_000), {}, "more than the limit"),
    ],
)
def test_bad_input(run, options, message):
    with pytest.raises(hg.InputError, match=message):
        hg.audit(run, 0, 1, **options)
