import csv

import igraph
import networkx as nx
import numpy as np
import pytest

import hushgraph as hg
from hushgraph.mechanisms.synthetic import files

AWKWARD = ['a,"b"', "<c> & d", "é 中", "{0}", "line\nbreak", "007"]
LABELS = [*AWKWARD, *(f"p{number}" for number in range(34))]


@pytest.fixture(scope="module")
def made():
    random = np.random.default_rng(0)
    graph = nx.relabel_nodes(nx.gnm_random_graph(38, 150, seed=0), dict(enumerate(LABELS)))
    nx.set_edge_attributes(graph, {tie: random.uniform(0.1, 9) for tie in graph.edges}, "weight")
    return hg.synthesize(
        hg.as_graph(graph, nodes=LABELS, weight="weight"),
        epsilon=200,
        groups={label: AWKWARD[at % 3] for at, label in enumerate(LABELS[:-1])},
        max_weight=8,
        keep_labels=True,
    )


def ties(rows):
    return {frozenset((first, second)): round(float(weight), 6) for first, second, weight in rows}


def expected(made):
    return ties(made.to_networkx().edges(data="weight"))


@pytest.mark.parametrize(("suffix", "read"), [("graphml", nx.read_graphml), ("GEXF", nx.read_gexf)])
def test_networkx_opens_it_and_it_says_what_it_is(made, tmp_path, suffix, read):
    (path,) = made.save(tmp_path / f"made.{suffix}")
    graph = read(path)
    assert type(graph) is nx.Graph
    assert tuple(graph) == made.nodes
    assert nx.get_node_attributes(graph, "group") == made.groups
    assert ties(graph.edges(data="weight")) == expected(made)
    assert "A synthetic graph" in (text := path.read_text("utf-8"))
    assert "ε=200" in text
    label, group = (files.escaped_bytes(texts) for texts in (made.nodes, made.groups.values()))
    assert path.stat().st_size <= files.most_bytes(40, len(made.weights), label, group)


def test_igraph_opens_graphml(made, tmp_path):
    graph = igraph.Graph.Read_GraphML(str(*made.save(tmp_path / "made.graphml")))
    assert (graph["synthetic"], graph["epsilon"], graph.is_directed()) == (True, 200, False)
    assert graph.vs["group"] == [made.groups.get(node, "") for node in made.nodes]
    ends = ((made.nodes[tie.source], made.nodes[tie.target], tie["weight"]) for tie in graph.es)
    assert ties(ends) == expected(made)


def test_a_csv_has_all_its_nodes_beside_it(made, tmp_path):
    paths = made.save(tmp_path / "made.csv")
    assert [path.name for path in paths] == ["made.csv", "made.nodes.csv"]
    edges, nodes = (list(csv.reader(path.read_text("utf-8").splitlines(True))) for path in paths)
    assert (edges[0], ties(edges[1:])) == (["source", "target", "weight"], expected(made))
    assert nodes == [["id", "group"], *([node, made.groups.get(node, "")] for node in made.nodes)]


def test_a_name_stays_text(tmp_path):
    labels = ["=1+1", "bell\x07"]
    graph = hg.as_graph([labels], nodes=labels)
    made = hg.synthesize(graph, epsilon=900, groups=dict.fromkeys(labels, "@x"), keep_labels=True)
    assert made.save(tmp_path / "a.csv")[1].read_text().splitlines()[1] == "'=1+1,'@x"
    assert list(nx.read_graphml(*made.save(tmp_path / "a.graphml"))) == ["=1+1", "bell\\x07"]


def test_nothing_is_written_over_or_in_part(made, tmp_path):
    (tmp_path / "made.nodes.csv").write_text("mine")
    with pytest.raises(hg.InputError, match="exists"):
        made.save(tmp_path / "made.csv")
    with pytest.raises(hg.InputError, match="must end in"):
        made.save(tmp_path / "made.txt")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert len(made.save(tmp_path / "made.csv", overwrite=True)) == 2
