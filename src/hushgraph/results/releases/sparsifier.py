"""A sparse weighted graph out of a release. It is post-processing, so it spends nothing."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hushgraph.arrays import Floats
from hushgraph.errors import InputError
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.releases.base import Release

_FITTING_STEPS = 60


@dataclass(frozen=True, eq=False)
class SparseGraph:
    """A made-up graph that stands for a release. Safe to publish.

    Its weights can't be negative, so its cuts are biased: ask the release itself for those.
    """

    nodes: tuple[Hashable, ...]
    weights: sparse.csr_array
    """The symmetric matrix of weights, in the order of ``nodes``."""
    distortion: float
    """Every quadratic form is within 1 ± this of the dense graph's from which it was sampled."""
    privacy: Guarantee

    def edges(self) -> list[tuple[Hashable, Hashable, float]]:
        """Each edge once, with its weight."""
        upper = sparse.triu(self.weights, format="coo")
        parts = zip(upper.row, upper.col, upper.data.tolist(), strict=True)
        return [(self.nodes[low], self.nodes[high], weight) for low, high, weight in parts]


def sparsify(release: Release, accuracy: float = 0.5, *, seed: int = 0) -> SparseGraph:
    """Sample about n·ln(n)/accuracy² edges that stand for the graph which a release describes.

    That graph is the nearest to the release's estimates of the pairs that has no negative weight
    and has the release's degrees. It keeps cuts only: for a realistic graph, call `synthesize`.

    Parameters
    ----------
    release
        From `release_cuts` or `load_release`.
    accuracy
        About how far a cut may be from that graph's, as a share of it. Less takes more edges.
    seed
        The sample needs no secrecy, so it takes an ordinary seed.

    Returns
    -------
    A `SparseGraph`, with its weighted ``edges()`` and its measured ``distortion``.

    Privacy
    -------
    It reads only what has been published, and so spends nothing.

    References
    ----------
    Spielman and Srivastava, "Graph Sparsification by Effective Resistances" (2008).

    Examples
    --------
    >>> import hushgraph as hg
    >>> graph = hg.as_graph([(1, 2), (2, 3), (3, 1), (3, 4)], nodes=[1, 2, 3, 4])
    >>> hg.sparsify(hg.release_cuts(graph, epsilon=100)).privacy.epsilon
    100.0
    """
    if not 0 < accuracy < 1:
        raise InputError(f"The accuracy must lie between 0 and 1, not {accuracy!r}. Try 0.5.")
    estimates = release.pair_weights()
    degrees = np.array([answer.value for answer in release.cuts([node] for node in release.nodes)])
    dense = nearest_graph(estimates, degrees)
    kept, distortion = sample_by_resistance(dense, accuracy, np.random.default_rng(seed))
    return SparseGraph(release.nodes, sparse.csr_array(kept), distortion, release.privacy)


def nearest_graph(estimates: Floats, degrees: Floats) -> Floats:
    """Project onto the weights ≥ 0 with about those degrees, which are max(x_ij − a_i − a_j, 0)."""
    shifts = np.zeros(len(degrees))
    for _ in range(_FITTING_STEPS):
        weights = estimates - shifts - shifts[:, None]
        np.maximum(weights, 0, out=weights)
        np.fill_diagonal(weights, 0)
        # Newton's step for one node, halved since both ends of a pair take one.
        excess = weights.sum(axis=1) - degrees.clip(0)
        shifts += excess / (2 * np.maximum(np.count_nonzero(weights, axis=1), 1))
    weights[weights < 1e-6 * weights.max()] = 0  # keeps the spectrum clear of rounding
    return np.minimum(weights, weights.T)


def sample_by_resistance(
    weights: Floats, accuracy: float, generator: np.random.Generator
) -> tuple[Floats, float]:
    """Keep each edge at a rate in line with its weight times its effective resistance.

    This is the sparsifier of Spielman and Srivastava (2008). The distortion is then computed, from
    all eigenvalues, and the rates are raised until it is within ``accuracy``.
    """
    values, vectors = np.linalg.eigh(_laplacian(weights))
    spanned = values > 1e-13 * len(values) * values[-1]
    basis = vectors[:, spanned] / np.sqrt(values[spanned])
    inverse = basis @ basis.T
    low, high = np.nonzero(np.triu(weights))
    own = weights[low, high]
    resistances = inverse[low, low] + inverse[high, high] - 2 * inverse[low, high]
    rates = np.maximum(own * resistances, 1e-12) * math.log(len(weights)) / accuracy**2
    while True:
        rates = np.minimum(1.5 * rates, 1)
        kept = np.zeros_like(weights)
        kept[low, high] = kept[high, low] = (generator.random(len(own)) < rates) * own / rates
        ratios = np.linalg.eigvalsh(basis.T @ (sparse.csr_array(_laplacian(kept)) @ basis))
        distortion = float(np.abs(ratios - 1).max(initial=0))
        if distortion <= accuracy or (rates == 1).all():
            return kept, distortion


def _laplacian(weights: Floats) -> Floats:
    return np.diag(weights.sum(axis=1)) - weights
