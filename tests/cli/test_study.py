import csv
import itertools
import socket

import pytest
from studies import INVITATION, running

import hushgraph as hg
from hushgraph.cli.invitations import read_contacts, read_invitation
from hushgraph.study.serving import Server

PEOPLE = ["=1+1", "+4917", "ada", "Zoë Li", "007"]


@pytest.fixture
def create(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "people.txt").write_text("\n".join(PEOPLE), encoding="utf-8")
    return lambda *more: cli("study", "create", "study", "--nodes", "people.txt", *more)


@pytest.mark.parametrize(
    ("more", "rounds"), [([], 1), (["--statistic", "summary"], 2), (["--max-download", 999], 2)]
)
def test_a_small_study_takes_one_round_unless_it_needs_two(create, more, rounds):
    assert create("--epsilon", 1, "--json", *more).json["rounds"] == rounds


def test_a_study_with_dropouts_from_start_to_result(cli, create, tmp_path):
    assert create("--epsilon", 1e5, "--rounds", 2, "--json").json["participants"] == 5
    path = tmp_path / "study" / "invitations.csv"
    assert path.stat().st_mode & 0o777 == 0o600
    header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    assert header == ["node", "invitation"]
    assert {row[0] for row in rows} == {"'=1+1", "'+4917", *PEOPLE[2:]}
    (tmp_path / "contacts.txt").write_text("\n".join([*PEOPLE, "stranger"]), encoding="utf-8")

    with Server(tmp_path / "study").in_background() as url:

        def join(node, *more):
            who = "--node", node, "--neighbors", "contacts.txt", "--state", f"state {node}"
            return cli("join", path, *who, "--url", url, "--json", *more)

        assert "max_epsilon is 1," in join("ada").err
        for node in PEOPLE[:4]:
            outcome = join(node, "--max-epsilon", 1e5, "--once")
            assert (outcome.json["done"], outcome.err[:19]) == (False, "Warning: Left out 1")
        assert "4 of 5 reports, open" in cli("study", "status", "study").out
        assert cli("study", "result", "study").code == 2
        assert cli("study", "close", "study", "--round", 2).code == 2
        assert cli("study", "close", "study", "--json").json["round"] == 2
        assert all(join(node, "--max-epsilon", 1e5).json["done"] for node in PEOPLE[:2])
    assert "Can't reach" in join("ada", "--max-epsilon", 1e5, "--patience", 0).err
    assert cli("study", "close", "study", "--json").json["finished"]
    assert "is over" in cli("study", "close", "study").err

    result = cli("study", "result", "study", "--json").json
    assert (round(result["value"]), result["answered"], result["left"]) == (4, 4, 2)
    assert result["interval"][0] < result["value"] < result["interval"][1]
    assert (result["epsilon"], result["delta"]) == (1e5, 0)
    assert "the 4 of 5 participants who answered round 1" in cli("study", "result", "study").out


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (["--epsilon", 0], "positive"),
        (["--epsilon", 2], "has ε=1, δ=0 left"),
        (["--rounds", 3], "rounds=3"),
        (["--rounds", 1, "--statistic", "cores"], "rounds=1"),
        (["--statistic", "table"], "Give --groups"),
        (["--url", "http://collector.example"], "plain HTTP"),
        (["--url", "https://collector.example/?a=1"], "plain path"),
        (["--url", "https://a;b.example"], "plain path"),
        (["--url", "https://collector.example", "--rounds", 2], "one visit"),
        (["--title", "x" * 301], "Shorten it"),
        (["--consent", "missing.txt"], "missing.txt"),
        (["--name-column", "name"], "No column"),
        (["--max-download", 40], "at least 46 bytes"),
        (["--deadline", "soon"], "length of time"),
        (["--deadline", "0"], "above 0"),
        (["--ledger", "mistyped.db"], "no ledger"),
    ],
)
def test_bad_input_spends_and_leaves_nothing(create, tmp_path, wrong, message):
    ledger = hg.Ledger.create("budget.db", epsilon=1)
    outcome = create("--epsilon", 1, "--ledger", "budget.db", *wrong)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
    assert not ledger.statement().spends
    assert not (tmp_path / "study").exists()


def test_a_study_is_charged_once_and_never_replaced(create, tmp_path):
    ledger, path = hg.Ledger.create("budget.db", epsilon=3), tmp_path / "study" / "invitations.csv"
    assert create("--epsilon", 1, "--ledger", "budget.db").code == 0
    before = path.read_bytes()
    assert create("--epsilon", 1, "--ledger", "budget.db").code == 2
    assert path.read_bytes() == before
    path.unlink()
    assert "holds a study" in create("--epsilon", 1, "--ledger", "budget.db").err
    assert [spend.what for spend in ledger.statement().spends] == ["study of triangles"]


def test_serve_and_result_name_what_is_wrong(cli, create):
    assert "no study in" in cli("study", "serve", "study").err
    create("--epsilon", 1)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "Can't listen" in cli("study", "serve", "study", "--port", taken.getsockname()[1]).err
        )
    assert "TLS certificate" in cli("study", "serve", "study", "--tls-cert", "people.txt").err
    assert cli("study", "close", "study", "--json").json["finished"]
    assert "Nobody answered" in cli("study", "result", "study").err


@pytest.mark.parametrize("more", [["--rounds", 1], ["--rounds", 2], ["--statistic", "summary"]])
def test_the_demonstration_finds_the_count(cli, more):
    result = cli("study", "demo", "--size", 40, "--epsilon", 1e5, "--json", *more).json
    assert round(result.get("triangles", result)["value"]) == result["true_triangles"] > 0
    assert (result["answered"], result["left"]) == (40, 0)


@pytest.mark.parametrize(
    "text",
    [
        f"{INVITATION}\n",
        f"\ufeffYour invitation is {INVITATION}.\r\n",
        f"Spring study\nNode;Invitation\n\n7;hg{'1' * 40}\n007;{INVITATION}\n",
    ],
)
def test_an_invitation_is_found_as_people_save_it(tmp_path, text):
    (tmp_path / "file").write_text(text, encoding="utf-8")
    assert read_invitation(tmp_path / "file", "007") == INVITATION


@pytest.mark.parametrize(
    ("node", "text", "contacts"),
    [
        ("ada", "", []),
        ("ada", "user\nbob\n", ["user", "bob"]),
        ("Employee 1", "Employee 12\n", ["Employee 12"]),
        ("Fox, R", "Kite, R\n\nOwl, T\n", ["Kite, R", "Owl, T"]),
        ("7", "ID;Team\n8;Sales\n9;Legal\n", ["8", "9"]),
    ],
)
def test_contacts_are_read_without_the_roster(tmp_path, node, text, contacts):
    (tmp_path / "file").write_text(text)
    assert read_contacts(tmp_path / "file", node) == contacts


def test_no_contact_changes_how_another_is_read(tmp_path):
    lines = ["Fox, red", "Kite, red", "User, T", "bo", "5", "6", "#ops", '"a|1"', "x 1", "name"]
    for size in 1, 2, 3:
        for chosen in itertools.combinations(lines, size):
            (tmp_path / "file").write_text("\n".join(chosen))
            assert read_contacts(tmp_path / "file", "ada") == [line.strip('"') for line in chosen]


@pytest.mark.parametrize(
    "text",
    [
        "user|x\nb\n",
        "a|1\nb\nc\n",
        "ada, bo\n",
        "bo,cy,dee\n",
        "ada,bo\ncy,ada\n",
        "source,target\nada,bo\n",
    ],
)
def test_contacts_that_would_be_read_in_part_are_refused(tmp_path, text):
    (tmp_path / "file").write_text(text)
    with pytest.raises(hg.InputError, match="one contact a line"):
        read_contacts(tmp_path / "file", "ada")


@pytest.mark.parametrize(
    ("statistic", "shown"),
    [
        ("degrees", "ann        2"),
        ("Degree-Distribution", "at least"),
        ("four-cycles", "four-cycles"),
    ],
)
def test_other_statistics_run_as_studies(cli, tmp_path, statistic, shown):
    contacts = {"ann": ["bo", "di"], "bo": ["ann", "cy"], "cy": ["bo", "di"], "di": ["ann", "cy"]}
    with running(tmp_path, contacts, statistic=statistic, rounds=None, epsilon=80) as study:
        with pytest.raises(hg.InputError, match="not set to accept"):
            study.participant("ann", max_epsilon=80).sync()
        for node, own in contacts.items():
            assert study.participant(node, own, statistic=statistic, max_epsilon=80).sync()
    assert shown in cli("study", "result", tmp_path).out
    assert cli("study", "result", tmp_path, "--json").json["answered"] == 4
