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
