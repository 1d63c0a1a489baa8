import gzip
import sys

import networkx as nx
import pytest
from readings import saved, ties

from hushgraph import InputError, read_graph

MARKET = "%%MatrixMarket matrix "
GEXF = '<gexf xmlns="http://gexf.net/1.3"><graph><nodes>{}</nodes><edges>{}</edges></graph></gexf>'

# Each has the ties 1-2 of weight 3 and 2-3 of weight 1, and node 4 by itself.
FILES = {
    "labelled.csv": ",1,2,3,4\n1,0,3,0,0\n2,3,0,1,0\n3,0,1,0,0\n4,0,0,0,0\n",
    "shuffled.csv": "Ties in May\nid;2;1;4;3\n1;3,0;;;\n2;;;;1\n3;;;;\n4;;;;\n",
    "cornerless.txt": '"1" "2" "3" "4"\n"1" 0 3 0 0\n"2" 3 0 1 0\n"3" 0 1 0 0\n"4" 0 0 0 0\n',
    "headed.csv": "1,2,3,4\n0,3,0,0\n3,0,1,0\n0,1,0,0\n0,0,0,0\n",
    "symmetric.mtx": MARKET + "coordinate real symmetric\n% c\n\n4 4 3\n2 1 3\n3 2 1\n4 1 0\n",
    "general.mtx": MARKET + "coordinate integer general\r\n4 4 3\r\n2 1 3\r\n1 2 3\r\n2 3 1\r\n",
    "array.mtx": MARKET + "array real symmetric\n4 4\n0\n3\n0\n0\n0\n1\n0\n0\n0\n0\n",
    "bare.mtx": "4 4 2\n2 1 3\n3 2 1\n",
    "g.graph": "% c\n4 2 1\n2 3\n1 3 3 1\n2 1\n\n",
    "g.metis": "4 2 011\n9 2 3\n9 1 3 3 1\n9 2 1\n9\n",
    "g.net": "% c\n*vertices 4\n\n*Arcs\n1 2 3\n*Edges\n2 3\n",
    "g.paj": "*Network n\n*Vertices 4\n*Matrix\n0 3 0 0\n3 0 1 0\n0 1 0 0\n0 0 0 0\n"
    "*Partition p\n*Vertices 4\n1\n1\n1\n1\n",
    "g.gml": 'Creator "id"\ngraph [ node [ id "a" label 1 ] node [ id "b" label "2" ] node [ id 7 '
    'label "3" ] node [ id 8 label "4" ] edge [ source "a" target "b" value 1 ] edge [ source "b" '
    'target "a" value 2 ] edge [ source "b" target 7 value 1 ] ]',
    "g.graphml": '<graphml><key id="w" for="edge" attr.name="Weight"><default>3</default></key>'
    '<graph><edge source="1" target="2"/><node id="1"/><node id="2"/><node id="3"/><node id="4"/>'
    '<edge source="3" target="2"><data key="w">1</data></edge></graph></graphml>',
    "g.gexf": GEXF.format(
        "".join(f'<node id="n{n}" label="{n}"/>' for n in "4321"),
        '<edge source="n1" target="n2" weight="3"/><edge source="n2" target="n3"/>'
        '<edge source="n1" target="n4" weight="0.0"/>',
    ),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("packed", [False, True])
def test_formats(tmp_path, name, packed):
    data = FILES[name].encode()
    if packed:
        data, name = gzip.compress(b"\xef\xbb\xbf" + data), name.upper() + ".GZ"
    graph = read_graph(saved(tmp_path, data, name), nodes="public")
    assert (graph.nodes, ties(graph), graph.weights.tolist()) == ((*"1234",), "1-2 2-3", [3, 1])


@pytest.mark.parametrize("name", [name for name in FILES if name[-4:] not in (".csv", ".txt")])
def test_a_cut_file_is_read_or_refused_but_never_crashes(tmp_path, name):
    refusals = 0
    for length in range(0, len(FILES[name]), 3):
        try:
            read_graph(saved(tmp_path, FILES[name][:length], name), nodes="public")
        except InputError:
            refusals += 1
    assert refusals > len(FILES[name]) // 20


@pytest.mark.parametrize(
    "write", [nx.write_gml, nx.write_graphml, nx.write_gexf, nx.write_pajek, nx.write_edgelist]
)
def test_files_that_networkx_writes(tmp_path, write):
    graph = nx.Graph([("Zoë", "007"), ("007", "7"), ("7", "R&D")])
    graph.add_edge("Zoë", "7", weight=0.0)
    write(graph, tmp_path / "graph")
    assert ties(read_graph(tmp_path / "graph", nodes="public")) == "7-007 7-R&D 007-Zoë"


def test_weights_in_spells_and_under_keys_of_one_name(tmp_path):
    spells = "".join(f'<attvalue for="0" value="{n}" start="{n}"/>' for n in (2, 3))
    gexf = GEXF.format(
        '<node id="a"/><node id="b"/>', f'<edge source="a" target="b">{spells}</edge>'
    )
    declared = '<attributes class="edge"><attribute id="0" title="weight"/></attributes>'
    path = saved(tmp_path, gexf.replace("<nodes>", declared + "<nodes>"))
    assert read_graph(path, nodes="public").weights.tolist() == [5]
    graph = nx.path_graph(3)
    nx.set_edge_attributes(graph, {(0, 1): 2, (1, 2): 0.5}, "weight")
    nx.write_graphml(graph, path)
    assert read_graph(path, nodes="public").weights.tolist() == [2, 0.5]


def test_node_keys(tmp_path):
    def nodes(labels, **options):
        listed = "".join(f'<node id="{n}" label="{label}"/>' for n, label in enumerate(labels))
        path = saved(tmp_path, GEXF.format(listed, ""), "g.gexf")
        return read_graph(path, nodes="public", **options).nodes

    assert nodes("ba") == ("a", "b")
    assert nodes("aa") == nodes(["a", ""]) == nodes("ba", node_key="id") == ("0", "1")
    for key, message in [("label", "'a' is twice"), ("age", "no attribute 'age'")]:
        with pytest.raises(InputError, match=message):
            nodes("aa", node_key=key)


def test_a_square_of_numbers(tmp_path):
    def read(text, **options):
        return ties(read_graph(saved(tmp_path, text), nodes="public", **options))

    assert read("0 1 1\n1 0 0\n1 0 0\n") == "0-1 0-2"
    unsure = "0 1 5\n2 0 0\n3 4 0\n"
    with pytest.raises(InputError, match="--format matrix or --format edgelist"):
        read(unsure)
    assert read(unsure, format="matrix") == "0-1 0-2 1-2"
    assert read(unsure, format="edgelist") == "0-1 0-2 3-4"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.csv", ",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\nTotal,3,4,5\n", "looks like a matrix"),
        ("m.csv", ",A,B,C\na,0,1,2\nb,1,0,3\nc,2,3,0\n", "looks like a matrix"),
        ("m.csv", ",p,q,r,s\na,0,1,0,0\nb,1,0,0,1\n", "looks like a matrix"),
        ("m.csv", ",a,b\na,0,z\nb,1,0\n", "'z' on line 2"),
        ("g.mtx", MARKET + "coordinate pattern general\n2 3 1\n1 3\n", "2 by 3"),
        ("g.mtx", MARKET + "coordinate pattern general\n3 3 2\n1 3\n", "valid Matrix Market"),
        ("g.mtx", MARKET + "coordinate pattern general\n%\n3 3 1\n1 4\n", "line 4"),
        ("g.mtx", MARKET + "coordinate real general\n3 3 1\n1 2 0,5\n", "commas"),
        ("g.graph", "3 2\n2\n1 3\n", "METIS"),
        ("g.graph", "3 2\n2\n1 4\n2\n", "from 1 to 3"),
        ("g.gexf", GEXF.format('<node id="a"/>', '<edge source="a" target="b"/>'), "'b'"),
        ("g.graphml", "<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
        ("g.graphml", "<graphml><graph/><graph/></graphml>", "several graphs"),
        ("g.dot", "digraph G {\na -> b\n}", "DOT"),
        ("g.json", '{"nodes": [1, 2], "links": []}', "JSON"),
    ],
)
def test_refusals(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_graph(saved(tmp_path, text, name), nodes="public")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "1,2"}, "does not apply"),
        ({"format": "x"}, "one of"),
        ({"weight": "cost"}, "no.* attribute|attribute 'cost'"),
    ],
)
def test_options_that_do_not_fit(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        read_graph(saved(tmp_path, FILES["g.gexf"]), nodes="public", **options)


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "igraph", None)
    with pytest.raises(InputError, match="`formats` extra"):
        read_graph(saved(tmp_path, FILES["g.gml"]), nodes="public")
