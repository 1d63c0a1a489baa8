from fractions import Fraction

import numpy as np
import pytest

from hushgraph.privacy.calibration import gaussian_variance

MILLIONTH = Fraction(1, 10**6)


def hockey_stick(first, second, epsilon):
    return np.maximum(first - np.exp(epsilon) * second, 0).sum()


def masses(variance, shift=0):
    reach = int(12 * variance**0.5) + 3 * 64
    weights = np.exp(-((np.arange(-reach, reach + 1) - shift) ** 2) / (2 * variance))
    return weights / weights.sum()


@pytest.mark.parametrize("epsilon", [0.01, 1, 3, 12])
@pytest.mark.parametrize("delta", [1e-3, 1e-6, 1e-12])
@pytest.mark.parametrize("shift", [1, 3, 64])
def test_the_discrete_gaussian_has_just_enough_noise(epsilon, delta, shift):
    variance = float(gaussian_variance(Fraction(epsilon), Fraction(delta), shift))
    for moved in {1, shift // 2, shift}:
        assert hockey_stick(masses(variance), masses(variance, moved), epsilon) <= delta
    less = 0.999 * variance
    assert hockey_stick(masses(less), masses(less, shift), epsilon) > delta


def test_the_continuous_formula_would_be_too_little():
    assert hockey_stick(masses(4.224679**2), masses(4.224679**2, 1), 1) > 1.01e-6
    assert gaussian_variance(Fraction(1), MILLIONTH, 1) > 4.224679**2


def test_the_least_delta_is_allowed_as_typed():
    variance = float(gaussian_variance(Fraction(1), Fraction("1e-30"), 1))
    assert 0 < hockey_stick(masses(variance), masses(variance, 1), 1) <= 1e-30


def test_two_entries_at_once():
    variance = float(gaussian_variance(Fraction(1), MILLIONTH, 1, 2))
    still, moved = masses(variance), masses(variance, 1)
    assert 1e-7 < hockey_stick(np.outer(still, still), np.outer(moved, moved), 1) <= 1e-6
