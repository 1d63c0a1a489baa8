"""The corners that no sample could show: rounding, close calls and far tails."""

import math
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest

from hushgraph import InputError
from hushgraph.privacy import exponentials
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.guarantee import exact_delta, exact_epsilon
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteGaussian, DiscreteLaplace


class Scripted(Randomness):
    def __init__(self, words=()):
        self.left = list(words)

    def words(self, count):
        return np.array([self.left.pop(0) for _ in range(count)], dtype=np.uint64)


def digits_of_exp(power, words):
    with localcontext(prec=200):
        whole = int(Decimal(-power).exp() * 2 ** (64 * words))
    return [whole >> 64 * place & (2**64 - 1) for place in reversed(range(words))]


@pytest.mark.parametrize("epsilon", ["0.000001", "0.01", "1", "8", "40", "50", "1000000"])
def test_the_flip_probability_is_rounded_toward_more_noise_and_barely(epsilon):
    flip = RandomizedResponse.at(Fraction(epsilon)).flip_probability
    with localcontext(prec=100):
        ideal = Fraction(1 / (1 + min(Decimal(epsilon), Decimal(200)).exp()))
    assert ideal <= flip <= ideal + Fraction(1, 2**64)
    assert flip < Fraction(1, 2)


@pytest.mark.parametrize("power", [1, 3, 20, 60])
@pytest.mark.parametrize("nudge", [-1, 1])
def test_a_variate_within_2_to_the_minus_190_of_a_step_falls_on_its_true_side(power, nudge):
    words = digits_of_exp(power, 3)
    words[-1] += nudge
    words.append(2**63)
    is_above = nudge < 0
    assert exponentials.floor_scaled(Fraction(1), 1, Scripted(words))[0] == power - 1 + is_above
    above = exponentials.exceeds(np.array([power * 1.0]), lambda _: power, Scripted(words))
    assert above[0] == is_above


def test_the_tail_goes_on_past_the_range_of_floats():
    source = Scripted([0] * 20 + [2**63])
    assert exponentials.floor_scaled(Fraction(1), 1, source)[0] == int((20 * 64 + 1) * math.log(2))


def test_floats_and_exact_arithmetic_agree():
    scale = Fraction(10**7, 3)
    words = Randomness(b"").words(300)
    with localcontext(prec=50):
        exact = [int(-(Decimal(int(word)) / 2**64).ln() * 10**7 / 3) for word in words]
    assert exponentials.floor_scaled(scale, 300, Randomness(b"")).tolist() == exact


@pytest.mark.parametrize("sampler", [DiscreteLaplace, DiscreteGaussian])
@pytest.mark.parametrize("size", [0, -1, 2**100])
def test_a_scale_out_of_range_is_refused(sampler, size):
    with pytest.raises(InputError, match="scale"):
        sampler(Fraction(size))


def test_amounts_are_the_decimals_that_were_typed():
    assert 3 * exact_epsilon(0.1) == exact_epsilon(np.float64(0.3)) == Fraction(3, 10)
    assert exact_delta(1e-6) == Fraction(1, 10**6)


@pytest.mark.parametrize("delta", [-1e-9, 1, math.nan, None])
def test_a_bad_delta_is_refused(delta):
    with pytest.raises(InputError, match="delta must"):
        exact_delta(delta)
