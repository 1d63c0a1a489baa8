import json
import pickle
from fractions import Fraction
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from graphs import awkward_graphs, clique, empty
from synthetic_cases import planted, with_weights

import hushgraph as hg
from hushgraph.evaluation.synthetic import compare_synthetic
from hushgraph.mechanisms.person import climb
from hushgraph.mechanisms.synthetic import communities, measuring, people
from hushgraph.mechanisms.synthetic.figures import Ties
from hushgraph.mechanisms.synthetic.plans import most_drawn_ties
from hushgraph.privacy.samplers import DiscreteLaplace

GRAPH, BLOCKS = planted()
GROUPS = {node: "abcd"[block] for node, block in enumerate(BLOCKS)}


def synthesize(graph=GRAPH, seed=0, **options):
    return hg.synthesize(graph, **{"epsilon": 1} | options, insecure_seed=hg.InsecureSeed(seed))


def scores(graph, epsilon=1, **options):
    return {row["figure"]: row for row in compare_synthetic(graph, epsilon, 5, 0, **options).rows}


@pytest.mark.statistical
def test_a_graph_keeps_its_figures_and_its_communities():
    """These means of five runs failed for none of 100 seeds."""
    rows = scores(GRAPH, 2)
    assert rows["ties"]["error"] < 0.015
    assert rows["degrees"]["error"] < 0.1
    assert rows["assortativity"]["error"] < 0.13
    assert rows["modularity"]["error"] < 0.25
    assert rows["triangles"]["error"] < 0.07
    assert rows["transitivity"]["error"] < 0.07
    assert rows["average_clustering"]["error"] < 0.2
    assert rows["communities_ami"]["synthetic"] > 0.3


@pytest.mark.statistical
def test_groups_keep_their_ties_and_their_weight():
    """These means of five runs failed for none of 40 seeds."""
    rows = scores(with_weights(GRAPH, BLOCKS), groups=GROUPS, max_weight=200)
    assert rows["share_of_ties_inside_groups"]["error"] < 0.01
    assert rows["share_of_weight_inside_groups"]["error"] < 0.02
    assert rows["mean_weight"]["error"] < 0.06


@pytest.mark.statistical
def test_a_person_is_protected_with_the_ties_and_the_mixing_kept():
    """These means of five runs failed for none of 40 seeds."""
    graph, blocks = planted(2500, 2, 0.015, 0.003)
    rows = scores(graph, groups=dict(enumerate(blocks)), protect="person", max_degree=80)
    assert rows["ties"]["error"] < 0.12
    assert rows["share_of_ties_inside_groups"]["error"] < 0.04
    assert rows["degrees"]["error"] < 0.2


@pytest.mark.statistical
def test_the_intervals_hold_the_true_figures():
    """If each holds 95% of the time, this fails for fewer than 1 in 1,000 seeds."""
    truth, runs = Ties(GRAPH.size, GRAPH.low, GRAPH.high).summary(), 20
    made = [synthesize(seed=seed).figures for seed in range(runs)]
    for name, value in truth.items():
        ranges = np.array([figures[name].measured.interval() for figures in made])
        assert np.sum((ranges[:, 0] <= value) & (value <= ranges[:, 1])) >= runs - 6, name


@pytest.mark.parametrize("options", [{}, {"max_weight": 9}, {"groups": GROUPS, "max_weight": 9}])
def test_the_noise_that_is_drawn_costs_exactly_epsilon(options, monkeypatch):
    costs, sensitivities = [], []

    def watch(owner, name, note):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: (note(*given), original(*given))[1])

    def charge(noise, *_):
        if sensitivities:  # else it is inside the triangles' own share
            costs.append(sensitivities.pop() / noise.scale)

    watch(measuring, "_noisy", lambda exact, *_: sensitivities.append(exact.sensitivity))
    watch(DiscreteLaplace, "sample", charge)
    watch(measuring, "noisy_triangles", lambda _, epsilon, job: costs.append(epsilon))
    watch(
        communities, "floor_scaled", lambda scale, *_: costs.append(communities.STEPS_A_TIE / scale)
    )
    synthesize(epsilon=0.7, **options)
    assert sum(costs) == Fraction(7, 10)


@pytest.mark.parametrize("groups", [None, dict(enumerate(BLOCKS % 2))])
@pytest.mark.parametrize("max_degree", [None, 50])
def test_the_parts_that_protect_a_person_cost_exactly_epsilon(groups, max_degree, monkeypatch):
    costs = []
    for name in (
        "choose_cap",
        "_capped_degrees",
        "capped_edges",
        "capped_triangles",
        "capped_table",
    ):
        module = climb if name == "choose_cap" else people

        def part(graph, epsilon, *rest, original=getattr(module, name), **options):  # noqa: B008
            costs.append(epsilon)
            return original(graph, epsilon, *rest, **options)

        monkeypatch.setattr(module, name, part)
    graph = planted(inside=0.03, between=0.005)[0]
    made = synthesize(graph, epsilon=3, protect="person", groups=groups, max_degree=max_degree)
    assert sum(costs) == 3
    assert made.privacy.protect == "person"


def test_made_up_labels_say_nothing_of_the_real_ones():
    ordered = {node: "ab"[node < 300] for node in GRAPH.nodes}
    made, kept = (
        synthesize(epsilon=50, groups=ordered, keep_labels=keep) for keep in (False, True)
    )
    assert kept.nodes == GRAPH.nodes
    assert kept.groups == ordered
    assert np.corrcoef(kept.ties.degrees, GRAPH.degrees)[0, 1] > 0.99
    assert made.nodes == tuple(f"s{number}" for number in range(1, 601))
    assert sorted(made.groups.values()) == sorted(ordered.values())
    for values in (made.ties.degrees, [group == "a" for group in made.groups.values()]):
        for telling in (GRAPH.degrees, np.arange(600)):
            assert abs(np.corrcoef(values, telling)[0, 1]) < 0.2


def test_a_pickled_result_does_not_hold_the_generator_that_shuffled(monkeypatch):
    used = []

    class Watched(np.random.Generator):
        def permutation(self, size):
            if np.array_equal(size, GRAPH.size):
                used.append(self.bit_generator.state["state"]["inc"])  # it names the stream
            return super().permutation(size)

    monkeypatch.setattr(np.random, "default_rng", lambda seed: Watched(np.random.PCG64(seed)))
    made = synthesize(groups=GROUPS)
    stored = pickle.loads(pickle.dumps(made))
    assert used
    assert stored._source.random.bit_generator.state["state"]["inc"] not in used
    assert (stored.sample().to_scipy() != made.sample().to_scipy()).nnz == 0


@pytest.mark.parametrize("groups", [None, dict(enumerate(BLOCKS % 2))])
def test_the_caps_on_a_person_are_named(groups):
    graph = planted(inside=0.03, between=0.005)[0]
    made = synthesize(graph, epsilon=3, protect="person", groups=groups, max_degree=50)
    cells = [50, 50] if groups else None
    caps = {"ties": 50, "triangles": 1225, "degrees": 50, "ties_between_groups": cells}
    assert json.loads(json.dumps(made.to_dict()))["caps"] == caps
    for text in (" ".join(str(made).split()), made._repr_html_()):
        assert "50 ties, 1,225 triangles, and 50 ties in the degree distribution" in text
        assert ("between two, the cap is 50 ties" in text) == bool(groups)
    assert "caps" not in synthesize(graph).to_dict()


def test_a_sample_is_free_and_is_another_graph_on_the_same_nodes():
    spends = []
    ledger = SimpleNamespace(spend=lambda *spend: spends.append(spend))
    made = synthesize(groups=GROUPS, max_weight=5, ledger=ledger)
    other = made.sample()
    assert spends == [("synthetic graph, NOT PRIVATE: drawn from a seed", 1, 0)]
    assert (other.nodes, other.groups, other.privacy) == (made.nodes, made.groups, made.privacy)
    assert other.figures["triangles"].measured == made.figures["triangles"].measured
    assert made.to_scipy().multiply(other.to_scipy()).nnz < 0.5 * made.to_scipy().nnz


def test_a_seed_repeats_and_no_seed_does_not():
    first, again = (synthesize().to_scipy() for _ in range(2))
    fresh, other = (hg.synthesize(GRAPH, epsilon=1).to_scipy() for _ in range(2))
    assert (first != again).nnz == 0 < (fresh != other).nnz


def test_the_matrix_the_networkx_graph_and_the_figures_agree():
    made = synthesize(
        with_weights(GRAPH, BLOCKS), groups=dict(list(GROUPS.items())[9:]), max_weight=30
    )
    graph = made.to_networkx()
    assert (nx.to_scipy_sparse_array(graph, made.nodes) != made.to_scipy()).nnz == 0
    assert nx.get_node_attributes(graph, "group") == made.groups
    assert (len(graph), len(made.groups), graph.graph["synthetic"]) == (600, 591, True)
    assert made.figures["transitivity"].drawn == pytest.approx(nx.transitivity(graph))
    assert set(made.weights) == set(range(1, 31))
    assert all("Not fitted" in text for text in (str(made), made._repr_html_()))


@pytest.mark.parametrize("epsilon", [1e-6, 1, 1e12])
@pytest.mark.parametrize(
    "graph", [empty(1), clique(2), clique(3), *awkward_graphs(large=False).values()]
)
@pytest.mark.filterwarnings("error")
def test_any_graph_at_any_epsilon_gives_a_simple_graph_within_its_room(graph, epsilon):
    for options in ({}, {"groups": {node: node % 3 for node in graph.nodes}}, {"max_weight": 3}):
        made = synthesize(graph, epsilon=epsilon, **options)
        matrix = made.to_scipy()
        assert matrix.nnz == 2 * len(made.ties.low) <= 2 * most_drawn_ties(graph, epsilon, "tie")
        assert not matrix.diagonal().any()
        json.dumps(made.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": {"nobody": "a"}}, "not on the roster"),
        ({"groups": ["a", "b"]}, "must map each label"),
        ({"max_weight": -1}, "max_weight must be"),
        ({"max_degree": 9}, "belongs with protect='person'"),
        ({"protect": "person"}, "600 people would be mostly noise"),
        ({"protect": "person", "epsilon": 2, "groups": dict(enumerate(range(600)))}, "all noise"),
        ({"protect": "person", "epsilon": 2, "max_weight": 3}, "has no weights"),
        ({"protect": "person", "epsilon": 2, "max_degree": 0}, "max_degree"),
        ({"graph": hg.as_graph([(1, 2)], nodes="private")}, "who the nodes are"),
    ],
)
def test_what_cannot_work_is_refused_before_the_charge(options, message):
    with pytest.raises(hg.InputError, match=message):
        synthesize(**options, ledger=SimpleNamespace(spend=pytest.fail))
