"""What is promised, paid and refused where a person is protected."""

import gc
import sqlite3
import weakref
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from graphs import awkward_graphs, empty

import hushgraph as hg
from hushgraph.mechanisms.person import capped, climb, counts, cuts, degrees, tables
from hushgraph.mechanisms.person.capped import TOLERANCE

GRAPH = hg.lookalike(400, 8, 0.3)
HALVES = {node: node % 2 for node in GRAPH.nodes}
COUNTS = [hg.edges, hg.triangles, hg.stars, hg.transitivity]
TABLE, REPORT = partial(hg.group_table, groups=HALVES), partial(hg.report, groups=HALVES)


@pytest.fixture
def ledger(tmp_path):
    return hg.Ledger.create(tmp_path / "budget.db", epsilon=100, delta=0.1, protect="person")


@pytest.mark.parametrize("function", [*COUNTS, hg.degree_distribution, TABLE])
def test_a_result_names_its_unit_and_its_cap(function, ledger):
    result = function(GRAPH, epsilon=1, protect="person", ledger=ledger)
    fields = result.to_dict()
    assert result.privacy.protect == fields["protect"] == "person"
    assert "all the ties of any one person" in str(result.privacy)
    assert f"{int(np.max(fields.get('cap') or fields['caps'])):,}" in result.note
    assert "count only up to it" in result.note
    assert result.note in result._repr_html_().replace("&#39;", "'")
    assert ledger.statement().spent == (1, 0)


def test_a_report_speaks_of_people_and_caps():
    page = REPORT(GRAPH, epsilon=1, protect="person").html()
    assert "Pick any person" in page
    assert page.count("Each person counts for up to") == 3
    assert "One tie is protected" not in page


@pytest.mark.parametrize("max_degree", [None, 7])
@pytest.mark.parametrize("function", [*COUNTS, hg.degree_distribution, hg.summary])
def test_the_climbs_and_the_noise_add_up_to_epsilon(function, max_degree, monkeypatch):
    spent = []

    def choose_cap(count, epsilon, *_, **__):
        spent.append(epsilon)
        return 8

    def laplace(scale, original=degrees.DiscreteLaplace):
        spent.append(Fraction(2 * (max_degree or 8)) / scale)
        return original(scale)

    def add(noise, value, *_):
        spent.append(noise.steps / noise.draws.scale)
        return float(value)

    for module in (climb, counts):
        monkeypatch.setattr(module, "choose_cap", choose_cap)
    monkeypatch.setattr(degrees, "DiscreteLaplace", laplace)
    monkeypatch.setattr(counts.GridNoise, "add", add)
    function(GRAPH, epsilon=3, protect="person", max_degree=max_degree)
    assert sum(spent) == 3


def test_no_row_of_a_table_and_no_list_of_cuts_spends_more_than_epsilon(monkeypatch):
    climbs, made, original = [], [], tables.release_cells
    for module in (tables, cuts):
        monkeypatch.setattr(module, "choose_cap", lambda _, e, *a, **k: climbs.append(e) or 60)
    monkeypatch.setattr(tables, "release_cells", lambda *a: made.append(original(*a)) or made[-1])

    def loss(answer):
        return np.sqrt(2) * float(1 + TOLERANCE) * answer.cap / answer.std_error

    groups = {node: min(node % 8, 2) for node in GRAPH.nodes}
    hg.group_table(GRAPH, groups, epsilon=2, protect="person")
    rows = [sum(loss(cells[a, b]) for cells in made for b in range(3)) for a in range(3)]
    assert [row + sum(climbs) for row in rows] == pytest.approx([2] * 3, rel=1e-3)
    answers = hg.answer_cuts(GRAPH, [range(50), range(20, 90)], epsilon=2, protect="person")
    assert sum(map(loss, answers)) + climbs[-1] == pytest.approx(2, rel=1e-3)


@pytest.mark.parametrize("function", [hg.triangles, hg.transitivity, hg.summary])
def test_the_check_of_memory_and_the_run_share_one_count_of_triangles(function, monkeypatch):
    made, original = [], capped.CappedTriangles

    def make(graph):
        made.append(weakref.ref(triangles := original(graph)))
        return triangles

    monkeypatch.setattr(capped, "CappedTriangles", make)
    function(GRAPH, epsilon=1, protect="person")
    gc.collect()
    assert [held() for held in made] == [None]


def test_cuts_spend_delta_only_where_it_helps(ledger):
    ask = partial(hg.answer_cuts, GRAPH, epsilon=1, protect="person", max_degree=9)
    few, many = [[1]], [range(start, start + 50) for start in range(100)]
    assert ask(few, delta=1e-6, ledger=ledger)[0].privacy.delta == 0
    assert ask(many, delta=1e-6, ledger=ledger)[0].std_error < ask(many)[0].std_error / 2
    assert ledger.statement().spent == (2, Fraction(1, 10**6))


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (hg.degrees, {}, "about each person by name"),
        (hg.core_numbers, {}, "about each person by name"),
        (hg.densest_subgraph, {}, "about each person by name"),
        (hg.four_cycles, {}, "no method that protects a person"),
        (hg.release_cuts, {}, "the cut of one person is their number of ties"),
        (hg.triangles, {"model": "local"}, "on their contacts' lists"),
        (hg.summary, {"model": "local"}, "on their contacts' lists"),
        (hg.edges, {"max_degree": 0}, "max_degree must be a whole number"),
        (TABLE, {"max_degree": 2.5}, "max_degree must be a whole number"),
        (hg.edges, {"protect": "tie", "max_degree": 5}, "belongs with protect='person'"),
        (hg.edges, {"protect": "node"}, "must be 'tie' or 'person'"),
        (hg.edges, {"protect": "tie"}, "protects each person, and this spend"),
        (hg.group_table, {"groups": {n: n % 9 for n in range(400)}}, "At most 3 groups would"),
        (REPORT, {"epsilon": 0.3}, "Not even 2 groups would work. Raise epsilon to 0.4,"),
    ],
)
def test_a_refusal_says_why_and_spends_nothing(function, options, message, ledger):
    with pytest.raises(hg.InputError, match=message):
        function(GRAPH, **{"epsilon": 1, "protect": "person", "ledger": ledger, **options})
    assert not ledger.statement().spends


def test_a_ledger_of_ties_takes_both_units_and_keeps_its_format(tmp_path, ledger):
    of_ties = hg.Ledger.create(tmp_path / "ties.db", epsilon=2)
    for protect in ("tie", "person"):
        hg.edges(GRAPH, epsilon=1, protect=protect, ledger=of_ties)
    assert of_ties.statement().remaining == (0, 0)
    for kept, protect, version in ((of_ties, "tie", 1), (ledger, "person", 2)):
        assert hg.Ledger(kept.path).statement().protect == protect
        assert sqlite3.connect(kept.path).execute("PRAGMA user_version").fetchone() == (version,)
    with pytest.raises(hg.BudgetError, match="protects each person"):
        ledger.spend_once("a purchase", "a study", of_ties.statement().total)


@pytest.mark.parametrize("function", COUNTS)
@pytest.mark.parametrize("max_degree", [None, 1000])
def test_with_private_nodes_someone_without_ties_changes_nothing(function, max_degree):
    pairs = list(zip((2 * GRAPH.low).tolist(), (2 * GRAPH.high).tolist(), strict=True))
    graphs = [hg.as_graph(ties, nodes="private") for ties in (pairs[:40], pairs)]
    for graph in graphs:
        padded = hg.Graph(
            hg.as_graph([], nodes=range(900)).roster, 2 * graph.low, 2 * graph.high, "private"
        )
        first, second = (
            function(
                g,
                epsilon=1,
                protect="person",
                max_degree=max_degree,
                insecure_seed=hg.InsecureSeed(1),
            )
            for g in (graph, padded)
        )
        assert (first.cap, first.std_error) == pytest.approx(
            (second.cap, second.std_error), rel=0.01
        )
        assert first.value == pytest.approx(second.value, abs=first.std_error / 100)


@pytest.mark.parametrize("epsilon", [1e-6, 1, 1e12])
def test_awkward_graphs_and_amounts_give_finite_figures(epsilon):
    for graph in [empty(0), empty(1), empty(2), *awkward_graphs(large=False).values()]:
        for max_degree in (None, 1):
            made = hg.summary(graph, epsilon=epsilon, protect="person", max_degree=max_degree)
            assert np.isfinite(
                [estimate.interval() for estimate in made.estimates().values()]
            ).all()
            assert made.degree_distribution.values.sum() == graph.size


def test_a_large_epsilon_gives_the_true_figures():
    of_ties, of_people = (hg.summary(GRAPH, epsilon=1e9, protect=p) for p in ("tie", "person"))
    assert TABLE(GRAPH, epsilon=1e9, protect="person").values == pytest.approx(
        TABLE(GRAPH, epsilon=1e9).values
    )
    for name, estimate in of_ties.estimates().items():
        assert getattr(of_people, name).value == pytest.approx(estimate.value, rel=1e-3)
    assert (
        of_people.degree_distribution.values.tolist() == of_ties.degree_distribution.values.tolist()
    )
