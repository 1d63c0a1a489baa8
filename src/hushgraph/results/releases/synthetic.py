"""Releases that are a made-up weighted graph, whose cuts are taken as they are."""

from __future__ import annotations

import math
from abc import abstractmethod
from functools import cached_property

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.results.releases.base import Answer, Cells, Release
from hushgraph.results.releases.sets import Partition

MAX_CELLS = 5_000


class SyntheticRelease(Release):
    """Nodes lie in cells, and a pair's weight depends only on its two cells."""

    note = (
        "This method is biased, by an amount that depends on the true graph, "
        "so it has no standard error. The method 'auto' has one."
    )

    @property
    @abstractmethod
    def _model(self) -> tuple[Ints, Floats]:
        """Each node's cell, and the weight of a pair for each two cells."""

    def _cut(self, nodes: Ints) -> Answer:
        return self._between(nodes, np.delete(np.arange(self.size), nodes))

    def _between(self, first: Ints, second: Ints) -> Answer:
        return Answer(self._sums([first, second])[0, 1], math.nan)

    def _inside(self, nodes: Ints) -> Answer:
        return Answer(self._sums([nodes])[0, 0], math.nan)

    def _table(self, parts: Partition) -> Cells:
        members = parts.members()
        values = self._sums(members)
        alone = np.diag([len(nodes) == 1 for nodes in members])
        return Cells(np.where(alone, 0, values + values.T) / 2, np.where(alone, 0, math.nan))

    def _sums(self, sets: list[Ints]) -> Floats:
        cells, weights = self._model
        counts = np.array(
            [np.bincount(cells[nodes], minlength=len(weights)) for nodes in sets], float
        )
        sums = counts @ weights @ counts.T
        np.fill_diagonal(sums, (sums.diagonal() - counts @ weights.diagonal()) / 2)
        return sums


class GraphRelease(SyntheticRelease):
    """A plain graph."""

    kind = "graph"

    def check(self) -> None:
        self._require("pairs", "int8", self.size * (self.size - 1) // 2)

    @cached_property
    def _model(self) -> tuple[Ints, Floats]:
        weights = np.zeros((self.size, self.size))
        weights[np.tril_indices(self.size, -1)] = self.arrays["pairs"]
        return np.arange(self.size), weights + weights.T


class FittedRelease(SyntheticRelease):
    """A pair's weight is a base, times a factor for each measured set that it crosses."""

    kind = "fitted"

    def check(self) -> None:
        count, sets = self.arrays["sides"].shape
        self._require("cells", "int", self.size)
        self._require("logs", "float64", sets + 1)
        if not 0 <= self.arrays["cells"].min() <= self.arrays["cells"].max() < count <= MAX_CELLS:
            raise ValueError("its cells don't fit its sets")

    @cached_property
    def _model(self) -> tuple[Ints, Floats]:
        sides, logs = self.arrays["sides"].astype(float), self.arrays["logs"]
        leaving = sides * logs[:-1] @ (1 - sides).T
        exponents = leaving + leaving.T + logs[-1]
        # A cell of one node has no pair inside, so the fit leaves that weight unbounded.
        alone = np.flatnonzero(np.bincount(self.arrays["cells"]) == 1)
        exponents[alone, alone] = -math.inf
        return self.arrays["cells"], np.exp(exponents)
