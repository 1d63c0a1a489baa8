"""A survey with links, from the roster to the report, as its operator runs it."""

import csv
import hashlib
import time
from pathlib import Path

import httpx
import pytest

import hushgraph as hg
from hushgraph.study import demo
from hushgraph.study.serving import Server

STAFF = """Staff list, spring
ID;First name;Last name;Team

7;Zoë;Li;Sales
007;Ann;;sales
=1+1;Bo;Ek;R&D <east>
9;;;R&D <east>
10;Cy;Oz;Sales
"""
LABELS = ["7", "9", "10", "007", "=1+1"]
URL = "https://survey.example/spring"


@pytest.fixture
def study(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("staff.csv").write_text(STAFF, encoding="utf-8")
    Path("consent.txt").write_text("One.\r\n\r\nTwo.\r\n", encoding="utf-8")
    names = "--name-column", "first name", "--name-column", "Last name"
    options = "--groups", "staff.csv", *names, "--url", URL, "--consent", "consent.txt"

    def run(command, *more):
        usual = [*options, "--title", "<Spring>", "--epsilon", 1e5] * (command == "create")
        return cli("study", command, "study", *usual, *more)

    return run


def invitations():
    with open("study/invitations.csv", encoding="utf-8") as lines:
        return {row["node"].lstrip("'"): row for row in csv.DictReader(lines)}


def get(url, path, invitation, **headers):
    headers["Authorization"] = f"Bearer {invitation}"
    return httpx.get(f"{url}/v1/{path}", headers=headers, trust_env=False, verify=False)


def answer(url, node):
    options = {"url": url, "state": f"state {node}", "statistic": "summary", "max_epsilon": 1e5}
    return hg.Participant(invitations()[node]["invitation"], node=node, neighbors=LABELS, **options)


def test_from_roster_to_report(study):
    assert "least error" in study("create").out
    rows = invitations()
    assert list(rows["7"]) == ["node", "invitation", "link"]
    assert rows["7"]["link"] == f"{URL}/#{rows['7']['invitation']}"
    with Server(Path("study")).in_background() as url:
        names = get(url, "names", rows["7"]["invitation"]).content.decode()
        assert names.split("\0") == ["Zoë Li", "", "Cy Oz", "Ann", "Bo Ek", ""]
        assert get(url, "names", "nobody").status_code == 401
        assert all(answer(url, node).sync() for node in LABELS[1:])
    assert study("status").out.splitlines()[-1].split() == ["not", "answered", "7"]
    assert study("status", "--missing").out.split("\r\n")[1] == f"7,Zoë Li,{rows['7']['link']}"
    study("close")
    result = study("result", "--out", "report.html", "--json").json
    assert (result["triangles"]["value"], result["edges"]["value"]) == pytest.approx((4, 8))
    assert result["table"]["values"] == [[2, 6], [4, 4]]
    assert result["scaled"]["triangles"]["value"] == pytest.approx(10)
    assert result["scaled"]["table"]["values"] == [[2, 6], [6, 6]]
    assert "random sample" in result["scaled"]["assumption"]
    assert "Scaled to all 5, if" in study("result").out
    page = Path("report.html").read_text(encoding="utf-8")
    assert "&lt;Spring&gt;" in page
    assert "<east>" not in page
    assert "exists" in study("result", "--out", "report.html").err
    assert ".html" in study("result", "--out", "study/study.db", "--overwrite").err


def test_a_header_that_only_the_name_column_reveals_is_nobody(cli, study):
    Path("team.csv").write_text("Kürzel;Anzeige\nab;Ann B\ncd;Cy D\nef;Ed F\n", encoding="utf-8")
    options = "--nodes", "team.csv", "--name-column", "anzeige", "--epsilon", 1, "--json"
    assert cli("study", "create", "team", *options).json["missing"] == ["ab", "cd", "ef"]


def test_a_new_invitation_revokes_the_old_and_changes_no_answer(study):
    study("create")
    before = invitations()
    with Server(Path("study")).in_background() as url:
        assert answer(url, "007").sync()
        issued = study("reissue", "--node", "007", "--json").json
        assert get(url, "study", before["007"]["invitation"]).status_code == 401
        assert get(url, "study", issued["invitation"]).json()["received"] == 1
    assert issued.pop("received") == 1
    assert invitations() == before | {"007": issued}
    assert Path("study/invitations.csv").stat().st_mode & 0o777 == 0o600
    assert "not on the roster" in study("reissue", "--node", "07").err
    Path("study/invitations.csv").unlink()
    assert f"{URL}/#hg" in study("reissue", "--node", "7").out
    assert not Path("study/invitations.csv").exists()


def test_a_reissue_that_was_interrupted_can_be_run_again(study):
    study("create")
    before, content = invitations(), Path("study/invitations.csv").read_bytes()
    study("reissue", "--node", "7")
    Path("study/invitations.csv").write_bytes(content)
    issued = study("reissue", "--node", "7", "--json").json
    del issued["received"]
    assert invitations() == before | {"7": issued}


def test_a_deadline_is_put_off_only_while_its_round_is_open(study, monkeypatch):
    study("create", "--deadline", "1h")
    invitation = invitations()["7"]["invitation"]
    assert "not started" in study("extend", "--by", "1d").err
    with Server(Path("study")).in_background() as url:
        get(url, "study", invitation)
        before = get(url, "study", invitation).json()["deadline"]
        assert "Round 1 is open" in study("extend", "--by", "1d", "--round", 2).err
        assert "--by takes" in study("extend", "--by", "Friday").err
        assert study("extend", "--by", "1d").code == 0
        assert get(url, "study", invitation).json()["deadline"] == pytest.approx(
            before + 86_400, abs=1
        )
    monkeypatch.setattr(time, "time", lambda: before + 86_401)
    assert "is over" in study("extend", "--by", "1d").err


def test_other_words_or_groups_never_pass_for_the_same_study(study):
    study("create", "--deadline", "1h")
    assert "holds a study" in study("create", "--deadline", "2h", "--question", "Who?").err
    assert study("create", "--deadline", "2h").code == 0


def test_a_page_for_another_host(cli, study):
    study("create")
    hosted = "https://Council.example:443/join.html"
    written = study("page", "--at", hosted, "--out", "join.html", "--json").json
    content, row = Path("join.html").read_bytes(), invitations()["7"]
    assert written["sha256"] == hashlib.sha256(content).hexdigest()
    assert row["link"] == f"https://council.example/join.html#{row['invitation']}"
    with Server(Path("study")).in_background() as url:
        for origin, allowed in ("https://council.example", True), ("https://other.example", False):
            reply = get(url, "study", row["invitation"], Origin=origin)
            assert ("Access-Control-Allow-Origin" in reply.headers) == allowed
    own = "--nodes", "staff.csv", "--name-column", "first name", "--name-column", "Last name"
    checked = cli("study", "check-page", "join.html", *own, "--json").json
    assert (checked["consent"], checked["sha256"]) == ("One.\n\nTwo.", written["sha256"])
    changes = [(b"^ flips[k]", b""), (b"</body>", b"<p></body>"), (b'spring/"', b'spring/;"')]
    changes.append((b'\n "title"', b'\n "sha256": "forged",\n "title"'))
    for old, new in [*changes, (b'"pins"', b'"x"'), (b"\\u003cSpring", b"<Spring")]:
        assert old in content
        Path("changed.html").write_bytes(content.replace(old, new))
        assert "don't host it" in cli("study", "check-page", "changed.html", *own).err
    for other in (STAFF.replace("Cy", "Су"), STAFF.replace("10;", "11;")):
        Path("staff.csv").write_text(other, encoding="utf-8")
        assert "other people or other names" in cli("study", "check-page", "join.html", *own).err


def test_the_demonstration_leaves_one_link_open(cli, monkeypatch):
    def interrupt(seconds):
        if seconds:
            raise KeyboardInterrupt

    monkeypatch.setattr(demo, "time", type("Clock", (), {"sleep": interrupt}))
    outcome = cli("study", "demo", "--browser", "--size", 20, "--json")
    assert "/#hg" in outcome.err
    assert (outcome.json["answered"], outcome.json["rounds"]) == (19, 1)


def test_a_rehearsal_takes_the_real_groups_and_refuses_nonsense(cli, tmp_path):
    (path := tmp_path / "teams.csv").write_text("".join(f"p{n},t{n % 2}\n" for n in range(30)))
    usual = "evaluate", "study", "--groups", path, "--epsilon", 1e5, "--trials", 2
    rows = cli(*usual, "--absent", 0.4, "--json").json["rows"]
    errors = {(row["figure"], row["about"]): row["rmse"] for row in rows}
    assert errors["table, across", "those who answered"] == 0 < errors["edges", "the roster"]
    for wrong, message in [
        (["--absent", 40], "share from 0 to 1"),
        (["--absent", 1], "5 or more answer"),
        (["--leave", 0.1], "--rounds 2"),
        (["--size", 99], "Leave out --size"),
        (["--statistic", "edges"], "Groups need"),
    ]:
        assert message in cli(*usual, *wrong).err
