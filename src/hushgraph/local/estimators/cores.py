"""The collector's side of core numbers and the densest subgraph: denoising, and the last choice."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels.deconvolution import blur
from hushgraph.local.estimators.distribution import fit_counts
from hushgraph.privacy.samplers import DiscreteLaplace

_MOST_STRATA, _LEAST_STRATUM = 8, 500


@dataclass(frozen=True)
class Belief:
    """What one round's reports say of each node's true value, under a prior fitted to them."""

    reports: Ints
    table: Floats
    """For each distinct case, the chance of 0, and the moments −1, 1, 2 and 3 of max(value, 1)."""
    cases: Ints
    """Each node's column in ``table``."""
    before: Belief | None
    """That of the round before."""

    @classmethod
    def of(cls, reports: Ints, noise: DiscreteLaplace, before: Belief | None = None) -> Belief:
        """Denoise a round. Nodes that reported alike ``before`` get a prior of their own."""
        size, ratio = len(reports), math.exp(-1 / noise.scale)
        strata = np.zeros(size, dtype=np.int64)
        if before is not None:
            count = max(min(size // _LEAST_STRATUM, _MOST_STRATA), 1)
            edges = np.quantile(before.reports, np.arange(1, count) / count)
            strata = np.searchsorted(edges, before.reports)
        cases = np.clip(reports, 0, size - 1)
        tables: list[Floats] = []
        for stratum in np.flatnonzero(np.bincount(strata)):
            members = np.flatnonzero(strata == stratum)
            prior = fit_counts(cases[members], noise, size - 1)
            values = np.arange(len(prior))
            terms = [values == 0, *(np.maximum(values, 1.0) ** power for power in (-1, 1, 2, 3))]
            cases[members] += sum(table.shape[1] for table in tables)
            tables.append(np.array([blur(prior * t, ratio) for t in terms]) / blur(prior, ratio))
        return cls(reports, np.hstack(tables), cases, before)

    def means(self) -> Floats:
        """Each node's expected value."""
        return self.table[2][self.cases]

    def as_neighbour(self, caution: float) -> Ints:
        """Each node's value as its neighbours should take it, less ``caution`` deviations.

        A node is met as a neighbour in proportion to its value, which weights the mean upward.
        """
        _, _, first, second, third = self.table
        means = second / first
        deviations = np.sqrt(np.maximum(third / first - means**2, 0))
        return np.rint(np.maximum(means - caution * deviations, 1)).astype(np.int32)[self.cases]

    def best_guesses(self) -> Ints:
        """The g that makes g/value + value/g least on average, or 0 where that is likelier."""
        zero, inverse, first, _, _ = self.table
        guesses = np.where(zero > 0.5, 0, np.rint(np.sqrt(first / inverse)))
        return guesses.astype(np.int64)[self.cases]


def densest_prefix(reports: Ints, noise: DiscreteLaplace) -> int:
    """How many nodes to take, if each in turn reported its ties to those before it."""
    sizes = np.arange(1, len(reports) + 1)
    densities = np.minimum(np.cumsum(reports, dtype=np.float64) / sizes, (sizes - 1) / 2)
    # Short prefixes are the noisiest, and would win by luck without this handicap.
    return 1 + int(np.argmax(densities - 2 * np.sqrt(noise.variance / sizes)))
