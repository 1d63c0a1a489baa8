import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hushgraph as hg

ARCS = [(2, 1), (1, 2), (3, 1), (2, 3)]
EXPECTED = dict.fromkeys(ARCS, 1)


def arcs_of(graph):
    ends = np.array(graph.nodes, int)[np.stack([graph.low, graph.high])]
    listed = zip(
        ends.ravel().tolist(), ends[::-1].ravel().tolist(), graph.directions.flat, strict=True
    )
    return {(a, b): weight for a, b, weight in listed if not np.isnan(weight)}


def rows(form, arcs=ARCS):
    return "".join(form.format(*arc) for arc in arcs)


def graphml(default, edge=""):
    nodes, edges = (
        rows('<node id="{}"/>', ["1", "2", "3"]),
        rows('<edge source="{}" target="{}"E/>'),
    )
    content = nodes + edges.replace("E", edge)
    return f'<graphml><graph edgedefault="{default}">{content}</graph></graphml>'


GML = rows("node [ id {} ] ", ["1", "2", "3"]) + rows("edge [ source {} target {} ] ")
MARKET = "%%MatrixMarket matrix coordinate pattern {}\n3 3 4\n" + rows("{} {}\n")
GEXF = graphml("x").replace("graphml", "gexf").replace('edgedefault="x"', 'defaultedgetype="{}"')
DIRECTED = {
    "a.csv": "from,to\n" + rows("{},{}\n"),
    "turned.csv": "Target;Source\n" + rows("{1};{0}\n"),
    "matrix.csv": ",1,2,3\n1,0,1,0\n2,1,0,1\n3,1,0,0\n",
    "a.adjlist": "1 2\n2 1 3\n3 1\n",
    "a.net": "*Vertices 3\n*Arcs\n" + rows("{} {}\n") + "*Edges\n",
    "a.mtx": MARKET.format("general"),
    "a.gml": f"graph [ directed 1 {GML}]",
    "a.graphml": graphml("directed"),
    "each.graphml": graphml("undirected", ' directed="true"'),
    "a.gexf": GEXF.format("directed"),
}
UNDIRECTED = {
    "a.net": "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n",
    "a.mtx": MARKET.format("symmetric"),
    "a.gml": f"graph [ {GML}]",
    "a.graphml": graphml("undirected"),
    "each.graphml": graphml("directed", ' directed="false"'),
    "a.gexf": GEXF.format("mutual"),
    "a.graph": "2 1\n2\n1\n",
    "out.a": "% sym unweighted\n1 2\n2 3\n",
}


@pytest.mark.parametrize("name", DIRECTED)
def test_a_file_keeps_its_direction_and_has_the_same_ties(name, tmp_path):
    (path := tmp_path / name).write_text(DIRECTED[name])
    graph = hg.read_graph(path, nodes=[1, 2, 3], directed=True)
    assert arcs_of(graph) == EXPECTED
    assert graph.edge_count == hg.read_graph(path, nodes=[1, 2, 3]).edge_count == 3


@pytest.mark.parametrize("name", UNDIRECTED)
def test_a_file_that_states_no_direction_is_refused(name, tmp_path):
    (path := tmp_path / name).write_text(UNDIRECTED[name])
    with pytest.raises(hg.InputError, match="have no direction"):
        hg.read_graph(path, nodes=[1, 2, 3], directed=True)


@pytest.mark.parametrize(
    "ties",
    [
        ARCS,
        pd.DataFrame(ARCS),
        nx.DiGraph(ARCS),
        nx.DiGraph(ARCS).in_edges,
        igraph.Graph(ARCS, directed=True),
        sparse.coo_array(([1] * 4, tuple(np.array(ARCS).T))),
        hg.as_graph(ARCS, nodes="public", directed=True),
    ],
)
def test_an_object_keeps_its_direction(ties):
    assert arcs_of(hg.as_graph(ties, nodes=range(4), directed=True)) == EXPECTED
    assert not hg.as_graph(ties, nodes="public").directed


@pytest.mark.parametrize(
    "ties",
    [nx.Graph(ARCS), nx.Graph(ARCS).edges, igraph.Graph(ARCS), hg.as_graph(ARCS, nodes="public")],
)
def test_an_undirected_object_is_refused(ties):
    """The order of its ends may follow from other ties."""
    with pytest.raises(hg.InputError, match="have no direction"):
        hg.as_graph(ties, nodes="public", directed=True)


def test_min_weight_applies_to_each_direction():
    arcs = [(1, 2)] * 3 + [(2, 1), (2, 3), (2, 3), (3, 2), (3, 2)]
    graph = hg.as_graph(arcs, nodes="public", directed=True, min_weight=3)
    assert arcs_of(graph) == {(1, 2): 3}
    assert graph.weights.tolist() == [3]
