from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from graphs import clique
from synthetic_cases import planted, with_weights

import hushgraph as hg
from hushgraph.evaluation.company import company_files
from hushgraph.mechanisms.synthetic.fidelity import measured_figures
from hushgraph.mechanisms.synthetic.figures import Ties
from hushgraph.mechanisms.synthetic.fitting import fit_model
from hushgraph.mechanisms.synthetic.measuring import measure
from hushgraph.privacy.guarantee import NO_GUARANTEE
from hushgraph.privacy.jobs import Job

WEIGHTED = with_weights(*planted())


def measured(graph, seed, epsilon=1, **options):
    job = Job(hg.InsecureSeed(seed).next_stream(), NO_GUARANTEE)
    return measure(graph, Fraction(epsilon), job, **options)


def figures(graph, seed, **options):
    return measured_figures(measured(graph, seed, **options), np.random.default_rng(seed))


def misses(graph, names, **options):
    """The most that any of the named intervals misses, in 40 runs."""
    truth = Ties(graph.size, graph.low, graph.high).summary()
    runs = [figures(graph, seed, **options) for seed in range(40)]
    ranges = {name: [run[name].interval() for run in runs] for name in names}
    return max(sum(not low <= truth[name] <= high for low, high in ranges[name]) for name in names)


@pytest.mark.statistical
def test_intervals_allow_for_what_is_inferred_in_a_sparse_graph():
    """If each holds 95% of the time, this fails for fewer than 1 in 1,000 seeds."""
    assert misses(hg.lookalike(2000, 10, 0.3), ["average_clustering", "assortativity"]) <= 8


@pytest.mark.statistical
def test_the_interval_of_the_two_stars_allows_for_wide_ranges(tmp_path):
    """If it holds 95% of the time, this fails for fewer than 1 in 1,000 seeds."""
    for name, text in company_files(1000).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    groups = hg.read_groups(tmp_path / "staff.csv")
    graph = hg.read_graph(tmp_path / "ties.csv", nodes=groups)
    blocks = np.unique([groups[node] for node in graph.nodes], return_inverse=True)[1]
    assert misses(graph, ["two_stars"], groups=blocks) <= 8


def test_doubt_does_not_move_the_fit():
    found = measured(WEIGHTED, 0)
    doubted = {
        name: replace(getattr(found, name), doubt=9) for name in ("clustering", "assortativity")
    }
    one, other = (
        fit_model(given, np.random.default_rng(0)) for given in (found, replace(found, **doubted))
    )
    assert (one.clustering, one.assortativity) == (other.clustering, other.assortativity)


@pytest.mark.statistical
@pytest.mark.parametrize("max_weight", [1e9, 1e30, 4.0000000001])
@pytest.mark.filterwarnings("error")
def test_any_bound_gives_the_mean_weight_and_a_useful_interval(max_weight):
    """One run in 60 was over the limit, so two in five are for about 1 seed in 400."""
    truth = np.minimum(WEIGHTED.weights, max_weight).mean()
    runs = [figures(WEIGHTED, seed, max_weight=max_weight)["mean_weight"] for seed in range(5)]
    assert sorted(np.abs(np.array(run.interval()) / truth - 1).max() for run in runs)[-2] < 0.6


def test_figures_that_are_all_noise_span_what_is_possible():
    found = figures(clique(9), 0, epsilon="0.01", max_weight=1e9)
    assert found["mean_weight"].interval() == (0, 1e9)
    assert found["assortativity"].interval() == (-1, 1)
    assert found["average_clustering"].interval() == (0, 1)
