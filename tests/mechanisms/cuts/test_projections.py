from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from cut_cases import make, planted
from graphs import clique, empty

import hushgraph as hg
from hushgraph.mechanisms.cuts import sparsified
from hushgraph.mechanisms.cuts.expander import best_expander, largest_resistance
from hushgraph.mechanisms.cuts.projecting import checked_rows
from hushgraph.mechanisms.cuts.request import CutRequest
from hushgraph.privacy.composition import Coefficient, node_variance, normal_variance
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.units import TIE

ONE, MILLIONTH = Fraction(1), Fraction(1, 10**6)


def circulant_laplacian(size, offsets):
    matrix = sum(np.roll(np.eye(size), offset, axis=1) for offset in offsets)
    return 2 * len(offsets) * np.eye(size) - matrix - matrix.T


def resistances(laplacian):
    inverse = np.linalg.pinv(laplacian, rcond=1e-10, hermitian=True)
    return np.add.outer(inverse.diagonal(), inverse.diagonal()) - 2 * inverse


@pytest.mark.parametrize("size", [2, 3, 4, 16, 17, 18, 101, 300])
def test_the_certified_resistance_is_a_tight_bound(size):
    expander = best_expander(size)
    laplacian = circulant_laplacian(size, expander.offsets)
    exact = resistances(laplacian).max()
    assert exact < expander.resistance < exact * (1 + 1e-6)
    assert np.linalg.matrix_power(np.abs(laplacian), expander.diameter).all()


def test_a_graph_in_pieces_has_no_bound():
    assert largest_resistance(10, (2, 4)) == np.inf


@pytest.mark.parametrize("size", [1_005, 100_000])
def test_the_expander_is_nearly_as_light_as_the_complete_graph(size):
    assert best_expander(size).resistance * 16 / 2 < 1.1


@pytest.mark.parametrize("epsilon", [0.1, 1, 50])
def test_the_expander_gets_the_noise_that_its_argument_needs(epsilon):
    fields, expander = make("jl-expander", 300, epsilon=epsilon)[0].parameters, best_expander(300)
    needed = normal_variance(Fraction(str(epsilon)), MILLIONTH, 200)
    assert (
        needed <= (fields["variance"] - 4) * fields["scale"] / expander.resistance < 1.01 * needed
    )
    assert fields["variance"] >= 4 * (2 * expander.diameter + 1)


def test_the_expander_against_brute_force_on_a_triangle():
    release = hg.release_cuts(empty(3), epsilon=1, delta=0.01, method="jl-expander", rows=1)
    variance, size = release.parameters["variance"], round(release.parameters["scale"] ** -0.5)
    values = np.arange(-150, 151)

    def draw(x):
        return np.exp(-(x**2) / (2 * variance))

    # The edges' draws are g, g + a and g − b, and the row is (−a − b, a, b) up to order.
    masses = (draw(values) * draw(values[:, None] + values)) @ draw(values[:, None] - values)
    masses /= masses.sum()
    moved = sum(np.roll(masses, (k, -k), (0, 1)) for k in (size, -size)) / 2
    worst = max(np.maximum(p - np.e * q, 0).sum() for p, q in [(moved, masses), (masses, moved)])
    assert 0.008 < worst <= 0.01


@pytest.mark.parametrize("case", ["jl-sparsified", "jl-sparsified, global"])
def test_the_coarse_graph_is_paid_from_the_same_epsilon(case, monkeypatch):
    spent, original = [], sparsified.coarse_resistances

    def watch(graph, grid, degrees, counts, source):
        spent.append(2 / degrees.scale + (1 / counts.scale if counts else 0))
        return original(graph, grid, degrees, counts, source)

    monkeypatch.setattr(sparsified, "coarse_resistances", watch)
    release, _ = make(case, 40, rate=1 / 16)
    kinds = tuple(Coefficient(Fraction(1, k * k), k) for k in (1, 2, 4))
    assert release.parameters["variance"] == node_variance(1 - spent[0], MILLIONTH, 200, kinds)


def test_the_global_form_keeps_a_bridge_that_degrees_miss():
    half = clique(32)
    graph = hg.Graph.from_pairs(
        64, np.r_[half.low, half.low + 32, 0], np.r_[half.high, half.high + 32, 63]
    )
    faint, source = DiscreteLaplace(Fraction(1, 1000)), hg.InsecureSeed(0).next_stream()
    local, both = (
        sparsified.coarse_resistances(graph, TIE, faint, counts, source) for counts in (None, faint)
    )
    bridge = graph.high - graph.low == 63
    assert local[bridge] == pytest.approx(2 / 32)
    assert local[bridge] < local[~bridge].max()
    assert both[bridge] > both[~bridge].max()


@pytest.mark.parametrize(
    ("options", "rate"),
    [
        ({"method": "jl"}, 1),
        ({"method": "jl", "max_weight": 4}, 0.75),
        ({"method": "jl", "max_weight": 2}, 1),
        ({"method": "jl-fast", "rate": 0.25}, 0.25),
        ({"method": "jl-fast", "rate": 1 / 32}, 1 / 32),
        ({"method": "jl-fast", "rate": 1 / 32, "max_weight": 6}, 1 / 64),
    ],
)
@pytest.mark.statistical
def test_a_tie_adds_the_coefficients_that_were_calibrated(options, rate):
    """Each bound is 4.5 standard errors, so a false alarm has odds under 10⁻³ in all."""
    tie, rows = replace(hg.Graph.from_pairs(3, [0], [2]), weights=np.array([3.0])), 10_000
    without, held = (
        hg.release_cuts(
            g, epsilon=1, delta=1e-6, rows=rows, insecure_seed=hg.InsecureSeed(0), **options
        )
        for g in (empty(3), tie)
    )
    first, middle, last = held.arrays["sums"].astype(int) - without.arrays["sums"]
    assert (set(first) | {0}, set(middle), set(first + last)) == ({-1, 0, 1}, {0}, {0})
    assert abs(np.mean(first != 0) - rate) <= 4.5 * (rate * (1 - rate) / rows) ** 0.5
    for lag in (0, 1, 8, 64):
        products = first * np.roll(first, lag) if lag else first
        assert abs(products.mean()) < 4.5 * (np.mean(products**2) / rows) ** 0.5 + 1e-3
    noise = without.arrays["sums"].astype(float)
    assert noise.var() == pytest.approx(without.parameters["variance"], rel=0.04)


def test_signs_add_up_past_a_byte_of_ties():
    star = hg.Graph.from_pairs(700, np.zeros(699, int), np.arange(1, 700))
    without, held = (
        hg.release_cuts(
            g, epsilon=1, delta=1e-6, method="jl", rows=70, insecure_seed=hg.InsecureSeed(0)
        )
        for g in (empty(700), star)
    )
    added = held.arrays["sums"].astype(int) - without.arrays["sums"]
    assert set(added[1:].ravel()) == {-1, 1}
    assert not added.sum(axis=0).any()


@pytest.mark.statistical
@pytest.mark.parametrize(
    "case", ["jl", "jl-fast", "jl-expander", "jl-sparsified", "jl-sparsified, global"]
)
def test_the_error_is_near_the_exact_formula(case):
    """Over 3,000 errors a deviation is known to 1.3%, and each bound is over 4 of those away."""
    ratios, (_, matrix) = [], planted(600)
    for seed in range(5):
        release, _ = make(case, 600, seed, rows=1000)
        values = np.array([answer.value for answer in release.cuts([n] for n in range(600))])
        degrees = matrix.sum(axis=0)
        ratios += list((values - degrees) / (0.002**0.5 * (degrees + 200)))
    assert 0.94 < np.std(ratios) < (1.2 if case in ("jl", "jl-fast") else 1.3)
    assert abs(np.mean(ratios)) < 0.1


def test_rows_follow_from_the_number_of_nodes():
    assert [checked_rows(CutRequest(n, ONE)) for n in (5, 30_000, 10**6)] == [2048, 1088, 128]
