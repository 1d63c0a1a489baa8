"""Disks without hard links, and other systems by mocks."""

import errno
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path, PureWindowsPath
from threading import Barrier

import psutil
import pytest
from studies import running

import hushgraph as hg
from hushgraph.study.store import FILE
from hushgraph.system import disks
from hushgraph.system.database import file_uri
from hushgraph.system.writing import new_file


@pytest.fixture
def no_links(monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)


@pytest.fixture
def windows(monkeypatch, no_links):
    """Refuse to move or remove an open file, and record the programs that are run."""

    def guarded(original):
        def change(path, *rest, **options):
            held = [file.path for file in psutil.Process().open_files()]
            assert os.path.abspath(path) not in held
            return original(path, *rest, **options)

        return change

    def run(command, **_):
        path = Path(command[1])
        calls.append((path.is_dir() or path.stat().st_size == 0, *command[2:]))
        return subprocess.CompletedProcess(command, 0)

    calls = []
    for name in ("unlink", "replace"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    monkeypatch.setattr(disks, "_WINDOWS", True)
    monkeypatch.setattr(disks.subprocess, "run", run)
    return calls


def test_ledgers_studies_participants_and_outputs_need_no_links(no_links, tmp_path):
    ledger = hg.Ledger.create(tmp_path / "budget.db", epsilon=1)
    with running(tmp_path / "study", ["a", "b", "c"], ledger=ledger, rounds=1) as study:
        own = {"neighbors": ["b"], "url": study.url, "state": tmp_path / "state"}
        assert hg.Participant(study.invitations["a"], node="a", **own).sync()
    with new_file(tmp_path / "out", overwrite=False) as file:
        file.write(b"whole")
    assert (tmp_path / "out").read_bytes() == b"whole"
    assert len(ledger.statement().spends) == 1
    assert not list(tmp_path.rglob(".*"))


def test_without_links_one_of_racing_makers_wins(no_links, tmp_path):
    start = Barrier(8)

    def create(epsilon):
        start.wait()
        try:
            return hg.Ledger.create(tmp_path / "budget.db", epsilon=epsilon) and epsilon
        except hg.InputError:
            return None

    with ThreadPoolExecutor(8) as pool:
        winners = list(filter(None, pool.map(create, range(1, 9))))
    assert winners == [hg.Ledger(tmp_path / "budget.db").statement().total.epsilon]


def test_commits_ask_for_a_full_flush(tmp_path):
    with FILE.creating(tmp_path / "file"):
        pass
    with FILE.opened(tmp_path / "file") as database:
        assert database.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_a_windows_share_is_no_host_to_sqlite(tmp_path):
    assert file_uri(PureWindowsPath(r"C:\a b\c.db")) == "file:///C:/a%20b/c.db"
    assert file_uri(PureWindowsPath(r"\\server\share\c.db")) == "file:////server/share/c.db"
    if sys.platform == "linux":  # where two slashes at the start mean one
        uri = file_uri(PureWindowsPath(f"/{tmp_path}/c.db"))
        with closing(sqlite3.connect(uri, uri=True)):
            assert (tmp_path / "c.db").exists()


def test_on_windows_a_study_is_closed_to_others_before_it_is_written(cli, windows, tmp_path):
    (tmp_path / "people.txt").write_text("ada\nbo\ncy\n")
    ledger = hg.Ledger.create(tmp_path / "budget.db", epsilon=1)
    create = ["study", "create", tmp_path / "study", "--nodes", tmp_path / "people.txt"]
    create += ["--ledger", ledger.path, "--epsilon"]
    assert "too much" in cli(*create, 2).err
    assert not (tmp_path / "study").exists()
    windows.clear()
    assert cli(*create, 1).code == 0
    grants = 2 * ["*S-1-3-4:(OI)(CI)F"] + 2 * ["*S-1-3-4:F"]
    assert windows == [(True, "/inheritance:r", "/grant:r", grant) for grant in grants]


def test_a_disk_that_ignores_modes_is_named(tmp_path, caplog):
    (path := tmp_path / "file").touch()
    path.chmod(0o755)
    disks.keep_private(path)
    assert f"other users from reading the files in {tmp_path}" in caplog.text


def test_room_is_held_by_writing_where_the_system_cannot_allot_it(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "posix_fallocate", raising=False)
    sizes = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: sizes.append(os.fstat(descriptor).st_size))
    with disks.reserved(tmp_path, 2_500_000):
        assert sizes == [2_500_000]
    assert not list(tmp_path.iterdir())
