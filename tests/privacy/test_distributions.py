"""Each fit has a false-alarm rate of 10⁻⁴, and must also reject noise that is 30% off."""

from fractions import Fraction

import numpy as np
import opendp.prelude as dp
import pytest
from fits import ALARM, OFF, binned, masses
from scipy import stats

from hushgraph.privacy.flips import RandomizedResponse, bernoulli_words
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteGaussian, DiscreteLaplace

pytestmark = pytest.mark.statistical
dp.enable_features("contrib")

FAMILIES = {
    "laplace": (DiscreteLaplace, dp.m.make_laplace),
    "gaussian": (
        lambda scale: DiscreteGaussian(scale**2),
        dp.m.make_gaussian,
    ),
}


def draw(family, scale, count=200_000):
    return FAMILIES[family][0](scale).sample(count, Randomness(f"{family} {scale}".encode()))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("scale", [Fraction(2, 5), Fraction(1), Fraction(20, 3), Fraction(5000)])
def test_integer_noise_fits_its_formula_and_noise_30_percent_off_does_not(family, scale):
    assert stats.chisquare(*binned(draw(family, scale), family, scale)).pvalue > ALARM
    for factor in OFF:
        assert stats.chisquare(*binned(draw(family, scale * factor), family, scale)).pvalue < 1e-9


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("scale", [Fraction(2, 5), Fraction(19, 10), Fraction(2), Fraction(30)])
def test_the_stated_variance_is_the_distributions(family, scale):
    support, mass = masses(family, scale)
    assert FAMILIES[family][0](scale).variance == pytest.approx(mass @ support**2, rel=1e-9)


@pytest.mark.parametrize("scale", [Fraction(1, 5), Fraction(1), Fraction(17, 2)])
def test_the_laplace_half_width_is_the_least_that_covers(scale):
    support, mass = masses("laplace", scale)
    half = DiscreteLaplace(scale).half_width(0.95)
    assert mass[np.abs(support) < half].sum() < 0.95 <= mass[np.abs(support) <= half].sum()


@pytest.mark.parametrize("family", FAMILIES)
def test_integer_noise_matches_opendps(family):
    """OpenDP takes no seed, so this test's false-alarm rate is 10⁻⁹."""
    scale = Fraction(3)
    metric = (dp.l1_distance if family == "laplace" else dp.l2_distance)(T=int)
    theirs = FAMILIES[family][1](dp.vector_domain(dp.atom_domain(T=int)), metric, 3.0)([0] * 20_000)

    def agreement(ours):
        table = [binned(sample, family, scale)[0] for sample in (ours, theirs)]
        return stats.chi2_contingency(table).pvalue

    assert agreement(draw(family, scale)) > 1e-9
    assert all(agreement(draw(family, scale * factor)) < 1e-9 for factor in OFF)


def bits(probability, words=20_000):
    packed = bernoulli_words(probability, words, Randomness(str(probability).encode()))
    return np.unpackbits(packed.view(np.uint8)).reshape(words, 64)


@pytest.mark.parametrize("probability", [Fraction(1, 1000), Fraction(1, 256), Fraction(27, 100)])
def test_packed_bits_have_their_rate_and_bits_30_percent_off_do_not(probability):
    def fit(sample):
        return stats.binomtest(int(sample.sum()), sample.size, float(probability)).pvalue

    assert fit(bits(probability)) > ALARM
    assert all(fit(bits(probability * factor)) < 1e-9 for factor in OFF)


def test_packed_bits_are_independent_within_and_between_words():
    sample = bits(Fraction(27, 100)).reshape(-1, 128)
    scores = np.corrcoef(sample.T)[np.triu_indices(128, 1)] * np.sqrt(len(sample))
    assert np.abs(scores).max() < stats.norm.isf(ALARM / 2 / len(scores))


def test_opendp_accounts_our_flip_probability_as_our_epsilon():
    flip = RandomizedResponse.at(Fraction(1)).flip_probability
    assert dp.m.make_randomized_response_bool(float(1 - flip)).map(1) == pytest.approx(1, abs=1e-9)
