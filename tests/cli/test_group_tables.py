import csv
import io

import pytest

import hushgraph as hg
from hushgraph.cli import tables

ODD = '=b "x", %s'


@pytest.fixture
def run(cli, tmp_path):
    (tmp_path / "pay.csv").write_text("from,to,amount\nann,cy,100\ncy,ann,5\nann,bo,7\n")
    with (tmp_path / "staff.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "team"), ("ann", "a"), ("bo", "a"), ("cy", ODD)])
    files = [tmp_path / "pay.csv", "--groups", tmp_path / "staff.csv", "--epsilon", 1e9]
    return lambda command, *options: cli(command, *files, *options)


def test_a_directed_table_of_amounts(run, monkeypatch):
    monkeypatch.setattr(tables, "_CELLS_AT_ONCE", 3)
    shown = run("table", "--directed", "--weight", "amount", "--max-weight", 64, "--json").json
    cells = {(cell["group"], cell["to"]): round(cell["value"]) for cell in shown["cells"]}
    assert cells == {("a", ODD): 64, (ODD, "a"): 5, ("a", "a"): 7, (ODD, ODD): 0}
    assert shown["per_person"][1] == pytest.approx([32, 3.5], abs=0.01)
    assert shown["over_expected"][0][0] is None
    assert shown["reciprocity"]["value"] == pytest.approx(2 / 3)


def test_a_square_matrix_for_each_person(run):
    shown = run("table", "--matrix", "--scale", "per-person", "--csv")
    assert list(csv.reader(io.StringIO(shown.out))) == [
        ["group", f"'{ODD}", "a"],
        [f"'{ODD}", "0.0", "1.0"],
        ["a", "0.5", "1.0"],
    ]
    lines = run("table", "--matrix", "--scale", "over-expected").out.splitlines()
    assert lines[1].split()[-2:] == ["-", "0.75"]
    assert len({len(line) for line in lines[:3]}) == 1


@pytest.mark.parametrize("options", [["--json", "--matrix"], ["--matrix", "--joint"]])
def test_an_option_that_would_be_ignored_is_refused(run, options):
    assert run("table", *options).code == 2


def test_a_command_that_would_lose_the_direction_refuses_it(run, tmp_path):
    refused = run("synthesize", "--directed", "--out", tmp_path / "made.graphml")
    assert "Only table and report keep direction" in refused.err


def test_a_guarantee_says_when_the_lengths_of_lists_are_public(tmp_path):
    (path := tmp_path / "mail.csv").write_text("From,To\na@x.org,b@x.org; c@x.org\n")
    graph = hg.read_graph(path, nodes=["a@x.org", "b@x.org", "c@x.org"], max_recipients=5)
    hg.release_cuts(graph, epsilon=1).save(tmp_path / "a.cuts")
    again = hg.as_graph(graph, nodes=graph.nodes)
    for made in (
        hg.edges(again, epsilon=1, protect="person"),
        hg.load_release(tmp_path / "a.cuts"),
    ):
        assert str(made.privacy).endswith("number of recipients is public")
    assert "recipients" not in str(hg.edges(hg.read_graph(path, nodes="public"), epsilon=1))


def test_a_paid_table_with_an_unknown_ratio_still_prints_its_joint_intervals(run):
    shown = run("table", "--protect", "person", "--scale", "over-expected", "--joint", "--csv")
    assert shown.code == 0
    assert [row[2] == "" for row in csv.reader(io.StringIO(shown.out))][1:] == [True, False, False]
