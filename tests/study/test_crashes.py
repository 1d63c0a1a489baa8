"""Small forms of the kill runs in benchmarks/study.py."""

import importlib
from pathlib import Path

import pytest


@pytest.fixture
def crashes(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("crashes")


def test_a_study_survives_kills_and_dropped_replies(crashes, tmp_path):
    counts = crashes.crash_study(tmp_path, size=40, kills=2)
    assert counts["kills of the collector"] > 0
    assert counts["acknowledged but lost"] == counts["drawn twice"] == 0
    assert (counts["reports stored"], counts["in the result"]) == (80, 40)


def test_no_result_outlives_a_kill_without_its_spend(crashes, tmp_path):
    counts = crashes.crash_ledger(tmp_path / "budget.db", kills=4)
    assert counts["results without a spend"] == 0
    assert counts["spends without a result"] <= 4
