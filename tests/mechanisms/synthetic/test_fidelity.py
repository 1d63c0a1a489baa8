from dataclasses import replace
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from graphs import clique
from synthetic_cases import planted, with_weights

import hushgraph as hg
from hushgraph.evaluation.company import company_files
from hushgraph.mechanisms.synthetic.fidelity import drawn_figures, measured_figures, unfitted
from hushgraph.mechanisms.synthetic.figures import Ties
from hushgraph.mechanisms.synthetic.fitting import fit_model
from hushgraph.mechanisms.synthetic.measuring import measure
from hushgraph.mechanisms.synthetic.weights import WeightModel
from hushgraph.privacy.guarantee import NO_GUARANTEE
from hushgraph.privacy.jobs import Job

WEIGHTED = with_weights(*planted())


def measured(graph, seed, epsilon=1, **options):
    job = Job(hg.InsecureSeed(seed).next_stream(), NO_GUARANTEE)
    return measure(graph, Fraction(epsilon), job, **options)


def figures(graph, seed, **options):
    return measured_figures(measured(graph, seed, **options))


def misses(graph, names, **options):
    """The most that any of the named intervals misses, in 40 runs."""
    blocks = options.get("groups", np.zeros(graph.size))
    weights = options.get("max_weight") and np.minimum(graph.weights, options["max_weight"])
    truth = drawn_figures(Ties(graph.size, graph.low, graph.high), blocks, weights)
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


@pytest.mark.statistical
def test_the_assortativity_of_low_degrees_is_seen():
    """Noisy degrees alone show under half of it. This mean is 5 standard errors from failing."""
    graph = hg.lookalike(5000, 6, 0.15)
    found = [measured(graph, seed).assortativity.value for seed in range(20)]
    truth = Ties(graph.size, graph.low, graph.high).assortativity()
    assert np.mean(found) == pytest.approx(truth, abs=0.17)


@pytest.mark.statistical
@pytest.mark.parametrize(
    "make",
    [
        lambda: nx.grid_2d_graph(50, 50),
        lambda: nx.bipartite.random_graph(100, 1000, 0.08, seed=0),
        lambda: nx.powerlaw_cluster_graph(2000, 3, 0.8, seed=0),
    ],
    ids=["a grid", "two sides", "a power law"],
)
def test_the_intervals_hold_for_unusual_degrees(make):
    """If each holds 95% of the time, this fails for fewer than 1 in 1,000 seeds."""
    graph = hg.as_graph(nx.convert_node_labels_to_integers(make()), nodes="public")
    assert misses(graph, ["two_stars", "transitivity", "assortativity"]) <= 8


@pytest.mark.statistical
@pytest.mark.parametrize("groups", [{}, {"groups": np.arange(300) % 3}], ids=["none", "groups"])
@pytest.mark.parametrize(
    "draw",
    [
        lambda random, count: random.integers(1, 6, count),
        lambda random, count: np.full(count, 33),
        lambda random, count: np.ceil(random.lognormal(1, 1.8, count)),
    ],
    ids=["1 to 5", "all equal", "a long tail"],
)
def test_the_intervals_of_the_weights_hold_with_few_ties(draw, groups):
    """If each holds 95% of the time, this fails for fewer than 1 in 1,000 seeds."""
    graph = replace(hg.lookalike(300, 10, 0.3), weights=1.0 * draw(np.random.default_rng(0), 1500))
    names = ["mean_weight"] + ["share_of_weight_inside_groups"] * bool(groups)
    assert misses(graph, names, max_weight=1000, **groups) <= 8


@pytest.mark.parametrize("weight", [35, 58])
def test_the_sums_show_where_in_a_class_the_weights_lie(weight):
    graph = replace(WEIGHTED, weights=np.full(WEIGHTED.edge_count, 1.0 * weight))
    model = WeightModel.of(measured(graph, 0, epsilon=30, max_weight=1000))
    assert model.means() == pytest.approx(weight, rel=0.1)  # the class alone suggests 45


def test_a_cap_on_the_weights_is_named_if_it_is_below_the_bound():
    for max_weight in (8, 1e9):
        found = measured(WEIGHTED, 0, max_weight=max_weight)
        named = f"weights over {found.weight_sums.cap:,g}:" in " ".join(unfitted(found))
        assert named == (max_weight == 1e9)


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
    """One run in 8 was over the limits, so five in nine are for about 1 seed in 400."""
    truth = np.minimum(WEIGHTED.weights, max_weight).mean()
    runs = [figures(WEIGHTED, seed, max_weight=max_weight)["mean_weight"] for seed in range(9)]
    low, high = np.median([run.interval() for run in runs], axis=0) / truth
    assert 0.75 < low < 1 < high < 1.9


def test_figures_that_are_all_noise_span_what_is_possible():
    found = figures(clique(9), 0, epsilon="0.01", max_weight=1e9)
    assert found["mean_weight"].interval() == (0, 1e9)
    assert found["assortativity"].interval() == (-1, 1)
    assert found["average_clustering"].interval() == (0, 1)
