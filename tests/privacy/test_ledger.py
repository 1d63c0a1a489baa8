import re
import sqlite3
import subprocess
import sys
from fractions import Fraction

import pytest
from graphs import clique

import hushgraph as hg
from hushgraph.privacy.guarantee import Cost, exact_epsilon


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


@pytest.mark.parametrize("total", [1, 0.1, 0.3, 2.5, 7, 1e-3])
def test_equal_shares_fit_and_none_is_more_than_was_asked_for(total):
    for count in range(1, 400):
        share = exact_epsilon(total / count)
        assert share * count <= Fraction(str(total))
        assert total / count * (1 - 1e-15) <= share <= Fraction(str(total / count))


def test_the_last_of_eleven_shares_is_granted_and_nothing_after_it(path):
    ledger = hg.Ledger.create(path, epsilon=1, delta=1e-6)
    for _ in range(11):
        hg.release_cuts(
            clique(4), epsilon=1 / 11, delta=1e-6 / 11, method="gaussian", ledger=ledger
        )
    assert ledger.statement().remaining.epsilon == 0
    assert 0 <= ledger.statement().remaining.delta < 1e-20
    with pytest.raises(hg.BudgetError):
        ledger.spend("edges", 1e-6)


def test_a_narrow_refusal_shows_the_gap_and_an_amount_that_fits(path):
    ledger = hg.Ledger.create(path, epsilon=1)
    for _ in range(10):
        ledger.spend("edges", Fraction("0.09090909090909091"))
    with pytest.raises(hg.BudgetError, match=r"ε=9.09e-18 too much") as no:
        ledger.spend("edges", 1 / 11)
    ledger.spend("edges", float(re.search(r"has ε=([\d.]+),", str(no.value))[1]))
    assert 0 <= ledger.statement().remaining.epsilon < 1e-14


def test_a_purchase_is_charged_once_and_a_refused_one_leaves_no_receipt(path):
    ledger, cost = hg.Ledger.create(path, epsilon=1), Cost(Fraction(1), Fraction(0))
    for _ in range(2):
        ledger.spend_once("first", "study", cost)
        with pytest.raises(hg.BudgetError):
            ledger.spend_once("second", "study", cost)
    assert (ledger.has_paid("first"), ledger.has_paid("second")) == (True, False)
    assert ledger.statement().spent == cost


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
    ("change", "message"), [("PRAGMA user_version = 3", "newer"), ("DELETE FROM budget", "damaged")]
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
