"""A steward's quarter, from the mail log that `example` writes."""

import os
from pathlib import Path

import pytest
from readings import pair_weights

import hushgraph as hg

STAFF = ["--label-column", "email", "--drop-unknown"]
QUARTER = ["--time-column", "Sent", "--since", "2026-04-01", "--until", "2026-07-01"]


@pytest.fixture(autouse=True)
def _example(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("example", ".", "--size", 200)


def test_the_log_gives_the_edge_list(cli):
    window = {"time_column": "Sent", "since": "2026-04-01", "until": "2026-07-01"}
    roster = {"nodes": "staff.csv", "label_column": "email", "drop_unknown": True}
    log = hg.read_graph("mail.csv", max_recipients=20, **roster, **window)
    ties = pair_weights(hg.read_graph("ties.csv", nodes="staff.csv"))
    assert set(pair_weights(log)) == {frozenset(f"{x}@example.org" for x in pair) for pair in ties}

    options = ["mail.csv", "--nodes", "staff.csv", *STAFF, *QUARTER, "--max-recipients", 20]
    exact = cli("inspect", *options, "--json").json
    sent = [line[:7] for line in Path("mail.csv").read_text().splitlines()[1:]]
    outside = sum(not "2026-04" <= month < "2026-07" for month in sent)
    assert [exact["reading"][x] for x in ("outside_window", "over_max_recipients")] == [outside, 5]
    count = cli("count", "triangles", *options, "--epsilon", 1e4, "--model", "local", "--json")
    assert count.json["value"] == pytest.approx(exact["triangles"], abs=1)


def test_private_nodes_and_ties_as_their_own_roster(cli):
    outcome = cli("count", "edges", "ties.csv", "--nodes", "private", "--epsilon", 1)
    assert outcome.out.endswith("central model; nodes private\n")
    for command in (["count", "edges", "ties.csv", "--nodes"], ["table", "ties.csv", "--groups"]):
        assert "cannot be the roster" in cli(*command, "ties.csv", "--epsilon", 1).err


def test_amounts_are_not_silently_counted_as_ties(cli, tmp_path):
    (tmp_path / "pay.csv").write_text("from,to,amount,paid\np1,p2,70,1\np2,p1,5,1\np2,p3,9,0\n")
    table = ["table", "pay.csv", "--groups", "staff.csv", "--epsilon", 1e6, "--weight"]
    assert "--max-weight" in cli(*table, "amount").err
    for more, total in [(["amount", "--max-weight", 100], 84), (["amount", "--min-weight", 9], 2)]:
        assert sum(x["value"] for x in cli(*table, *more, "--json").json["cells"]) == pytest.approx(
            total, abs=0.1
        )
    assert cli(*table, "paid").code == 0
    count = cli("count", "edges", "pay.csv", "--nodes", "private", "--epsilon", 1, "--weight", 3)
    assert (count.code, count.err[:26]) == (0, "Note: each tie counts once")
    graph = hg.read_graph("pay.csv", nodes="staff.csv", weight="amount")
    with pytest.warns(UserWarning, match="without max_weight"):
        hg.group_table(graph, {"p1": "Sales", "p2": "SALES"}, epsilon=1)


def test_groups_given_in_python_merge_their_spellings():
    graph = hg.as_graph([(1, 2), (2, 3)], nodes="public")
    table = hg.group_table(graph, {1: "Café", 2: "CAFE\u0301 ", 3: "Café"}, epsilon=1e3)
    assert (table.groups, table.values.tolist()) == (("Café",), [[2]])


def test_files_of_one_size_and_time_are_not_taken_for_one_file(cli, tmp_path):
    for name, text in {
        "a.csv": "from,to\na,b\nb,c\na,c\n",
        "b.csv": "id,team\na,x\nb,x\nc,y\n",
    }.items():
        (tmp_path / name).write_text(text)
        os.utime(tmp_path / name, (1e9, 1e9))
    cells = cli("table", "a.csv", "--groups", "b.csv", "--epsilon", 1e6, "--json").json["cells"]
    assert [round(cell["value"]) for cell in cells] == [1, 2, 0]
