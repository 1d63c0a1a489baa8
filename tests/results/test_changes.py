import json

import numpy as np
import pytest
from cut_cases import Recorder

import hushgraph as hg

GROUPS = {node: "abcd"[node % 4] for node in range(200)}
TIES = np.random.default_rng(0).integers(200, size=(1500, 2))
GRAPH = hg.as_graph(TIES, nodes=GROUPS)
EARLIER = hg.report(GRAPH, GROUPS, epsilon=1).to_dict()


def test_a_real_change_is_marked_at_no_further_cost(tmp_path):
    (path := tmp_path / "q1.json").write_text(json.dumps(EARLIER), encoding="utf-16")
    closer = hg.as_graph([*TIES, *((a, a + 1) for a in range(0, 200, 4))], nodes=GROUPS)
    ledger = Recorder()
    made = hg.report(closer, GROUPS, epsilon=1, previous=path, ledger=ledger)
    assert made.changes["cell", "a", "b"].clear
    assert made.changes["cell", "a", "b"].value > 25
    assert [spend[0] for spend in ledger.spends] == [1]
    assert "a and b: ties" in made.html()
    assert {"name", "groups", "before", "now", "value", "interval", "clear"} == set(
        json.loads(json.dumps(made.to_dict(), allow_nan=False))["changes"][0]
    )


@pytest.mark.statistical
@pytest.mark.parametrize(
    ("directed", "options"),
    [(False, {"epsilon": 1}), (False, {"epsilon": 6}), (True, {"epsilon": 1, "max_weight": 2})],
)
def test_noise_alone_is_rarely_marked_and_the_intervals_hold_no_change(directed, options):
    """At a true 5%, more than 11 marks in 80 has a chance below 10⁻³."""
    graph, seed = hg.as_graph(TIES, nodes=GROUPS, directed=directed), hg.InsecureSeed(0)
    made, marked, covered = None, 0, []
    for _ in range(81):
        made = hg.report(graph, GROUPS, previous=made, insecure_seed=seed, **options)
        marked += any(change.clear for change in made.changes.values())
        covered += [x.interval[0] <= 0 <= x.interval[1] for x in made.changes.values()]
    assert marked <= 11
    assert 0.9 <= np.mean(covered) < 0.998


def without(*keys):
    return {key: value for key, value in EARLIER.items() if key not in keys}


@pytest.mark.parametrize(
    ("reading", "options", "message"),
    [
        ({"directed": True}, {}, "directed=False, and this one directed=True"),
        ({"min_weight": 2}, {}, "min_weight=None, and this one min_weight=2.0"),
        ({}, {"max_weight": 3}, "max_weight"),
        ({}, {"protect": "person"}, "protect='tie'"),
        ({}, {"insecure_seed": hg.InsecureSeed(0)}, "secure"),
        ({}, {"groups": GROUPS | {0: "e", 4: "e"}}, "has the group 'e'"),
        ({}, {"groups": {n: "a" if n > 3 else GROUPS[n] for n in GROUPS}}, "'b' .* now one person"),
        ({}, {"previous": without("settings")}, "version 0.1"),
        ({}, {"previous": without("figures")}, "damaged"),
        ({}, {"previous": EARLIER | {"epsilon": float("nan")}}, "damaged"),
        ({}, {"previous": [1]}, "damaged"),
        ({}, {"previous": __file__}, "not JSON"),
        ({}, {"previous": "missing.json"}, "missing.json"),
    ],
)
def test_a_report_that_cannot_be_compared_is_refused_and_nothing_is_spent(
    reading, options, message
):
    graph, ledger = hg.as_graph(TIES, nodes=GROUPS, **reading), Recorder()
    with pytest.raises(hg.InputError, match=message):
        hg.report(
            graph, **{"groups": GROUPS, "previous": EARLIER, **options}, epsilon=1, ledger=ledger
        )
    assert ledger.spends == []


def test_the_rows_stay_those_of_the_earlier_report_when_staff_and_epsilon_change():
    before = GROUPS | {0: "x", 1: "y", 2: "y", 3: "y", 4: "z", 5: "z"}
    earlier = hg.report(GRAPH, before, epsilon=1)
    made = hg.report(GRAPH, before | dict.fromkeys(range(6, 40), "y"), epsilon=9, previous=earlier)
    assert made.table.groups == earlier.table.groups == (*"abcd", "Other groups")
    assert made.table.sizes[-1] == 40
    assert "sizes changed too" in made.html()


@pytest.mark.parametrize("directed", [False, True])
def test_with_people_protected_the_table_keeps_its_caps(directed):
    graph = hg.as_graph(TIES, nodes=GROUPS, directed=directed)
    earlier = hg.report(graph, GROUPS, epsilon=9, protect="person")
    made = hg.report(graph, GROUPS, epsilon=9, protect="person", previous=earlier)
    assert (made.table.caps == earlier.table.caps).all()
    assert (made.table.std_errors < earlier.table.std_errors).all()
    assert all(change.before.caps == change.now.caps for change in made.changes.values())
