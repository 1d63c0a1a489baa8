import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from readings import ties
from scipy import sparse

from hushgraph import Graph, InputError, as_graph

PAIRS = [(2, 1), (0, 1), (1, 2), (3, 3), (2, 3)]
COLUMNS = dict(zip(("from", "to"), map(list, zip(*PAIRS, strict=True)), strict=True))
MATRIX = nx.to_numpy_array(nx.path_graph(4))


@pytest.mark.parametrize(
    "obj",
    [
        PAIRS,
        set(PAIRS),
        np.array(PAIRS),
        np.array(PAIRS, np.uint8),
        np.array(PAIRS, float),
        np.array(PAIRS, "i4,i8"),
        nx.MultiDiGraph(PAIRS),
        nx.Graph(PAIRS).edges,
        nx.Graph([*PAIRS, (0, 3, {"weight": 0})]),
        nx.Graph([*PAIRS, (0, 3, {"weight": 0})]).edges(data=True),
        igraph.Graph(PAIRS),
        igraph.Graph.TupleList(PAIRS),
        MATRIX,
        MATRIX.astype(bool).tolist(),
        sparse.csr_array(MATRIX),
        sparse.coo_matrix(([1, 1, 1, 0], ([0, 1, 3, 0], [1, 2, 2, 3])), (4, 4)),
        pd.DataFrame(MATRIX),
        pd.DataFrame(PAIRS),
        pd.DataFrame({"time": pd.date_range("2024", periods=5), **COLUMNS}).astype({"to": float}),
        pd.DataFrame(COLUMNS, dtype="category"),
        pd.DataFrame(COLUMNS, dtype=object),
        pl.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS).lazy(),
        pa.table(COLUMNS),
        Graph.from_pairs(4, *np.array(PAIRS).T),
    ],
    ids=lambda obj: type(obj).__name__,
)
def test_objects(obj):
    graph = as_graph(obj, nodes="public")
    assert (graph.nodes, ties(graph)) == ((0, 1, 2, 3), "0-1 1-2 2-3")
    assert {type(label) for label in graph.nodes} == {int}
    assert as_graph(obj, nodes=[*"43210"]).nodes == (*"01234",)
    with pytest.raises(ValueError, match="cannot come from the ties"):
        as_graph(obj)


@pytest.mark.parametrize(
    "make",
    [
        list,
        np.array,
        nx.Graph,
        igraph.Graph.TupleList,
        pd.DataFrame,
        lambda rows: pl.DataFrame(rows, orient="row"),
        lambda rows: pl.DataFrame(rows, orient="row").cast(pl.Categorical),
    ],
)
def test_text_labels(make):
    graph = as_graph(make([("NA", "007"), ("7", "NA"), ("from", "to")]), nodes="public")
    assert ties(graph) == "7-NA 007-NA from-to"


def test_labels_keep_their_form():
    assert as_graph(nx.grid_2d_graph(1, 2), nodes="public").nodes == ((0, 0), (0, 1))
    assert as_graph([(7, 8), ("7", 9)], nodes="public").nodes == ("7", 8, 9)
    assert as_graph([("7", 8), (7, 9)], nodes="public").nodes == ("7", 8, 9)
    assert as_graph([("7", "8")], nodes=pd.Series([8.0, 7.0])).nodes == (7, 8)
    assert as_graph([], nodes=np.arange(2)).nodes == (0, 1)
    assert (
        ties(as_graph(pd.DataFrame({"a": [1, "x"], "b": ["x", 2.0]}), nodes="public")) == "1-x 2-x"
    )


def test_weights():
    assert as_graph(sparse.csr_array(3 * MATRIX), nodes="public").weights.tolist() == [3, 3, 3]
    rows = [(1, 2, 0), (2, 3, 1.5), (3, 2, 1), (4, 4, 1)]
    assert as_graph(rows, nodes="public").weights.tolist() == [1, 2]
    assert as_graph(rows, nodes="public", weight=3).weights.tolist() == [2.5]
    frame = pd.DataFrame(rows, columns=["a", "b", "Weight"])
    assert as_graph(frame, nodes="public").weights.tolist() == [2.5]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(-1, 2))))
def test_a_tie_depends_on_its_own_rows_alone(rows):
    sums = {}
    for first, second, weight in rows:
        if first != second and weight:
            pair = min(first, second), max(first, second)
            sums[pair] = sums.get(pair, 0) + weight
    graph = as_graph(rows, nodes=range(6), weight=3)
    weights = [1] * graph.edge_count if graph.weights is None else graph.weights
    assert list(zip(zip(graph.low, graph.high, strict=True), weights, strict=True)) == sorted(
        sums.items()
    )


@pytest.mark.parametrize(
    ("obj", "message"),
    [
        (nx.Graph([(1, float("nan"))]), "NaN"),
        (nx.Graph([(1, "1")]), "twice"),
        (nx.Graph([(1, 2, {"weight": float("nan")})]), "missing or infinite"),
        (np.array([[0.5, 1]]), "no exact whole number"),
        (pd.DataFrame({"a": [2.0**53], "b": [1.0]}), "no exact whole number"),
        (np.arange(20).reshape(2, 10), "transpose"),
        (np.array([[100, 1, 2], [120, 2, 3], [140, 3, 1], [160, 1, 4]]), "columns"),
        (sparse.csr_array((2, 3)), "2 by 3"),
        (sparse.coo_array((10**9, 10**9)), "limit"),
        (["ab", "cd"], "pair"),
        ("ties.csv", "read_graph"),
        (7, "not a graph"),
    ],
)
def test_refusals(obj, message):
    with pytest.raises(InputError, match=message):
        as_graph(obj, nodes="public")


@pytest.mark.parametrize(
    "obj",
    [
        [(1, 2), (3, None)],
        [("1", "2"), ("", "3")],
        np.array([[1, 2], [np.nan, 3]]),
        pd.DataFrame({"a": ["1", None], "b": ["2", "3"]}),
        pd.DataFrame({"a": [1, None], "b": [2, 3]}, dtype="Int64"),
        pl.DataFrame({"a": [1.0, float("nan")], "b": [2.0, 3.0]}),
    ],
)
def test_a_gap_names_nobody(obj):
    graph = as_graph(obj, nodes="public")
    assert (graph.size, ties(graph)) == (3, "1-2")


@pytest.mark.parametrize("nodes", [[], 5, [1, None], pd.DataFrame({"id": [1, 2]})])
def test_bad_rosters(nodes):
    with pytest.raises(InputError, match="nodes="):
        as_graph([(1, 2)], nodes=nodes)
