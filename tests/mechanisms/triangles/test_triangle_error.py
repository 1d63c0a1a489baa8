"""Each bias test has a false-alarm rate of 10⁻⁴, and each other bound about 10⁻³ or less."""

import math
from fractions import Fraction

import numpy as np
import pytest
from graphs import awkward_graphs, biclique, contacts_of, job_of, to_matrix

import hushgraph as hg
from hushgraph.kernels.triangles import count_triangles, most_common_neighbours
from hushgraph.mechanisms.triangles import client
from hushgraph.mechanisms.triangles.broadcast import Broadcast, StoredBits
from hushgraph.mechanisms.triangles.client import statistic_and_bound
from hushgraph.privacy.randomness import Randomness

pytestmark = pytest.mark.statistical

AWKWARD = awkward_graphs(large=True) | {"two hubs": biclique(2, 400)}
TWO_ROUNDS = {"model": "local", "rounds": 2}


def measure(graph, trials, **options):
    """Check bias and coverage, and return the RMSE and how many times too wide the bars are."""
    truth, seed = count_triangles(graph.size, graph.low, graph.high), hg.InsecureSeed(5)
    runs = [hg.triangles(graph, insecure_seed=seed, **options) for _ in range(trials)]
    errors = np.array([run.value - truth for run in runs])
    rmse = math.sqrt(np.mean(errors**2))
    assert abs(errors.mean()) < 3.9 * rmse / math.sqrt(trials)
    assert np.mean([run.interval()[0] <= truth <= run.interval()[1] for run in runs]) >= 0.9
    return rmse, np.median([run.std_error for run in runs]) / rmse


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("way", ["central", "local", "loose bounds", "small download"])
def test_no_bias_and_honest_intervals_on_awkward_graphs(name, way, monkeypatch):
    graph, options = AWKWARD[name], {} if way == "central" else dict(TWO_ROUNDS)
    if way == "loose bounds":
        monkeypatch.setattr(client, "MAX_NODES_FOR_TIGHT_BOUNDS", 0)
    if way == "small download":
        options["max_download"] = 4 * graph.size
    measure(graph, 400, epsilon=1, **options)


@pytest.mark.parametrize("name", ["bipartite", "two hubs", "clique"])
def test_intervals_stay_honest_where_the_bits_are_nearly_true(name):
    measure(AWKWARD[name], 400, epsilon=12, **TWO_ROUNDS)


def test_the_two_round_error_matches_its_formula():
    graph = hg.lookalike(300, 30, 0.4)
    plan, owned = client.TwoRoundParameters(300, Fraction(1)), contacts_of(graph).earlier
    order = np.argsort(graph.roster.positions)
    earlier = np.tril(to_matrix(graph)[np.ix_(order, order)])
    shared = plan.response.variance * (np.triu(earlier.T @ earlier, 1) ** 2).sum()
    noisy = plan.rounds[0][0].randomize(contacts_of(graph), None, job_of(Randomness(b"")))["bits"]
    pairs = StoredBits(noisy.full_rows(np.arange(300)))
    _, bounds = statistic_and_bound(
        0, owned, plan, Broadcast(np.full(300, 255, np.uint8), np.zeros(300, int), pairs)
    )
    formula = math.sqrt(shared + plan.largest_term**2 * plan.count_noise.variance(bounds).sum())
    assert measure(graph, 1000, epsilon=1, **TWO_ROUNDS)[0] == pytest.approx(formula, rel=0.1)


def test_two_rounds_halve_the_published_error_on_a_real_graph(shared):
    graph = hg.read_graph(shared / "graphs/email-eu-core.txt", nodes="public")
    rmse, too_wide = measure(graph, 300, epsilon=1, **TWO_ROUNDS)
    assert rmse / 105_461 < 0.118 / 2
    assert too_wide < 2


@pytest.mark.parametrize("epsilon", [0.5, 8])
def test_two_round_intervals_are_not_twice_too_wide(shared, epsilon):
    graph = hg.read_graph(shared / "graphs/email-eu-core.txt", nodes="public")
    assert measure(graph, 300, epsilon=epsilon, **TWO_ROUNDS)[1] < 1.7


@pytest.mark.parametrize(("size", "epsilon"), [(120, 2), (1000, 0.5), (1000, 8)])
def test_the_default_is_the_better_number_of_rounds(size, epsilon):
    graph = hg.lookalike(size, 20, 0.3)
    truth = count_triangles(graph.size, graph.low, graph.high)

    def error(**rounds):
        options = {"epsilon": epsilon, "model": "local", "insecure_seed": hg.InsecureSeed(0)}
        return sum((hg.triangles(graph, **options, **rounds).value - truth) ** 2 for _ in range(60))

    assert error() == min(error(rounds=1), error(rounds=2))


def test_the_central_error_is_near_one_and_a_half_times_the_largest_overlap():
    graph = hg.lookalike(600, 60, 0.5)
    rmse, too_wide = measure(graph, 1500, epsilon=1)
    assert 1.35 < rmse / most_common_neighbours(graph.size, graph.low, graph.high) < 1.8
    assert too_wide < 1.5
