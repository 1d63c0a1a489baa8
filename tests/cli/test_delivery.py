"""No command charges for a result that it does not deliver."""

import base64
import errno
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import hushgraph as hg
from hushgraph.cli import summary
from hushgraph.system import writing

ROSTER, GROUPS = ["ties.csv", "--nodes", "staff.csv"], ["ties.csv", "--groups", "staff.csv"]
PAY = ["--epsilon", "1", "--ledger", "budget.db"]
WRITERS = {
    "a.cuts": ["release", *ROSTER, "--out"],
    "a.html": ["report", *GROUPS, "--out"],
    "a.csv": ["count", "degrees", *ROSTER, "--out"],
    "b.csv": ["summary", *ROSTER, "--out"],
    "a.png": ["table", *GROUPS, "--plot"],
}
STARTS = {"a.cuts": b"PK", "a.html": b"<!", "a.csv": b"node", "b.csv": b"deg", "a.png": b"\x89PNG"}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and devices")


@pytest.fixture(autouse=True)
def spends(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("temp", "home"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")
    cli("example", ".", "--size", 100)
    ledger = hg.Ledger.create("budget.db", epsilon=9, delta=1e-3)
    return lambda: len(ledger.statement().spends)


def no_room(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def fail_writes(monkeypatch, *, but=None):
    flush = writing.flush_to_disk
    monkeypatch.setattr(
        writing,
        "flush_to_disk",
        lambda file: flush(file) if Path(file.name).parent.name == but else no_room(),
    )


def saved_in(message):
    return Path(re.search(r"saved in (\S+)\. ", message)[1])


def run(*arguments, before="", **streams):
    code = f"import os, resource\n{before}\nfrom hushgraph.__main__ import run\nrun()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([sys.executable, "-c", code, *arguments], text=True, **streams)


@pytest.mark.parametrize("name", WRITERS)
def test_a_full_disk_is_found_before_the_charge(cli, spends, monkeypatch, name):
    monkeypatch.setattr(os, "posix_fallocate", no_room, raising=False)
    outcome = cli(*WRITERS[name], name, *PAY)
    assert (outcome.code, outcome.out, spends()) == (2, "", 0)
    assert "No space left on device. Nothing was spent" in outcome.err


@pytest.mark.parametrize(
    "command",
    [
        *([*command, name] for name, command in WRITERS.items()),
        *(
            ["release", *ROSTER, "--out", "a.cuts", "--delta", 1e-6, "--method", *method]
            for method in (["hashed-laplace", "--max-weight", 3], ["gaussian"], ["jl-expander"])
        ),
    ],
    ids=str,
)
def test_the_room_that_is_held_covers_the_file(cli, monkeypatch, command):
    cli("example", "large", "--size", 1500)
    command = [f"large/{part}" if part in ("ties.csv", "staff.csv") else part for part in command]
    held, before = [], set(Path().iterdir())
    monkeypatch.setattr(os, "posix_fallocate", lambda *given: held.append(given[2]), raising=False)
    assert cli(*command, *PAY).code == 0
    (made,) = set(Path().iterdir()) - before
    assert made.stat().st_size <= held[0] <= 3 * made.stat().st_size + 2**19


@pytest.mark.parametrize("name", WRITERS)
def test_a_disk_that_fills_later_sends_the_file_elsewhere(cli, spends, monkeypatch, name):
    fail_writes(monkeypatch, but="temp")
    outcome = cli(*WRITERS[name], name, *PAY)
    assert (outcome.code, spends()) == (2, 1)
    assert "ε=1, δ=0 was spent from" in outcome.err
    assert saved_in(outcome.err).read_bytes().startswith(STARTS[name])
    assert not [*Path().glob(".hushgraph*"), *Path().glob(name)]


def test_with_no_disk_at_all_the_result_is_printed(cli, monkeypatch):
    fail_writes(monkeypatch)
    assert len(cli(*WRITERS["a.csv"], "a.csv", *PAY).json["values"]) == 100
    outcome = cli(*WRITERS["a.cuts"], "a.cuts", *PAY)
    assert "in base64" in outcome.err
    Path("a.cuts").write_bytes(base64.b64decode(outcome.out))
    assert hg.load_release("a.cuts").size == 100


def test_a_file_that_appears_meanwhile_is_kept_and_so_is_the_result(cli, monkeypatch):
    monkeypatch.setattr(hg.Ledger, "spend", lambda *_: Path("a.cuts").write_text("theirs"))
    outcome = cli(*WRITERS["a.cuts"], "a.cuts", *PAY, "--json")
    assert Path("a.cuts").read_text() == "theirs"
    assert hg.load_release(outcome.json["file"]).size == 100


@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_a_run_that_stops_after_the_charge_says_what_was_spent(cli, monkeypatch, error):
    def stop(*_):
        raise error

    monkeypatch.setattr("hushgraph.mechanisms.cuts.tables.summed", stop)
    outcome = cli("table", *GROUPS, *PAY)
    assert outcome.code
    assert re.search("ε=1, δ=0 was spent from .* did not finish", outcome.err)


def test_a_csv_file_written_in_parts_has_one_header(cli, monkeypatch):
    monkeypatch.setattr(summary, "_ROWS_AT_ONCE", 7)
    result = cli(*WRITERS["a.csv"], "a.csv", *PAY, "--json").json
    rows = [f"{a},{b}" for a, b in zip(result["labels"], result["values"], strict=True)]
    assert Path("a.csv").read_text().splitlines() == ["node,degree", *rows]


def test_rows_that_would_not_fit_in_memory_are_refused_unless_they_go_to_a_file(
    cli, spends, monkeypatch
):
    Path("many.mtx").write_text(
        "%%MatrixMarket matrix coordinate pattern symmetric\n200000 200000 1\n2 1\n"
    )
    monkeypatch.setattr("hushgraph.system.memory.free_memory", lambda: (100 << 20, ""))
    command = ["count", "degrees", "many.mtx", "--nodes", "public", *PAY]
    assert "of memory" in cli(*command).err
    assert spends() == 0
    assert cli(*command, "--out", "a.csv").code == 0


@on_linux
@pytest.mark.parametrize("kind", ["closed", "unread", "full"])
def test_a_useless_standard_output_is_found_before_the_charge(spends, kind):
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full" if kind == "full" else writer, "w") as stream:
        before = "import sys; sys.stdout = None" if kind == "closed" else ""
        outcome = run("count", "edges", *ROSTER, *PAY, before=before, stdout=stream)
    assert (outcome.returncode, spends()) == (2, 0)
    assert outcome.stderr.endswith("Nothing was spent.\n")


@on_linux
def test_a_pipe_that_closes_after_the_charge_loses_neither_plot_nor_numbers(spends):
    before = """
import hushgraph as hg
reader, writer = os.pipe()
os.dup2(writer, 1)
spend = hg.Ledger.spend
hg.Ledger.spend = lambda *given: (spend(*given), os.close(reader))
"""
    outcome = run(*WRITERS["a.png"], "a.png", *PAY, "--json", before=before)
    assert (outcome.returncode, spends(), outcome.stderr.count("\n")) == (2, 1, 1)
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(saved_in(outcome.stderr).read_text())["cells"]


@pytest.mark.parametrize(
    "command",
    [
        ["count", "edges", *ROSTER],
        [*WRITERS["a.html"], "a.html", "--overwrite"],
        ["study", "create", "{}", "--nodes", "staff.csv"],
    ],
)
def test_a_result_that_no_ledger_tracked_says_so_once(cli, command):
    for folder, pay, notes in (("one", PAY[:2], 1), ("two", PAY, 0)):
        outcome = cli(*(part.format(folder) for part in command), *pay, "--json")
        assert (outcome.json["epsilon"], outcome.err.count("no ledger tracked")) == (1, notes)
