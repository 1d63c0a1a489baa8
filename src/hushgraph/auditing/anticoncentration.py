"""The anti-concentration theorem, which is why a wrong matrix fails many outer-product queries.

If M has entries in {−1, 0, 1}, of which m ≥ γn² are not 0, then Pr[|AᵀMB| > √m/2] ≥ γ²/16 for
uniform A and B in {−1, 1}ⁿ.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.auditing.attackers import choices_from, evaluate_queries, random_queries
from hushgraph.errors import check_whole


def exceeding_share(matrix: Floats, draws: int, choices: np.random.Generator) -> float:
    """The share of random queries for which |AᵀMB| > √m/2."""
    left, right = random_queries(len(matrix), draws, choices)
    values = evaluate_queries(left, matrix, right)
    return float(np.mean(4 * values**2 > np.count_nonzero(matrix)))


def check_anticoncentration(
    size: int = 32, draws: int = 20_000, seed: int | None = 0
) -> list[dict[str, Any]]:
    """Measure that share on random and extreme matrices, beside the theorem's bound."""
    check_whole("size", size, 2, 256)
    check_whole("draws", draws, 1, 200_000)
    choices = choices_from(seed)
    rows = []
    for name, matrix in _matrices(size, choices).items():
        density = np.count_nonzero(matrix) / size**2
        share, bound = exceeding_share(matrix.astype(float), draws, choices), density**2 / 16
        rows.append({"matrix": name, "density": density, "share": share, "bound": bound})
    return rows


def _matrices(size: int, choices: np.random.Generator) -> dict[str, Any]:
    row, column = np.indices((size, size))
    signs = choices.choice([-1, 1], (size, size))
    first, second = choices.integers(2, size=(2, size, size))
    return {
        "random signs": signs,
        "two random secrets' difference": first - second,
        "a ninth, at random": signs * (choices.permutation(size**2).reshape(size, size) % 9 == 0),
        "all ones": np.ones((size, size)),
        "checkerboard": (-1) ** (row + column),
        "Walsh signs": (-1.0) ** np.bitwise_count(row & column),
        "triangle": row > column,
        "antisymmetric": np.sign(row - column),
        "diagonal": row == column,
        "one row": row == 0,
        "2×2 block": (row < 2) & (column < 2),
        "one entry": row + column == 0,
    }
