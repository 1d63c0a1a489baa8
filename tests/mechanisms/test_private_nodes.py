"""With `nodes="private"`, nothing that is published depends on the nodes or their number."""

import networkx as nx
import numpy as np
import pytest

import hushgraph as hg

COUNTS = {
    "edges": hg.edges,
    "triangles": hg.triangles,
    "transitivity": hg.transitivity,
    "2-stars": hg.stars,
    "5-stars": lambda graph, **options: hg.stars(graph, 5, **options),
}


def private(graph, isolated=0):
    graph = nx.Graph(graph)
    graph.add_nodes_from(f"alone {n}" for n in range(isolated))
    return hg.as_graph(graph, nodes="private")


@pytest.mark.parametrize("name", COUNTS)
@pytest.mark.parametrize("graph", [[], [(1, 2)], nx.complete_graph(3), nx.karate_club_graph()])
def test_people_without_ties_change_nothing(name, graph):
    results = [
        COUNTS[name](private(graph, isolated), epsilon=1, insecure_seed=hg.InsecureSeed(seed))
        for seed in range(3)
        for isolated in (0, 1, 3000)
    ]
    shown = [result.to_dict() for result in results]
    assert shown[0::3] == shown[1::3] == shown[2::3]
    assert all(result.std_error > 0 and result.privacy.nodes == "private" for result in results)


@pytest.mark.statistical
@pytest.mark.parametrize("name", COUNTS)
def test_intervals_cover(name):
    """At a true coverage of 93%, this fails once in 10,000."""
    graph = nx.powerlaw_cluster_graph(300, 8, 0.6, seed=1)
    truth = COUNTS[name](hg.as_graph(graph, nodes="public"), epsilon=1e9).value
    graph, seed = private(graph), hg.InsecureSeed(0)
    ends = [COUNTS[name](graph, epsilon=1, insecure_seed=seed).interval() for _ in range(200)]
    assert np.mean([low <= truth <= high for low, high in ends]) > 0.85


def test_all_else_is_refused_before_the_charge(tmp_path):
    graph, ledger = private(nx.path_graph(5)), hg.Ledger.create(tmp_path / "budget", epsilon=9)
    groups = dict.fromkeys(range(5), "all")
    alone = [hg.degrees, hg.degree_distribution, hg.four_cycles, hg.core_numbers, hg.summary]
    calls = [(function, [], {}) for function in [*alone, hg.densest_subgraph, hg.release_cuts]]
    calls += [
        (hg.group_table, [groups], {}),
        (hg.report, [groups], {}),
        (hg.answer_cuts, [[[1]]], {}),
    ]
    calls += [(function, [], {"model": "local"}) for function in COUNTS.values()]
    for function, arguments, options in calls:
        with pytest.raises(hg.InputError, match="Private nodes serve only"):
            function(graph, *arguments, epsilon=1, ledger=ledger, **options)
    assert not ledger.statement().spends
    assert repr(graph) == "<Graph of private nodes>"


def test_an_address_in_two_cases_is_one_private_node():
    assert hg.as_graph([("a@x", "b@x"), ("B@x", "A@x")], nodes="private").edge_count == 1
