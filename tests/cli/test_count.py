import pytest

import hushgraph as hg


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ties.csv").write_text("source,target\nada,bo\nbo,cy\ncy,ada\ncy,di\n")
    (tmp_path / "typo.csv").write_text("source,target\nada,bo\nbo;cy\n")
    (tmp_path / "cut.csv.gz").write_bytes(b"\x1f\x8b\x08\x00 cut short")
    (tmp_path / "three.txt").write_text("ada\nbo\ncy\n")
    return tmp_path


@pytest.mark.parametrize("way", [[], ["--model", "local"], ["--model", "local", "--rounds", 1]])
def test_json_holds_the_estimate_and_its_guarantee(cli, folder, way):
    options = ["--nodes", "three.txt", "--drop-unknown", "--epsilon", 5000, "--json"]
    shown = cli("count", "triangles", "ties.csv", *options, *way).json
    assert shown["value"] == pytest.approx(1, abs=0.05)
    assert shown["interval"][0] <= shown["value"] <= shown["interval"][1]
    assert (shown["epsilon"], shown["delta"], shown["nodes"]) == (5000, 0, "roster")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ties.csv --epsilon 1", "--nodes"),
        *(
            (f"ties.csv --nodes public --epsilon={bad}", "positive, finite")
            for bad in ["0", "-1", "nan", "inf"]
        ),
        ("typo.csv --nodes public --epsilon 1", "line 3"),
        ("ties.csv --nodes three.txt --epsilon 1", "--drop-unknown"),
        ("cut.csv.gz --nodes public --epsilon 1", "not a whole, valid gzip"),
        ("absent.csv --nodes public --epsilon 1", "absent.csv"),
        ("ties.csv --nodes public --epsilon 2", "has ε=1, δ=0 left"),
    ],
)
def test_bad_input_gets_one_message_and_spends_nothing(cli, folder, arguments, message):
    ledger = hg.Ledger.create("budget.db", epsilon=1)
    outcome = cli("count", "triangles", *arguments.split(), "--ledger", "budget.db")
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message.lower() in outcome.err.lower()
    assert not ledger.statement().spends


def test_the_example_never_replaces_a_users_file(cli, folder):
    assert cli("example", ".").code == 2
    assert (folder / "ties.csv").read_text().startswith("source,target\nada")
    assert not (folder / "staff.csv").exists()
