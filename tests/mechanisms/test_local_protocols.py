"""One definition of each local protocol serves a simulation and devices that exchange bytes."""

from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from graphs import from_matrix, job_of, to_matrix
from studies import protocol_of, run_protocol

import hushgraph as hg
from hushgraph.mechanisms.cores.server import local_cores, local_densest
from hushgraph.mechanisms.cycles.server import one_round_cycles, two_round_cycles
from hushgraph.mechanisms.cycles.statistics import exact_four_cycles
from hushgraph.mechanisms.degrees.server import (
    edges_by_both_ends,
    edges_by_later_end,
    local_degrees,
    local_distribution,
    local_stars,
)
from hushgraph.mechanisms.local.simulation import simulated
from hushgraph.mechanisms.summary.server import local_summary
from hushgraph.mechanisms.triangles.client import TwoRoundParameters
from hushgraph.mechanisms.triangles.server import one_round_triangles, two_round_triangles
from hushgraph.study.protocols import Wire

SIZE, VAST = 40, Fraction(10**7)
GRAPH = hg.lookalike(SIZE, 8, 0.4)
ORDER = np.argsort(GRAPH.roster.positions)
TIED = to_matrix(GRAPH)[np.ix_(ORDER, ORDER)] > 0
MAKERS = {
    "one round of triangles": one_round_triangles,
    "two rounds of triangles": lambda *given: two_round_triangles(TwoRoundParameters(*given)),
    "summary": lambda size, epsilon: local_summary(TwoRoundParameters(size, epsilon * 7 / 10)),
    "one round of cycles": one_round_cycles,
    "two rounds of cycles": two_round_cycles,
    "edges by the later end": edges_by_later_end,
    "edges by both ends": edges_by_both_ends,
    "stars": local_stars,
    "degrees": local_degrees,
    "distribution": local_distribution,
    "cores": local_cores,
    "levels": partial(local_cores, method="levels"),
    "densest": local_densest,
}


def figures(result):
    for name in ("density", "triangles"):
        result = getattr(result, name, result)
    return np.ravel(result.values if hasattr(result, "values") else result.value)


@pytest.mark.parametrize("name", [name for name in MAKERS if name != "levels"])
def test_devices_give_the_result_of_a_simulation(name):
    """The levels take hundreds of rounds, of a randomizer that the summary has too."""
    protocol, source = MAKERS[name](SIZE, VAST), hg.InsecureSeed(0).next_stream()
    wire, sent = Wire(protocol), []
    for round in range(1, len(protocol.rounds) + 1):
        tell = wire.broadcasts(sent, source)
        sent.append(
            {at: wire.randomize(round, at, TIED[at], tell(at), source) for at in range(SIZE)}
        )
        for at, report in sent[-1].items():
            assert len(tell(at)) == wire.broadcast_size(round, at)
            assert len(report) == wire.report_size(round, at)
            wire.check(round, at, report)
    expected = figures(simulated(protocol).run(GRAPH, job_of(source)))
    assert figures(wire.estimate(sent, GRAPH.roster)) == pytest.approx(expected, abs=0.01)
    assert expected.sum() > 0


@pytest.mark.parametrize("epsilon", [Fraction(1, 3), Fraction(12)])
@pytest.mark.parametrize("name", MAKERS)
def test_the_rounds_cost_exactly_epsilon(name, epsilon):
    assert MAKERS[name](SIZE, epsilon).cost == (epsilon, 0)


@pytest.mark.parametrize(
    "statistic", ["edges", "stars", "degrees", "degree_distribution", "four_cycles"]
)
def test_a_study_is_about_those_who_answered(statistic):
    wire, present = protocol_of(SIZE, VAST, statistic=statistic, rounds=1), np.arange(SIZE) % 3 > 0
    sent = run_protocol(wire, TIED, hg.InsecureSeed(0).next_stream(), present)
    result, nodes = wire.estimate(sent, GRAPH.roster), np.sort(ORDER[present])
    degrees = GRAPH.degrees[nodes]
    expected = {
        "edges": degrees.sum() / 2,
        "stars": degrees @ (degrees - 1) / 2,
        "degrees": degrees,
        "degree_distribution": np.bincount(degrees),
        "four_cycles": exact_four_cycles(from_matrix(TIED[present][:, present])),
    }
    assert figures(result) == pytest.approx(np.ravel(expected[statistic]), abs=0.01)
    assert statistic != "degrees" or result.nodes == tuple(nodes)


def test_the_attack_drives_a_protocol_of_one_round():
    secret = [[1, 0], [1, 1]]
    found = hg.reconstruct(one_round_triangles(6, VAST), secret, queries=12, seed=0)
    assert found.recovered.tolist() == secret
    for unfit in (one_round_triangles(7, VAST), two_round_cycles(6, VAST)):
        with pytest.raises(hg.InputError, match="one round, for 6 nodes"):
            hg.reconstruct(unfit, secret)
