"""The collector's side of the 4-cycle count, in one round or two.

With Y the debiased bits, one round's estimate sums the product of Y over every possible cycle. Its
error has one uncorrelated term for each set of up to four pairs that lie on a cycle together. With
σ² the variance of one Y, m the ties, C the 4-cycles, and c_jk and p_jk the paths of two and of
three ties from j to k, its variance is at most

    σ²·Σ p_jk² + σ⁴·((n − 2)·Σ c_jk² + m² + 4C) + σ⁶·m·(n − 2)(n − 3) + σ⁸·3·C(n, 4).
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial
from math import comb

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints, Words
from hushgraph.errors import InputError
from hushgraph.kernels.bitmatrix import Band
from hushgraph.kernels.four_cycles import band_four_cycles
from hushgraph.mechanisms.cycles.client import Broadcast, CycleCounts, two_cycle_rounds
from hushgraph.mechanisms.local.noisy_graph import (
    NoisyGraph,
    among,
    edges_and_wedges,
    in_blocks,
    opposite_cycles,
)
from hushgraph.mechanisms.local.outliers import counted_in_bits, flagged, largest
from hushgraph.mechanisms.local.pair_bits import PairBits
from hushgraph.mechanisms.local.protocol import Collector, LocalProtocol
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.smooth import SmoothNoise
from hushgraph.results.estimate import Estimate, NoisySum

MAX_LOCAL_NODES = 65_536
_ROWS_A_TASK = 64  # they stay in the cache while all full rows pass


def one_round_cycles(size: int, epsilon: Fraction) -> LocalProtocol[Estimate]:
    """Count the cycles in everyone's randomized responses."""
    if size > MAX_LOCAL_NODES:
        raise InputError(
            f"Local 4-cycles take at most {MAX_LOCAL_NODES:,} nodes, not {size:,}, since their "
            "time grows as n³. Use the central model."
        )
    bits = PairBits(size, epsilon)

    def count(privacy: Guarantee, noisy: NoisyGraph) -> Estimate:
        total = estimate_from_bits(noisy, bits.response) if noisy.size >= 4 else NoisySum(0, 0)
        return total.estimate(privacy)

    return LocalProtocol([[bits]], partial(counted_in_bits, count, bits.response), True)


def two_round_cycles(size: int, epsilon: Fraction) -> LocalProtocol[Estimate]:
    """Collect the pair bits, and then each node's count of the cycles in which it comes last."""
    if not 4 <= size <= MAX_LOCAL_NODES:
        return one_round_cycles(size, epsilon)  # which finds none, or refuses
    bits, counts = two_cycle_rounds(size, epsilon)

    def collect(collector: Collector) -> Estimate:
        pairs, present = collector.ask()["bits"], collector.answered[0]
        noisy, privacy = among(pairs, present), collector.job.privacy
        reports = collector.ask(Broadcast(present, pairs))
        if noisy.size < 4:
            return NoisySum(0, 0).estimate(privacy)
        left, shares = ~collector.answered[1][present], np.empty(noisy.size)
        shares[~left], shares[left] = reports["count"], _shares_of(noisy, bits.response, left)
        # All who are honest report the same unit.
        unit = max(float(np.median(reports["unit"])), 0.5) if len(reports["unit"]) else 0.5
        count = partial(estimate_from_shares, left, unit, counts, noisy)
        if collector.is_simulated:
            return count(shares).estimate(privacy)
        return flagged(*(count(x).estimate(privacy) for x in (shares, shares * ~largest(shares))))

    return LocalProtocol([[bits], [counts]], collect, True)


def estimate_from_bits(noisy: NoisyGraph, response: RandomizedResponse) -> NoisySum:
    """Estimate the 4-cycles without bias, and give an upper estimate of that figure's variance."""
    size, flip, gain = noisy.size, response.flip_probability, response.gain
    cycles, paths = _count(noisy)
    edges, wedges = edges_and_wedges(noisy)
    # Two ties lie on n − 3 cycles together if they meet, and else on 2. The terms cancel almost
    # wholly, so they are combined as fractions.
    centred = (
        cycles
        - flip * paths
        + flip**2 * (wedges * (size - 3) + 2 * (comb(edges, 2) - wedges))
        - flip**3 * edges * (size - 2) * (size - 3)
        + flip**4 * 3 * comb(size, 4)
    )
    value = float(centred / gain**4)
    variance = _variance_of_bits(noisy, response, value, 3 * comb(size, 4))
    return _sum_of_flips(value, variance, noisy, response)


def estimate_from_shares(
    left: Bools, unit: float, part: CycleCounts, noisy: NoisyGraph, shares: Floats
) -> NoisySum:
    """Add up each node's share, and give an upper estimate of that sum's variance.

    A node knows two ties of each cycle, so at most about half of the first two terms above remains,
    and none of the others. Its own noise is symmetric, and shows in the reports below 0. Where
    those are few, a node is charged the noise of the fewest neighbours that could give its count.

    One who ``left`` after round 1 has its share from the bits alone. Then no term is larger than in
    one round, and the last has only the possible cycles in those shares.
    """
    value, counts, response = math.fsum(shares), shares[~left], part.response
    fewest = np.sqrt(2 * np.maximum(counts, 0) / unit)
    implied = unit**2 * SmoothNoise(part.epsilon).variance(fewest)
    own = float(max(2 * np.sum(np.minimum(counts, 0) ** 2), implied.sum()))
    if left.any():
        possible = (noisy.size - 3) * sum(comb(node, 2) for node in np.flatnonzero(left).tolist())
        variance = own + _variance_of_bits(noisy, response, value, possible)
    else:
        (_, overlaps, paths_squared), each = _moments(noisy, response, value), response.variance
        variance = own + each * paths_squared / 2 + each**2 * (noisy.size - 2) * overlaps / 2
    return _sum_of_flips(value, variance, noisy, response)


def _shares_of(noisy: NoisyGraph, response: RandomizedResponse, left: Bools) -> Floats:
    """The marked nodes' shares without bias, with their bits in place of their lists."""
    everyone, shares = np.arange(noisy.size), np.zeros(noisy.size)
    for nodes, own in in_blocks(noisy, response, np.flatnonzero(left)):
        own *= everyone < nodes[:, None]
        for middles, rows in in_blocks(noisy, response, everyone):
            halved = opposite_cycles(own, rows * (everyone < middles[:, None])) / 2
            cycles = opposite_cycles(own, rows) - halved
            shares[nodes] += np.sum(cycles, axis=1, where=nodes[:, None] != middles)
    return shares[left]


def _variance_of_bits(
    noisy: NoisyGraph, response: RandomizedResponse, cycles: float, possible: int
) -> float:
    """The bound above, where the last term has so many ``possible`` cycles."""
    true_edges, overlaps, paths_squared = _moments(noisy, response, cycles)
    size, each = noisy.size, response.variance
    return (
        each * paths_squared
        + each**2 * ((size - 2) * overlaps + true_edges**2 + 4 * max(cycles, 0))
        + each**3 * true_edges * (size - 2) * (size - 3)
        + each**4 * possible
    )


def _sum_of_flips(
    value: float, variance: float, noisy: NoisyGraph, response: RandomizedResponse
) -> NoisySum:
    """Take as the step what an average flipped bit adds."""
    flips = float(response.flip_probability) * comb(noisy.size, 2)
    return NoisySum(value, variance, math.sqrt(variance / flips))


def _moments(
    noisy: NoisyGraph, response: RandomizedResponse, cycles: float
) -> tuple[float, float, float]:
    """Estimate m, Σ c², and an upper bound on Σ p²."""
    size, flip, gain = noisy.size, response.flip_probability, response.gain
    edges, wedges = edges_and_wedges(noisy)
    true_edges = max(float((edges - flip * comb(size, 2)) / gain), 0)
    centred = wedges - 2 * flip * edges * (size - 2) + 3 * flip**2 * comb(size, 3)
    true_wedges, cycles = max(float(centred / gain**2), 0), max(cycles, 0)
    # Σ p² ≤ tr(A⁶)/2 ≤ tr(A⁴)^1.5/2, which is tight where one dense part holds most cycles.
    closed_walks = 8 * cycles + 4 * true_wedges + 2 * true_edges
    return true_edges, 4 * cycles + true_wedges, closed_walks**1.5 / 2


def _count(noisy: NoisyGraph) -> tuple[int, int]:
    """The 4-cycles of set bits, and their paths of three."""
    pieces = [
        Band(start + first, words[first : first + _ROWS_A_TASK])
        for start, words in noisy.bands
        for first in range(0, len(words), _ROWS_A_TASK)
    ]
    work = partial(_count_piece, noisy.full_rows(np.arange(noisy.size)), noisy.degrees)
    cycles, paths = zip(*noisy.workers.run(work, pieces, "Counting 4-cycles"), strict=True)
    return sum(cycles) // 2, sum(paths) // 2


def _count_piece(rows: Words, degrees: Ints, piece: Band) -> tuple[int, int]:
    return band_four_cycles(*piece, rows, degrees)
