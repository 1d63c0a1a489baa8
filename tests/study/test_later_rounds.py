"""4-cycles in two rounds, core numbers and the densest subgraph, when people miss a round.

An honest estimate fails each bound on bias or coverage here less than once in 1,000.
"""

import itertools
import json

import numpy as np
import pytest
from graphs import from_matrix, random_matrix
from studies import protocol_of, result_of, roster_of, run_protocol, running

import hushgraph as hg
from hushgraph.mechanisms.cycles.statistics import exact_four_cycles
from hushgraph.mechanisms.summary.one_round import Grouping
from hushgraph.privacy.smooth import SmoothNoise
from hushgraph.roster import Roster
from hushgraph.study.form import Form
from hushgraph.study.operating import create_study, draw_up_terms, study_result
from hushgraph.study.planning import Behaviour, rehearse

VAST = 10**7


@pytest.fixture
def source():
    return hg.InsecureSeed(0).next_stream()


def clique_and_tail(size, clique):
    matrix = np.eye(size, k=1, dtype=int) + np.eye(size, k=-1, dtype=int)
    matrix[:clique, :clique] = 1 - np.eye(clique)
    return matrix


def labels_at(size, positions):
    return sorted(np.argsort(Roster(range(size)).positions)[positions].tolist())


@pytest.mark.parametrize(
    ("size", "absent", "leaving"), [(4, 0, 0), (9, 0.8, 0), (40, 0, 1), (70, 0.3, 0.3)]
)
def test_without_noise_the_cycles_are_those_among_round_1(source, size, absent, leaving):
    matrix, draws = random_matrix(size, 0.5), np.random.default_rng(1).random((2, size))
    present = draws[0] >= absent
    wire = protocol_of(size, VAST, statistic="four_cycles")
    reports = run_protocol(wire, matrix, source, present, present & (draws[1] >= leaving))
    truth = exact_four_cycles(from_matrix(matrix[present][:, present]))
    assert result_of(wire, reports).value == pytest.approx(truth, abs=0.01)


@pytest.mark.statistical
@pytest.mark.parametrize(("epsilon", "leave"), [(2, 0.3), (6, 0.1)])
def test_the_cycles_of_leavers_add_no_bias_and_the_interval_allows_for_them(epsilon, leave):
    graph, trials = hg.lookalike(30, 10, 0.3), 40
    terms = draw_up_terms(roster_of(range(30)), epsilon, "four_cycles", 2)
    ties, behaviour = (graph.low, graph.high), Behaviour(0.2, leave)
    for row in rehearse(terms, ties, Grouping.unknown(30, 0), behaviour, trials, 0):
        assert row["coverage"] >= 0.75, row
        assert abs(row["bias"]) <= 4 * row["rmse"] / trials**0.5, row


@pytest.mark.statistical
@pytest.mark.parametrize("statistic", ["triangles", "four_cycles"])
def test_the_scaled_interval_allows_for_sampling_when_everyone_leaves(statistic):
    graph, terms = hg.lookalike(40, 12, 0.3), draw_up_terms(roster_of(range(40)), 50, statistic, 2)
    rows = rehearse(
        terms, (graph.low, graph.high), Grouping.unknown(40, 0), Behaviour(0.3, 1), 40, 0
    )
    assert rows[-1]["about"] == "the roster"
    assert rows[-1]["coverage"] >= 0.75


def test_a_clique_keeps_its_core_numbers_when_many_others_are_absent(source):
    wire, present = protocol_of(40, VAST, statistic="core_numbers"), np.arange(40) < 15
    result = result_of(wire, run_protocol(wire, clique_and_tail(40, 8), source, present, present))
    assert [result[label] for label in labels_at(40, slice(8))] == [7] * 8


def test_a_link_is_refused_for_a_study_of_several_visits(tmp_path):
    form = Form(url="https://survey.example/")
    with pytest.raises(hg.InputError, match="takes 2, so leave out --url"):
        create_study(tmp_path, Roster(range(9)), epsilon=1, statistic="cores", form=form)


def test_whatever_is_marked_a_tie_meets_the_conditions_of_the_smooth_noise(monkeypatch):
    seen, generator = [], np.random.default_rng(0)
    monkeypatch.setattr(
        SmoothNoise, "release", lambda _, f, bound, __: seen.append((f, bound)) or f
    )
    wire, moved = protocol_of(20, statistic="four_cycles"), 0
    for _ in range(60):
        position, other = generator.choice(20, 2, replace=False)
        told, tied = generator.bytes(wire.broadcast_size(2, position)), generator.random(20) < 0.6
        for own in tied, tied ^ (np.arange(20) == other):
            wire.randomize(2, position, own, told, None)
        (value, bound), (other_value, other_bound) = seen[-2:]
        assert abs(value - other_value) <= min(bound, other_bound) + 1e-6
        assert abs(bound - other_bound) <= 1 + 1e-6
        assert other < position or (value, bound) == (other_value, other_bound)
        moved += value != other_value
    assert moved


@pytest.mark.parametrize(
    ("statistic", "rounds"), [("four_cycles", 2), ("core_numbers", 2), ("densest_subgraph", 4)]
)
def test_any_broadcast_gives_a_report_that_the_collector_takes(source, statistic, rounds):
    wire, generator = protocol_of(70, statistic=statistic, rounds=rounds), np.random.default_rng(0)
    for round, position in itertools.product(range(2, rounds + 1), (0, 1, 69)):
        length = wire.broadcast_size(round, position)
        for told in bytes(length), b"\xff" * length, generator.bytes(length):
            for tied in np.zeros(70, bool), np.ones(70, bool):
                report = wire.randomize(round, position, tied, told, source)
                wire.check(round, position, report)
                assert len(report) == wire.report_size(round, position)


def test_a_false_count_of_cycles_is_refused_or_flagged(source):
    wire = protocol_of(30, 8, statistic="four_cycles")
    first, second = run_protocol(wire, random_matrix(30, 0.2), source)
    for lie in (np.inf, 1), (np.nan, 1), (1e9, 1), (0, np.inf), (0, -1):
        with pytest.raises(hg.InputError, match="must lie between"):
            wire.check(2, 29, np.array(lie, "<f8").tobytes())
    second[29] = np.array([10_000, 0], "<f8").tobytes()
    wire.check(2, 29, second[29])
    assert "One report dominates" in result_of(wire, [first, second]).note


def test_core_numbers_leave_out_the_absent_and_give_leavers_no_value(source):
    wire, positions = protocol_of(40, VAST, statistic="core_numbers"), np.arange(40)
    present, stayed = positions != 0, positions > 1
    result = result_of(wire, run_protocol(wire, clique_and_tail(40, 8), source, present, stayed))
    assert list(result.nodes) == labels_at(40, stayed)
    assert [result[label] for label in labels_at(40, slice(2, 8))] == [6] * 6
    assert max(result[label] for label in labels_at(40, slice(8, None))) <= 2


@pytest.mark.parametrize("last_round", [0, 1, 2, 3])
def test_the_densest_set_has_only_those_who_reported_on_the_ranking(source, last_round):
    wire = protocol_of(40, VAST, statistic="densest_subgraph", rounds=4)
    answering = [(np.arange(40) != 5) | (round <= last_round) for round in range(1, 5)]
    result = result_of(wire, run_protocol(wire, clique_and_tail(40, 8), source, *answering))
    members = [at for at in range(8) if at != 5 or last_round == 3]
    assert list(result.nodes) == labels_at(40, members)
    assert result.density.value == pytest.approx((len(members) - 1) / 2)
    assert (result.density.std_error > 0.1) == (last_round == 3)


def test_a_round_that_nobody_answered_is_named(source):
    wire, nobody = protocol_of(9, statistic="core_numbers"), np.zeros(9, dtype=bool)
    with pytest.raises(hg.InputError, match="Nobody answered round 2"):
        result_of(wire, run_protocol(wire, random_matrix(9, 0.5), source, None, nobody))


def test_a_rehearsal_that_would_take_days_is_refused():
    terms = draw_up_terms(roster_of(range(2001)), 1, "four_cycles", 2)
    with pytest.raises(hg.InputError, match="up to 2,000 people"):
        rehearse(terms, (np.zeros(0, int),) * 2, Grouping.unknown(2001, 0), Behaviour(), 1, 0)


def test_a_study_that_cannot_keep_to_its_download_is_refused():
    with pytest.raises(hg.InputError, match="max_download must cover the 10,"):
        draw_up_terms(roster_of(range(12_700)), 1, "four_cycles", 2)
    with pytest.raises(hg.InputError, match="too few"):
        draw_up_terms(roster_of(range(3)), 1, "four_cycles", 2)


def test_devices_go_through_four_rounds_and_one_who_misses_a_round_is_told(tmp_path):
    options = {"statistic": "densest_subgraph", "max_epsilon": VAST}
    with running(tmp_path, range(5), epsilon=VAST, statistic="densest-subgraph", rounds=None) as s:
        late = s.participant(4, [], **options)
        people = [s.participant(node, range(4), **options) for node in range(4)]
        for _ in range(2):
            assert [person.sync() for person in [*people, late]] == [False] * 5
        assert [person.sync() for person in people] == [False] * 4
        s.close()
        assert late.sync()
        assert late.status.startswith("Round 3 closed without")
        assert [person.sync() for person in people] == [True] * 4
    outcome = study_result(tmp_path)
    assert (outcome.result.nodes, outcome.result.density.value) == (("0", "1", "2", "3"), 1.5)
    assert json.loads(json.dumps(outcome.to_dict()))["left"] == 1
