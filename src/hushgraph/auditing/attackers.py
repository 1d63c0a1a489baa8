"""From answers to outer-product queries, back to a matrix of bits. Neither attacker sees X."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.errors import check_whole

MAX_EXHAUSTIVE = 4
_CANDIDATES_AT_ONCE = 256
_ENOUGH_FOR_ALL_PAIRS = 20  # queries for each bit


def random_queries(size: int, count: int, generator: np.random.Generator) -> Ints:
    """Draw the vectors A and B of ``count`` outer-product queries, uniform in {−1, 1}ⁿ."""
    return 2 * generator.integers(2, size=(2, count, size), dtype=np.int8) - 1


def evaluate_queries(left: Floats | Ints, matrix: Floats, right: Floats | Ints) -> Floats:
    """The exact AᵀMB of each query."""
    return np.einsum("qj,qj->q", left @ matrix, right)


def exhaustive(left: Ints, right: Ints, answers: Floats) -> Bools:
    """Try every matrix, and return the one on which the fewest answers are inaccurate.

    An answer is inaccurate if it is off by more than n/12. The proof accepts any matrix with up to
    k/6⁴ of those, so this one whenever there is any. Ties go to the least total error.
    """
    size = left.shape[1]
    queries = (left[:, :, None] * right[:, None, :]).reshape(len(left), -1).astype(float)
    candidates = np.arange(2**size**2)[:, None] >> np.arange(size**2) & 1
    inaccurate, total = [], []
    for start in range(0, len(candidates), _CANDIDATES_AT_ONCE):
        errors = np.abs(candidates[start : start + _CANDIDATES_AT_ONCE] @ queries.T - answers)
        inaccurate.append((errors > size / 12).sum(axis=1))
        total.append(errors.sum(axis=1))
    best = np.lexsort([np.concatenate(total), np.concatenate(inaccurate)])[0]
    return candidates[best].reshape(size, size) > 0


def least_squares(left: Ints, right: Ints, answers: Floats) -> tuple[Bools, float]:
    """Fit a real matrix and round it. Also gives the standard error of an entry before rounding."""
    size, count = left.shape[1], len(answers)
    # A protocol may be far off now and then. True answers stay well inside these limits.
    centre = np.median(answers)
    reach = max(10 * np.median(np.abs(answers - centre)), size**2)
    answers = np.where(np.abs(answers - centre) > reach, centre, answers)
    if count < _ENOUGH_FOR_ALL_PAIRS * size**2:
        fitted, residual = _fit(left.astype(float), right.astype(float), answers)
    else:
        # Stored noise on the pairs inside U and inside V is in every answer, so it can be fitted.
        both = np.hstack([left, right], dtype=float)
        whole, residual = _fit(both, both, answers)
        fitted = (whole + whole.T)[:size, size:]
    return fitted > 0.5, residual / max(count - size**2, 1)


def _fit(left: Floats, right: Floats, answers: Floats) -> tuple[Floats, float]:
    """Solve by LSQR, with the queries as an implicit operator. Also gives the residuals' norm."""
    from scipy.sparse.linalg import LinearOperator, lsqr

    size = left.shape[1]
    operator = LinearOperator(
        (len(answers), size**2),
        matvec=lambda flat: evaluate_queries(left, flat.reshape(size, size), right),
        rmatvec=lambda residuals: (left.T * residuals @ right).ravel(),
        dtype=float,
    )
    solution, _, _, residual, *_ = lsqr(operator, answers, atol=1e-4)
    return solution.reshape(size, size), float(residual)


def choices_from(seed: int | None) -> np.random.Generator:
    """The source of an experiment's own choices, which protect nothing."""
    if seed is not None:
        check_whole("seed", seed, 0, 2**63)
    return np.random.default_rng(seed)
