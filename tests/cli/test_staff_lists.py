"""An export of messages between addresses, beside a staff list that starts with names."""

import pytest

import hushgraph as hg

STAFF = """Staff list,,
Name,E Mail,Department
"Ng, Ana",ana@c.example,R&D <east>
"Ng, Ana",ana2@c.example,R&D <east>
Bo Li,bo@c.example,Sales
Cy Li,Cy@c.example,
"""
MESSAGES = """Timestamp,Sender,Recipient,Message Count
2024-03-01 09:00,ana@c.example,bo@c.example,2
2024-03-01 09:10,Bo@C.example,ana@c.example,1
2024-03-01 09:20,ana2@c.example,cy@c.example,1
2024-03-01 09:30,bo@c.example,BO@c.example,1
2024-03-01 09:40,bo@c.example,zed@else.example,4
"""
OPTIONS = ["--label-column", "e mail", "--drop-unknown"]
EXACT = ["--epsilon", 1000, "--json"]
TABLE = {
    "groups": ["(no group)", "R&D <east>", "Sales"],
    "values": [[0, 1, 0], [1, 0, 1], [0, 1, 0]],
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "staff.csv").write_text(STAFF)
    (tmp_path / "messages.csv").write_text(MESSAGES)


def test_the_wrong_column_names_the_fix(cli):
    outcome = cli("inspect", "messages.csv", "--nodes", "staff.csv", "--drop-unknown")
    assert outcome.code == 2
    assert "--label-column" in outcome.err


def test_an_address_in_another_case_is_the_same_person(cli):
    found = cli("inspect", "messages.csv", "--nodes", "staff.csv", *OPTIONS, "--json").json
    assert (found["nodes"], found["edges"]) == (4, 2)
    assert [found["reading"][key] for key in ("self_loops", "off_roster", "repeats")] == [1, 1, 1]


def test_letter_case_counts_where_the_roster_uses_it_and_in_names():
    nodes = ["a@x", "A@x", "bo"]
    assert hg.as_graph([("a@x", "A@x")], nodes=nodes).edge_count == 1
    for other in ("a@X", "Bo"):
        with pytest.raises(hg.InputError, match="Use one spelling in both files"):
            hg.as_graph([("a@x", "bo"), (other, "bo")], nodes=nodes, drop_unknown=True)


def test_without_a_roster_one_address_in_two_cases_is_refused():
    with pytest.raises(hg.InputError, match="Use one spelling, or give a roster"):
        hg.read_graph("messages.csv", nodes="public")


def test_blank_departments_make_one_group(cli):
    found = cli("table", "messages.csv", "--groups", "staff.csv", *OPTIONS, *EXACT).json
    assert {key: found[key] for key in TABLE} == TABLE
    page = ["--out", "report.html"]
    found = cli("report", "messages.csv", "--groups", "staff.csv", *OPTIONS, *EXACT, *page).json
    assert found["merged"] == ["(no group)", "Sales"]


def test_a_query_finds_the_column_that_the_release_knows(cli, tmp_path):
    cli("release", "messages.csv", "--nodes", "staff.csv", *OPTIONS, *EXACT, "--out", "a.cuts")
    found = cli("query", "a.cuts", "--groups", "staff.csv", "--json").json
    assert [list(map(round, row)) for row in found["values"]] == TABLE["values"]
    (tmp_path / "east.csv").write_text("\n".join(STAFF.splitlines()[:4]))
    assert round(cli("query", "a.cuts", "--set", "east.csv", "--json").json["value"]) == 2


def test_a_study_invites_by_the_chosen_column(cli, tmp_path):
    cli("study", "create", "spring", "--nodes", "staff.csv", "--label-column", 2, *EXACT)
    assert "\nana2@c.example,hg" in (tmp_path / "spring" / "invitations.csv").read_text()


def test_the_column_in_python():
    options = {"label_column": 2, "drop_unknown": True}
    assert hg.read_graph("messages.csv", nodes="staff.csv", **options).edge_count == 2
    assert hg.as_graph([("bo@c.example", "Cy@c.example")], nodes="staff.csv", **options).size == 4
    assert hg.read_groups("staff.csv", label_column="E Mail")["bo@c.example"] == "Sales"
    with pytest.raises(hg.InputError, match="picks a column of a roster's file"):
        hg.read_graph("messages.csv", nodes="public", **options)
