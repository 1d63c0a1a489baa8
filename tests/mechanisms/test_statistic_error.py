"""Each bias test has a false-alarm rate of 10⁻⁴, and each other bound about 10⁻³ or less.

Coverage is held to 90% less three deviations of its sampling error.
"""

import math
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from graphs import awkward_graphs, to_matrix

import hushgraph as hg
from hushgraph.mechanisms.cycles.statistics import exact_four_cycles
from hushgraph.mechanisms.degrees.server import estimate_stars
from hushgraph.mechanisms.degrees.statistics import exact_stars
from hushgraph.mechanisms.summary.server import estimate_summary
from hushgraph.mechanisms.summary.statistics import exact_transitivity
from hushgraph.mechanisms.triangles.client import TwoRoundParameters
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.units import TIE

pytestmark = pytest.mark.statistical

AWKWARD = awkward_graphs(large=False)
COUNTS = {
    "edges": (hg.edges, lambda graph: graph.edge_count),
    **{f"{k}-stars": (partial(hg.stars, k=k), partial(exact_stars, k=k)) for k in (2, 3, 4)},
    "4-cycles": (hg.four_cycles, exact_four_cycles),
    "transitivity": (hg.transitivity, exact_transitivity),
}


def check(runs, truth, unbiased=True):
    errors = np.array([run.value - truth for run in runs])
    rmse = math.sqrt(np.mean(errors**2))
    assert not unbiased or abs(errors.mean()) <= 3.9 * rmse / math.sqrt(len(runs))
    covered = np.mean([run.interval()[0] <= truth <= run.interval()[1] for run in runs])
    assert covered >= 0.9 - 3 * math.sqrt(0.09 / len(runs))
    return rmse


def repeat(function, graph, trials, **options):
    seed = hg.InsecureSeed(3)
    return [function(graph, **{"epsilon": 1, **options}, insecure_seed=seed) for _ in range(trials)]


@pytest.mark.parametrize("shape", AWKWARD)
@pytest.mark.parametrize("model", ["central", "local"])
@pytest.mark.parametrize("name", COUNTS)
def test_no_bias_and_honest_intervals(name, model, shape):
    (function, truth), graph = COUNTS[name], AWKWARD[shape]
    check(repeat(function, graph, 200, model=model), truth(graph), name != "transitivity")


@pytest.mark.parametrize("shape", AWKWARD)
@pytest.mark.parametrize("epsilon", [3, 30])
def test_two_round_cycles(shape, epsilon):
    graph = AWKWARD[shape]
    runs = repeat(hg.four_cycles, graph, 150, model="local", rounds=2, epsilon=epsilon)
    check(runs, exact_four_cycles(graph))


def test_an_error_of_one_step_is_covered():
    # At this ε the hub's degree is off by one in 15% of runs, which is 2.3 deviations.
    graph = AWKWARD["star"]
    check(repeat(hg.stars, graph, 2000, model="local", epsilon=5), exact_stars(graph))


@pytest.mark.parametrize("shape", AWKWARD)
@pytest.mark.parametrize("model", ["central", "local"])
def test_tails_and_density(model, shape):
    graph = AWKWARD[shape]
    runs = repeat(hg.degree_distribution, graph, 200, model=model)
    for degree in (1, 5, graph.degrees.max(), graph.degrees.max() + 1):
        check([run.at_least(degree) for run in runs], (graph.degrees >= degree).sum())
    matrix, runs = to_matrix(graph), repeat(hg.densest_subgraph, graph, 100, model=model)
    truths = [matrix[np.ix_(run.nodes, run.nodes)].sum() / 2 / len(run.nodes) for run in runs]
    shifted = zip((run.density for run in runs), truths, strict=True)
    check([hg.Estimate(d.value - truth, d.std_error, d.privacy) for d, truth in shifted], 0)


@pytest.mark.parametrize("k", [2, 3, 5])
@pytest.mark.parametrize("degree", [0, 1, 4, 30])
def test_stars_are_exactly_unbiased(k, degree):
    noise, shifts = DiscreteLaplace(Fraction(2)), np.arange(-150, 151)
    values = [estimate_stars(np.array([degree + shift]), noise, k)[0] for shift in shifts]
    mean = np.average(values, weights=np.exp(-np.abs(shifts) / 2))
    assert mean == pytest.approx(math.comb(degree, k), abs=1e-6)


def test_errors_follow_their_formulas():
    graph = hg.lookalike(400, 30, 0.3)
    each = DiscreteLaplace(Fraction(2)).variance
    expected = {
        (hg.edges, "local"): math.sqrt(400 * DiscreteLaplace(Fraction(1)).variance),
        (hg.stars, "local"): math.sqrt(each * np.sum((graph.degrees - 0.5) ** 2 + 1.25 * each)),
        (hg.stars, "central"): math.sqrt(2) * np.sort(graph.degrees)[-2:].sum() / 0.93,
    }
    for (function, model), rmse in expected.items():
        values = [run.value for run in repeat(function, graph, 1000, model=model)]
        assert np.std(values) == pytest.approx(rmse, rel=0.13)


@pytest.mark.parametrize("model", ["central", "local"])
def test_the_summary_beats_an_even_split(model):
    graph = hg.lookalike(300, 30, 0.3)
    for part, score in [
        *((part, "rmse") for part in ("edges", "stars", "triangles", "transitivity")),
        ("degree-distribution", "distance"),
    ]:
        alone = "two-rounds" if (part, model) == ("triangles", "local") else model
        trials = 300 if model == "central" else 120
        shared, split = (
            hg.evaluate(graph, part, protocols=name, epsilons=[epsilon], trials=trials)[0]
            for name, epsilon in ((f"{model}-summary", 1), (alone, 0.2))
        )
        assert shared[score] < split[score], part


def test_leavers_are_stood_in_for():
    graph, noise = hg.lookalike(200, 20, 0.2), TIE.degree_noise(Fraction(3, 5))
    response = TwoRoundParameters(200, Fraction(7, 5)).response
    matrix, generator = to_matrix(graph), np.random.default_rng(0)
    flip, seed = float(response.flip_probability), hg.InsecureSeed(0)
    triangles, runs = hg.triangles(graph, epsilon=1), []
    for _ in range(300):
        flips = np.triu(generator.random(matrix.shape) < flip, 1)
        leavers = ((matrix != (flips | flips.T))[:80].sum(axis=1) - 199 * flip) / (1 - 2 * flip)
        degrees = graph.degrees[80:] + noise.sample(120, seed.next_stream())
        runs.append(estimate_summary(noise, response, degrees, triangles, leavers))
    check([run.edges for run in runs], graph.edge_count)
    check([run.stars for run in runs], exact_stars(graph))
    assert "leaves out the 80" in runs[0].degree_distribution.note


def measure(graph, statistic, trials, **options):
    return hg.evaluate(graph, statistic, protocols="local", epsilons=[1], trials=trials, **options)[
        0
    ]


def test_stated_figures_on_public_graphs(shared):
    names = ("facebook", "email-eu-core", "wiki-vote", "email-enron")
    graphs = [hg.read_graph(shared / "graphs" / f"{name}.txt", nodes="public") for name in names]
    assert measure(graphs[0], "stars", 500)["relative_rmse"] < 0.0015
    assert measure(graphs[0], "stars", 500, k=3)["relative_rmse"] < 0.0033
    assert measure(graphs[0], "transitivity", 100)["relative_rmse"] < 0.025
    assert measure(graphs[0], "four-cycles", 8)["relative_rmse"] < 0.05
    assert np.mean([measure(graph, "core-numbers", 3)["mean_factor"] for graph in graphs]) < 1.6
    assert min(measure(graph, "densest-subgraph", 3)["density_ratio"] for graph in graphs) > 0.8
