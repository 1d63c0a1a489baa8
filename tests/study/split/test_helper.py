"""Whole studies with helpers, over loopback."""

import importlib
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from studies import Scripted, running
from trios import KEYS, exact_figures, split_terms, survey

import hushgraph as hg
from hushgraph.privacy.guarantee import Cost
from hushgraph.roster import Roster
from hushgraph.study.form import Form
from hushgraph.study.operating import create_study, study_result, study_status
from hushgraph.study.split import helper, server
from hushgraph.study.split.channel import RunOver
from hushgraph.study.split.helper import Helper, init_helper
from hushgraph.study.split.inputs import Groups
from hushgraph.study.split.journal import Journal
from hushgraph.study.split.pins import Pins
from hushgraph.study.split.shares import Party, Stopped
from hushgraph.study.split.terms import read_terms

NAMED = survey(7, 4)
TEAMS = np.arange(7) % 3
HUGE = 10**9
PINNED = {"helpers": [str(key.public) for key in KEYS[1:]], "max_contacts": 4}


@contextmanager
def answered(folder, name="study", protect="tie", **options):
    keys = [str(init_helper(folder / each)) for each in "ab"]
    options = {"epsilon": HUGE, "rounds": 1, "pins": Pins.checked(keys, 5, protect)} | options
    with running(folder / name, range(7), **options) as study:
        for node, row in enumerate(NAMED):
            person = study.participant(
                node,
                np.flatnonzero(row).tolist(),
                max_epsilon=HUGE,
                statistic=options.get("statistic", "triangles"),
                helpers=keys[::-1],
                max_contacts=4,
            )
            assert person.sync()
        yield study


def both(folder, url, max_epsilon=HUGE):
    with ThreadPoolExecutor(2) as pool:
        started = [pool.submit(Helper(folder / name, url, max_epsilon).run) for name in "ab"]
    return [each.exception() or each.result() for each in started]


def test_all_three_get_the_summary_and_its_tables(tmp_path):
    form = Form.checked(Roster(range(7)), groups={str(at): "xyz"[TEAMS[at]] for at in range(7)})
    with answered(tmp_path, statistic="summary", form=form) as study:
        assert not study_status(study.folder)["finished"]
        with pytest.raises(ValueError, match="helper run"):
            study_result(study.folder)
        told = [each.to_dict() for each in both(tmp_path, study.url)]
        assert Helper(tmp_path / "a", study.url, 1).run().to_dict() == told[0]
    outcome, exact = study_result(study.folder), exact_figures(NAMED, TEAMS)
    assert told == [outcome.to_dict()] * 2
    found = {name: figure.value for name, figure in outcome.result.figures.items()}
    counts = {name: values[0] for name, values in exact.items() if "table" not in name}
    ratios = {
        "reciprocity": 2 * counts["mutual_ties"] / counts["nominations"],
        "transitivity": 3 * counts["triangles"] / counts["stars"],
    }
    assert found == pytest.approx(counts | ratios)
    assert outcome.result.table.values.ravel().tolist() == exact["nominations_table"]
    assert outcome.result.mutual_table.columns()["value"] == exact["mutual_table"]
    assert told[0]["model"] == "split"
    assert "collude" in str(outcome.result.privacy)
    assert "Mutual ties between groups" in outcome.html()
    assert study_status(study.folder)["finished"]


def test_a_helper_declines_before_it_spends(tmp_path):
    init_helper(tmp_path / "stranger")
    with answered(tmp_path, epsilon=2) as study:
        with pytest.raises(hg.BudgetError):
            Helper(tmp_path / "a", study.url, 1).run()
        with pytest.raises(ValueError, match="only each tie"):
            Helper(tmp_path / "a", study.url, 2, "person").run()
        with pytest.raises(ValueError, match="does not name this helper"):
            Helper(tmp_path / "stranger", study.url, 2).run()
        with pytest.raises(ValueError, match="no helper in"):
            Helper(tmp_path / "typo", study.url, 2)
        for path in ("helper/reports", "helper/status", f"helper/runs/{'00' * 96}"):
            assert study.request("0", path).status_code == 401
        assert study.request("0", "helper/result", b"").status_code == 401
        assert study.client.get(study.url).status_code == 404
        assert both(tmp_path, study.url, 2)[0].answered == 7
    with answered(tmp_path, "second", epsilon=1) as study, pytest.raises(hg.BudgetError):
        Helper(tmp_path / "a", study.url, 2.9).run()


@pytest.mark.parametrize("cut_off", [{0}, {1}, {0, 2}, {1, 2}])
def test_servers_that_are_cut_off_at_the_end_get_the_same_result(tmp_path, monkeypatch, cut_off):
    opening, waiting, opened = Party.open, set(cut_off), set()

    def failing(party, shares):
        values = opening(party, shares)
        if party.channel._step == 19:
            opened.add(int(values[0]))
            if party.channel.server in waiting:
                waiting.remove(party.channel.server)
                raise RunOver
        return values

    monkeypatch.setattr(Party, "open", failing)
    with answered(tmp_path, epsilon=0.001) as study:
        told = [each.result.value for each in both(tmp_path, study.url)]
    assert told == [study_result(study.folder).result.value] * 2
    assert not waiting
    assert len(opened) == 1


def test_a_result_that_no_helper_signed_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(Journal, "signed_copy", lambda *_: bytes(24 + 64))
    with answered(tmp_path) as study, pytest.raises(Stopped, match="has not signed"):
        Helper(tmp_path / "a", study.url, HUGE).run()


def test_a_stop_reaches_all_and_an_honest_run_can_follow(tmp_path, monkeypatch):
    with answered(tmp_path) as study:
        with monkeypatch.context() as patch:
            read_shares = server.read_shares

            def wrong(terms, reports, at, seeds):
                rows, readable = read_shares(terms, reports, at, seeds)
                return rows >> np.uint64(at == 0), readable

            patch.setattr(server, "read_shares", wrong)
            assert all(isinstance(each, Stopped) for each in both(tmp_path, study.url))
        assert both(tmp_path, study.url)[1].result.value == exact_figures(NAMED)["triangles"][0]


def test_a_collector_that_drops_a_report_gets_no_second_result(tmp_path):
    with answered(tmp_path) as study:
        both(tmp_path, study.url)
        with closing(sqlite3.connect(study.folder / "study.db", isolation_level=None)) as database:
            database.executescript(
                "DELETE FROM computations; DELETE FROM reports WHERE position = 0;"
                "UPDATE rounds SET received = 6"
            )
        assert all("have changed" in str(each) for each in both(tmp_path, study.url))


def test_a_study_without_helpers_or_answers_costs_nothing(tmp_path):
    pins = Pins.checked([str(init_helper(tmp_path / name)) for name in "ab"], 4, "tie")
    for name, given, cause in [("s", None, "no study with helpers"), ("t", pins, "Nobody")]:
        with running(tmp_path / name, range(7), rounds=1, pins=given) as study:
            study.close()
            with pytest.raises(ValueError, match=cause):
                Helper(tmp_path / "a", study.url, 1).run()
    with answered(tmp_path, epsilon=1) as study:
        assert both(tmp_path, study.url, 1)[0].answered == 7


@pytest.mark.parametrize("units", [("tie", "person"), ("person", "tie")])
def test_a_helpers_limit_holds_for_one_unit(tmp_path, units):
    init_helper(tmp_path)
    first, second = (Helper(tmp_path, "http://127.0.0.1:1", 9, unit)._journal for unit in units)
    terms = SimpleNamespace(id="a", epsilon=Fraction(1), cost=Cost(Fraction(1)))
    first.begin(terms, b"", b"")
    terms.id = "b"
    first.check_budget(terms)
    with pytest.raises(hg.InputError, match="one unit only"):
        second.check_budget(terms)


def test_no_result_is_kept_before_its_rows_are_verified(tmp_path):
    init_helper(tmp_path)
    journal = Helper(tmp_path, "http://127.0.0.1:1", 9)._journal
    terms = SimpleNamespace(id="a", epsilon=Fraction(1), cost=Cost(Fraction(1)))
    journal.begin(terms, b"", b"noise")
    forged, true = (np.array([3, valid, 7], "<u8").tobytes() for valid in (3, 2))
    with pytest.raises(ValueError, match="has verified"):
        journal.finish(terms, true)
    journal.settle(terms, bytes(8))
    with pytest.raises(ValueError, match="has verified"):
        journal.finish(terms, forged)
    assert journal.finish(terms, true) == true


def test_init_again_keeps_the_key(tmp_path):
    key = init_helper(tmp_path)
    (tmp_path / helper.KEY_FILE).unlink()
    assert (
        str(init_helper(tmp_path)) == (tmp_path / helper.KEY_FILE).read_text().strip() == str(key)
    )


def test_create_again_corrects_the_deadline_and_a_ledger_of_people_pays_once(tmp_path):
    ledger = hg.Ledger.create(tmp_path / "budget.db", epsilon=3, protect="person")
    options = {"epsilon": 1, "ledger": ledger, "pins": Pins.checked(*PINNED.values(), "person")}
    assert create_study(tmp_path / "s", Roster(range(7)), round_seconds=5, **options)
    assert not create_study(tmp_path / "s", Roster(range(7)), round_seconds=50, **options)
    with pytest.raises(hg.BudgetError):
        create_study(tmp_path / "t", Roster(range(7)), **options | {"pins": Pins(*PINNED.values())})
    assert len(ledger.statement().spends) == 1


def offering(tmp_path, neighbors=(), pinned=PINNED, **changes):
    """Sync a device with a scripted collector, and return that and any refusal."""
    collector = Scripted(range(7), "0")
    terms = split_terms(7, 4, epsilon="1").to_dict() | changes
    collector.terms = {name: value for name, value in terms.items() if value is not None}
    with collector.serving() as url:
        try:
            options = {"node": 0, "neighbors": neighbors, "url": url, "state": tmp_path}
            hg.Participant("hg" + "0" * 40, **options, **pinned).sync()
        except ValueError as error:
            return collector, str(error)
    return collector, None


SERVERS = [str(key.public) for key in KEYS]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"pinned": {}}, "knows none"),
        ({"servers": SERVERS[::-1]}, "not the two"),
        ({"servers": None, "max_contacts": None, "protect": None}, "has no helpers"),
        ({"max_contacts": 3}, "allows 3"),
        ({"statistic": "summary"}, "not set to accept"),
        ({"pinned": PINNED | {"protect": "person"}}, "only each tie"),
        ({"epsilon": "2"}, "too much"),
    ],
)
def test_a_device_refuses_another_study_before_it_sees_the_roster(tmp_path, changes, cause):
    collector, refusal = offering(tmp_path, **changes)
    assert cause in refusal
    assert [path for path, _, _ in collector.requests] == ["/v1/study"]


def test_a_longer_list_is_refused_before_any_request(tmp_path):
    collector, refusal = offering(tmp_path, range(1, 6))
    assert "Choose 4" in refusal
    assert not collector.requests


@pytest.mark.filterwarnings("ignore:Left out")
def test_strangers_change_no_request_and_leave_a_valid_row(tmp_path, monkeypatch):
    from hushgraph.study.split import reports

    rows, seal_row = [], reports.seal_row
    monkeypatch.setattr(reports, "seal_row", lambda *x: rows.append(x[2]) or seal_row(*x))
    seen = [
        [(path, headers, len(body)) for path, headers, body in collector.requests]
        for at, contacts in enumerate([[], [1, 2, 3, 4], [0, 1, "nobody", "else"]])
        for collector, _ in [offering(tmp_path / str(at), contacts, max_contacts=6)]
    ]
    assert seen[0] == seen[1] == seen[2]
    assert seen[0][-1][2] == 8 * (7 + 6) + 320
    assert {(int(row.sum()), int(row.max())) for row in rows} == {(6, 1)}


@pytest.mark.parametrize(
    "changes",
    [
        {"epsilon": "-1"},
        {"epsilon": "1/1000000", "max_contacts": 8192, "protect": "person", "statistic": "summary"},
        {"max_contacts": 1},
        {"max_contacts": True},
        {"size": 8193},
        {"rounds": 2},
        {"statistic": "degrees"},
        {"groups": 2},
        {"groups": 201, "statistic": "summary"},
        {"protect": "nobody"},
        {"servers": SERVERS[:2]},
        {"servers": [SERVERS[1], *SERVERS[1:]]},
        {"servers": [" " + SERVERS[0], *SERVERS[1:]]},
        {"other": 1},
    ],
)
def test_unsound_terms_are_refused(changes):
    given = json.loads(split_terms(7, 4).to_json())
    assert read_terms(given) == split_terms(7, 4)
    with pytest.raises(hg.InputError):
        read_terms(given | changes)


@pytest.mark.parametrize(
    "groups",
    [
        b"",
        b"[[],[]]",
        b'[["a","a"],[0,1,0]]',
        b'[["a","b"],[0,1]]',
        b'[["a","b"],[0,1,2]]',
        b'[["a","b"],[0,1,[0,1]]]',
        b'[["a","b"],[0,1,-1]]',
        b'[["a","b","c"],[0,1,2]]',
    ],
)
def test_unsound_groups_are_refused(groups):
    terms = split_terms(3, 2, statistic="summary", groups=2)
    assert Groups.decode(b'[["a","b"],[0,1,1]]', terms).numbers == [0, 1, 1]
    with pytest.raises(hg.InputError):
        Groups.decode(groups, terms)


def test_a_study_with_helpers_survives_kills(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "benchmarks")
    counts = importlib.import_module("helpers").crash_split_study(tmp_path, kills=2)
    assert counts["kills"] > 0
    assert counts["with another result"] == counts["reports lost"] == 0
