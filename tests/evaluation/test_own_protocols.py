"""One object serves `evaluate`, `audit` and `reconstruct`, in Python and on the command line."""

import sys
from functools import partial

import numpy as np
import pytest
from graphs import clique

import hushgraph as hg
from hushgraph.auditing.gray_box import ExactProtocol
from hushgraph.evaluation.own_protocols import report_bytes

IDEA = """
import numpy as np
import hushgraph as hg

class Honest:
    def __init__(self, epsilon):
        self.epsilon = epsilon
    def randomize(self, node, neighbors, n):
        print("chatter")
        return np.bincount(neighbors, minlength=n).astype(np.int16)
    def estimate(self, reports):
        ties = np.array(reports, dtype=float)
        return hg.Estimate((ties @ ties * ties).sum() / 6, 1.0)

def counted(graph, epsilon):
    return graph.edge_count
"""


@pytest.fixture
def idea(tmp_path, monkeypatch):
    (tmp_path / "own_idea.py").write_text(IDEA)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    monkeypatch.delitem(sys.modules, "own_idea", raising=False)


def test_a_class_is_evaluated_at_each_epsilon_and_an_instance_at_its_own():
    ours = hg.RandomizedResponseProtocol
    protocols = {"class": ours, "instance": ours(40), "no epsilon": ExactProtocol()}
    rows = hg.evaluate(clique(20), protocols=protocols, epsilons=[1, 50], trials=3)
    assert [(row["protocol"], row["epsilon"], row["bytes_sent"]) for row in rows] == [
        ("class", 1, 3),
        ("class", 50, 3),
        ("instance", 40, 3),
        ("no epsilon", None, 20),
    ]
    assert [row["rmse"] > 1 for row in rows] == [True, False, False, False]
    assert len(hg.plot_errors(rows).axes[0].lines) == 2


def test_instances_of_one_class_get_a_row_each_and_no_false_epsilon():
    ours = hg.RandomizedResponseProtocol
    protocols = [ours(1), ours(2), partial(ours), ExactProtocol]
    rows = hg.evaluate(clique(5), protocols=protocols, epsilons=[3], trials=1)
    assert [row["epsilon"] for row in rows] == [1, 2, 3, None]


def test_python_takes_a_name_too():
    name = "hushgraph.auditing.gray_box:ExactProtocol"
    assert hg.audit(name, trials=200, sizes=[3]).refutes(1)
    assert hg.reconstruct(name, np.eye(2)).fraction_correct == 1


def test_composed_protocols_add_up_their_bytes():
    (row,) = hg.evaluate(clique(17), "transitivity", protocols="local", epsilons=[1], trials=1)
    assert (row["bytes_sent"], row["bytes_received"]) == (2 + 8, 0)


def test_the_auditor_sees_a_protocols_reports():
    assert hg.audit(ExactProtocol(), trials=200, sizes=[3]).refutes(1)
    ours = hg.RandomizedResponseProtocol(2, insecure_seed=hg.InsecureSeed(0))
    found = hg.audit(ours, hg.as_graph([], nodes=range(2)), clique(2), 2000)
    assert 1.2 < found.epsilon_lower_bound < 2


def test_one_name_serves_all_three_commands(cli, idea):
    name = "own_idea:Honest"
    evaluated = cli(
        "evaluate", "triangles", "--size", 60, "--protocol", name, "--trials", 2, "--json"
    )
    assert [
        (row["rmse"], row["coverage"], row["bytes_sent"]) for row in evaluated.json["rows"]
    ] == [(0, 1, 120)] * 3
    assert cli("audit", name, "--epsilon", 1, "--trials", 200, "--size", 3).code == 1
    assert cli("attack", name, "--epsilon", 0.5, "--size", 6, "--json").json["refuted"]


def test_one_function_serves_evaluate_and_audit(cli, idea):
    name = "own_idea:counted"
    rows = cli("evaluate", "edges", "--size", 60, "--protocol", name, "--json").json["rows"]
    assert rows[0]["rmse"] == 0
    assert cli("audit", name, "--epsilon", 1, "--trials", 200, "--size", 3).code == 1


@pytest.mark.parametrize(
    ("report", "size"),
    [
        (b"abc", 3),
        ("é", 2),
        (np.zeros(5, np.int16), 10),
        ({"a": 1.5, "b": [1, b"x"]}, 17),
        (None, 0),
    ],
)
def test_a_reports_bytes(report, size):
    assert report_bytes(report) == size


@pytest.mark.parametrize(
    ("own", "message"),
    [(7, "Can't evaluate 7"), (lambda eps: 0, "too many"), ("nowhere:x", "Can't load")],
)
def test_what_is_no_protocol_is_named(own, message):
    with pytest.raises(hg.InputError, match=message):
        hg.evaluate(clique(5), protocols={"mine": own})
