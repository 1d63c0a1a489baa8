from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from graphs import awkward_graphs
from synthetic_cases import planted

from hushgraph.kernels.rewiring import CACHED_TIES
from hushgraph.mechanisms.synthetic.drawing import Model, draw_ties
from hushgraph.mechanisms.synthetic.figures import Ties, block_table, modularity, two_stars

GRAPH, BLOCKS = planted()
TABLE = block_table(BLOCKS, 4, GRAPH.low, GRAPH.high)
MODEL = Model(GRAPH.degrees, BLOCKS, 1.0 * TABLE + np.diag(TABLE.diagonal()), 0)


def is_simple(ties):
    pairs = set(map(frozenset, zip(ties.low.tolist(), ties.high.tolist(), strict=True)))
    return len(pairs) == len(ties.low) and (ties.low != ties.high).all()


def test_the_figures_are_those_of_networkx():
    graph = nx.empty_graph(GRAPH.size)
    graph.add_edges_from(zip(GRAPH.low.tolist(), GRAPH.high.tolist(), strict=True))
    figures = Ties(GRAPH.size, GRAPH.low, GRAPH.high).summary()
    assert figures["triangles"] == sum(nx.triangles(graph).values()) // 3
    assert figures["transitivity"] == pytest.approx(nx.transitivity(graph))
    assert figures["average_clustering"] == pytest.approx(nx.average_clustering(graph))
    assert figures["assortativity"] == pytest.approx(nx.degree_assortativity_coefficient(graph))
    members = [np.flatnonzero(block == BLOCKS).tolist() for block in range(4)]
    assert modularity(TABLE) == pytest.approx(nx.community.modularity(graph, members))


@pytest.mark.parametrize(
    ("triangles", "clustering", "assortativity"), [(30_000, 0.3, -0.1), (40_000, 0.36, 0.15)]
)
def test_a_drawn_graph_meets_all_its_targets_at_once(triangles, clustering, assortativity):
    model = replace(MODEL, triangles=triangles, clustering=clustering, assortativity=assortativity)
    ties = draw_ties(model, np.random.default_rng(0))
    figures = ties.summary()
    assert is_simple(ties)
    assert np.abs(ties.degrees - GRAPH.degrees).sum() <= 2
    assert np.abs(block_table(BLOCKS, 4, ties.low, ties.high) - TABLE).sum() < 0.04 * TABLE.sum()
    assert figures["triangles"] == pytest.approx(triangles, rel=0.02)
    assert figures["average_clustering"] == pytest.approx(clustering, rel=0.02)
    assert figures["assortativity"] == pytest.approx(assortativity, abs=0.02)


def test_a_graph_too_large_for_the_cache_meets_its_targets():
    random = np.random.default_rng(0)
    degrees = 2 + random.poisson(random.lognormal(2, 0.5, CACHED_TIES // 5))
    mixing, triangles = np.eye(4) + 0.1, 0.1 * two_stars(degrees) / 3
    model = Model(degrees, np.arange(len(degrees)) % 4, mixing, triangles, 0.13, 0.05)
    ties = draw_ties(model, random)
    figures = ties.summary()
    assert len(ties.low) > CACHED_TIES
    assert is_simple(ties)
    assert np.abs(ties.degrees - degrees).sum() <= 2
    assert np.mean(ties.low % 4 == ties.high % 4) == pytest.approx(1.1 / 1.4, abs=0.01)
    assert figures["triangles"] == pytest.approx(triangles, rel=0.02)
    assert figures["average_clustering"] == pytest.approx(0.13, rel=0.02)
    assert figures["assortativity"] == pytest.approx(0.05, abs=0.02)


@pytest.mark.parametrize(("name", "graph"), awkward_graphs(large=False).items())
def test_awkward_degrees_give_a_simple_graph_that_has_nearly_all_of_them(name, graph):
    model = Model(graph.degrees, np.arange(graph.size) % 3, np.ones((3, 3)), triangles=10)
    ties = draw_ties(model, np.random.default_rng(0))
    assert is_simple(ties)
    assert (ties.degrees <= graph.degrees).all()
    assert len(ties.low) >= 0.95 * graph.edge_count
