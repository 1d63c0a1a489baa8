import numpy as np
import pytest
from scipy import stats

from hushgraph.results.releases.tails import Noise, Term, half_width


@pytest.mark.parametrize("level", [0.95, 0.999, 1 - 1e-7])
@pytest.mark.parametrize("count", [1, 3, 40])
def test_sums_of_laplace_draws_get_their_own_quantiles(level, count):
    draw = stats.dlaplace(1 / 20)
    masses = single = draw.pmf(np.arange(-600, 601))
    for _ in range(count - 1):
        masses = np.convolve(masses, single)
    exact = len(masses) // 2 - np.searchsorted(masses.cumsum(), (1 - level) / 2)
    width = half_width((Term(Noise("laplace", draw.var()), count, -2.0),), level)
    assert 0.99 * exact <= width / 2 <= 1.06 * exact


@pytest.mark.parametrize(("count", "ones"), [(1, 0.27), (30, 0.27), (500, 0.002), (10**9, 0.3)])
def test_sums_of_bits_are_covered(count, ones):
    width = half_width((Term(Noise("bit", ones * (1 - ones), ones), count, 1.0),), 0.9999)
    assert stats.binom.sf(count * ones + width, count, ones) < 2e-4
    assert width < 2.5 * 3.9 * (count * ones) ** 0.5


def test_normal_noise_gets_the_normal_interval():
    assert half_width((Term(Noise("gaussian", 4.0), 25, 1.0),), 0.95) == pytest.approx(
        19.6, rel=2e-3
    )
