"""Each χ² test has a false-alarm rate of 10⁻⁴, and must reject a distribution that is 2% off."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from hushgraph import InsecureSeed
from hushgraph.privacy import inversion
from hushgraph.privacy.samplers import DiscreteGaussian, DiscreteLaplace, select

pytestmark = pytest.mark.statistical

VALUES = np.arange(-3000, 3001)


def p_value(drawn, weights):
    expected = len(drawn) * weights / weights.sum()
    seen = np.bincount(drawn - VALUES[0], minlength=len(VALUES))
    big = expected > 20
    pooled = [np.append(counts[big], counts[~big].sum() + 1) for counts in (seen, expected)]
    return stats.chisquare(*pooled).pvalue


@pytest.mark.parametrize(
    ("sampler", "weights"),
    [
        (lambda: inversion.gaps(Fraction(1, 64)), lambda off: stats.geom.pmf(VALUES, off / 64)),
        (
            lambda: inversion.in_bulk(DiscreteGaussian(Fraction(200))),
            lambda off: np.exp(-off * VALUES**2 / 400),
        ),
        (
            lambda: inversion.in_bulk(DiscreteGaussian(Fraction(1, 3))),
            lambda off: np.exp(-off * VALUES**2 * 1.5),
        ),
        (
            lambda: inversion.in_bulk(DiscreteLaplace(Fraction(90))),
            lambda off: np.exp(-off * abs(VALUES) / 90),
        ),
    ],
)
def test_draws_have_their_distribution(sampler, weights):
    drawn = sampler().sample(3_000_000, InsecureSeed(0).next_stream())
    assert p_value(drawn, weights(1)) > 1e-4 > p_value(drawn, weights(1.02))


class Digits:
    """A source that starts with many ones, as a draw from deep in the tail does."""

    def __init__(self, words):
        self.left = words

    def bytes(self, count):
        return np.full(count, 255, dtype=np.uint8)

    def words(self, count):
        self.left -= count
        return np.full(count, 2**64 - 1 if self.left >= 0 else 2**63 + 2**62 + 2**61, np.uint64)


@pytest.mark.parametrize("words", [1, 3])
def test_the_tail_is_not_cut_off(words):
    ones = 16 + 46 + 64 * (words - 1) + 3
    expected = np.ceil(ones * np.log(2) / -np.log(0.75))
    assert inversion.gaps(Fraction(1, 4)).sample(1, Digits(words)) == [expected]


def test_selection_follows_the_scores():
    scores, source = np.array([0, -3, 2, 2, -1]), InsecureSeed(0).next_stream()
    seen = np.bincount([select(scores, Fraction(1), source) for _ in range(5000)])
    fits = [
        stats.chisquare(seen, 5000 * w / w.sum()).pvalue
        for w in np.exp(np.outer([0.5, 0.65], scores))
    ]
    assert fits[0] > 1e-4 > fits[1]
