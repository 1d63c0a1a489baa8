"""Files that format version 1 wrote must open whole.

They hold a study of ten people who all know each other. One missed round 1. In round 2 six have
reported, one has a report that it could not send, and one is yet to make its own.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import pytest

import hushgraph as hg
from hushgraph.study import store
from hushgraph.study.serving import Server


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).parent / "data" / "version-1", tmp_path / "copy")


def participant(folder, name, url, **changes):
    person = json.loads((folder / "people.json").read_text(encoding="utf-8"))[name] | changes
    return hg.Participant(**person, neighbors=[], url=url, state=folder / name, max_epsilon=20)


def test_the_ledger(folder):
    statement = hg.Ledger(folder / "ledger.db").statement()
    assert [spend.what for spend in statement.spends] == ["release", "study of triangles"]
    assert statement.remaining == (Fraction(99, 10), Fraction(9, 10**7))


def test_the_study_takes_the_stored_report_and_gives_its_result(cli, folder):
    progress = cli("study", "status", folder / "study", "--json").json["progress"]
    assert [(row["received"], row["expected"]) for row in progress] == [(9, 10), (6, 9)]
    with Server(folder / "study").in_background() as url:
        assert participant(folder, "unsent", url).sync()
    cli("study", "close", folder / "study")
    result = cli("study", "result", folder / "study", "--json").json
    assert result["value"] == pytest.approx(84.80264438599934, abs=1e-9)
    assert (result["answered"], result["left"], result["epsilon"]) == (9, 2, 20)


def test_the_state_keeps_the_contacts_of_round_1(cli, folder):
    with Server(folder / "study").in_background() as url:
        assert participant(folder, "waiting", url).sync()
    cli("study", "close", folder / "study")
    result = cli("study", "result", folder / "study", "--json").json
    # It closes 28 of the 84 triangles, and its noise has a deviation of about 1.5.
    assert result["value"] == pytest.approx(84, abs=20)
    assert result["left"] == 2


def dump(folder):
    with closing(sqlite3.connect(folder / "study" / "study.db")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0], set(database.iterdump())


def test_the_upgrade_adds_a_form_and_is_all_or_nothing(cli, folder, monkeypatch):
    def fail(*_):
        raise sqlite3.OperationalError("database or disk is full")

    before = dump(folder)
    with monkeypatch.context() as patch:
        patch.setattr(store, "write_form", fail)
        assert "disk is full" in cli("study", "status", folder / "study").err
    assert dump(folder) == before
    for _ in range(2):
        assert len(cli("study", "status", folder / "study", "--json").json["missing"]) == 3
    version, after = dump(folder)
    assert (before[0], version) == (1, 2)
    assert before[1] < after
    assert ["form" in line for line in after - before[1]] == [True, True]


def test_a_lost_invitation_is_issued_again_and_the_stored_report_is_sent(cli, folder):
    node = json.loads((folder / "people.json").read_text(encoding="utf-8"))["unsent"]["node"]
    issued = cli("study", "reissue", folder / "study", "--node", node, "--json").json
    with Server(folder / "study").in_background() as url:
        assert participant(folder, "unsent", url, invitation=issued["invitation"]).sync()
    cli("study", "close", folder / "study")
    result = cli("study", "result", folder / "study", "--json").json
    assert result["value"] == pytest.approx(84.80264438599934, abs=1e-9)
