import csv
import io
import itertools

import numpy as np
import pytest
from graphs import clique, empty, plain_triangles, to_matrix

import hushgraph as hg
from hushgraph.evaluation import scaling
from hushgraph.evaluation.imola import _triangle_caps, imola_triangles


def test_a_researchers_own_protocol_is_scored_exactly():
    errors = itertools.cycle([3, -1])
    protocols = {"mine": lambda graph, epsilon: hg.Estimate(10 + next(errors), 1.0)}
    (row,) = hg.evaluate(clique(5), protocols=protocols, epsilons=[1], trials=4)
    expected = {"truth": 10, "bias": 1, "rmse": 5**0.5, "coverage": 0.5, "width": 5**-0.5}
    assert {key: row[key] for key in expected} == pytest.approx(expected)


def test_a_seed_repeats_the_errors_and_another_does_not():
    def errors(seed):
        return [row["rmse"] for row in hg.evaluate(clique(20), epsilons=[1], trials=2, seed=seed)]

    assert errors(1) == errors(1)
    assert not set(errors(1)) & set(errors(2))


def test_the_command_gives_a_table_csv_json_and_a_plot_and_says_not_to_publish(cli, tmp_path):
    command = ["evaluate", "triangles", "--size", 300, "--trials", 3, "--max-download", 1000]
    table = cli(*command, "--plot", tmp_path / "errors.png")
    as_csv, as_json = cli(*command, "--csv"), cli(*command, "--json").json
    assert all("Not for publication" in text for text in (table.out, as_csv.err, as_json["notice"]))
    assert (tmp_path / "errors.png").read_bytes().startswith(b"\x89PNG")
    rows = list(csv.DictReader(io.StringIO(as_csv.out)))
    assert [float(row["rmse"]) for row in rows] == [row["rmse"] for row in as_json["rows"]]
    assert len(rows) == 15
    assert 950 < int(rows[-1]["bytes_received"]) <= 1000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--size"),
        (["--size", 50, "--protocol", "three-rounds"], "two-rounds"),
        (["--size", 50, "--epsilon", 0], "epsilon"),
        (["--size", 50, "--trials", 0], "trials"),
        (["--size", 10**9], "10,000,000"),
        (["--size", 50, "--mean-degree", 40], "mean degree"),
        (["--size", 50, "--clustering", 2], "clustering"),
    ],
)
def test_bad_options_are_named(cli, options, message):
    outcome = cli("evaluate", "triangles", *options)
    assert (outcome.code, message in outcome.err) == (2, True)


def test_a_graph_without_triangles_has_no_relative_error_and_still_plots():
    rows = hg.evaluate(empty(20), trials=2)
    assert {row["relative_rmse"] for row in rows} == {None}
    assert hg.plot_errors(rows).axes[0].get_ylabel() == "RMSE"


@pytest.mark.parametrize(("degree", "clustering"), [(6, 0.1), (12, 0.3), (40, 0.5)])
def test_a_lookalike_has_the_degree_and_clustering_asked_for(degree, clustering):
    graph = hg.lookalike(1500, degree, clustering)
    wedges = np.sum(graph.degrees * (graph.degrees - 1) / 2)
    assert graph.degrees.mean() == pytest.approx(degree, rel=0.08)
    assert 3 * plain_triangles(to_matrix(graph)) / wedges == pytest.approx(clustering, rel=0.2)


def test_the_baselines_cap_falls_below_the_degree_only_when_bits_are_sampled():
    limits = np.array([0.0, 10, 1000])
    assert np.array_equal(_triangle_caps(limits, 0.6), limits)
    assert _triangle_caps(limits, 0.01)[2] == pytest.approx(40)


@pytest.mark.statistical
@pytest.mark.parametrize("sampling", [1, 0.1])
def test_the_baseline_is_unbiased_until_its_clipping_bites(sampling):
    """Four standard errors: a false alarm in 10⁴."""
    seed = hg.InsecureSeed(0)

    def errors(margin):
        options = {"margin": margin, "sampling": sampling}
        runs = [imola_triangles(clique(60), 4, seed.next_stream(), **options) for _ in range(200)]
        return np.array(runs) - 34_220

    roomy, cramped = errors(40), errors(-10)
    assert abs(roomy.mean()) < 4 * roomy.std() / 200**0.5
    assert cramped.mean() < -10_000


@pytest.mark.statistical
def test_one_round_follows_the_slopes_of_its_bound(monkeypatch):
    """The tolerance is over four standard errors of a slope."""
    sweeps = [
        scaling._Sweep("n", "nodes", (40, 320), (4,), 2, 2),
        scaling._Sweep("ε", "epsilon", (50,), (0.02, 0.16), -3, -2),
    ]
    monkeypatch.setattr(scaling, "_SWEEPS", sweeps)
    monkeypatch.setattr(scaling, "_PROTOCOLS", ["one-round"])
    rows = scaling.scaling(trials=100)
    assert [row["slope"] for row in rows] == pytest.approx([2, 2, -3, -3], abs=0.2)
