"""Surveys in which one person names another who does not name them, and people who lie or leave.

An honest 95% interval fails each bound on coverage here less than once in 1,000.
"""

import struct
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from graphs import from_matrix, job_of, plain_triangles, random_matrix
from studies import protocol_of, result_of, run_protocol

import hushgraph as hg
from hushgraph.mechanisms.local.simulation import simulated
from hushgraph.mechanisms.triangles.client import TwoRoundParameters
from hushgraph.mechanisms.triangles.server import default_rounds, two_round_triangles


def shuffled(names, seed):
    order = np.random.default_rng(seed).permutation(len(names))
    return names[np.ix_(order, order)]


def naming_hubs(size, hubs, groups=1):
    names = np.zeros((size, size), bool)
    for person in range(hubs * groups, size):
        names[person, person % groups * hubs :][:hubs] = True
    return names


@pytest.mark.statistical
@pytest.mark.parametrize(("hubs", "groups", "epsilon"), [(20, 1, 1), (10, 10, 1), (20, 1, 6)])
def test_intervals_cover_where_hubs_name_nobody(hubs, groups, epsilon):
    earlier = np.tril(shuffled(naming_hubs(2000, hubs, groups), 0))
    graph, seed = from_matrix(earlier), hg.InsecureSeed(0)
    protocol = two_round_triangles(TwoRoundParameters(2000, Fraction(epsilon)))
    plan = simulated(replace(protocol, needs_hash_order=False))
    found = [plan.run(graph, job_of(seed.next_stream())) for _ in range(100)]
    runs = np.array([(run.value, run.std_error**2) for run in found])
    assert np.sum(runs[:, 0] ** 2 < 1.96**2 * runs[:, 1]) >= 87
    assert np.median(runs[:, 1]) < 4 * np.mean(runs[:, 0] ** 2)


@pytest.mark.statistical
@pytest.mark.parametrize("rounds", [1, 2])
@pytest.mark.parametrize("hubs", [0, 5])
def test_a_summary_covers_the_mean_over_all_spellings(hubs, rounds):
    names = np.random.default_rng(0).random((60, 60)) < 0.12
    names |= naming_hubs(60, hubs)
    np.fill_diagonal(names, False)
    names = names.astype(float)
    closed, degrees = ((names @ names) * names).sum(), names.sum(axis=1)
    protocol, seed = protocol_of(60, 1000, statistic="summary", rounds=rounds), hg.InsecureSeed(0)
    covered = 0
    for order in range(40):
        reports = run_protocol(protocol, shuffled(names, order), seed.next_stream())
        low, high = result_of(protocol, reports).to_dict()["transitivity"]["interval"]
        covered += low <= closed / (degrees @ (degrees - 1)) <= high
    assert covered >= 33


@pytest.mark.statistical
def test_a_summary_covers_the_nominations_when_some_leave():
    names = naming_hubs(60, 5) | (np.random.default_rng(0).random((60, 60)) < 0.03)
    np.fill_diagonal(names, False)
    degrees, seed = names.sum(axis=1), hg.InsecureSeed(0)
    truths, covered = (degrees.sum() / 2, degrees @ (degrees - 1) / 2), np.zeros(2)
    protocol = protocol_of(60, 8, statistic="summary")
    for order in range(40):
        stayed = np.random.default_rng([order, 1]).random(60) > 0.15
        reports = run_protocol(protocol, shuffled(names, order), seed.next_stream(), None, stayed)
        summary = result_of(protocol, reports)
        lows, highs = zip(summary.edges.interval(), summary.stars.interval(), strict=True)
        covered += np.less_equal(lows, truths) & np.less_equal(truths, highs)
    assert covered.min() >= 33


@pytest.mark.statistical
@pytest.mark.parametrize(("hubs", "epsilon"), [(1, 1000), (1, 8), (5, 1)])
def test_a_summary_covers_a_few_silent_hubs_whether_they_stay_or_leave(hubs, epsilon):
    size, seed = 120, hg.InsecureSeed(0)
    names = (naming_hubs(size, hubs) | (random_matrix(size, 0.1) > 0)).astype(float)
    names[:hubs] = 0
    closed, degrees = ((names @ names) * names).sum(), names.sum(axis=1)
    paths = degrees @ (degrees - 1)
    truths, covered = (degrees.sum() / 2, paths / 2, closed / 6, closed / paths), np.zeros((2, 4))
    protocol = protocol_of(size, epsilon, statistic="summary")
    for order in range(40):
        listed = shuffled(names, order)
        first, second = run_protocol(protocol, listed, seed.next_stream())
        without_hubs = {at: report for at, report in second.items() if listed[at].any()}
        for row, last in zip(covered, (second, without_hubs), strict=True):
            figures = result_of(protocol, [first, last]).estimates().values()
            lows, highs = np.transpose([figure.interval() for figure in figures])
            row += (lows <= truths) & (truths <= highs)
    assert covered.min() >= 32


@pytest.mark.parametrize(("size", "stayers"), [(3, 3), (3, 1), (30, 1), (30, 0)])
def test_a_summary_of_very_few_is_finite(size, stayers):
    protocol, source = protocol_of(size, 8, statistic="summary"), hg.InsecureSeed(0).next_stream()
    reports = run_protocol(protocol, naming_hubs(size, 1), source, None, np.arange(size) < stayers)
    figures = result_of(protocol, reports).estimates().values()
    assert np.isfinite([figure.interval() for figure in figures]).all()


@pytest.mark.parametrize("position", [15, 30, 58])
def test_hubs_who_name_everyone_back_add_no_error_by_leaving(position):
    ties = naming_hubs(60, 2) | naming_hubs(60, 2).T | (random_matrix(60, 0.1) > 0)
    protocol, source = protocol_of(60, 1000, statistic="summary"), hg.InsecureSeed(0).next_stream()
    ties = np.roll(ties, position, axis=(0, 1))
    reports = run_protocol(protocol, ties, source, None, ties.sum(axis=1) < 50)
    summary = result_of(protocol, reports)
    assert max(summary.triangles.std_error, summary.stars.std_error) < 1


def test_lists_that_agree_add_no_error_to_a_summary():
    protocol, source = protocol_of(60, 1000, statistic="summary"), hg.InsecureSeed(0).next_stream()
    summary = result_of(protocol, run_protocol(protocol, random_matrix(60, 0.3), source))
    assert summary.triangles.std_error < 1


@pytest.mark.parametrize("rounds", [1, 2])
def test_the_earlier_end_of_a_tie_sends_nothing_about_it(rounds):
    protocol, position = protocol_of(30, 1000, rounds=rounds), 12
    for round in range(1, rounds + 1):
        briefing = b"\xff" * protocol.broadcast_size(round, position)
        sent = {
            protocol.randomize(round, position, tied, briefing, hg.InsecureSeed(0).next_stream())
            for tied in (np.arange(30) < 9, (np.arange(30) < 9) | (np.arange(30) > position))
        }
        assert len(sent) == 1


def accepts(protocol, position, report):
    try:
        protocol.check(2, position, report)
    except hg.InputError:
        return False
    return True


def test_a_liar_is_bounded_and_flagged():
    protocol, source = protocol_of(100, 1), hg.InsecureSeed(0).next_stream()
    first, second = run_protocol(protocol, random_matrix(100, 0.1), source)
    assert result_of(protocol, [first, second]).note is None
    assert not accepts(protocol, 0, struct.pack("<dq", 2200, 0))
    assert not accepts(protocol, 99, struct.pack("<dq", 15_000, 0))
    second[99] = struct.pack("<dq", 14_000, 0)
    assert accepts(protocol, 99, second[99])
    assert "report dominates" in result_of(protocol, [first, second]).note
    second[98] = struct.pack("<dq", 13_000, 0)
    assert "report dominates" in result_of(protocol, [first, second]).note


def test_a_liar_who_leaves_is_flagged():
    protocol, source = protocol_of(400, 6), hg.InsecureSeed(0).next_stream()
    first, second = run_protocol(protocol, random_matrix(400, 0.015), source)
    del second[399]
    assert "dominates" not in (result_of(protocol, [first, second]).note or "")
    first[399] = b"\xff" * 49 + b"\x7f" + bytes(8)
    assert "dominates" in result_of(protocol, [first, second]).note


def test_lies_in_bits_and_in_a_degree_are_flagged():
    ties, source = random_matrix(100, 0.05), hg.InsecureSeed(0).next_stream()
    protocol = protocol_of(100, 4, rounds=1)
    (first,) = run_protocol(protocol, ties, source)
    assert result_of(protocol, [first]).note is None
    assert "dominates" in result_of(protocol, [first | {99: b"\xff" * 12 + b"\7"}]).note
    protocol = protocol_of(100, 4, statistic="summary")
    first, second = run_protocol(protocol, ties, source)
    assert result_of(protocol, [first, second]).stars.note is None
    second[5] = second[5][:16] + struct.pack("<q", 110)
    assert "dominates" in result_of(protocol, [first, second]).stars.note


@pytest.mark.parametrize("max_download", [10**7, 1500])
@pytest.mark.parametrize("epsilon", [0.1, 1, 8, 10**6])
def test_a_clique_passes_the_checks(epsilon, max_download):
    protocol = protocol_of(150, epsilon, statistic="summary", max_download=max_download)
    _, second = run_protocol(protocol, 1 - np.eye(150), hg.InsecureSeed(0).next_stream())
    assert len(second) == 150


def test_leavers_also_give_a_figure_for_leaving_by_chance():
    ties, stayed = random_matrix(600, 0.1), np.random.default_rng(1).random(600) > 0.15
    protocol = protocol_of(600, 0.7)
    reports = run_protocol(protocol, ties, hg.InsecureSeed(0).next_stream(), None, stayed)
    result = result_of(protocol, reports)
    value, error = map(float, result.note.replace(",", "").rstrip(".").split()[-3::2])
    assert abs(value - plain_triangles(ties)) < 3.3 * error < 2 * result.std_error


def test_a_study_takes_two_rounds_only_where_one_is_far_worse():
    rounds = [default_rounds(n, Fraction(1), in_a_study=True) for n in (100, 5000, 10_000, 10**5)]
    assert rounds == [1, 1, 2, 2]
