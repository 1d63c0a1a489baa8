"""The digits behind randomized response, which no sample could show."""

import math
from fractions import Fraction

import numpy as np
import pytest

from hushgraph.privacy.flips import BernoulliBytes, RandomizedResponse
from hushgraph.privacy.randomness import Randomness


def bytes_at(sampler, points):
    """The outcomes for uniform numbers of 528 binary digits."""

    def more(places, index):
        return np.array([points[at] >> 448 - 64 * index & 2**64 - 1 for at in places], np.uint64)

    found, cells = np.empty(len(points), np.uint8), [point >> 512 for point in points]
    sampler.fill(found, np.array(cells, np.uint16).view(np.uint8), more)
    return found


@pytest.mark.parametrize("numerator", [1, (7 << 56) + 5, 0x44D9585152EA1936, 2**63 - 1, 2**63])
def test_each_byte_has_its_probability_to_the_last_digit(numerator):
    rate = Fraction(numerator, 2**64)
    sampler = BernoulliBytes(rate - Fraction(1, 2**70))  # which is rounded up
    chances = [rate ** b.bit_count() * (1 - rate) ** (8 - b.bit_count()) for b in range(256)]
    wholes = [math.floor(chance * 2**16) for chance in chances]
    found = bytes_at(sampler, [cell << 512 for cell in range(sum(wholes))])
    assert np.bincount(found, minlength=256).tolist() == wholes
    start = sum(wholes) << 512
    for byte, (chance, whole) in enumerate(zip(chances, wholes, strict=True)):
        if length := int(chance * 2**528) - (whole << 512):
            points = [start, start + length // 2, start + length - 1]
            assert bytes_at(sampler, points).tolist() == [byte] * 3
            start += length
    assert start == 2**528


def test_no_value_of_the_keyed_function_serves_two_draws():
    asked = []

    def function(keys):
        """Sends every byte to the end of a fraction, so that it takes all its digits."""
        asked.extend(keys.tolist())
        return np.full(len(keys), 2**64 - 1, dtype=np.uint64)

    RandomizedResponse(Fraction(1, 2**64)).flips_at(np.arange(40), function)
    assert len(asked) == len(set(asked)) == 40 * (1 + 4 * 8)


@pytest.mark.statistical
def test_keyed_flips_have_their_rate_and_are_independent():
    """The 2,080 bounds are 5.5 standard errors wide, so one fails by chance once in 10,000."""
    response = RandomizedResponse.at(Fraction(1))
    flips = response.flips_at(np.arange(40_000), Randomness(b"").function())
    bits = np.unpackbits(flips.view(np.uint8)).reshape(-1, 64)
    rate, root = float(response.flip_probability), math.sqrt(len(bits))
    assert np.abs(bits.mean(axis=0) - rate).max() < 5.5 * math.sqrt(rate * (1 - rate)) / root
    assert np.abs(np.corrcoef(bits.T) - np.eye(64)).max() < 5.5 / root
