import csv
import io
import re

import pytest

import hushgraph as hg
from hushgraph.evaluation.cuts import CONTESTANTS
from hushgraph.mechanisms.cuts.methods import METHODS

EXACT = ("--epsilon", "1e6")
RELEASE = ("release", "ties.csv", "--nodes", "staff.csv", *EXACT)
TABLE = ("table", "ties.csv", "--groups", "staff.csv", *EXACT)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "ties.csv": "source,target,weight\nada,bo,2\nbo,ada,2\nbo,cy,1.5\ncy,di,1\nada,di,1\n",
        "staff.csv": "id,department\nada,=1+1\nbo,=1+1\ncy,Sales\ndi,Sales\ned,Sales\n",
        "pair.txt": "ada\nbo\n",
        "cy.txt": "cy\n",
        "stranger.txt": "ada\nzed\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_a_release_answers_without_its_graph(cli, folder):
    made = cli(*RELEASE, "--out", "r.cuts", "--delta", "1e-6", "--json").json
    assert (made["node_count"], made["delta"], made["nodes"]) == (5, 0, "roster")
    (folder / "ties.csv").unlink()
    for options, truth in [((), 2), (("--to", "cy.txt"), 1), (("--inside",), 1)]:
        answer = cli("query", "r.cuts", "--set", "pair.txt", *options, "--json").json
        assert answer["value"] == pytest.approx(truth)
        assert {"std_error", "interval", "epsilon", "delta"} <= answer.keys()
    both = cli("query", "r.cuts", "--set", "pair.txt", "--set", "cy.txt", "--joint", "--json").json
    assert [row["set"] for row in both["answers"]] == ["pair.txt", "cy.txt"]
    table = cli("query", "r.cuts", "--groups", "staff.csv", "--json").json
    assert table["values"][0] == pytest.approx([1, 2])


def test_rows_of_one_pair_are_summed_and_then_clipped(cli):
    table = cli(*TABLE, "--max-weight", "3", "--json").json
    assert table["values"][0] == pytest.approx([3, 2.5], abs=1e-3)
    assert "weight, clipped to 3" in cli(*TABLE, "--max-weight", "3").out


def test_a_formula_stays_text_in_csv(cli):
    outcome = cli(*TABLE, "--csv")
    rows = list(csv.DictReader(io.StringIO(outcome.out)))
    assert [(row["group"], row["to"], float(row["value"])) for row in rows] == [
        ("'=1+1", "'=1+1", 1),
        ("'=1+1", "Sales", 2),
        ("Sales", "Sales", 1),
    ]
    assert "for any one tie" in outcome.err


def test_a_sparse_graph_comes_out_of_a_release(cli):
    cli(*RELEASE, "--out", "r.cuts")
    edges = cli("query", "r.cuts", "--sparsify", "0.5", "--json").json["edges"]
    assert {edge["source"] + edge["target"] for edge in edges} == {"adabo", "adadi", "bocy", "cydi"}


@pytest.mark.parametrize("method", [("exponential",), ("mwem", "--workload", "staff.csv")])
def test_a_biased_method_says_why_it_has_no_error(cli, method):
    cli(*RELEASE, "--out", "r.cuts", "--method", *method)
    answer = cli("query", "r.cuts", "--set", "pair.txt", "--json").json
    assert (round(answer["value"]), answer["std_error"], answer["interval"]) == (2, None, None)
    assert "biased" in answer["note"]
    assert (
        cli("query", "r.cuts", "--groups", "staff.csv", "--json").json["std_errors"][0][1] is None
    )
    assert "biased" in cli("query", "r.cuts", "--groups", "staff.csv", "--plot", "map.svg").out
    assert "no intervals" in cli("query", "r.cuts", "--set", "cy.txt", "--joint").err


def test_evaluate_runs_every_method(cli, folder):
    options = "--groups", "staff.csv", "--rows", 64, "--trials", 2
    rows = cli("evaluate", "cuts", "ties.csv", *options, "--json", "--plot", "all.svg").json["rows"]
    on_groups = {row["method"]: row["rmse"] for row in rows if row["experiment"] == "release"}
    assert on_groups.keys() == set(CONTESTANTS)
    assert max(on_groups, key=on_groups.get) == "jl-published"
    assert len({row["experiment"] for row in rows}) == 7
    assert (folder / "all.svg").stat().st_size > 0


def test_evaluate_says_what_it_left_out(cli):
    outcome = cli(
        "evaluate", "cuts", "--size", 50, "--method", "exponential", "--method", "rr", "--trials", 1
    )
    assert "s=25" in outcome.out
    assert "up to 7 nodes" in outcome.err


def test_the_help_names_every_method(cli):
    assert set(METHODS) <= set(
        re.findall(r"[\w-]+", re.sub(r"-\n\s+", "-", cli("release", "--help").out))
    )


def test_the_table_is_drawn(cli, folder):
    assert cli(*TABLE, "--plot", "map.png").code == 0
    assert (folder / "map.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*RELEASE, "--out", "pair.txt"), "exists"),
        ((*RELEASE, "--out", "no/such/r.cuts"), "Can't write"),
        ((*RELEASE, "--out", ".", "--overwrite"), "is a folder"),
        ((*RELEASE, "--out", "ties.csv", "--overwrite"), "is an input"),
        ((*RELEASE, "--out", "budget.db", "--overwrite"), "is an input"),
        ((*RELEASE, "--out", "r.cuts", "--method", "gaussian"), "delta above 0"),
        ((*TABLE, "--plot", "map.doc"), ".png"),
        ((*TABLE, "--plot", "no/map.png"), "Can't write"),
        ((*TABLE, "--csv", "--json"), "one of them"),
    ],
)
def test_bad_input_spends_nothing(cli, arguments, message):
    hg.Ledger.create("budget.db", epsilon=1e6)
    outcome = cli(*arguments, "--ledger", "budget.db")
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
    assert [cli(*TABLE, "--ledger", "budget.db").code == 0 for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("r.cuts",), "either --set"),
        (("r.cuts", "--set", "stranger.txt"), "'zed' is not on the roster"),
        (("r.cuts", "--set", "pair.txt", "--to", "pair.txt"), "overlap: 'ada'"),
        (("r.cuts", "--groups", "staff.csv", "--inside"), "go with --set"),
        (("ties.csv", "--set", "cy.txt"), "is not a release"),
    ],
)
def test_bad_queries_name_their_cause(cli, arguments, message):
    cli(*RELEASE, "--out", "r.cuts")
    outcome = cli("query", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_small_weights_are_printed_to_the_decimals_of_their_error(cli, tmp_path):
    (tmp_path / "paid.csv").write_text("source,target,weight\nada,bo,0.3\n")
    (tmp_path / "teams.csv").write_text("id,team\nada,a\nbo,b\n")
    options = ["--groups", tmp_path / "teams.csv", "--max-weight", 1, "--epsilon", 5000]
    row = cli("table", tmp_path / "paid.csv", *options).out.splitlines()[2].split()
    assert float(row[2]) == pytest.approx(0.3, abs=0.01)
