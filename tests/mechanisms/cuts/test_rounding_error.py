"""Error bars where the grid of weights is coarser than the noise.

Each bound is over 4.5 standard errors from what is expected: a false alarm has odds under 10⁻⁴.
"""

from dataclasses import replace

import numpy as np
import pytest
from cut_cases import between, exact_table, planted
from graphs import clique

import hushgraph as hg

pytestmark = pytest.mark.statistical

GRAPH, MATRIX = planted(60)
GROUPS, FIRST, SECOND = {node: node // 20 for node in range(60)}, range(20), range(20, 40)
# The step is 1,024 and the noise is nil, so each tie counts for 0 or 1,024.
COARSE = {"epsilon": 1e9, "max_weight": 2**38}


def answers(graph, seed):
    options = COARSE | {"insecure_seed": seed}
    table = hg.group_table(graph, GROUPS, **options)
    yield from (table[0, 0], table[0, 1], *hg.answer_cuts(graph, [FIRST], **options))
    for method in ("laplace", "degrees-laplace"):
        release = hg.release_cuts(graph, method=method, **options)
        yield from (release.inside(FIRST), release.cut(FIRST, SECOND), release.cut(FIRST))
    yield from (release.table(GROUPS)[0, 0], release.table(GROUPS)[0, 1])


@pytest.mark.parametrize("weight", [10, 512])
def test_intervals_cover_the_rounding(weight):
    graph, seed = replace(GRAPH, weights=np.full(GRAPH.edge_count, weight)), hg.InsecureSeed(0)
    cells = exact_table(MATRIX, GROUPS)[0, :2]
    truths = weight * np.array([*[*cells, between(MATRIX, FIRST)] * 3, *cells])
    bounds = np.array([[a.interval() for a in answers(graph, seed)] for _ in range(100)])
    covered = (bounds[..., 0] <= truths) & (truths <= bounds[..., 1])
    assert covered.mean(axis=0).min() > 0.85


def test_the_error_bar_follows_from_the_noisy_value_and_is_not_far_too_wide():
    seed, groups = hg.InsecureSeed(0), dict.fromkeys(range(54), "all")
    cells = [
        hg.group_table(graph, groups, epsilon=1e9, max_weight=1e9, insecure_seed=seed)["all", "all"]
        for graph in [clique(54)] * 300
    ]
    assert len({(cell.value, cell.std_error) for cell in cells}) == len({c.value for c in cells})
    spread = np.std([cell.value for cell in cells])
    assert cells[0].std_error == pytest.approx(spread, rel=0.25)


def test_a_large_cell_keeps_the_error_of_its_noise():
    size = 100_000
    nodes = np.arange(size)
    ring = hg.Graph.from_pairs(size, nodes, (nodes + 1) % size)
    table = hg.group_table(ring, dict.fromkeys(range(size), "all"), epsilon=8, max_weight=1)
    assert table.std_errors[0, 0] == pytest.approx(2**0.5 / 8, rel=0.01)
