"""The summary and the table of one round, counts scaled to the roster, and their rehearsal.

An honest estimate fails each bound on error or coverage here less than once in 1,000.
"""

import json
from fractions import Fraction

import numpy as np
import pytest
from studies import protocol_of, roster_of, run_protocol

import hushgraph as hg
from hushgraph.mechanisms.local.protocol import Contacts
from hushgraph.mechanisms.summary.client import Nominations
from hushgraph.mechanisms.summary.one_round import Grouping
from hushgraph.mechanisms.triangles.client import EARLIER_END_SHARE
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.roster import Roster
from hushgraph.study.form import Form
from hushgraph.study.operating import draw_up_terms
from hushgraph.study.outcome import Outcome
from hushgraph.study.planning import Behaviour, least_errors, rehearse
from hushgraph.study.protocols import PROTOCOLS, protocol_for

NO_TIES = np.zeros(0, int), np.zeros(0, int)


def groups_of(size, count):
    return Grouping(tuple("abcdef"[:count]), np.arange(size) % max(count, 1))


def terms_of(size, epsilon, statistic, rounds=1, groups=0):
    return draw_up_terms(roster_of(range(size)), epsilon, statistic, rounds, groups=groups)


def outcome_of(names, present, epsilon=10**7, statistic="summary", groups=3):
    size = len(names)
    terms, grouping = terms_of(size, epsilon, statistic, 1, groups), groups_of(size, groups)
    wire, source = protocol_for(terms, grouping), hg.InsecureSeed(0).next_stream()
    reports = run_protocol(wire, names, source, present)
    return Outcome.of(terms, reports, Roster(range(size)), grouping)


@pytest.mark.parametrize("statistic", ["summary", "table"])
def test_without_noise_the_table_is_who_names_whom(statistic):
    names = np.random.default_rng(0).random((30, 30)) < 0.3
    np.fill_diagonal(names, False)
    present = np.arange(30) >= 6
    outcome = outcome_of(names, present, statistic=statistic)
    truth = (names * present[:, None]).reshape(10, 3, 10, 3).sum(axis=(0, 2))
    assert truth[0, 1] != truth[1, 0]
    assert outcome.result.table.values.tolist() == truth.tolist()
    assert outcome.result.table["b", "a"].value == truth[1, 0]
    assert outcome.result.figures["edges"].value == truth.sum() / 2
    assert outcome.scaled.table.values == pytest.approx(truth * 10 / 8)


@pytest.mark.parametrize("answered", [1, 3, 4])
@pytest.mark.parametrize("epsilon", [1e-6, 1, 1e12])
@pytest.mark.parametrize(("statistic", "groups"), [("summary", 0), ("summary", 3), ("stars", 0)])
def test_a_few_answers_give_a_result_and_a_page(answered, epsilon, statistic, groups):
    outcome = outcome_of(1 - np.eye(9), np.arange(9) < answered, epsilon, statistic, groups)
    json.dumps(outcome.to_dict(), allow_nan=False)
    assert "Scaled to all 9" in outcome.html()
    if groups:
        assert "Too few answered" in outcome.scaled.table.note


def test_any_briefing_lets_a_tie_move_one_count_by_one(monkeypatch):
    monkeypatch.setattr(DiscreteLaplace, "sample", lambda _, n, __: np.zeros(n, np.int64))
    wire, generator = (
        protocol_of(20, statistic="table", rounds=1, groups=7),
        np.random.default_rng(0),
    )
    for _ in range(50):
        briefing, tied = generator.bytes(20), generator.random(20) < 0.5
        other = tied ^ (np.arange(20) == generator.integers(1, 20))
        first, second = (
            np.frombuffer(wire.randomize(1, 0, own, briefing, None), "<i8") for own in (tied, other)
        )
        assert np.abs(first - second).sum() == 1


def test_a_block_of_nodes_counts_as_each_device_does():
    graph, part = hg.lookalike(30, 6, 0.3), Nominations(30, Fraction(10**6), 4)
    job = Job(hg.InsecureSeed(0).next_stream(), None)
    numbers = np.arange(30) % 4
    found = part.randomize(Contacts(graph, np.arange(30), range(30)), numbers, job)["named"]
    ties = np.zeros((30, 30))
    ties[graph.low, graph.high] = ties[graph.high, graph.low] = 1
    assert found.tolist() == (ties @ np.eye(4)[numbers]).tolist()


def test_both_summaries_split_epsilon_between_the_ends_in_one_way():
    def ends(rounds):
        parts = [
            x
            for round in protocol_of(50, statistic="summary", rounds=rounds).protocol.rounds
            for x in round
        ]
        earlier = 1 / parts[-1].noise.scale
        unspent = EARLIER_END_SHARE * Fraction(7, 10) * (rounds - 1)
        return earlier, sum(part.epsilon for part in parts) - earlier - unspent

    assert ends(1) == (Fraction(15, 100), Fraction(85, 100))
    assert ends(2)[0] + ends(1)[1] <= 1
    assert ends(1)[0] + ends(2)[1] <= 1


@pytest.mark.statistical
@pytest.mark.parametrize(
    ("statistic", "rounds", "groups"),
    [
        ("summary", 1, 3),
        ("table", 1, 3),
        ("triangles", 2, 0),
        ("four_cycles", 1, 0),
        ("four_cycles", 2, 0),
    ],
)
def test_the_least_error_is_that_of_a_study_without_ties(statistic, rounds, groups):
    terms, grouping = terms_of(12, 2, statistic, rounds, groups), groups_of(12, groups)
    stated = least_errors(terms, Form(groups=list("abc" * 4)))
    rows = rehearse(terms, NO_TIES, grouping, Behaviour(), 120, 0)
    found = {row["figure"].replace("table, across", "a cell of the table"): row for row in rows}
    for name, error in stated.items():
        assert found[name]["rmse"] == pytest.approx(error, rel=0.35), name
        assert abs(found[name]["bias"]) < 4 * error / 120**0.5, name


def test_every_count_has_a_least_error():
    for statistic, rounds in PROTOCOLS.keys() - {("core_numbers", 2), ("densest_subgraph", 4)}:
        terms = terms_of(20, 1, statistic, rounds, groups=int(statistic == "table"))
        assert min(least_errors(terms, Form(groups=["a"] * 20)).values()) > 1


@pytest.mark.statistical
@pytest.mark.parametrize(
    ("statistic", "rounds", "groups", "epsilon"),
    [("summary", 1, 2, 3), ("summary", 1, 0, 1000), ("summary", 2, 0, 20), ("triangles", 1, 0, 5)],
)
def test_intervals_cover_with_absentees_and_one_sided_lists(statistic, rounds, groups, epsilon):
    graph, behaviour = hg.lookalike(50, 14, 0.3), Behaviour(0.4, 0.05 * (rounds - 1), 0.3)
    terms, trials = terms_of(50, epsilon, statistic, rounds, groups), 40
    rows = rehearse(terms, (graph.low, graph.high), groups_of(50, groups), behaviour, trials, 0)
    assert {row["about"] for row in rows} == {"those who answered", "the roster"}
    for row in rows:
        assert row["coverage"] >= 0.75, row
        if row["figure"] != "transitivity":
            assert abs(row["bias"]) <= 4 * row["rmse"] / trials**0.5 + 1e-6, row


@pytest.mark.statistical
def test_scaled_triangles_allow_for_an_absent_person_whom_all_name():
    generator, covered = np.random.default_rng(0), np.zeros(2)
    names = (generator.random((80, 80)) < 0.05).astype(int)
    names[:, 0] = names[0] = 1
    np.fill_diagonal(names, 0)
    closed, degrees = ((names @ names) * names).sum(), names.sum(axis=1)
    for _ in range(30):
        order = generator.permutation(80)
        present = (generator.random(80) < 0.6) & (order > 0)
        outcome = outcome_of(names[np.ix_(order, order)], present, groups=0)
        found = outcome.scaled.figures["triangles"], outcome.result.figures["transitivity"]
        reached = [figure.interval()[1] for figure in found]
        covered += np.greater(reached, [closed / 6, closed / (degrees @ (degrees - 1))])
    assert covered.min() >= 22
