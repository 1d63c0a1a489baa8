"""Releases that are random projections of the graph plus an overlay."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.results.releases.base import Answer, Cells, Release
from hushgraph.results.releases.sets import Partition

_VALUES_AT_ONCE = 1 << 20


class ProjectionRelease(Release):
    """Each projection y has covariance L/scale + O, for the Laplacian L and a public overlay O.

    With χ a set's centred indicator, Φ(S) = χᵀLχ and Φ(S,T) = −χ_SᵀLχ_T. So an answer is the mean
    of (χ_S·y)(χ_T·y) over the r projections, less the overlay's part. With G those means, its
    variance is (G_SS·G_TT + G_ST²)/r if y is normal. Sampling the ties adds to that, so then the
    spread of the products is taken where it is larger.
    """

    kind = "projection"

    def check(self) -> None:
        self._require("sums", "int", self.size, max(self.arrays["sums"].size // self.size, 1))
        self._require_positive("variance", "scale", "rate")
        if "offsets" in self.arrays:
            self._require("offsets", "int64", self.arrays["offsets"].size)

    @property
    def rows(self) -> int:
        """The number of projections."""
        return int(self.arrays["sums"].shape[1])

    def _cut(self, nodes: Ints) -> Answer:
        values, errors = self._products([nodes])
        return self._answer(values[0, 0], errors[0, 0])

    def _between(self, first: Ints, second: Ints) -> Answer:
        values, errors = self._products([first, second])
        return self._answer(-values[0, 1], errors[0, 1])

    def _inside(self, nodes: Ints) -> Answer:
        # The ties inside are half of what the degrees exceed the cut by.
        squares = sum(((part - self._centre) ** 2).sum(axis=0) for part in self._parts(nodes))
        overlay = len(nodes) * self._overlay([nodes[:1]]) - self._overlay([nodes])
        each = (squares - self._profile(nodes) ** 2 - overlay[0, 0]) * self.parameters["scale"] / 2
        spread = each.std(ddof=1) if self.rows > 1 else abs(each[0])
        return self._answer(each.mean(), spread / math.sqrt(self.rows))

    def _table(self, parts: Partition) -> Cells:
        members = parts.members()
        values, errors = self._products(members)
        values *= -1
        for index, nodes in enumerate(members):
            inside = self._inside(nodes) if len(nodes) > 1 else Answer(0.0, 0.0)
            values[index, index], errors[index, index], _ = inside
        return Cells(values, errors, partial(_cell_width, errors, self.rows))

    def _answer(self, value: float, error: float) -> Answer:
        return Answer(value, error, partial(_width, float(error), self.rows))

    def _products(self, sets: list[Ints]) -> tuple[Floats, Floats]:
        """Estimate χ_SᵀLχ_T for each two of the disjoint sets, with its standard error."""
        profiles = np.array([self._profile(nodes) for nodes in sets])
        means, overlay = profiles @ profiles.T / self.rows, self._overlay(sets)
        sizes = np.maximum(
            np.abs(means), np.abs(overlay)
        )  # the true ones are at least the overlay's
        variances = np.outer(sizes.diagonal(), sizes.diagonal()) + sizes**2
        if self.parameters["rate"] < 1:
            squares = profiles**2
            variances = np.maximum(variances, squares @ squares.T / self.rows - means**2)
        scale = self.parameters["scale"]
        return scale * (means - overlay), scale * np.sqrt(variances / self.rows)

    def _profile(self, nodes: Ints) -> Floats:
        """χ·y for each projection."""
        return sum(part.sum(axis=0) for part in self._parts(nodes)) - len(nodes) * self._centre

    def _parts(self, nodes: Ints) -> Iterator[Ints]:
        stride = _VALUES_AT_ONCE // self.rows + 1
        return (self.arrays["sums"][nodes[at : at + stride]] for at in range(0, len(nodes), stride))

    @cached_property
    def _centre(self) -> Floats:
        return self.arrays["sums"].sum(axis=0) / self.size

    def _overlay(self, sets: list[Ints]) -> Floats:
        """χ_SᵀOχ_T for each two of the disjoint sets."""
        sizes = np.array([len(nodes) for nodes in sets], dtype=float)
        if "offsets" not in self.arrays:
            return self.parameters["variance"] * (
                np.diag(sizes) - np.outer(sizes, sizes) / self.size
            )
        nodes, offsets = np.concatenate(sets), self.arrays["offsets"]
        order = np.argsort(nodes)
        nodes, owners = nodes[order], np.repeat(np.arange(len(sets)), list(map(len, sets)))[order]
        edges = np.zeros((len(sets), len(sets)))
        for offset in offsets:
            ends = (nodes + offset) % self.size
            places = np.searchsorted(nodes, ends) % len(nodes)
            found = nodes[places] == ends
            np.add.at(edges, (owners[found], owners[places[found]]), 1)
        return self.parameters["variance"] * (np.diag(2 * len(offsets) * sizes) - edges - edges.T)


def _cell_width(errors: Floats, rows: int, row: int, column: int, level: float) -> float:
    return _width(float(errors[row, column]), rows, level)


def _width(error: float, rows: int, level: float) -> float:
    return error * _relative_width(rows, level) * math.sqrt(rows / 2)


@lru_cache(maxsize=64)
def _relative_width(rows: int, level: float) -> float:
    """The c for which a variance lies within 1 ± c times its estimate from that many normal draws.

    A low estimate comes with a low standard error, so the normal quantile would be too narrow.
    """
    from scipy.special import chdtr, chdtrc

    low, high = 1e-12, 1e40
    for _ in range(40):
        c = math.sqrt(low * high)
        missed = chdtr(rows, rows / (1 + c)) + (chdtrc(rows, rows / (1 - c)) if c < 1 else 0)
        low, high = (c, high) if missed > 1 - level else (low, c)
    return high
