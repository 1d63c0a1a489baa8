"""What every statistic must do, and its exact answer where the noise is negligible."""

import json
import math
from fractions import Fraction
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from graphs import biclique, clique, empty, from_matrix, random_matrix, to_matrix

import hushgraph as hg
from hushgraph.mechanisms.catalog import CATALOG, find_statistic
from hushgraph.mechanisms.cores.statistics import exact_core_numbers, greedy_density

NAMES = [
    *("edges", "stars", "transitivity", "four_cycles", "degrees", "degree_distribution"),
    *("core_numbers", "densest_subgraph", "summary"),
]
MODELS = ["central", "local"]
GRAPH = hg.as_graph(nx.les_miserables_graph(), nodes="public")


class Spends(list):
    def spend(self, what, epsilon, delta):
        self.append((epsilon, delta))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("name", NAMES)
class TestEach:
    def test_pays_once_and_says_so(self, name, model):
        spends = Spends()
        result = getattr(hg, name)(GRAPH, epsilon=0.7, model=model, ledger=spends)
        assert spends == [(Fraction(7, 10), 0)]
        assert result.privacy == hg.Guarantee(0.7, 0, model, "public")

    def test_bad_input_spends_nothing(self, name, model):
        spends = Spends()
        for graph, options in [
            (nx.path_graph(3), {}),
            (GRAPH, {"epsilon": 0}),
            (GRAPH, {"model": "x"}),
        ]:
            with pytest.raises(hg.InputError):
                getattr(hg, name)(graph, **{"epsilon": 1, "model": model, **options}, ledger=spends)
        assert not spends

    def test_a_seed_repeats_on_any_number_of_threads(self, name, model, monkeypatch):
        def run(threads, seed):
            monkeypatch.setenv("HUSHGRAPH_THREADS", threads)
            noise = hg.InsecureSeed(seed)
            return getattr(hg, name)(GRAPH, epsilon=0.1, model=model, insecure_seed=noise).to_dict()

        assert run("1", 1) == run("2", 1)
        # A ratio that is all noise is often cut to the same value.
        assert any(run("1", 1) != run("1", seed) for seed in range(2, 22))

    @pytest.mark.filterwarnings("error")
    def test_tiny_graphs_and_extreme_epsilons_give_strict_json(self, name, model):
        graphs = [clique(size) for size in range(name == "densest_subgraph", 6)]
        for graph in (*graphs, empty(5), GRAPH):
            for epsilon in (1e-6, 1, 1e12):
                result = getattr(hg, name)(graph, epsilon=epsilon, model=model)
                assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["delta"] == 0


@pytest.mark.parametrize("name", CATALOG)
def test_no_variant_changes_the_graph(name):
    graph = hg.as_graph(nx.les_miserables_graph(), nodes="public")
    arrays = graph.low, graph.high, graph.degrees
    before = [array.tolist() for array in arrays]
    for options in (
        find_statistic(name).variants or {way: {"model": way} for way in MODELS}
    ).values():
        getattr(hg, name)(graph, epsilon=1, **options)
    assert [array.tolist() for array in arrays] == before


@pytest.mark.parametrize("model", MODELS)
def test_exact_at_a_vast_epsilon(model):
    theirs, options = nx.les_miserables_graph(), {"epsilon": 1e6, "model": model}
    degrees = [theirs.degree[node] for node in GRAPH.nodes]
    assert hg.edges(GRAPH, **options).value == 254
    assert hg.degrees(GRAPH, **options).values.tolist() == degrees
    assert hg.degree_distribution(GRAPH, **options).values.tolist() == nx.degree_histogram(theirs)
    for k in (2, 3, 8):
        truth = sum(math.comb(degree, k) for degree in degrees)
        assert hg.stars(GRAPH, k, **options).value == pytest.approx(truth, rel=1e-4)
    assert hg.transitivity(GRAPH, **options).value == pytest.approx(nx.transitivity(theirs), 1e-4)
    cores = hg.core_numbers(GRAPH, **options)
    assert {node: cores[node] for node in theirs} == nx.core_number(theirs)
    densest = hg.densest_subgraph(GRAPH, **options)
    density = theirs.subgraph(densest.nodes).number_of_edges() / len(densest.nodes)
    assert densest.density.value == density >= 0.95 * greedy_density(GRAPH)
    summary = hg.summary(GRAPH, **options)
    assert [round(part.value) for part in summary.estimates().values()] == [254, 2808, 467, 0]


@pytest.mark.parametrize("size", [4, 63, 65, 530])
@pytest.mark.parametrize("options", [{}, *({"model": "local", "rounds": r} for r in (1, 2))])
def test_four_cycles_match_closed_walks(size, options):
    matrix = random_matrix(size, 0.8 if size < 9 else 0.2)
    degrees = matrix.sum(axis=0)
    truth = (((matrix @ matrix) ** 2).sum() - 2 * degrees @ degrees + degrees.sum()) / 8
    result = hg.four_cycles(from_matrix(matrix), epsilon=1e7, **options)
    assert result.value == pytest.approx(truth, abs=0.1)


def test_levels_keep_their_published_factor_without_noise():
    truth = exact_core_numbers(GRAPH)
    ratios = hg.core_numbers(GRAPH, epsilon=1e9, method="levels").values / truth
    assert ratios.min() >= 1
    assert ratios.max() <= 2.5 * 1.5**2
    assert ratios[truth > 3].max() < 3
    densest = hg.densest_subgraph(GRAPH, epsilon=1e9, method="levels")
    assert densest.density.value > greedy_density(GRAPH) / 2


@pytest.mark.parametrize("seed", range(5))
def test_peeling_is_greedy_and_gives_core_numbers(seed):
    from hushgraph.kernels.cores import peel
    from hushgraph.kernels.sparse import neighbours

    graph = hg.lookalike(60, 6, 0.3, seed=seed)
    matrix = to_matrix(graph)
    cores = nx.core_number(nx.from_numpy_array(matrix))
    assert exact_core_numbers(graph).tolist() == [cores[node] for node in range(60)]
    order, degrees = peel(*neighbours(graph.size, graph.low, graph.high))
    for step, degree in enumerate(degrees):
        remaining = matrix[np.ix_(order[step:], order[step:])].sum(axis=0)
        assert degree == remaining[0] == remaining.min()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        *(("stars", {"k": k}, "from 2 to 8") for k in (1, 9, 2.5, "3", None)),
        ("core_numbers", {"method": "best"}, "'h-index' or 'levels'"),
        ("core_numbers", {"method": None}, "'h-index' or 'levels'"),
        ("group_table", {"groups": None}, "must map each label"),
        ("densest_subgraph", {"method": "best"}, "'h-index' or 'levels'"),
        ("four_cycles", {"rounds": 1}, "local model"),
        ("four_cycles", {"model": "local"}, "at most 65,536 nodes"),
        ("summary", {"max_download": 10**9}, "belongs to the local model"),
        ("summary", {"model": "local", "max_download": 5}, "at least"),
    ],
)
def test_own_options_are_checked_before_paying(name, options, message):
    graph, spends = hg.Graph.from_pairs(70_000, [0], [1]), Spends()
    with pytest.raises(hg.InputError, match=message):
        getattr(hg, name)(graph, epsilon=1, ledger=spends, **options)
    assert not spends


def test_values_reach_a_frame_with_their_labels():
    frame = hg.degrees(GRAPH, epsilon=1000).to_frame().set_index("node")
    assert frame.loc["Valjean", "degree"] == 36
    assert tuple(frame.index) == GRAPH.nodes


@pytest.mark.parametrize("model", MODELS)
def test_a_distribution_is_a_distribution(model):
    for graph in (GRAPH, biclique(1, 40), clique(30), empty(20)):
        result = hg.degree_distribution(graph, epsilon=0.3, model=model)
        assert result.values.min() >= 0
        assert result.values.sum() == result.at_least(0).value == graph.size
        assert len(result.values) <= graph.size
        assert result.at_least(graph.size).value == 0
    with pytest.raises(hg.InputError, match="whole number from 0"):
        result.at_least(-1)


def test_the_falling_fit_is_scipys():
    from scipy.optimize import isotonic_regression

    from hushgraph.kernels.isotonic import nearest_falling

    values = np.random.default_rng(0).integers(30, size=200) - np.arange(200) / 2
    assert nearest_falling(values) == pytest.approx(isotonic_regression(values, increasing=False).x)


@pytest.mark.parametrize("name", ["transitivity", "summary", "four_cycles"])
@pytest.mark.parametrize("size", [500, 2000])
def test_too_little_memory_is_found_before_the_spend(name, size, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=100_000))
    graph, spends = hg.Graph.from_pairs(size, [0], [1]), Spends()
    with pytest.raises(hg.InputError, match="memory"):
        getattr(hg, name)(graph, epsilon=1, model="local", ledger=spends)
    assert not spends
    getattr(hg, name)(graph, epsilon=1, ledger=spends)
    assert len(spends) == 1


@pytest.mark.parametrize("name", ["edges", "stars", "transitivity"])
def test_counts_take_rounds_as_triangles_do(name):
    count = getattr(hg, name)
    truth = count(GRAPH, epsilon=1e6).value
    for rounds in 1, 2:
        found = count(GRAPH, epsilon=1e6, model="local", rounds=rounds)
        assert found.value == pytest.approx(truth, rel=1e-3)
    with pytest.raises(hg.InputError, match="rounds belongs to the local model"):
        count(GRAPH, epsilon=1, rounds=1)


def test_transitivity_in_one_round_has_no_second(monkeypatch):
    monkeypatch.delattr("hushgraph.mechanisms.triangles.client.randomize_counts")
    assert hg.transitivity(GRAPH, epsilon=1, model="local", rounds=1).privacy.epsilon == 1
