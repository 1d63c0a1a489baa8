import itertools
import math

import numpy as np
import pandas as pd
import pytest
from cut_cases import MAX_WEIGHT, Recorder, between, exact_table, planted
from graphs import empty
from hypothesis import given
from hypothesis import strategies as st

import hushgraph as hg
from hushgraph.mechanisms.cuts import workload

SETS = st.lists(st.sets(st.integers(0, 7)), min_size=1, max_size=70)


def crossings(sets):
    pairs = itertools.combinations(range(8), 2)
    return max(sum((u in members) != (v in members) for members in sets) for u, v in pairs)


def packed(sets):
    return workload.memberships(8, [np.array(sorted(members), dtype=int) for members in sets])


@given(SETS)
def test_the_sensitivity_is_the_most_that_a_pair_crosses(sets):
    assert workload.most_crossed(packed(sets)) == crossings(sets)


@given(SETS)
def test_a_search_that_is_cut_short_errs_upward(sets):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workload, "_MOST_COMPARISONS", 1)
        assert workload.most_crossed(packed(sets)) >= crossings(sets)


@pytest.mark.parametrize("bound", [None, MAX_WEIGHT])
def test_a_huge_epsilon_gives_the_truth(bound):
    graph, matrix = planted(40, weighted=bool(bound))
    groups = {node: node % 4 for node in range(5, 40)}
    table = hg.group_table(graph, groups, epsilon=1e9, max_weight=bound)
    np.testing.assert_allclose(table.values, exact_table(matrix, groups), atol=1e-5)
    sets = [range(start % 30, 35, 1 + start // 30) for start in range(130)]
    answers = hg.answer_cuts(graph, sets, epsilon=1e9, max_weight=bound)
    np.testing.assert_allclose(
        [a.value for a in answers], [between(matrix, s) for s in sets], atol=1e-4
    )


def test_a_cell_has_the_error_of_one_draw():
    table = hg.group_table(empty(4), {0: 10, 1: 9, 2: "x"}, epsilon=1)
    assert table.groups == (9, 10, "x")
    np.testing.assert_allclose(table.std_errors, math.sqrt(2 * math.e) / (math.e - 1))
    np.testing.assert_array_equal(table.values, table.values.T.round())
    assert table["9", "x"].interval() == (table.values[0, 2] - 3, table.values[0, 2] + 3)


def test_a_missing_group_leaves_the_person_out():
    groups = pd.Series(["a", None, pd.NA, math.nan, "b"], dtype=object)
    assert hg.group_table(empty(5), groups, epsilon=1).groups == ("a", "b")


def test_delta_is_spent_only_where_it_helps():
    ledger = Recorder()
    few, many = (
        hg.answer_cuts(empty(9), [[0]] * count, epsilon=1, delta=1e-6, ledger=ledger)[0]
        for count in (2, 100)
    )
    assert ledger.spends == [(1, 0), (1, 1e-6)]
    assert few.std_error == pytest.approx(2.80, abs=0.01)
    assert many.std_error == pytest.approx(42.3, abs=0.05)


def test_empty_and_full_sets_have_no_noise():
    answers = hg.answer_cuts(empty(3), [[], [0, 1, 2]], epsilon=0.01)
    assert [(answer.value, answer.std_error) for answer in answers] == [(0, 0), (0, 0)]


@pytest.mark.parametrize(
    ("function", "question", "message"),
    [
        (hg.answer_cuts, [], "no sets"),
        (hg.answer_cuts, [[9]], "'9' is not on the roster"),
        (hg.answer_cuts, ["01"], "A set is a list"),
        (hg.group_table, {9: "a"}, "'9' is not on the roster"),
        (hg.group_table, {0: "a", "0": "b"}, "in two groups"),
    ],
)
def test_bad_input_spends_nothing(function, question, message):
    ledger = Recorder()
    with pytest.raises(hg.InputError, match=message):
        function(empty(3), question, epsilon=1, ledger=ledger)
    assert ledger.spends == []


def test_a_table_becomes_a_frame_with_each_pair_of_groups_once():
    graph = hg.as_graph([(1, 2), (2, 3), (3, 1)], nodes="public")
    frame = hg.group_table(graph, {1: "a", 2: "a", 3: "b"}, epsilon=1000).to_frame()
    rows = frame[["group", "other", "value"]].to_numpy().tolist()
    assert rows == [["a", "a", 1], ["a", "b", 2], ["b", "b", 0]]
