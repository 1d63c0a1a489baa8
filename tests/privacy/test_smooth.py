import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, stats

from hushgraph.privacy import smooth
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.smooth import SmoothNoise


def log_shape(distance, width):
    """ln F of the docstring, written apart from the sampler."""
    inner = np.sqrt(np.maximum(width**2 - 2 * distance, 0))
    outer = np.sqrt(width**2 + 2 * distance + 2) - 1
    centre, tail = inner - width - np.log(inner + 1), width - outer - 1 - np.log(outer)
    return np.where(distance <= width - 0.5, centre, tail)


def integral(width, stop=np.inf, power=0):
    def scaled(ratio):
        return (ratio * width) ** power * np.exp(log_shape(ratio * width, width)) * width

    knee, stop = 1 - 0.5 / width, stop / width
    pieces = [(0, min(knee, stop)), (knee, max(knee, stop))]
    return sum(integrate.quad(scaled, *piece, epsabs=1e-13, epsrel=1e-12)[0] for piece in pieces)


def largest_loss(noise, bounds, step=1.0, reach=1.0):
    """Search neighbouring (value, bound) for the largest log ratio of densities."""
    unit, worst = noise._rate**-2, 0
    spots = np.geomspace(1e-4, 1e7, 3000)
    for bound in bounds:
        for other in bound + step * np.array([0, 0.3, 1]):
            first, second = noise.widths(np.array([bound, other]))
            normalisers = math.log(integral(second) / integral(first))
            for shift in reach * bound / unit * np.array([0, 0.5, 1]):
                outputs = np.hstack([-spots, 0, spots, shift, shift + spots, shift - spots])
                ratios = log_shape(abs(outputs), first) - log_shape(abs(outputs - shift), second)
                worst = max(worst, np.abs(ratios + normalisers).max())
    return worst


@pytest.mark.parametrize("epsilon", ["0.02", "0.5", "1", "6"])
def test_no_neighbours_exceed_epsilon_and_some_reach_it(epsilon):
    noise = SmoothNoise(Fraction(epsilon))
    bounds = np.array([0, 0.2, 0.5, 0.55, 0.7, 1, 1.5, 2, 4, 10, 50]) / float(epsilon)
    assert 0.99 * float(epsilon) < largest_loss(noise, bounds) <= float(epsilon)


@pytest.mark.parametrize("broken", [{"step": 1.3}, {"reach": 1.3}])
def test_the_search_catches_a_bound_that_breaks_either_condition(broken):
    assert largest_loss(SmoothNoise(Fraction(1)), [3.0, 20.0], **broken) > 1.1


def test_the_normalisers_rate_is_within_the_range_that_the_argument_uses():
    for width in np.geomspace(1, 1e3, 50):
        # Z is 1 − ∫₀¹ e^(−t)/(w + 1 − t) dt + ∫₁^∞ e^(−t)/(w − 1 + t) dt.
        def part(sign, stop, power, width=width):
            def term(t):
                return math.exp(-t) / (width + sign * (t - 1)) ** power

            return abs(integrate.quad(term, 1, stop, epsabs=0)[0])

        normaliser = 1 - part(-1, 0, 1) + part(1, np.inf, 1)
        rate = (part(-1, 0, 2) - part(1, np.inf, 2)) / normaliser
        mass = 1 - 2 / math.e
        assert 0 < rate < mass / (width * (width - mass))
        assert (1 + rate) * math.sqrt(1 - 0.7 / width**2) < 1
        if width < 3:
            assert normaliser == pytest.approx(integral(width))


@pytest.mark.parametrize("bound", [0, 3, 40, 5000])
def test_the_stated_variance_and_half_width_are_the_densitys(bound):
    noise = SmoothNoise(Fraction(1, 2))
    width, unit = float(noise.widths(np.array(bound))), noise._rate**-2
    variance = integral(width, power=2) / integral(width) * unit**2
    assert noise.variance(np.array(bound)) == pytest.approx(variance, rel=0.003)
    inside = integral(width, noise.half_width(bound, 0.95) / unit) / integral(width)
    assert inside == pytest.approx(0.95, abs=1e-4)


def test_exact_arithmetic_and_floats_settle_a_proposal_alike():
    centres, widths = np.linspace(-900, 900, 200), np.geomspace(1, 50, 200)
    kept, cells = smooth._propose(centres, widths, 300.0, Randomness(b""))
    times, coins, signs = Randomness(b"").words(600).reshape(3, -1).tolist()
    for at in range(200):
        exact = map(Fraction, (centres[at], widths[at], 300 if signs[at] & 1 else -300))
        assert smooth._settle(times[at], coins[at], Randomness(b"1"), *exact) == (
            kept[at],
            cells[at],
        )
    assert 0.5 < kept.mean() < 1


def test_a_release_lies_on_a_grid_that_no_secret_moves():
    values, bounds = np.linspace(0, 1, 999), np.geomspace(1e-3, 1e3, 999)
    cells = SmoothNoise(Fraction(1)).release(values, bounds, Randomness(b"")) * 256
    assert np.array_equal(cells, np.round(cells))
    assert 0.4 < np.mean(cells % 2) < 0.6


@pytest.mark.statistical
@pytest.mark.parametrize("bound", [0.0, 4.0, 100.0])
def test_samples_fit_the_density_and_noise_30_percent_off_does_not(bound):
    """The false-alarm rate is 10⁻⁴."""
    noise, count = SmoothNoise(Fraction(1, 2)), 100_000
    errors = noise.release(np.full(count, 7.3), np.full(count, bound), Randomness(b"")) - 7.3
    width, unit = float(noise.widths(np.array(bound))), noise._rate**-2
    edges = (width + 1) * np.array([0.2, 0.4, 0.7, 1, 1.5, 2.5, 4, 7])
    masses = np.diff([0, *(integral(width, edge) / integral(width) for edge in edges), 1])

    def fit(sample):
        bins = np.searchsorted(edges, np.abs(sample) / unit) + len(masses) * (sample > 0)
        return stats.chisquare(np.bincount(bins), np.tile(masses, 2) * count / 2).pvalue

    assert fit(errors) > 1e-4
    assert max(fit(errors * 0.7), fit(errors * 1.3)) < 1e-9
