import numpy as np
import pytest
from cut_cases import Recorder
from graphs import clique

import hushgraph as hg


def test_groups_may_be_an_iterator():
    made = hg.report(clique(5), zip(range(5), [7, "b", 7, "b", 7], strict=True), epsilon=1000)
    assert made.table.groups == (7, "b")
    assert made.table.values.tolist() == [[3, 6], [6, 1]]


def test_a_title_that_cannot_be_written_spends_nothing():
    ledger = Recorder()
    with pytest.raises(hg.InputError, match="not UTF-8"):
        hg.report(clique(2), {0: "a", 1: "b"}, epsilon=1, title="caf\udce9", ledger=ledger)
    assert ledger.spends == []


def of_sizes(*sizes):
    groups = dict(enumerate(np.repeat([f"g{n}" for n in range(len(sizes))], sizes).tolist()))
    return hg.as_graph([(0, 1)], nodes=groups), groups


@pytest.mark.parametrize(
    ("sizes", "options", "rows"),
    [
        ((40, 6, 7), {}, {"g0": 40, "g1": 6, "g2": 7}),
        ((40, 3, 1, 3), {}, {"g0": 40, "Other groups": 7}),
        ((40, 30, 1), {}, {"g0": 40, "g1 and others": 31}),
        ((40, 30, 1), {"epsilon": 1e9}, {"g0": 40, "g1 and others": 31}),
        ((40, 2, 1, 1), {"epsilon": 1e9}, {"g0": 40, "g1": 2, "Other groups": 2}),
        ((40, 30, 20), {"epsilon": 0.01}, {"Everyone": 90}),
        ((200, 150, 70, 60), {"protect": "person"}, {"g0": 200, "g1": 150, "g2 and others": 130}),
    ],
)
def test_small_groups_are_merged_by_their_sizes_and_a_table_merges_none(sizes, options, rows):
    graph, groups = of_sizes(*sizes)
    made = hg.report(graph, groups, **{"epsilon": 1, **options})
    assert dict(zip(made.table.groups, made.table.sizes.tolist(), strict=True)) == rows
    assert ("merged into" in made.html()) == (len(rows) < len(sizes))
    assert not any(f"g{n}" in made.html() for n, size in enumerate(sizes) if size == 1)
    assert hg.group_table(graph, groups, epsilon=1).sizes.tolist() == list(sizes)


def test_a_merged_row_takes_no_real_groups_name():
    groups = dict(enumerate(["Other groups"] * 2 + ["a", "b"]))
    made = hg.report(clique(4), groups, epsilon=1000)
    assert made.table.groups == ("Other groups", "Other groups (merged)")
    assert made.table.values.tolist() == [[1, 4], [4, 1]]


@pytest.mark.parametrize("protect", ["tie", "person"])
@pytest.mark.parametrize(
    ("without", "share"),
    [((), 0.75), (["degrees"], 75 / 93), ("Network", 75 / 82), ("network, degrees", 1)],
)
def test_the_share_of_a_section_that_is_left_out_goes_to_the_rest(without, share, protect):
    ledger = Recorder()
    made = hg.report(*of_sizes(90, 90), epsilon=2, without=without, protect=protect, ledger=ledger)
    assert made.split["table"] == pytest.approx(2 * share)
    assert [spend[0] for spend in ledger.spends] == [2]
    assert ("The whole network</h2>" in made.html()) == ("etwork" not in without)
    assert ("How many contacts" in made.html()) == ("degrees" not in without)
    assert (made.summary is None) == bool(without)
    if protect == "tie":
        alone = hg.group_table(*of_sizes(90, 90), epsilon=2 * share)
        assert made.table.std_errors == pytest.approx(alone.std_errors)


def test_an_unknown_section_spends_nothing():
    ledger = Recorder()
    with pytest.raises(hg.InputError, match="'network' or 'degrees', not 'groups'"):
        hg.report(*of_sizes(9, 9), epsilon=1, without=["groups"], ledger=ledger)
    assert ledger.spends == []


def test_weights_change_the_groups_figures_and_not_the_whole_networks():
    graph = hg.as_graph([(0, 1, 50), (0, 2, 1), (1, 3, 1)], nodes="public", weight=3)
    made = hg.report(graph, dict(enumerate("aabb")), epsilon=1e6, max_weight=8)
    assert made.outside_shares()["a"].value == pytest.approx(0.2, abs=1e-3)
    assert (made.summary.edges.value, made.privacy.max_weight) == (3, 8)
