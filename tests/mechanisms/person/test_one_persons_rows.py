"""What one person's rows could do to how the others are read, or to a run that is paid for."""

import itertools

import igraph
import numpy as np
import pytest

import hushgraph as hg
from hushgraph.mechanisms.person import counts, plans
from hushgraph.system import memory


@pytest.mark.parametrize("day", ["13/04/2026", "04/13/2026"])
@pytest.mark.parametrize(
    "own", ["x,a,{0}\nx,b,{0}\n", "x,a,{0}\nb,X,{0}\n", "a,x;c,{0}\nb,x,{0}\n"]
)
def test_one_person_cannot_pick_the_order_of_dates(tmp_path, day, own):
    def read(rows):
        (path := tmp_path / "log.csv").write_text(
            f"from,to,date\na,b,03/04/2026\n{rows.format(day)}"
        )
        return hg.read_graph(
            path, nodes="public", split=";", time_column="date", since="2026-04-01"
        )

    assert hg.edges(read(own), epsilon=1).privacy.protect == "tie"
    with pytest.raises(hg.InputError, match="day or the month comes first"):
        hg.edges(read(own), epsilon=1, protect="person")
    hg.edges(read("x,a,{0}\nb,c,{0}\n"), epsilon=1, protect="person")
    assert read("x,a,{0}\nb,c,{0}\n").edge_count == 2 + day.startswith("13")


def test_a_namesake_cannot_rename_all_the_private_nodes():
    graph = igraph.Graph([(0, 1), (1, 2)], vertex_attrs={"name": ["cy", "bo", "ann"]})
    assert hg.as_graph(graph, nodes="private").edge_count == 2
    graph.add_vertex("bo")
    with pytest.raises(hg.InputError, match="share a label"):
        hg.as_graph(graph, nodes="private")


@pytest.mark.parametrize("count", [hg.triangles, hg.summary, hg.transitivity])
def test_a_climb_that_may_stop_low_has_its_memory_before_the_charge(count, monkeypatch, tmp_path):
    monkeypatch.setattr(memory, "free_memory", lambda: (300 << 20, ""))
    graph = hg.Graph.from_pairs(3000, *np.transpose(list(itertools.combinations(range(400), 2))))
    ledger = hg.Ledger.create(tmp_path / "budget.db", epsilon=1)
    with pytest.raises(hg.InputError, match="of memory"):
        count(graph, epsilon=0.1, protect="person", ledger=ledger)
    assert not ledger.statement().spends


@pytest.mark.parametrize("groups", [None, {node: node % 2 for node in range(3000)}])
def test_a_synthetic_graph_sets_memory_aside_for_the_climb_that_it_makes(groups, monkeypatch):
    assumed, given = [], []
    monkeypatch.setattr(plans, "_FEW_TRIANGLES", -1)
    monkeypatch.setattr(plans, "lowest_solved", lambda _, share: assumed.append(share) or 1)
    monkeypatch.setattr(counts, "choose_cap", lambda _, share, *a, **k: given.append(share) or 8)
    graph = hg.Graph.from_pairs(3000, *np.triu_indices(20, 1))
    hg.synthesize(graph, epsilon=4, protect="person", groups=groups)
    assert assumed == given[-1:] != []
