import itertools
from fractions import Fraction

import numpy as np
import pytest

import hushgraph as hg
from hushgraph.mechanisms.person import counts, tables
from hushgraph.privacy.samplers import DiscreteLaplace

GROUPS = {node: "bac"[node % 3] for node in range(120)}
ARCS = np.random.default_rng(0).integers(120, size=(4000, 2))
GRAPH = hg.as_graph(ARCS, nodes=GROUPS, directed=True)


def exact(max_weight=1):
    weights = np.zeros((120, 120))
    np.add.at(weights, tuple(ARCS.T), 1)
    np.fill_diagonal(weights, 0)
    members = np.array([[GROUPS[node] == name for node in GROUPS] for name in "abc"])
    reciprocity = ((weights > 0) & (weights.T > 0)).sum() / (weights > 0).sum()
    return members @ np.minimum(weights, max_weight) @ members.T, reciprocity


@pytest.mark.parametrize("protect", ["tie", "person"])
@pytest.mark.parametrize("max_weight", [None, 2])
def test_a_huge_epsilon_gives_the_exact_table_and_reciprocity(protect, max_weight):
    bound = {"max_degree": 120} if protect == "person" else {}
    table = hg.group_table(
        GRAPH, GROUPS, epsilon=1e6, protect=protect, max_weight=max_weight, **bound
    )
    cells, reciprocity = exact(max_weight or 1)
    assert table.values == pytest.approx(cells, abs=0.1)
    assert table["a", "b"].value == pytest.approx(cells[0, 1], abs=0.1)
    assert table.reciprocity.value == pytest.approx(reciprocity, abs=1e-4)


def test_each_direction_is_clipped_alone():
    graph = hg.as_graph([(1, 2, 100), (2, 1, 5)], nodes="public", weight=3, directed=True)
    table = hg.group_table(graph, {1: "x", 2: "w"}, epsilon=1e9, max_weight=64)
    assert [table["x", "w"].value, table["w", "x"].value] == pytest.approx([64, 5], abs=1e-3)


@pytest.mark.statistical
def test_the_error_is_as_stated_and_the_intervals_hold():
    """Each margin is over four standard errors."""
    seed, (cells, reciprocity) = hg.InsecureSeed(0), exact()
    made = [hg.group_table(GRAPH, GROUPS, epsilon=1, insecure_seed=seed) for _ in range(500)]
    errors, stated = np.array([table.values - cells for table in made]), made[0].std_errors
    assert stated[0, 1] == pytest.approx(2 / 0.8, rel=0.01)
    assert np.std(errors / stated) == pytest.approx(1, abs=0.08)
    assert np.abs(errors.mean(axis=0)).max() < 0.75
    assert np.mean(np.abs(errors) <= made[0].half_widths()) > 0.93
    intervals = [table.reciprocity.interval() for table in made]
    assert np.mean([low <= reciprocity <= high for low, high in intervals]) > 0.9


@pytest.mark.parametrize("max_weight", [None, 4])
@pytest.mark.parametrize("groups", ["aab", "abb", "bab"])
def test_no_change_to_one_pair_costs_more_than_epsilon(groups, max_weight, monkeypatch):
    """With noise of 0, a table shows the sums that would have taken it."""
    scales = []
    monkeypatch.setattr(
        DiscreteLaplace, "sample", lambda x, n, _: scales.append(x.scale) or np.zeros(n, int)
    )

    def measured(there, back):
        arcs = [(0, 1, there), (1, 0, back), (0, 2, 1)]
        graph = hg.as_graph(arcs, nodes=range(3), weight=3, min_weight=0, directed=True)
        table = hg.group_table(graph, dict(enumerate(groups)), epsilon=1, max_weight=max_weight)
        (aa, ab), (ba, bb) = table.values
        in_steps = np.array([aa, bb, ab + ba, ab - ba]) / (2**-14 if max_weight else 1)
        arcs = np.array([term.estimate.value for term in table.reciprocity.terms])
        return np.append(in_steps / float(scales[-2]), arcs / float(scales[-1]))

    states = [measured(*weights) for weights in itertools.product([0, 1, 9], repeat=2)]
    worst = max(np.abs(a - b).sum() for a, b in itertools.combinations(states, 2))
    assert worst == pytest.approx(1)


def test_a_persons_directed_table_spends_epsilon_in_all(monkeypatch):
    spent, original = [], tables.release_cells
    for module in (tables, counts):
        monkeypatch.setattr(module, "choose_cap", lambda _, e, *a, **k: spent.append(e) or 30)
    monkeypatch.setattr(tables, "release_cells", lambda *a: spent.append(a[-1]) or original(*a))
    noise_of = counts.GridNoise.of
    fake = type("Noise", (), {"of": lambda e: spent.append(e) or noise_of(e)})
    monkeypatch.setattr(counts, "GridNoise", fake)
    hg.group_table(GRAPH, GROUPS, epsilon=20, protect="person")
    assert sum(spent) == Fraction(20)
