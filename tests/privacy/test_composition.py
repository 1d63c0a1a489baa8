import itertools
from fractions import Fraction

import numpy as np
import pytest
from scipy import optimize, stats

from hushgraph.privacy.composition import (
    Coefficient,
    Losses,
    composed_delta,
    node_noise_losses,
    node_variance,
    normal_losses,
    normal_variance,
    rows_delta,
)

ONE, MILLIONTH = Fraction(1), Fraction(1, 10**6)
ALWAYS = (Coefficient(ONE),)


def by_contour(one, copies, epsilon):
    """δ by inverting the Laplace transform, with no grid of losses."""

    def log_moment(z):
        return copies * np.log(np.exp(np.multiply.outer(z, one.losses)) @ one.masses) - z * epsilon

    tilt = optimize.minimize_scalar(log_moment, bounds=(1, 60), method="bounded").x
    z = tilt + 1j * np.linspace(-150, 150, 1501)
    return (np.exp(log_moment(z)) / (z * (z + 1))).sum().real * 0.2 / (2 * np.pi)


@pytest.mark.parametrize(
    ("rows", "stretch"),
    [(10, 0.06485338), (100, 0.02813717), (1000, 0.01000085), (10_000, 0.00328727)],
)
def test_it_gives_the_closed_form_for_gaussian_coefficients(rows, stretch):
    """One tie stretches a normal's variance by 1 + t. These t give ε=1 and δ=10⁻⁶, by χ² tails."""
    edges = np.linspace(0, 12, 20_001)
    plain, wide = (-2 * np.diff(stats.norm.sf(edges / s)) for s in (1, (1 + stretch) ** 0.5))
    losses = np.log(wide / plain)
    delta = rows_delta([Losses(wide, losses), Losses(plain, -losses)], rows, 1, 1e-6)
    assert 0.9998e-6 < delta < 1.002e-6


@pytest.mark.parametrize(("rows", "overlay"), [(100, 71.1), (1000, 200.0), (10_000, 608.4)])
def test_signs_need_about_the_overlay_of_gaussian_coefficients(rows, overlay):
    assert node_variance(ONE, MILLIONTH, rows, ALWAYS) == pytest.approx(overlay, rel=0.01)
    assert 2 * normal_variance(ONE, MILLIONTH, rows) == pytest.approx(overlay, rel=0.01)


@pytest.mark.parametrize("delta", [1e-6, 1e-20])
@pytest.mark.parametrize("rate", [ONE, Fraction(1, 16)])
def test_the_noise_is_enough_and_barely_more(delta, rate):
    variance = float(node_variance(ONE, Fraction(delta), 1000, (Coefficient(rate),)))
    worst = max(by_contour(one, 1000, 1) for one in node_noise_losses(variance, Coefficient(rate)))
    assert 0.99 * delta < worst <= delta


def test_normal_losses_err_upward():
    exact = max(by_contour(one, 1000, 1) for one in node_noise_losses(200, ALWAYS[0]))
    assert exact < rows_delta(normal_losses(100, 20_000), 1000, 1, 1e-6) < 1.1 * exact


@pytest.mark.parametrize("copies", [1, 7, 300])
@pytest.mark.parametrize("epsilon", [0.001, 0.3, 2, 40])
def test_it_bounds_repeated_randomized_response(copies, epsilon):
    step, heads = np.log(0.6 / 0.4), np.arange(copies + 1)
    gains = -np.expm1(np.minimum(epsilon - step * (2 * heads - copies), 0))
    exact = stats.binom.pmf(heads, copies, 0.6) @ gains
    bound = composed_delta(
        Losses(np.array([0.6, 0.4]), np.array([step, -step])), copies, epsilon, 0
    )
    assert exact <= bound + 1e-15 <= 1.05 * exact + 2e-15


def test_a_direction_that_cannot_be_computed_is_a_breach():
    sound, _ = node_noise_losses(200, ALWAYS[0])
    broken = Losses(np.append(sound.masses, np.nan), np.append(sound.losses, 0))
    assert rows_delta([sound, broken], 1000, 1, 1e-6) == 1


def row_distribution(variance, weights, coefficient):
    """One whole row on three nodes, with a weight for each of the three pairs."""
    reach = int(8 * variance**0.5) + 2 * coefficient.size + 1
    noise = np.exp(-(np.arange(-reach, reach + 1) ** 2) / (2 * variance))
    masses = np.einsum("i,j,k->ijk", *[noise / noise.sum()] * 3)
    for pair, weight in zip(itertools.combinations(range(3), 2), weights, strict=True):
        kept, size = weight * float(coefficient.rate), coefficient.size
        moved = sum(np.roll(masses, (k, -k), pair) for k in (size, -size))
        masses = (1 - kept) * masses + kept / 2 * moved
    return masses.ravel()


def two_row_delta(first, second, epsilon):
    order = np.argsort(losses := np.log(first / second))
    tails = [np.append(masses[order][::-1].cumsum()[::-1], 0) for masses in (first, second)]
    starts = np.searchsorted(losses[order], epsilon - losses, side="right")
    return first @ tails[0][starts] - np.exp(epsilon) * second @ tails[1][starts]


@pytest.mark.parametrize(
    "coefficient", [ALWAYS[0], Coefficient(Fraction(1, 4)), Coefficient(Fraction(1, 4), 2)]
)
def test_against_brute_force_on_three_nodes(coefficient):
    variance = float(node_variance(ONE, Fraction(1, 100), 2, (coefficient,)))
    deltas = []
    for others in itertools.combinations_with_replacement([0, 0.5, 1], 2):
        rows = [
            row_distribution(variance, (weight, *others), coefficient) for weight in (0, 0.3, 1)
        ]
        deltas += [two_row_delta(*two, 1) for two in itertools.permutations(rows, 2)]
    assert 0.0099 < max(deltas) <= 0.01


def test_every_coefficient_is_covered():
    kinds = tuple(Coefficient(Fraction(1, k * k), k) for k in (1, 2, 8))
    alone = [node_variance(ONE, MILLIONTH, 1000, (kind,)) for kind in kinds]
    assert alone[2] > 1.03 * alone[0]
    assert node_variance(ONE, MILLIONTH, 1000, kinds) == pytest.approx(alone[2], rel=1e-3)
