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
