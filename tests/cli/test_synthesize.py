from pathlib import Path

import networkx as nx
import pytest

import hushgraph as hg
from hushgraph.cli import delivery

SPEND = "synthesize", "ties.csv", "--epsilon", 1, "--ledger", "budget.db"


@pytest.fixture(autouse=True)
def company(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("example", ".", "--size", 100)
    hg.Ledger.create("budget.db", epsilon=5)


def spends():
    return hg.Ledger("budget.db").statement().spends


def test_samples_are_written_for_one_spend(cli):
    printed = cli(
        *SPEND, "--groups", "staff.csv", "--out", "a.graphml", "--samples", 3, "--json"
    ).json
    assert printed["files"] == ["a.graphml", "a-2.graphml", "a-3.graphml"]
    first, second, _ = map(nx.read_graphml, printed["files"])
    assert printed["figures"]["ties"]["drawn"] == len(first.edges)
    assert first.nodes(data="group") == second.nodes(data="group")
    assert first.edges != second.edges
    assert not set(first) & set(hg.read_groups("staff.csv"))
    assert len(spends()) == 1


def test_a_csv_reads_back_with_its_nodes_and_weights(cli):
    options = "--groups", "staff.csv", "--keep-labels", "--max-weight", 4
    assert "Written: a.csv, a.nodes.csv" in cli(*SPEND, *options, "--out", "a.csv").out
    assert hg.read_groups("a.nodes.csv") == hg.read_groups("staff.csv")
    assert hg.read_graph("a.csv", nodes="a.nodes.csv", weight="weight").edge_count > 1000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out a.csv", "Say who the nodes are"),
        ("--out a.png --nodes staff.csv", "must end in"),
        ("--out taken.csv --nodes staff.csv --samples 2", "taken-2.nodes.csv exists"),
        ("--out staff.csv --groups staff.csv --overwrite", "is an input"),
        ("--out a.csv --nodes private", "who the nodes are"),
        ("--out a.csv --nodes staff.csv --group-column 2", "--groups FILE"),
        ("--out a.csv --nodes staff.csv --protect person", "mostly noise"),
    ],
)
def test_a_mistake_spends_nothing(cli, options, message):
    Path("taken-2.nodes.csv").touch()
    outcome = cli(*SPEND, *options.split())
    assert (outcome.code, message in outcome.err, len(spends())) == (2, True, 0)


def test_room_is_held_for_every_sample_before_paying(cli, monkeypatch):
    held = []

    def reserved(_, size, original=delivery.reserved):
        held.append((size, len(spends())))
        return original(_, size)

    monkeypatch.setattr(delivery, "reserved", reserved)
    cli(*SPEND, "--groups", "staff.csv", "--max-weight", 3, "--out", "a.gexf", "--samples", 8)
    ((size, paid),) = held
    assert size >= sum(path.stat().st_size for path in Path().glob("a*.gexf")) > 1 << 19
    assert not paid


def test_a_file_that_cannot_be_written_is_saved_elsewhere_and_the_rest_still_are(cli, monkeypatch):
    def new_file(path, overwrite, original=delivery.new_file):
        if path.name == "a.csv":
            raise OSError(5, "Input/output error")
        return original(path, overwrite)

    monkeypatch.setattr(delivery, "new_file", new_file)
    outcome = cli(*SPEND, "--nodes", "staff.csv", "--out", "a.csv")
    (spare,) = Path().glob("hushgraph-*.csv")
    assert (outcome.code, spare.name in outcome.err) == (2, True)
    assert hg.read_graph(spare, nodes="a.nodes.csv").edge_count > 1000


def test_evaluate_scores_and_plots(cli):
    options = "--groups", "staff.csv", "--trials", 1, "--plot", "both.png", "--json"
    rows = cli("evaluate", "synthetic", "ties.csv", *options).json["rows"]
    assert rows[0]["true"] == 2250
    assert [row["figure"] for row in rows[-2:]] == [
        "share_of_ties_inside_groups",
        "communities_ami",
    ]
    assert Path("both.png").read_bytes()[:4] == b"\x89PNG"
