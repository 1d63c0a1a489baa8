import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hushgraph import InputError, roster
from hushgraph.roster import Roster

texts = st.text(st.sampled_from("0129aB é²😀\uffff"), min_size=1, max_size=4)


def test_numbers_sort_by_value_before_other_text():
    assert Roster.of(["b", 10, "007", "9", "A", 0, -1]).labels == (0, "9", 10, -1, "007", "A", "b")


def test_labels_match_by_text():
    people = Roster.of([7, "007", "x"])
    assert people.find(["7", "007", 8, "x"]).tolist() == [0, 1, -1, 2]
    with pytest.raises(InputError, match="'8' is not on the roster"):
        people.indices([8])


@given(st.lists(texts, min_size=1), st.lists(texts, min_size=1))
def test_large_rosters_sort_and_match_as_small_ones(labels, wanted):
    small = Roster.of(labels)
    found = small.find(wanted).tolist()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(roster, "_MANY", 0)
        large = Roster.of(labels)
        assert (large.labels, large.find(wanted).tolist()) == (small.labels, found)


def test_positions_follow_the_digests():
    people = Roster.of(range(300))
    order = sorted(range(300), key=lambda label: hashlib.sha256(b"%d" % label).digest())
    assert people.positions[order].tolist() == list(range(300))


def test_too_many_nodes_are_refused_at_once():
    with pytest.raises(InputError, match="limit of 10,000,000"):
        Roster.of(range(10**12))
