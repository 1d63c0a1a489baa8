"""The fit of a noisy degree distribution. Of 500 other seeds, none failed a test here."""

import math

import numpy as np
import pytest

from hushgraph.mechanisms.degrees.central import fit_tails
from hushgraph.mechanisms.person.smoothing import smooth_tails

SIZE, DEGREES, SEED = 5000, np.arange(1, 121), 0


def distances(fit, tails, scale):
    noise = np.random.default_rng(SEED).laplace(0, scale, (60, len(tails)))
    fits = [fit(tails + row, SIZE, scale * math.sqrt(2))[1:-1] for row in noise]
    return np.abs(np.array(fits) - tails).max(axis=1)


def test_a_smooth_tail_is_fitted_better_than_by_steps():
    tails = SIZE * np.exp(-DEGREES / 25)
    ours, steps = (distances(fit, tails, 250).mean() for fit in (smooth_tails, fit_tails))
    assert ours < 0.92 * steps


def test_a_true_step_costs_one_scale_of_the_noise_at_most():
    tails = SIZE * (DEGREES <= 90.0)
    ours, steps = (distances(fit, tails, 20) for fit in (smooth_tails, fit_tails))
    assert (ours <= steps + 20 + 1e-6).all()


@pytest.mark.parametrize("scale", [0.6, 100, 1e12])
@pytest.mark.parametrize("cap", [0, 1, 2, 3, 40, 4999])
def test_the_fit_falls_from_everyone_to_nobody(cap, scale):
    noisy = np.random.default_rng(SEED).laplace(SIZE / 2, scale, cap)
    fitted = smooth_tails(noisy, SIZE, scale * math.sqrt(2))
    assert (fitted[0], round(fitted[-1]), len(fitted)) == (SIZE, 0, cap + 2)
    assert np.diff(fitted).max() < 1e-6
