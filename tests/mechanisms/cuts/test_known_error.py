"""Each bound is 4.5 standard errors or more, so a false alarm has odds under 10⁻⁴."""

from dataclasses import replace

import numpy as np
import pytest
from graphs import clique, empty

import hushgraph as hg

pytestmark = pytest.mark.statistical


@pytest.mark.parametrize(("bound", "error"), [(None, 1.357), (3, 4.243)])
def test_cells_have_the_stated_error(bound, error):
    seed = hg.InsecureSeed(0)
    table = hg.group_table(
        empty(200), dict(enumerate(range(200))), epsilon=1, max_weight=bound, insecure_seed=seed
    )
    assert table.std_errors[0, 0] == pytest.approx(error, rel=1e-3)
    assert table.values[np.triu_indices(200)].std() == pytest.approx(error, rel=0.04)


@pytest.mark.parametrize("delta", [0, 1e-6])
def test_answers_have_the_stated_error(delta):
    seed = hg.InsecureSeed(0)
    answers = hg.answer_cuts(empty(3), [[0]] * 10_000, epsilon=1, delta=delta, insecure_seed=seed)
    assert np.std([answer.value for answer in answers]) == pytest.approx(
        answers[0].std_error, rel=0.06
    )


def test_weights_below_a_step_are_not_lost():
    graph = clique(1000)
    light = replace(graph, weights=np.full(graph.edge_count, 0.004))
    seed = hg.InsecureSeed(0)
    release = hg.release_cuts(
        light, epsilon=1, max_weight=1, method="degrees-laplace", insecure_seed=seed
    )
    assert release.parameters["step"] > 2 * 0.004
    assert release.inside(range(1000)).value == pytest.approx(0.004 * graph.edge_count, abs=700)
