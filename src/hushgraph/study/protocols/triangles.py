"""The triangle counts of `hushgraph.local`, for a block of one node."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from hushgraph.arrays import Bools, Ints
from hushgraph.errors import InputError
from hushgraph.estimate import Estimate
from hushgraph.kernels.sampling import sample_starts
from hushgraph.kernels.sparse import Lists
from hushgraph.local.briefing import Briefing, PairSample, draw_offsets
from hushgraph.local.estimators import dropouts, one_round, two_rounds
from hushgraph.local.estimators.noisy_graph import NoisyGraph
from hushgraph.local.plan import FULL_WEIGHT, TwoRoundPlan, all_pair_bytes
from hushgraph.local.randomizers.pair_bits import randomize_pairs
from hushgraph.local.randomizers.triangle_counts import randomize_counts, randomize_later_degrees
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
        size, (first,) = self.terms.size, rounds
        noisy = dropouts.among(noisy_graph(first, size), answered(first, size))
        variance = one_round.estimate_variance(noisy, self.response)
        value = one_round.estimate_triangles(noisy, self.response)
        return Estimate(value, math.sqrt(variance), privacy)


class TwoRoundTriangles(StudyProtocol):
    """Round 1 adds the number of later neighbours to the bits. Round 2 is a count and a load."""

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
            later = np.array([np.count_nonzero(tied[position + 1 :])])
            (degree,) = randomize_later_degrees(later, self.plan, source)
            return _noisy_row(position, tied, self.plan.response, source) + INTEGER.pack(degree)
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
            degree = _later_degree(position, report)
            check_range("later degree", degree, self.plan.size + TAIL * self._scales[0])
            return
        count, load = _COUNT_AND_LOAD.unpack(report)
        check_range("load", load, FULL_WEIGHT * position + TAIL * self._scales[1])
        check_range("count", count, self._largest_counts[position])

    def briefings(self, first: Reports, source: Randomness) -> Callable[[int], bytes]:
        noisy = noisy_graph(first, self.plan.size)
        levels = self._weigh(first).levels
        offsets = draw_offsets(self._strides, source)

        def brief(position: int) -> bytes:
            stride, offset = int(self._strides[position]), int(offsets[position])
            sample = PairSample.of(noisy, position, stride, offset).content
            briefing = b"".join([_OFFSET.pack(offset), levels[:position].data, sample.data])
            return briefing.ljust(self.briefing_size(2, position), b"\0")

        return brief

    def estimate(self, rounds: Sequence[Reports], privacy: Guarantee) -> Estimate:
        size, (first, second) = self.plan.size, rounds
        present, stayed = answered(first, size), answered(second, size)
        positions = np.flatnonzero(stayed)
        numbers = np.frombuffer(b"".join(map(second.__getitem__, positions.tolist())), "<f8,<i8")
        value, variance = two_rounds.estimate_triangles(
            positions, numbers["f0"], numbers["f1"], self._weigh(first), self.plan
        )
        if len(second) < len(first):
            noisy = dropouts.among(noisy_graph(first, size), present)
            left = ~stayed[present]
            value, variance = dropouts.add_leavers(value, variance, noisy, left, self.plan.response)
        return Estimate(value, math.sqrt(variance), privacy)

    def _weigh(self, first: Reports) -> two_rounds.Weights:
        degrees = np.zeros(self.plan.size, dtype=np.int64)
        degrees[list(first)] = [_later_degree(*item) for item in first.items()]
        return two_rounds.weigh(degrees, self.plan, answered(first, self.plan.size))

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
    def _scales(self) -> tuple[float, float]:
        return float(self.plan.degree_noise.scale), float(self.plan.load_noise.scale)

    @cached_property
    def _largest_counts(self) -> list[float]:
        """For each position, the count of a node tied to everyone, plus the far tail of noise."""
        earlier, noise = np.arange(float(self.plan.size)), self.plan.count_noise
        tail = TAIL * (noise.widths(earlier) + TAIL) / float(noise.epsilon) ** 2
        return (self.plan.largest_term * self._strides * (earlier**2 / 2 + tail)).tolist()


def _row_size(position: int) -> int:
    return (position + 7) // 8


def _owned(position: int, tied: Bools) -> Lists:
    members = np.flatnonzero(tied[:position]).astype(np.int32)
    return Lists(np.array([0, len(members)]), members)


def _noisy_row(
    position: int, tied: Bools, response: RandomizedResponse, source: Randomness
) -> bytes:
    return randomize_pairs(position, _owned(position, tied), response, source).row_bytes(position)


def _check_row(position: int, report: bytes) -> None:
    if position % 8 and report[position // 8] >> position % 8:
        raise InputError("The bits after the last pair must be 0.")


def _later_degree(position: int, report: bytes) -> int:
    return INTEGER.unpack_from(report, _row_size(position))[0]


def noisy_graph(first: Reports, size: int) -> NoisyGraph:
    """The bits of round 1, with empty rows for the absent. What follows a row is dropped."""
    return NoisyGraph.from_rows([first.get(position, b"") for position in range(size)])
