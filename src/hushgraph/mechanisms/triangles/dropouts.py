"""Counts from a study that some nodes missed, or left before round 2.

Nodes that missed round 1 are cut out of the graph. For a node i that left after it, the triangles
in which i comes last are estimated as in one round, by the sum of Y_ij·Y_ik·Y_jk over j < k < i.
Call those the leavers' triples. With σ² the variance of one debiased bit Y, the sum's variance is

    σ²·Σ_{j<k} c_jk² + σ⁴·(the ties in each triple, added up) + σ⁶·(the triples),

where c_jk counts the triples that hold the pair and whose other two pairs are ties. All of this
assumes that who leaves does not depend on the noise.
"""

from __future__ import annotations

import math
from math import comb
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Bools, Floats
from hushgraph.kernels.bitmatrix import band_triangles
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph, debiased_degrees, unpacked_rows
from hushgraph.mechanisms.triangles.one_round_estimator import sample_by_degree
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.system.workers import THREADS

_COLUMNS_AT_ONCE = 2048


class Leavers(NamedTuple):
    """The triangles in which those who left come last."""

    value: float = 0.0
    linear: float = 0.0
    """The part of the variance that is linear in the bits."""
    rest: float = 0.0

    def added_to(self, value: float, variance: float) -> tuple[float, float]:
        """Complete the sum of round 2's counts, and its variance."""
        # The counts of round 2 are linear in the same bits, so only that part can move with them.
        return value + self.value, (math.sqrt(variance) + math.sqrt(self.linear)) ** 2 + self.rest


def count_for_leavers(noisy: NoisyGraph, left: Bools, response: RandomizedResponse) -> Leavers:
    """Estimate without bias, whoever left. Both arrays are over those who answered round 1."""
    if not left.any():
        return Leavers()
    flip, gain = response.flip_probability, response.gain
    triples, bits, wedges = _tally_triples(noisy, left)
    # The terms cancel almost wholly, so they are combined as fractions.
    centred = _set_triples(noisy, left) - flip * wedges + flip**2 * bits - flip**3 * triples
    ties = max(float((bits - 3 * flip * triples) / gain), 0)
    linear = response.variance * max(_squared_closings(noisy, left, response), 0)
    rest = response.variance**2 * ties + response.variance**3 * triples
    return Leavers(float(centred / gain**3), linear, rest)


def extrapolate(value: float, variance: float, counts: Floats, left: Bools) -> tuple[float, float]:
    """Scale up the sum of the stayers' ``counts``, and its variance, as if all left by chance."""
    ranks = np.arange(len(left), dtype=np.float64)
    pairs = ranks * (ranks - 1)
    if np.count_nonzero(pairs[~left]) < 30:
        return value, math.inf
    missing = float(pairs[left].sum() / pairs[~left].sum())
    scatter = float(np.sum((counts - value * pairs[~left] / pairs[~left].sum()) ** 2))
    return value * (1 + missing), (1 + missing) * ((1 + missing) * variance + missing * scatter)


def _tally_triples(noisy: NoisyGraph, left: Bools) -> tuple[int, int, int]:
    """Count the leavers' triples, the set bits in each, and the pairs of set bits in each."""
    triples = bits = wedges = edges = 0
    degrees = np.zeros(noisy.size, dtype=np.int32)  # among the nodes so far
    for node, row in enumerate(unpacked_rows(noisy)):
        own = int(np.count_nonzero(row))
        if left[node]:
            triples += comb(node, 2)
            bits += own * (node - 1) + edges
            wedges += comb(own, 2) + int((degrees[:node] * row).sum(dtype=np.int64))
        degrees[:node] += row
        degrees[node] = own
        edges += own
    return triples, bits, wedges


def _set_triples(noisy: NoisyGraph, left: Bools) -> int:
    """Count the leavers' triples in which all three bits are set."""

    def count(index: int) -> int:
        band = noisy.bands[index]
        rows = band.words[left[band.start : band.stop]]
        lowers = noisy.bands[: index + 1] if len(rows) else ()
        return sum(band_triangles(rows, *lower) for lower in lowers)

    return sum(THREADS.run(count, range(len(noisy.bands)), "Counting for those who left"))


def _squared_closings(noisy: NoisyGraph, left: Bools, response: RandomizedResponse) -> float:
    """Estimate Σ c_jk² without bias, from the pairs within a sample of leavers and of others."""
    flip, gain = float(response.flip_probability), float(response.gain)
    degrees = debiased_degrees(noisy, response)
    weights = np.zeros(noisy.size)
    for group in np.flatnonzero(left), np.flatnonzero(~left):
        picked, inverse_chances = sample_by_degree(degrees[group])
        weights[group[picked]] = inverse_chances
    nodes = np.flatnonzero(weights)
    rows, own = noisy.full_rows(nodes).view(np.uint8), nodes[:, None]
    sums, squares = np.zeros((2, len(nodes), len(nodes)))
    for first in range(0, noisy.size, _COLUMNS_AT_ONCE):
        third = np.arange(first, min(first + _COLUMNS_AT_ONCE, noisy.size))
        bits = np.unpackbits(rows[:, first // 8 :], axis=1, count=len(third), bitorder="little")
        debiased = (bits - flip) / gain * (third != own)
        counted = debiased * left[np.maximum(third, own)]
        sums += counted @ debiased.T
        squares += counted**2 @ (debiased**2).T
    # The terms are independent and each has a mean of 0 or 1, so this has the mean c².
    return float(weights[nodes] @ np.tril(sums**2 - squares + sums, -1) @ weights[nodes])
