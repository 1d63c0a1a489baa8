"""The runs from which tests are learnt."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints

_ROWS_FOR_QUANTILES = 400


class Score(NamedTuple):
    """A named number for each row of a table. A test is a threshold on one."""

    name: str
    of: Callable[[Floats], Floats]


def top(merits: Floats, count: int) -> Ints:
    """The places of the largest merits, the best first."""
    merits = np.nan_to_num(merits.ravel(), nan=-np.inf)
    places = np.argpartition(-merits, count)[:count] if count < len(merits) else slice(None)
    return np.arange(len(merits))[places][np.argsort(-merits[places], kind="stable")]


class Sample:
    """A table whose even rows come from the first graph, and whose odd rows from the second."""

    def __init__(self, table: Floats, names: list[str], is_summary: Bools) -> None:
        self.table, self.names, self.is_summary = table, names, is_summary
        head = table[:_ROWS_FOR_QUANTILES]
        head = np.sort(np.where(np.abs(head) < 1e150, head, np.nan), axis=0)
        ranks = np.outer([0, 0.01, 0.5, 0.99, 1], np.isfinite(head).sum(axis=0) - 1)
        quantiles = np.nan_to_num(np.take_along_axis(head, np.rint(ranks).astype(int), axis=0))
        least, low, self.centres, high, most = quantiles
        self._spans = np.where(high > low, high - low, np.where(most > least, most - least, 1))
        self.varying = np.flatnonzero((table.view(np.int64) != table[0].view(np.int64)).any(axis=0))

        self.scaled = self.scale(table, slice(None))
        self.means = np.array([self.scaled[side::2].mean(axis=0) for side in (0, 1)])
        squares = np.einsum("ij,ij->j", self.scaled, self.scaled) / len(table)
        self.deviations = np.sqrt(np.maximum(squares - (self.means**2).mean(axis=0), 1e-12))
        self.shifts = (self.means[1] - self.means[0]) / self.deviations
        sizes = np.array([np.abs(self.scaled[side::2]).mean(axis=0) for side in (0, 1)])
        self.size_deviations = np.sqrt(np.maximum(squares - (sizes**2).mean(axis=0), 1e-12))
        self.size_shifts = (sizes[1] - sizes[0]) / self.size_deviations

    def scale(self, table: Floats, columns: Ints | slice) -> Floats:
        """Centre and scale columns, and pull in outliers and NaN, so that moments are stable."""
        scaled = table[:, columns] - self.centres[columns]
        scaled /= self._spans[columns]
        scaled[np.isnan(scaled)] = 0
        return np.clip(scaled, -2, 2, out=scaled)

    def column(self, index: int) -> Score:
        """One column as it stands."""
        return Score(self.names[index], lambda table: table[:, index])

    def rows_within(self, budget: float) -> int:
        """An even number of rows near a budget, but enough to show a strong leak."""
        return min(max(int(budget) // 2 * 2, 200), len(self.table))
