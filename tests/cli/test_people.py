"""--protect person, on each command."""

import pytest


@pytest.fixture
def company(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("example", ".", "--size", 200)
    cli("budget", "create", "people.db", "--epsilon", 1000, "--protect", "person")

    def run(line):
        return cli(*line.split(), "--ledger", "people.db")

    return run


@pytest.mark.parametrize(
    "line",
    [
        "count triangles ties.csv --nodes private",
        "count transitivity ties.csv --nodes staff.csv --max-degree 150",
        "count degree-distribution ties.csv --nodes staff.csv",
        "summary ties.csv --nodes staff.csv",
        "table ties.csv --groups staff.csv",
    ],
)
def test_a_command_names_the_unit_and_the_cap(company, cli, line):
    outcome = company(f"{line} --epsilon 50 --protect person")
    assert "any one person" in outcome.out, outcome.err
    assert "count only up to it" in outcome.out
    assert "Add --protect person" in company(f"{line.partition(' --max')[0]} --epsilon 1").err
    budget = cli("budget", "show", "people.db", "--json").json
    assert (budget["protect"], budget["spent"]["epsilon"]) == ("person", 50)


def test_files_keep_the_cap(company, tmp_path):
    count = "count edges ties.csv --nodes staff.csv --epsilon 1 --protect person"
    company(f"{count} --max-degree 77 --out e.csv")
    assert ",77," in (tmp_path / "e.csv").read_text()
    table = company("table ties.csv --groups staff.csv --epsilon 50 --protect person --csv")
    assert table.out.splitlines()[0] == "group,to,value,std_error,low,high,cap"
    page = company(
        "report ties.csv --groups staff.csv --epsilon 90 --protect person --out r.html --json"
    )
    assert page.json["summary"]["edges"]["cap"] > 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("count degrees ties.csv --nodes staff.csv", "each person by name"),
        ("release ties.csv --nodes staff.csv --out r.cuts", "answers every cut"),
        ("count edges ties.csv --nodes staff.csv --model local", "local model can't"),
        ("table ties.csv --groups staff.csv", "At most 2 groups would work"),
        ("summary ties.csv --nodes private", "Give a roster"),
        (
            "count edges ties.csv --nodes private --max-recipients 9",
            "whether someone is in the data",
        ),
    ],
)
def test_a_refusal_spends_nothing(company, cli, line, message):
    outcome = company(f"{line} --epsilon 1 --protect person")
    assert outcome.code == 2
    assert message in outcome.err
    assert not cli("budget", "show", "people.db", "--json").json["spends"]


def test_evaluate_and_audit_take_the_unit(cli):
    line = "evaluate summary --size 300 --epsilon 1 --trials 2 --protect person --json"
    assert all(row["cap"] > 0 for row in cli(*line.split()).json["rows"])
    rows = cli("audit", "--list", "--protect", "person", "--json").json["rows"]
    assert rows
    assert all("/person" in row["mechanism"] for row in rows)
