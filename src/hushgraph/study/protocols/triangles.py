"""The triangle counts of `hushgraph.local`, for a block of one node."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.errors import InputError
from hushgraph.estimate import Estimate
from hushgraph.kernels.sampling import sample_starts
from hushgraph.kernels.sparse import Lists
from hushgraph.local.briefing import Briefing, PairSample, draw_offsets
from hushgraph.local.estimators import dropouts, one_round, two_rounds
from hushgraph.local.estimators.noisy_graph import NoisyGraph
from hushgraph.local.plan import FULL_WEIGHT, TwoRoundPlan, all_pair_bytes
from hushgraph.local.randomizers.pair_bits import randomize_pairs
from hushgraph.local.randomizers.triangle_counts import randomize_counts
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.randomness import Randomness
from hushgraph.study.protocols.base import (
    INTEGER,
    TAIL,
    Reports,
    StudyProtocol,
    answered,
    check_range,
    flagged,
    largest,
    with_note,
)
from hushgraph.study.terms import Terms

_OFFSET = struct.Struct("<I")
_COUNT_AND_LOAD = struct.Struct("<dq")


class OneRoundTriangles(StudyProtocol):
    """A report is a noisy bit for each earlier node."""

    @cached_property
    def response(self) -> RandomizedResponse:
        """The noise on each bit."""
        return RandomizedResponse.at(self.terms.epsilon)

    def report_size(self, round: int, position: int) -> int:
        return _row_size(position)

    def randomize(
        self, round: int, position: int, tied: Bools, briefing: bytes, source: Randomness
    ) -> bytes:
        return _noisy_row(position, tied, self.response, source)

    def check(self, round: int, position: int, report: bytes) -> None:
        _check_row(position, report)

    def estimate(self, rounds: Sequence[Reports], privacy: Guarantee) -> Estimate:
        noisy = present_bits(rounds[0], self.terms.size)
        others = ~largest(_row_sums(noisy, self.response))

        def count(bits: NoisyGraph) -> Estimate:
            variance = one_round.estimate_variance(bits, self.response)
            value = one_round.estimate_triangles(bits, self.response)
            return Estimate(value, math.sqrt(variance), privacy)

        return flagged(count(noisy), count(dropouts.among(noisy, others)))


class TwoRoundTriangles(StudyProtocol):
    """Round 1 is the bits, at a part of ε. Round 2 is a count and a load."""

    def __init__(self, terms: Terms, epsilon: Fraction | None = None, extra: int = 0) -> None:
        """A protocol built on this one gives it a part of ε, and downloads ``extra`` bytes."""
        super().__init__(terms)
        fixed = terms.roster_bytes + _OFFSET.size + extra
        if terms.max_download < (least := fixed + 3 * terms.size):
            raise InputError(
                f"max_download must be at least {least:,} bytes for this roster, which takes "
                f"{terms.roster_bytes:,} itself, not {terms.max_download:,}. Raise it."
            )
        self.plan = TwoRoundPlan(terms.size, epsilon or terms.epsilon, terms.max_download - fixed)

    def report_size(self, round: int, position: int) -> int:
        return _row_size(position) + INTEGER.size if round == 1 else _COUNT_AND_LOAD.size

    def briefing_size(self, round: int, position: int) -> int:
        if round == 1:
            return 0
        return _OFFSET.size + position + self._sample_room(position)

    def randomize(
        self, round: int, position: int, tied: Bools, briefing: bytes, source: Randomness
    ) -> bytes:
        if round == 1:
            # The format has room for a number of later contacts. Their public bound tells nothing.
            later = INTEGER.pack(len(tied) - 1 - position)
            return _noisy_row(position, tied, self.plan.response, source) + later
        stride = int(self._strides[position])
        offset = _OFFSET.unpack_from(briefing)[0] % stride
        weights, content = np.split(np.frombuffer(briefing, np.uint8)[_OFFSET.size :], [position])
        content = content[: sample_starts(position, stride, offset)[-1]]
        read = Briefing(weights, np.array([offset]), PairSample(position, stride, offset, content))
        owned = _owned(position, tied)
        (count,), (load,) = randomize_counts(position, owned, self.plan, read, source)
        return _COUNT_AND_LOAD.pack(count, load)

    def check(self, round: int, position: int, report: bytes) -> None:
        if round == 1:
            _check_row(position, report)
            return
        count, load = _COUNT_AND_LOAD.unpack(report)
        check_range("load", load, FULL_WEIGHT * position, TAIL * float(self.plan.load_noise.scale))
        check_range("count", count, *self._count_ranges[position])

    def briefings(self, first: Reports, source: Randomness) -> Callable[[int], bytes]:
        noisy = noisy_graph(first, self.plan.size)
        levels = answered(first, self.plan.size) * np.uint8(FULL_WEIGHT)
        offsets = draw_offsets(self._strides, source)

        def brief(position: int) -> bytes:
            stride, offset = int(self._strides[position]), int(offsets[position])
            sample = PairSample.of(noisy, position, stride, offset).content
            briefing = b"".join([_OFFSET.pack(offset), levels[:position].data, sample.data])
            return briefing.ljust(self.briefing_size(2, position), b"\0")

        return brief

    def estimate(self, rounds: Sequence[Reports], privacy: Guarantee) -> Estimate:
        return self.estimate_from(present_bits(rounds[0], self.plan.size), rounds, privacy)

    def estimate_from(
        self, noisy: NoisyGraph, rounds: Sequence[Reports], privacy: Guarantee
    ) -> Estimate:
        """The result, given the `present_bits` of round 1."""
        plan, (first, second) = self.plan, rounds
        present, stayed = answered(first, plan.size), answered(second, plan.size)
        numbers = np.frombuffer(b"".join(second[at] for at in sorted(second)), "<f8,<i8")
        counts, loads, left = numbers["f0"], numbers["f1"], ~stayed[present]

        def count(counts: Floats, left: Bools) -> tuple[Estimate, tuple[float, float]]:
            part = two_rounds.estimate_triangles(plan, counts, loads, noisy, present, stayed)
            value, variance = dropouts.count_for_leavers(noisy, left, plan.response).added_to(*part)
            return Estimate(value, math.sqrt(variance), privacy), part

        result, of_stayers = count(counts, left)
        unsuspected = left & ~largest(_row_sums(noisy, plan.response) * left)
        result = flagged(result, count(counts * ~largest(counts), unsuspected)[0])
        value, variance = dropouts.extrapolate(*of_stayers, counts, left)
        if variance < result.std_error**2 / 4 and left.any():
            shown = f"{result.format(value)} ± {result.format(math.sqrt(variance))}"
            return with_note(result, f"If those who left are like those who stayed, it is {shown}.")
        return result

    def _sample_room(self, position: int) -> int:
        """The bytes kept for the sample, which hold it at any offset."""
        stride, groups = int(self._strides[position]), _row_size(position)
        if stride > 1:
            return 4 * groups * (groups - 1) // stride + 8 * groups
        return int(all_pair_bytes(np.array(position)))

    @cached_property
    def _strides(self) -> Ints:
        return self.plan.strides(np.arange(self.plan.size))

    @cached_property
    def _count_ranges(self) -> list[list[float]]:
        """For each position, the count of a node in a clique, and the far tail of its noise."""
        plan, strides = self.plan, self._strides
        earlier, deviation = np.arange(float(plan.size)), math.sqrt(plan.response.variance)
        # A sample holds whole bytes, so it may have a few more than its share of each row.
        pairs = earlier * (earlier - 1) / 2 + 8 * earlier * (strides - 1)
        bounds = (earlier + 4 * deviation * np.sqrt(earlier)) / plan.largest_term
        bounds = np.minimum(bounds, earlier) if plan.has_tight_bounds else earlier
        bounds = np.minimum(bounds, earlier / strides + 8)
        own = plan.count_noise.widths(bounds) * TAIL + TAIL**2 / 2
        noise = plan.largest_term * strides * own / float(plan.count_noise.epsilon) ** 2
        noise += 6 * deviation * np.sqrt(strides * pairs) + 1e-9 * pairs
        return np.column_stack([pairs, 1.001 * noise]).tolist()


def _row_size(position: int) -> int:
    return (position + 7) // 8


def _owned(position: int, tied: Bools) -> Lists:
    members = np.flatnonzero(tied[:position]).astype(np.int32)
    return Lists(np.array([0, len(members)]), members)


def _noisy_row(
    position: int, tied: Bools, response: RandomizedResponse, source: Randomness
) -> bytes:
    return randomize_pairs(position, _owned(position, tied), response, source).row_bytes(position)


def _row_sums(noisy: NoisyGraph, response: RandomizedResponse) -> Floats:
    """The bits that each node set, beyond what flips alone would."""
    flipped = float(response.flip_probability) * np.arange(noisy.size)
    return noisy.degrees - noisy.later_degrees - flipped


def _check_row(position: int, report: bytes) -> None:
    if position % 8 and report[position // 8] >> position % 8:
        raise InputError("The bits after the last pair must be 0.")


def noisy_graph(first: Reports, size: int) -> NoisyGraph:
    """The bits of round 1, with empty rows for the absent. What follows a row is dropped."""
    return NoisyGraph.from_rows([first.get(position, b"") for position in range(size)])


def present_bits(first: Reports, size: int) -> NoisyGraph:
    """The bits among those who answered round 1."""
    return dropouts.among(noisy_graph(first, size), answered(first, size))
