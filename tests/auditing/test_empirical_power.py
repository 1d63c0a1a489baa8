"""What the auditor finds, and how often it errs. Seeded; a test fails for under 1% of seeds."""

import numpy as np
import pytest
from scipy import stats

import hushgraph as hg

pytestmark = pytest.mark.statistical


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def laplace(rng, epsilon, size=None):
    return np.subtract(*rng.geometric(-np.expm1(-epsilon), (2, size) if size else 2))


def test_a_correct_discrete_laplace_is_bounded_closely(rng):
    assert 0.85 < hg.audit(lambda x: x + laplace(rng, 1), 0, 1).epsilon_lower_bound < 1


def test_half_the_noise(rng):
    assert hg.audit(lambda x: x + laplace(rng, 2), 0, 1).epsilon_lower_bound > 1.5


@pytest.mark.parametrize("inputs", [(1, 2), (2, 1)])
def test_a_spread_that_doubles(rng, inputs):
    found = hg.audit(lambda x: rng.normal(0, x), *inputs)
    assert found.epsilon_lower_bound > 2
    assert found.kind == "spread"


@pytest.mark.parametrize(("shift", "width"), [(1, 1), (0, 30)])
def test_false_alarms_are_no_more_than_the_confidence_allows(rng, shift, width):
    """With no shift every alarm is false, so a test chosen on its own data would raise many."""
    audits, alarms = 60, 0
    for _ in range(audits):
        found = hg.audit(lambda x: x + laplace(rng, 1, width), 0, shift, 400, confidence=0.8)
        alarms += found.refutes(shift)
    assert alarms <= stats.binom.ppf(0.999, audits, 0.2)


def test_delta_excuses_a_rare_failure(rng):
    def run(x):
        return x + 0.5 if rng.random() < 0.05 else 0

    assert hg.audit(run, 0, 1, 8000).refutes(2)
    assert not hg.audit(run, 0, 1, 8000, delta=0.05).refutes(0)


def among_normals(width, place, leak):
    def run(rng, x):
        values = rng.normal(size=width)
        values[place] = leak(values, x)
        return values

    return run


def with_parity(terms):
    def run(rng, x):
        values = rng.integers(1000, size=60)
        values[0] += (values[:terms].sum() + x) % 2
        return values

    return run


def noisy_ties(rng, x):
    matrix = rng.random((8, 8)) < 0.5
    matrix[3, 4] = x
    return np.argwhere(matrix)


LEAKS = {
    "one of many": (among_normals(2000, 1234, lambda v, x: v[1234] + 4 * x), "output[1234]"),
    "one spread": (among_normals(300, 7, lambda v, x: v[7] * (1 + 5 * x)), "output[7]"),
    "correlation": (among_normals(300, 9, lambda v, x: v[5] * (2 * x - 1)), "output[9]"),
    "shared noise": (among_normals(300, 9, lambda v, x: v[5] + x / 1000), "output[9]"),
    "three together": (among_normals(40, 9, lambda v, x: v[1] + v[30] + x / 100), "linear"),
    "all a little": (lambda r, x: r.normal(0.2 * x * (-1) ** np.arange(600)), "classifier|all"),
    "parity": (lambda r, x: x + 2 * laplace(r, 0.01), "parity"),
    "parity of two": (with_parity(2), "parity"),
    "parity of five": (with_parity(5), "parity of the sum"),
    "parity past 2⁵³": (lambda r, x: [0.5, 2**70 + x + 2 * int(laplace(r, 0.01))], "mod 2³²"),
    "parity in 64 bits": (lambda r, x: 2**60 + x + 2 * laplace(r, 0.01, 2), "mod 2³²"),
    "float sum": (lambda r, x: x + r.laplace(), "bit"),
    "single precision": (lambda r, x: (np.float64, np.float32)[x](r.normal()), "bit"),
    "length": (lambda r, x: [0] * (r.integers(5) + 3 * x), "length|output"),
    "NaN": (lambda r, x: np.nan if x and r.random() < 0.3 else r.normal(), "output"),
    "infinity": (lambda r, x: [np.nan, np.inf if x and r.random() < 0.3 else 1], "output"),
    "an atom": (lambda r, x: 1 / 3 if x and r.random() < 0.3 else r.normal(), "output"),
    "a member": (lambda r, x: [v for v in range(40) if r.random() < 0.5 and v != 20 + x], "count"),
    "a name": (
        lambda r, x: [f"p{v}" for v in r.integers(9, size=r.integers(30)) if v != x],
        "count",
    ),
    "a tie": (noisy_ties, "count of 3000004"),
    "keys from noise": (lambda r, x: {r.random(): 1, "n": x}, "n ≥|n ≤"),
    "text": (lambda r, x: {"n": r.normal(), "note": "ab"[x]}, "note"),
}


@pytest.mark.parametrize("name", LEAKS)
def test_it_finds_and_names_a_leak(rng, name):
    run, words = LEAKS[name]
    found = hg.audit(lambda x: run(rng, x), 0, 1, 2000)
    assert found.refutes(2), str(found)
    assert any(word in found.test for word in words.split("|")), str(found)
