import csv

import pytest

import hushgraph as hg
from hushgraph.mechanisms.catalog import CATALOG

STATISTICS = [name.replace("_", "-") for name in CATALOG]
GRAPH = ["ties.csv", "--nodes", "public", "--epsilon", "1000"]


@pytest.fixture(autouse=True)
def ties(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pairs = "from,to\nann,bo\nbo,=cy\n=cy,zoë\nzoë,ann\nann,=cy\nzoë,ed\n"
    (tmp_path / "ties.csv").write_text(pairs, encoding="utf-8")


def read(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("model", ["central", "local"])
@pytest.mark.parametrize("name", STATISTICS)
def test_every_statistic_prints_and_writes(cli, name, model):
    assert f"{model} model" in cli("count", name, *GRAPH, "--model", model).out
    shown = cli(
        "count", name.replace("-", "_"), *GRAPH, "--model", model, "--out", "a.csv", "--json"
    )
    assert (shown.json["epsilon"], shown.json["model"]) == (1000, model)
    assert len(read("a.csv")) > 1


@pytest.mark.parametrize(
    ("words", "value"),
    [(["edges"], 6), (["stars"], 10), (["Stars", "--k", 3], 3), (["4-cycles"], 1)],
)
def test_counts(cli, words, value):
    assert round(cli("count", *words, *GRAPH, "--json").json["value"]) == value


def test_labels_stay_text_in_csv(cli):
    cli("count", "core-numbers", *GRAPH, "--out", "cores.csv")
    rows = [["'=cy", "2"], ["ann", "2"], ["bo", "2"], ["ed", "1"], ["zoë", "2"]]
    assert read("cores.csv") == [["node", "core_number"], *rows]


def test_summary(cli):
    fields = cli("summary", *GRAPH, "--json", "--out", "degrees.csv").json
    assert fields["transitivity"]["value"] == pytest.approx(0.6, abs=0.05)
    assert fields["degree_distribution"]["count"] == [0, 1, 1, 3]
    assert [row[1] for row in read("degrees.csv")] == ["count", "0", "1", "1", "3"]
    lines = [line.split() for line in cli("summary", *GRAPH, "--model", "local").out.splitlines()]
    assert ["2", "to", "3", "4"] in [line[:4] for line in lines]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["count", "wedges"], "Choose from triangles"),
        (["count", "edges", "--k", 3], "--k does not apply to edges"),
        (["count", "stars", "--k", 0], "from 2 to 8"),
        (["count", "degrees", "--out", "absent/a.csv"], "Can't write"),
        (["count", "degrees", "--out", "a.xlsx"], "End it in .csv"),
        (["count", "degrees", "--out", "ties.csv", "--overwrite"], "an input"),
        (["summary", "--out", "."], "a folder"),
    ],
)
def test_refusals_spend_nothing(cli, words, message):
    hg.Ledger.create("budget.db", epsilon=1000)
    refused = cli(*words, *GRAPH, "--ledger", "budget.db")
    assert refused.code == 2
    assert message in refused.err
    assert cli("summary", *GRAPH, "--ledger", "budget.db").code == 0
    assert cli("count", "edges", *GRAPH, "--ledger", "budget.db").code == 2


@pytest.mark.parametrize("name", [*STATISTICS, "summary"])
def test_every_statistic_is_evaluated(cli, name):
    rows = cli("evaluate", name, "ties.csv", "--epsilon", 1e5, "--trials", 2, "--json").json["rows"]
    assert rows[0]["relative_rmse"] < 0.01
    assert all(row.keys() == rows[0].keys() for row in rows)
