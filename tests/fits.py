"""Hold a sample of integer noise against its formula."""

from fractions import Fraction

import numpy as np

ALARM = 1e-4
OFF = [Fraction(7, 10), Fraction(13, 10)]
LOG_WEIGHTS = {
    "laplace": lambda x, scale: -np.abs(x) / scale,
    "gaussian": lambda x, scale: -(x**2) / (2 * scale**2),
}


def masses(family, scale):
    support = np.arange(-int(40 * scale) - 5, int(40 * scale) + 6)
    weights = np.exp(LOG_WEIGHTS[family](support, float(scale)))
    return support, weights / weights.sum()


def binned(sample, family, scale):
    support, mass = masses(family, scale)
    cumulative = np.cumsum(mass)
    cuts = np.unique(np.searchsorted(cumulative, [0.001, *np.linspace(0.02, 0.98, 25), 0.999]))
    cuts = cuts[cumulative[cuts] < 0.9995]
    observed = np.bincount(np.searchsorted(support[cuts], sample), minlength=len(cuts) + 1)
    return observed, np.diff([0, *cumulative[cuts], 1]) * len(sample)
