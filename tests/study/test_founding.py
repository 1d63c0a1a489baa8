"""However `study create` stops, running it again ends with one whole study and one charge."""

import csv
import errno
import itertools
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import hushgraph as hg
from hushgraph.cli.invitations import invitations_csv
from hushgraph.roster import Roster
from hushgraph.study.operating import create_study
from hushgraph.study.store import Store, Upload

CREATE = ["study", "create", "study", "--nodes", "people.txt", "--ledger", "budget.db"]
STEPS = [(os, "fsync"), (os, "link"), (os, "replace"), (os, "mkdir"), (hg.Ledger, "spend_once")]


@pytest.fixture(autouse=True)
def ledger(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("people.txt").write_text("ada\nbo\ncy\n")
    return hg.Ledger.create("budget.db", epsilon=1)


def assert_one_study_and_one_charge(ledger):
    assert len(ledger.statement().spends) == 1
    rows = list(csv.DictReader(Path("study/invitations.csv").read_text().splitlines()))
    with Store.open(Path("study")) as store:
        assert [store.invited(row["invitation"])[1] for row in rows] == ["ada", "bo", "cy"]


def stop_at(step, error, patch, snapshot):
    """Fail at one of the moments before and after each change to the disk."""
    moments = itertools.count()

    def moment():
        if next(moments) == step:
            snapshot()
            raise error

    def wrap(original):
        def wrapped(*arguments, **options):
            moment()
            original(*arguments, **options)
            moment()

        return wrapped

    for owner, name in STEPS:
        patch.setattr(owner, name, wrap(getattr(owner, name)))
    return moments


@pytest.mark.parametrize("how", ["Ctrl-C", "full disk", "kill"])
def test_a_run_that_stops_at_any_step_is_finished_by_the_next(cli, tmp_path, monkeypatch, how):
    error = OSError(errno.ENOSPC, "No space") if how == "full disk" else KeyboardInterrupt
    for step in itertools.count():
        (place := tmp_path / str(step)).mkdir()
        monkeypatch.chdir(place)
        shutil.copy(tmp_path / "people.txt", place)
        hg.Ledger.create("budget.db", epsilon=1)
        copy = tmp_path / f"{step} as killed"
        with monkeypatch.context() as patch:
            moments = stop_at(step, error, patch, lambda: shutil.copytree(".", copy))  # noqa: B023
            cli(*CREATE, "--epsilon", 1)
        if next(moments) <= step:
            break
        if how == "kill":  # which leaves the disk as it was at that moment
            monkeypatch.chdir(copy)
        was_whole = Path("study/study.db").exists()
        assert not was_whole or hg.Ledger("budget.db").statement().spends
        assert cli(*CREATE, "--epsilon", 1).code == (2 if was_whole else 0)
        assert_one_study_and_one_charge(hg.Ledger("budget.db"))
        assert was_whole or sorted(os.listdir("study")) == ["invitations.csv", "study.db"]
    assert step > 20


def test_a_killed_run_leaves_no_lock_and_its_charge_covers_no_other_study(cli, ledger):
    code = """
import os, hushgraph as hg, hushgraph.__main__ as program
spend = hg.Ledger.spend_once
hg.Ledger.spend_once = lambda *given: (spend(*given), os._exit(9))
program.run()
"""
    assert subprocess.run([sys.executable, "-c", code, *CREATE, "--epsilon", "1"]).returncode == 9
    assert "no study in" in cli("study", "status", "study").err
    assert "paid for: triangles at ε=1" in cli(*CREATE, "--epsilon", 0.5).err
    assert cli(*CREATE, "--epsilon", 1, "--deadline", "1h", "--json").json["round_seconds"] == 3600
    assert_one_study_and_one_charge(ledger)


def test_racing_runs_make_one_study(ledger):
    def create(_):
        roster = Roster.of(["ada", "bo", "cy"])
        try:
            return create_study(
                Path("study"), roster, epsilon=0.1, ledger=ledger, as_text=invitations_csv
            )
        except hg.InputError:
            return None

    with ThreadPoolExecutor(6) as pool:
        assert sum(map(bool, pool.map(create, range(6)))) == 1
    assert_one_study_and_one_charge(ledger)


def test_an_empty_list_of_invitations_blocks_nothing_and_a_full_one_is_kept(cli, ledger):
    Path("study").mkdir()
    Path("study/invitations.csv").write_text("theirs")
    assert "exists" in cli(*CREATE, "--epsilon", 1).err
    Path("study/invitations.csv").write_text("")
    assert cli(*CREATE, "--epsilon", 1).code == 0
    assert_one_study_and_one_charge(ledger)


def test_a_mistyped_deadline_is_corrected_for_free_until_someone_answers(cli, ledger):
    cli(*CREATE, "--epsilon", 1, "--deadline", "0.000000001")
    with Store.open(Path("study")) as store:
        store.keep_time(serving=True)
    assert cli("study", "status", "study", "--json").json["finished"]
    assert "holds a study" in cli(*CREATE, "--epsilon", 0.5, "--deadline", "2d").err

    assert "2 days" in cli(*CREATE, "--epsilon", 1, "--deadline", "2d").out
    assert_one_study_and_one_charge(ledger)
    with Store.open(Path("study")) as store:
        assert store.accept([Upload(1, 0, b"report")]) == [None]
    assert "holds a study" in cli(*CREATE, "--epsilon", 1, "--deadline", "3d").err
