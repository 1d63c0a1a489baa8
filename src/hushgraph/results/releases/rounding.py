"""The error that comes from rounding weights, at random, to the steps of a grid.

A weight that lies a share f of a step above the grid gains the variance f(1 − f), in steps. That is
at most a quarter, and at most the weight itself. The true f is secret, so a sum's variance is
bounded from its number of pairs, which is public, and from its noisy value.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.results.releases.base import Answer, Cells
from hushgraph.results.table import pairs_in_cells


def rounded_answer(answer: Answer, pairs: float, step: float) -> Answer:
    """Widen the error of a sum over that many pairs."""
    more, width = float(_deviation(answer.value, pairs, step)), answer.half_width
    error = math.hypot(answer.std_error, more)
    return Answer(answer.value, error, partial(_width, width, more) if width else None)


def rounded_cells(cells: Cells, sizes: Floats, step: float, directed: bool = False) -> Cells:
    """Widen the errors of a table of groups of those sizes."""
    pairs = pairs_in_cells(sizes, directed)
    more, width = _deviation(cells.values, pairs, step), cells.half_width
    errors = np.hypot(cells.std_errors, more)
    return Cells(cells.values, errors, partial(_cell_width, width, more) if width else None)


def _deviation(value: Any, pairs: Any, step: float) -> Any:
    # A few light ties may all have been rounded down, so the sum is taken on the high side.
    steps = np.maximum(value / step, 0)
    return step * np.sqrt(np.minimum(pairs / 4, steps + 2 * np.sqrt(steps) + 4))


def _width(of_noise: Callable[[float], float], deviation: float, level: float) -> float:
    return math.hypot(of_noise(level), deviation * NormalDist().inv_cdf((1 - level) / 2))


def _cell_width(
    of_noise: Callable[[int, int, float], float], more: Floats, row: int, column: int, level: float
) -> float:
    return _width(partial(of_noise, row, column), float(more[row, column]), level)
