import sqlite3
import subprocess
import sys
from fractions import Fraction

import pytest
from graphs import clique

import hushgraph as hg


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a budget?#%.db"


def test_three_tenths_fit_exactly_and_a_fourth_is_refused_with_what_is_left(path):
    ledger = hg.Ledger.create(path, epsilon=0.3)
    for _ in range(3):
        ledger.spend("edges", 0.1)
    with pytest.raises(hg.BudgetError, match="has ε=0, δ=0 left"):
        hg.Ledger(path).spend("edges", 1e-6)
    assert [spend.cost.epsilon for spend in ledger.statement().spends] == [Fraction(1, 10)] * 3


def test_delta_has_its_own_limit(path):
    ledger = hg.Ledger.create(path, epsilon=9, delta=1e-6)
    ledger.spend("release", 1, 1e-6)
    with pytest.raises(hg.BudgetError):
        ledger.spend("release", 1, 1e-12)


def test_a_mistyped_or_deleted_path_never_becomes_a_budget(path):
    with pytest.raises(hg.InputError, match="no ledger at"):
        hg.Ledger(path)
    ledger = hg.Ledger.create(path, epsilon=1)
    path.unlink()
    with pytest.raises(hg.InputError, match="Can't use"):
        ledger.spend("edges", 0.1)
    assert not list(path.parent.iterdir())


def test_a_budget_is_never_reset(path):
    hg.Ledger.create(path, epsilon=1).spend("edges", 1)
    with pytest.raises(hg.InputError, match="never reset"):
        hg.Ledger.create(path, epsilon=5)
    assert hg.Ledger(path).statement().remaining.epsilon == 0


@pytest.mark.parametrize("content", [b"", b"source,target\n" * 50])
def test_another_file_is_refused_and_left_alone(path, content):
    path.write_bytes(content)
    with pytest.raises(hg.InputError, match="ledger"):
        hg.Ledger(path)
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("change", "message"), [("PRAGMA user_version = 2", "newer"), ("DELETE FROM budget", "damaged")]
)
def test_a_newer_or_damaged_ledger_is_refused(path, change, message):
    hg.Ledger.create(path, epsilon=1)
    database = sqlite3.connect(path, isolation_level=None)
    database.execute(change)
    database.close()
    with pytest.raises(hg.InputError, match=message):
        hg.Ledger(path)


def test_a_count_is_charged_and_bad_input_is_not(path):
    ledger = hg.Ledger.create(path, epsilon=1)
    with pytest.raises(hg.InputError, match="rounds"):
        hg.triangles(clique(5), epsilon=0.5, model="local", rounds=3, ledger=ledger)
    hg.triangles(clique(5), epsilon=0.25, ledger=ledger)
    assert ledger.statement().remaining.epsilon == Fraction(3, 4)


def start(code, path):
    prelude = "import sys, hushgraph as hg\nledger = hg.Ledger(sys.argv[1])\n"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-uc", prelude + code, path], **pipes)


def test_eight_racing_processes_spend_exactly_the_budget(path):
    hg.Ledger.create(path, epsilon=0.3)
    code = """
print("ready"); sys.stdin.read()
try:
    ledger.spend("edges", 0.1); print("spent")
except hg.BudgetError:
    print("refused")
"""
    racers = [start(code, path) for _ in range(8)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.close()
    outcomes = sorted(racer.stdout.read().strip() for racer in racers)
    assert outcomes == ["refused"] * 5 + ["spent"] * 3
    assert [racer.wait() for racer in racers] == [0] * 8
