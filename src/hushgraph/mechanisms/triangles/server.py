"""The local triangle protocols, and the collector's side of them."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.arrays import Bools, Floats
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph, among
from hushgraph.mechanisms.local.outliers import (
    counted_in_bits,
    flagged,
    largest,
    row_sums,
    with_note,
)
from hushgraph.mechanisms.local.pair_bits import PairBits
from hushgraph.mechanisms.local.protocol import Collector, LocalProtocol, Reports
from hushgraph.mechanisms.triangles import dropouts, one_round_estimator, two_round_estimator
from hushgraph.mechanisms.triangles.broadcast import Broadcast, draw_offsets
from hushgraph.mechanisms.triangles.client import FULL_WEIGHT, TwoRoundParameters
from hushgraph.results.estimate import Estimate

_MOST_FOR_ONE_ROUND = 65_536  # its time grows as n³


def default_rounds(size: int, epsilon: Fraction, *, in_a_study: bool = False) -> int:
    """The number with less error on a typical social graph, from n and ε alone.

    One round catches up at about ε = 0.8·ln(n/80). In a study it is enough that one in a hundred
    leave between the rounds, for two to be no better than one. So there the second visit must be
    worth far more: as much as if the roster were 25 times as large.
    """
    even_at = 80 * (25 if in_a_study else 1)
    catches_up = 0.8 * math.log(max(size, 1) / even_at)
    return 1 if size <= _MOST_FOR_ONE_ROUND and epsilon >= catches_up else 2


def one_round_triangles(size: int, epsilon: Fraction) -> LocalProtocol[Estimate]:
    """Count the triangles in everyone's randomized responses."""
    bits = PairBits(size, epsilon, read_as="counts")
    count = partial(one_round_estimator.count_in_bits, bits.response)
    return LocalProtocol([[bits]], partial(counted_in_bits, count, bits.response), True)


def two_round_triangles(parameters: TwoRoundParameters) -> LocalProtocol[Estimate]:
    """Have each node count the triangles in which it comes last."""

    def collect(collector: Collector) -> Estimate:
        return estimate_from(parameters, collector, *both_rounds(parameters, collector))

    return LocalProtocol(parameters.rounds, collect, True)


def both_rounds(
    parameters: TwoRoundParameters, collector: Collector, mark_present: bool = False
) -> tuple[NoisyGraph | None, Reports]:
    """Collect the bits among those who answered round 1, where they are stored, and round 2.

    With ``mark_present``, a further randomizer of round 2 is told who answered round 1.
    """
    pairs = collector.ask()["bits"]
    present = collector.answered[0]
    offsets = draw_offsets(parameters.strides(np.arange(len(present))), collector.job.noise)
    broadcast = Broadcast(present * np.uint8(FULL_WEIGHT), offsets, pairs)
    reports = collector.ask(broadcast, *[present] * mark_present)
    return among(pairs, present) if isinstance(pairs, NoisyGraph) else None, reports


def estimate_from(
    parameters: TwoRoundParameters, collector: Collector, noisy: NoisyGraph | None, reports: Reports
) -> Estimate:
    """The count among those who answered round 1, whoever left after it."""
    (present, stayed), privacy = collector.answered, collector.job.privacy
    counts, left, response = reports["count"], ~stayed[present], parameters.response

    def count(counts: Floats, left: Bools) -> tuple[Estimate, tuple[float, float]]:
        value, variance = part = two_round_estimator.estimate_triangles(
            parameters, counts, reports["load"], noisy, present, stayed
        )
        if noisy is not None:
            value, variance = dropouts.count_for_leavers(noisy, left, response).added_to(*part)
        return Estimate(value, math.sqrt(variance), privacy), part

    result, of_stayers = count(counts, left)
    if collector.is_simulated or noisy is None:
        return result
    unsuspected = left & ~largest(row_sums(noisy, response) * left)
    result = flagged(result, count(counts * ~largest(counts), unsuspected)[0])
    value, variance = dropouts.extrapolate(*of_stayers, counts, left)
    if variance < result.std_error**2 / 4 and left.any():
        shown = f"{result.format(value)} ± {result.format(math.sqrt(variance))}"
        return with_note(result, f"If those who left are like those who stayed, it is {shown}.")
    return result
