import hushgraph as hg


def test_show_lists_each_spend_and_what_is_left(cli, tmp_path):
    path = tmp_path / "budget.db"
    assert cli("budget", "create", path, "--epsilon", 3, "--delta", 1e-6).code == 0
    hg.Ledger(path).spend("triangles", 0.7)
    shown = cli("budget", "show", path, "--json").json
    assert shown["remaining"] == {"epsilon": 2.3, "delta": 1e-6}
    assert [(line["what"], line["epsilon"]) for line in shown["spends"]] == [("triangles", 0.7)]
    assert shown["spends"][0]["when"] in cli("budget", "show", path).out


def test_show_does_not_create_a_missing_ledger(cli, tmp_path):
    outcome = cli("budget", "show", tmp_path / "typo.db")
    assert (outcome.code, outcome.out, list(tmp_path.iterdir())) == (2, "", [])


def test_an_entry_names_its_title_period_and_output_and_a_statement_explains_them(cli, tmp_path):
    cli("example", tmp_path, "--size", 100)
    cli("budget", "create", ledger := tmp_path / "budget.db", "--epsilon", 3)
    reading = ["--groups", tmp_path / "staff.csv", "--label-column", "email", "--drop-unknown"]
    reading += ["--time-column", "Sent", "--since", "2026-04-01", "--until", "2026-07-01"]
    spending = ["--epsilon", 1, "--ledger", ledger, "--out", tmp_path / "q2.html"]
    assert cli("report", tmp_path / "mail.csv", *reading, *spending, "--title", "Who\x1b").code == 0
    (spend,) = cli("budget", "show", ledger, "--json").json["spends"]
    assert spend["what"] == "report “Who\x1b”, 2026-04-01 to 2026-06-30, in q2.html"
    words = " ".join(cli("budget", "show", ledger, "--statement").out.split())
    for fact in ("“Who\\x1b”, 2026-04-01", "unit is one tie", "ε=1, δ=0.", "at most 73.2% sure"):
        assert fact in words
    assert "What is not protected" in words
    assert "makes no claim" in words


def test_the_statement_of_an_unused_ledger_of_people(cli, tmp_path):
    cli("budget", "create", tmp_path / "b.db", "--epsilon", 3, "--protect", "person")
    words = " ".join(cli("budget", "show", tmp_path / "b.db", "--statement").out.split())
    assert "- Nothing." in words
    assert "unit is one person" in words
    assert "at most 50% sure" in words
