"""The lower bounds, measured. Seeded; each test would fail for under 1% of seeds."""

import numpy as np
import pytest
from graphs import plain_triangles, to_matrix

import hushgraph as hg
from hushgraph.auditing.anticoncentration import check_anticoncentration
from hushgraph.auditing.gray_box import ExactProtocol
from hushgraph.auditing.reductions import (
    measure_bounds,
    measure_summation,
    sum_by_triangles,
    summation_graph,
)

pytestmark = pytest.mark.statistical


def test_randomized_response_gives_up_what_it_must_and_no_more():
    protocol = hg.RandomizedResponseProtocol(2, insecure_seed=hg.InsecureSeed(0))
    result = hg.reconstruct(protocol, np.eye(32), epsilon=2, seed=0)
    assert result.fraction_correct == pytest.approx(1 / (1 + np.exp(-2)), abs=0.035)
    assert result.queries == 24 * 32**2
    assert not result.refuted


def test_noise_on_the_final_count_alone_is_refuted():
    rng = np.random.default_rng(0)

    class NoisyCount(ExactProtocol):
        def estimate(self, reports):
            return super().estimate(reports) + rng.normal(0, 0.25 * 32**2)

    result = hg.reconstruct(NoisyCount(), np.eye(32), epsilon=1, queries=8 * 32**2, seed=0)
    assert result.fraction_correct == pytest.approx(0.965, abs=0.02)
    assert result.refuted


@pytest.mark.parametrize("size", [2, 7, 32])
def test_anticoncentration(size):
    rows = {row["matrix"]: row for row in check_anticoncentration(size, 4000)}
    assert all(row["share"] >= row["bound"] for row in rows.values())
    # The fourth moment is at most 9m², so Paley–Zygmund gives 1/16 at any density.
    assert all(row["share"] >= 1 / 16 for row in rows.values() if row["density"])
    assert rows["one entry"]["share"] == 1
    assert rows["2×2 block"]["share"] == pytest.approx(1 / 4, abs=0.03)


def test_an_exact_count_sums_exactly():
    for bits in ([0], [1], [1, 0, 1, 1, 0]):
        assert sum_by_triangles(bits, lambda graph: plain_triangles(to_matrix(graph))) == sum(bits)
    assert summation_graph([1, 1]).edge_count == summation_graph([1, 0]).edge_count + 1
    with pytest.raises(hg.InputError, match="each 0 or 1"):
        summation_graph([2])


def test_two_rounds_sum_without_bias_and_no_better_than_the_bound():
    (row,) = measure_summation(8, [16], trials=400)
    assert abs(row["mean_error"]) < 3.5 * row["rmse"] / 20 < 1
    assert row["rmse"] > row["lower_bound"] > row["direct_rmse"]


def test_errors_on_the_hard_graphs_grow_as_n_squared():
    rows = measure_bounds(1, [32, 128], trials=30)
    assert len(rows) == 8
    for row in rows:
        assert row["rmse"] > row["any_round_bound"]
        assert 0.4 < row["rmse"] / row["one_round_bound"] < 5
