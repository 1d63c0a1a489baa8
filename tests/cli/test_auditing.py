import sys

import pytest

IDEA = """
from hushgraph.auditing.gray_box import ExactProtocol

print("loading")
instance = ExactProtocol()


class Claimed(ExactProtocol):
    def __init__(self, epsilon):
        assert epsilon == 1


def degree(graph):
    return graph.degrees[0]


def is_triangle(graph):
    assert graph.size == 3
    return graph.edge_count == 3
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "idea.py").write_text(IDEA)
    (tmp_path / "ties.txt").write_text("a b\nb c\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield tmp_path
    sys.modules.pop("idea", None)


@pytest.mark.parametrize("name", ["exact", "idea:instance", "idea:Claimed"])
def test_attack_refutes_an_exact_protocol(cli, folder, name):
    result = cli("attack", name, "--epsilon", 1, "--size", 8, "--seed", 0, "--json").json
    assert (result["fraction_correct"], result["refuted"]) == (1, True)
    assert result["ceiling"] == pytest.approx(0.881, abs=1e-3)


def test_attack_on_ours_repeats_with_a_seed_and_draws_a_picture(cli, folder):
    arguments = "attack", "--size", 6, "--seed", 3
    outcome = cli(*arguments, "--plot", "rr.svg")
    assert "not refuted" in outcome.out
    assert cli(*arguments).out == outcome.out
    assert "Wrong bits" in (folder / "rr.svg").read_text()


def test_audit_of_ours(cli):
    arguments = "audit", "rr", "--trials", 400, "--seed", 0, "--json"
    outcome = cli(*arguments)
    (row,) = outcome.json["rows"]
    assert (outcome.code, row["mechanism"], row["refuted"]) == (0, "release_cuts/rr", False)
    assert 0 < row["epsilon_lower_bound"] < 1
    assert cli(*arguments).out == outcome.out
    assert "triangles/two-rounds/reports" in cli("audit", "--list").out


def test_audit_of_ones_own_function(cli, folder):
    arguments = "audit", "idea:degree", "--trials", 100
    outcome = cli(*arguments, "--epsilon", 1)
    assert (outcome.code, "REFUTED: idea:degree" in outcome.out) == (1, True)
    assert cli(*arguments, "--json").json["rows"][0]["epsilon_lower_bound"] > 2
    on_file = *arguments, "--epsilon", 1, "--graph", "ties.txt", "--tie"
    assert (cli(*on_file, "a", "c").code, cli(*on_file, "b", "c").code) == (1, 0)


def test_a_search_prints_its_pair(cli, folder):
    arguments = "audit", "idea:is_triangle", "--epsilon", 1, "--trials", 200
    outcome = cli(*arguments)
    assert outcome.code == 1
    assert "3 nodes with the ties 0-2, 1-2, without and with the tie 0-1" in outcome.out
    assert "graphs of 4, 5, 6, 40 nodes" in outcome.out
    (row,) = cli(*arguments, "--size", 3, "--json").json["rows"]
    assert row["pair"] == {"size": 3, "ties": [[0, 2], [1, 2]], "tie": [0, 1]}


def test_the_lower_bounds(cli, folder):
    small = "--size", 4, "--size", 8, "--trials", 3, "--json"
    assert len(cli("evaluate", "bounds", *small, "--plot", "bounds.svg").json["rows"]) == 8
    assert "hard graphs" in (folder / "bounds.svg").read_text()
    assert [row["n"] for row in cli("evaluate", "summation", *small).json["rows"]] == [4, 8]
    assert "checkerboard" in cli("evaluate", "anticoncentration", "--draws", 50).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("attack best", "rr, exact, or module:object"),
        ("attack absent:thing", "Can't load absent:thing"),
        ("attack idea:absent", "Can't load idea:absent"),
        ("attack idea:Claimed", "give --epsilon"),
        ("attack --size 0", "--size must be"),
        ("attack --epsilon 0", "epsilon must be"),
        ("attack --plot picture.txt", "End it in"),
        ("audit best", "--list"),
        ("audit --epsilon 2", "of your own"),
        ("audit rr --trials 0", "trials must be"),
        ("audit idea:__name__", "must be a function"),
        ("audit idea:degree --graph ties.txt", "--tie A B"),
        ("audit idea:degree --tie 0 0", "two different nodes"),
        ("audit idea:degree --tie 0 z", "not on the roster"),
        ("audit idea:degree --size 3 --tie 0 1", "Give one"),
        ("audit idea:is_triangle --size 4", "failed on every graph"),
        ("evaluate bounds --size 1", "size must be"),
    ],
)
def test_bad_input(cli, folder, arguments, message):
    outcome = cli(*arguments.split())
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
