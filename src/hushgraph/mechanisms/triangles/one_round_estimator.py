"""The triangle count of Eden, Liu, Raskhodnikova and Smith (2023), and its error.

With Y the debiased bits, the estimate is the sum of Y_ij·Y_jk·Y_ik over all triples. With σ² the
variance of one Y, m the ties, and c_jk the common neighbours of j and k, its variance is

    σ²·Σ_{j<k} c_jk² + σ⁴·m·(n − 2) + σ⁶·C(n, 3).
"""

from __future__ import annotations

import math
from math import comb

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels.bitmatrix import pair_overlaps
from hushgraph.mechanisms.local.noisy_graph import NoisyCounts, debiased_degrees, edges_and_wedges
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.results.estimate import Estimate

_SAMPLED_NODES = 384


def count_in_bits(response: RandomizedResponse, privacy: Guarantee, noisy: NoisyCounts) -> Estimate:
    """The count with its error."""
    std_error = math.sqrt(estimate_variance(noisy, response))
    return Estimate(estimate_triangles(noisy, response), std_error, privacy)


def estimate_triangles(noisy: NoisyCounts, response: RandomizedResponse) -> float:
    """Estimate the triangles without bias, from three integers of the noisy graph."""
    size, flip = noisy.size, response.flip_probability
    edges, wedges = edges_and_wedges(noisy)
    # The terms cancel almost wholly, so they are combined as fractions.
    centred = (
        noisy.count_triangles()
        - flip * wedges
        + flip**2 * edges * (size - 2)
        - flip**3 * comb(size, 3)
    )
    return float(centred / response.gain**3)


def estimate_variance(noisy: NoisyCounts, response: RandomizedResponse) -> float:
    """Estimate the variance of `estimate_triangles` from the noisy graph alone."""
    size, variance = noisy.size, response.variance
    if size < 3:
        return 0.0
    degrees = debiased_degrees(noisy, response)
    return (
        variance * max(_squared_common_neighbours(noisy, response, degrees), 0.0)
        + variance**2 * max(float(degrees.sum()) / 2, 0.0) * (size - 2)
        + variance**3 * comb(size, 3)
    )


def common_neighbours(
    noisy: NoisyCounts, response: RandomizedResponse, nodes: Ints
) -> tuple[Floats, Floats]:
    """Estimate, for each two of the sorted nodes, their shared ties and all those to others."""
    flip, gain, others = float(response.flip_probability), float(response.gain), noisy.size - 2
    rows = noisy.full_rows(nodes)
    bits = rows.view(np.uint8)[:, nodes >> 3] >> (nodes & 7).astype(np.uint8) & 1
    set_bits = noisy.degrees[nodes]
    outside = set_bits[:, None] + set_bits - 2 * bits
    common = (pair_overlaps(rows, rows) - flip * outside + flip**2 * others) / gain**2
    return common, (outside - 2 * flip * others) / gain


def _squared_common_neighbours(
    noisy: NoisyCounts, response: RandomizedResponse, degrees: Floats
) -> float:
    """Estimate Σ c_jk² over all pairs, from the pairs within a sample of nodes."""
    nodes, weights = sample_by_degree(degrees)
    common, outside = common_neighbours(noisy, response, nodes)
    # E[common²] = c² + σ²·(the pair's ties to other nodes) + σ⁴·(n − 2).
    squares = common**2 - response.variance * (outside + response.variance * (noisy.size - 2))
    np.fill_diagonal(squares, 0)
    return float(np.einsum("j,jk,k", weights, squares, weights)) / 2


def sample_by_degree(degrees: Floats) -> tuple[Ints, Floats]:
    """Pick nodes, hubs more often, with the inverse of each one's chance.

    Positions are in a pseudorandom order already, so even steps through them serve as a random
    sample, and the same reports always give the same error.
    """
    size = len(degrees)
    if size <= _SAMPLED_NODES:
        return np.arange(size), np.ones(size)
    importance = np.maximum(degrees, 1) ** 1.5
    chances = np.minimum(_SAMPLED_NODES * (0.3 / size + 0.7 * importance / importance.sum()), 1)
    nodes = np.flatnonzero(np.diff(np.floor(0.5 + np.cumsum(chances)), prepend=0))
    return nodes, 1 / chances[nodes]
