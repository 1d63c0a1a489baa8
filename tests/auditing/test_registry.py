import inspect

import numpy as np
import pytest
from readings import pair_weights

import hushgraph as hg
from hushgraph.auditing.cases import QUICK_TRIALS
from hushgraph.auditing.empirical import epsilon_bound
from hushgraph.auditing.registry import CASES
from hushgraph.mechanisms.cuts.methods import METHODS

ADVICE = "Add a line for each to CASES in hushgraph/auditing/registry.py."


def test_every_spending_function_is_audited():
    functions = {name: getattr(hg, name) for name in hg.__all__}
    spending = {
        name
        for name, function in functions.items()
        if inspect.isfunction(function) and "ledger" in inspect.signature(function).parameters
    }
    assert {"triangles", "release_cuts"} <= spending
    assert not spending - {case.name.split("/")[0] for case in CASES}, ADVICE


def test_every_release_method_is_audited():
    audited = {case.name.split("/")[1] for case in CASES if case.name.startswith("release_cuts/")}
    assert not {"auto", *METHODS} - audited, ADVICE


def test_the_quick_audit_has_room_to_refute_every_claim():
    runs, confidence = QUICK_TRIALS // 2, 1 - 0.01 / len(CASES)
    for case in CASES:
        assert epsilon_bound(runs, 0, runs, case.delta, confidence) > case.epsilon + 0.5, case.name


def test_names_are_distinct():
    assert len({case.name for case in CASES}) == len(CASES)


@pytest.mark.parametrize("case", [case for case in CASES if case.pair], ids=lambda case: case.name)
def test_each_pair_differs_in_one_tie_or_one_person(case):
    first, second = map(pair_weights, case.pair)
    changed = first.keys() ^ second.keys()
    if not changed and not np.array_equal(*(x.directions for x in case.pair), equal_nan=True):
        changed = set(first)  # the one tie has turned
    assert len(changed) == 1 if case.protect == "tie" else set.intersection(*map(set, changed))
    assert case.pair[0].nodes == case.pair[1].nodes or case.pair[0].node_source == "private"
