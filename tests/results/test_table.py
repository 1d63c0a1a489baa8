import numpy as np
import pytest

import hushgraph as hg
from hushgraph.results.table import GroupTable

GUARANTEE = hg.Guarantee(1, 0, "central", "roster")


def table_of(values, sizes, **options):
    values = np.array(values, float)
    errors = np.full(values.shape, 0.1)
    return GroupTable(("a", "b"), values, errors, GUARANTEE, sizes=np.array(sizes), **options)


def test_the_fit_allows_no_negative_and_no_more_ties_than_pairs():
    assert table_of([[-12, 9], [9, 2]], [1, 3]).fitted.tolist() == [[0, 3], [3, 2]]
    assert table_of([[5, 9], [-1, 7]], [1, 3], directed=True).fitted.tolist() == [[0, 3], [0, 6]]


def test_scaled_tables_on_numbers_small_enough_to_work_by_hand():
    table = table_of([[1, 2], [2, 3]], [2, 4])
    assert table.per_person().values.tolist() == [[1, 1], [0.5, 1.5]]
    assert table.per_person()["b", "a"].std_error == 0.1 / 4
    assert table.over_expected().values == pytest.approx(np.array([[2.5, 0.625], [0.625, 1.25]]))
    directed = table_of([[1, 2], [0, 3]], [2, 4], directed=True)
    assert directed.per_person().values.tolist() == [[0.5, 1], [0, 0.75]]
    assert directed.over_expected()["a", "a"].value == pytest.approx(2.5)


def test_nothing_is_expected_without_pairs_or_without_ties():
    assert table_of([[0, 2], [2, 3]], [1, 4]).to_dict()["over_expected"][0][0] is None
    assert np.isnan(table_of([[0, 0.1], [0.1, 0]], [4, 4]).over_expected().values).all()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("options", [{}, {"max_weight": 3}, {"protect": "person"}])
def test_all_the_half_widths_at_once_are_those_of_each_cell(directed, options):
    groups = {node: min(node % 7, 2) for node in range(90)}
    ties = np.random.default_rng(0).integers(90, size=(600, 2))
    graph = hg.as_graph(ties, nodes=groups, directed=directed)
    counts = hg.group_table(graph, groups, epsilon=8, insecure_seed=hg.InsecureSeed(0), **options)
    for table in (counts, counts.per_person(), counts.over_expected()):
        margins = [cell.margin(0.99) for *_, cell in table.cells()]
        assert table.half_widths(0.99)[table.places()] == pytest.approx(margins)
