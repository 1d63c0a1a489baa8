"""What a node sends in a local triangle count, and why that is private.

In one round it sends its pair bits, at the whole ε. In two, it sends them at a part of ε, reads the
noisy bits among the earlier nodes, and reports how many pairs of its earlier neighbours look tied.
Those counts add up to the triangles. It also reports its load, the number of those neighbours,
from which the collector estimates the variance.
"""

from __future__ import annotations

import itertools
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from numbers import Integral
from typing import Any, cast

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError
from hushgraph.kernels import inner_pairs
from hushgraph.kernels.column_counts import centred_sums
from hushgraph.kernels.sampling import largest_classes, sample_starts
from hushgraph.kernels.sparse import Adjacency
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph
from hushgraph.mechanisms.local.pair_bits import DerivedBits, PairBits
from hushgraph.mechanisms.local.protocol import (
    TAIL,
    Contacts,
    Field,
    Randomizer,
    Reports,
    smooth_tail,
)
from hushgraph.mechanisms.triangles.broadcast import (
    Broadcast,
    NoisyPairs,
    NoisyRows,
    PairSample,
    StoredBits,
)
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.smooth import SmoothNoise
from hushgraph.privacy.units import TIE

FULL_WEIGHT = 255
MAX_NODES_FOR_TIGHT_BOUNDS = 65_536
EARLIER_END_SHARE = Fraction(2, 100)
"""Reserved for version 1 clients that report their number of later neighbours. Ours do not."""
OFFSET = struct.Struct("<I")
_PAIRS_AT_ONCE = 1 << 15
_WORK_A_BLOCK = 1_000_000  # in pairs, which take a few nanoseconds each


@dataclass(frozen=True)
class TwoRoundParameters:
    """Everything that both sides derive from the number of nodes, ε and the download bound.

    Privacy
    -------
    A tie is read by its later endpoint alone, in three reports: a pair bit, the count and the load.
    Their shares below add up to ``epsilon``, less the `EARLIER_END_SHARE`.
    """

    size: int
    epsilon: Fraction
    max_download: int | None = None
    """The most bytes that a node may read for round 2."""

    def __post_init__(self) -> None:
        least = 3 * self.size
        if self.max_download is not None and not (
            isinstance(self.max_download, Integral) and self.max_download >= least
        ):
            raise InputError(
                f"max_download must be a whole number of bytes, and at least {least:,} for "
                f"{self.size:,} nodes, not {self.max_download!r}."
            )

    @property
    def has_tight_bounds(self) -> bool:
        """Whether nodes work out their sensitivity exactly, which reads whole noisy rows.

        Otherwise they bound it by their number of neighbours, and read only the pairs among them.
        """
        return self.size <= MAX_NODES_FOR_TIGHT_BOUNDS

    @cached_property
    def reads_all_pairs(self) -> bool:
        """Whether even the last node's download has room for every pair."""
        return bool(self.strides(np.array([self.size - 1]))[0] == 1)

    @cached_property
    def bits_epsilon(self) -> Fraction:
        """The share of the pair bits.

        Sparse graphs do best near 0.4 and dense ones near 0.6, and either loses about a tenth at
        the middle. The best share rises with ε, and is lower where the bounds are loose.
        """
        # Whole hundredths, by exact comparisons, so that every implementation gets the same.
        doublings = sum(self.epsilon >= Fraction(3, 4) * Fraction(2) ** k for k in range(-1, 4))
        return self.epsilon * (37 + 5 * doublings - 7 * (not self.has_tight_bounds)) / 100

    @cached_property
    def load_epsilon(self) -> Fraction:
        """The share of each node's number of earlier neighbours. A larger ε²·n needs less."""
        signal = self.epsilon**2 * self.size
        return self.epsilon * (1 + sum(signal < step for step in (200, 50_000, 200_000))) / 100

    @cached_property
    def rounds(self) -> list[list[Randomizer]]:
        """What a node sends."""
        bits = PairBits(self.size, self.bits_epsilon, "rows" if self.has_tight_bounds else "pairs")
        unused = LaterNodes(self.size, self.epsilon * EARLIER_END_SHARE)
        rest = self.load_epsilon + self.count_noise.epsilon
        return [[bits, unused], [TriangleCounts(self.size, rest, self)]]

    @cached_property
    def response(self) -> RandomizedResponse:
        """The noise on each pair bit."""
        return RandomizedResponse.at(self.bits_epsilon)

    @property
    def load_noise(self) -> DiscreteLaplace:
        """The noise on the sum of the weights of a node's earlier neighbours."""
        return TIE.sum_noise(self.load_epsilon, places=FULL_WEIGHT)

    @cached_property
    def count_noise(self) -> SmoothNoise:
        """The noise on a node's count, in units of `largest_term`."""
        return SmoothNoise(
            self.epsilon * (1 - EARLIER_END_SHARE) - self.bits_epsilon - self.load_epsilon
        )

    @property
    def largest_term(self) -> float:
        """The debiased value of a set bit, which is larger in size than that of a clear one."""
        return float((1 - self.response.flip_probability) / self.response.gain)

    def strides(self, positions: Ints) -> Ints:
        """How many pairs each node's sample skips over: it reads one in that many."""
        strides = np.ones(len(positions), dtype=np.int64)
        if self.max_download is not None and self.max_download < self.size**2:
            most = self.max_download - OFFSET.size
            over = all_pair_bytes(positions) + positions > most
            # A sample of G groups has at most (4G(G + 1) − 8G)/K + 8G bytes.
            groups = (positions[over].astype(np.int64) + 7) // 8
            room = np.maximum(most - positions[over] - 8 * groups, 1)
            strides[over] = np.maximum(-(-4 * groups * (groups - 1) // room), 2)
        return strides


class LaterNodes(Randomizer):
    """Fills an unused field of the wire format with a public constant: the later nodes."""

    def randomize(self, contacts: Contacts, broadcast: None, job: Job) -> Reports:
        return {"later": self.size - 1 - np.arange(contacts.rows.start, contacts.rows.stop)}

    def fields(self, position: int) -> Sequence[Field]:
        return [Field("later", "<q")]


@dataclass(frozen=True)
class TriangleCounts(Randomizer):
    """A report is a count and a load; see `randomize_counts`."""

    parameters: TwoRoundParameters

    def randomize(self, contacts: Contacts, broadcast: Broadcast, job: Job) -> Reports:
        if isinstance(noisy := broadcast.pairs, NoisyGraph):
            broadcast = replace(broadcast, pairs=StoredBits(noisy.full_rows(np.arange(noisy.size))))
        owned = contacts.earlier
        work = partial(_block, contacts.rows.start, owned, self.parameters, broadcast)
        counts, loads = zip(*job.draw(work, self._blocks(owned), "Round 2"), strict=True)
        return {"count": np.hstack(counts), "load": np.hstack(loads)}

    def slow_seconds(self, position: int) -> float:
        return 2e-8 * position * min(position, 5000)

    def fields(self, position: int) -> Sequence[Field]:
        load = Field("load", "<q", FULL_WEIGHT * position, self._load_tail)
        return [Field("count", "<d", *self._count_ranges[position]), load]

    def broadcast_size(self, position: int) -> int:
        """An offset, the weights, and room for the sample at any offset."""
        stride, groups = int(self._strides[position]), (position + 7) // 8
        sampled = 4 * groups * (groups - 1) // stride + 8 * groups
        return (
            OFFSET.size
            + position
            + int(sampled if stride > 1 else all_pair_bytes(np.array(position)))
        )

    def encode_broadcast(self, broadcast: Any, position: int) -> bytes:
        offset = int(broadcast.offsets[position])
        sample = PairSample.of(broadcast.pairs, position, int(self._strides[position]), offset)
        parts = OFFSET.pack(offset), broadcast.weights[:position].data, sample.content.data
        return b"".join(parts).ljust(self.broadcast_size(position), b"\0")

    def decode_broadcast(self, content: bytes, position: int) -> Broadcast:
        stride = int(self._strides[position])
        offset = OFFSET.unpack_from(content)[0] % stride
        weights, bits = np.split(np.frombuffer(content, np.uint8)[OFFSET.size :], [position])
        bits = bits[: sample_starts(position, stride, offset)[-1]]
        return Broadcast(weights, np.array([offset]), PairSample(position, stride, offset, bits))

    def _blocks(self, owned: Adjacency) -> list[tuple[int, int]]:
        """Split the nodes into blocks of like work. The noise is independent however they fall."""
        sizes, is_tight = np.diff(owned.starts), self.parameters.has_tight_bounds
        work = 100 + sizes * (10 + (self.size // 1000 if is_tight else sizes // 2))
        cuts = np.flatnonzero(np.diff(np.cumsum(work) // max(_WORK_A_BLOCK, 4 * self.size))) + 1
        return list(itertools.pairwise([0, *cuts.tolist(), len(sizes)]))

    @cached_property
    def _strides(self) -> Ints:
        return self.parameters.strides(np.arange(self.size))

    @cached_property
    def _load_tail(self) -> float:
        return TAIL * float(self.parameters.load_noise.scale)

    @cached_property
    def _count_ranges(self) -> list[list[float]]:
        """For each position, the count of a node in a clique, and the far tail of its noise."""
        parameters, strides = self.parameters, self._strides
        earlier, deviation = (
            np.arange(float(parameters.size)),
            math.sqrt(parameters.response.variance),
        )
        # A sample holds whole bytes, so it may have a few more than its share of each row.
        pairs = earlier * (earlier - 1) / 2 + 8 * earlier * (strides - 1)
        bounds = (earlier + 4 * deviation * np.sqrt(earlier)) / parameters.largest_term
        bounds = np.minimum(bounds, earlier) if parameters.has_tight_bounds else earlier
        bounds = np.minimum(bounds, earlier / strides + 8)
        noise = parameters.largest_term * strides * smooth_tail(parameters.count_noise, bounds)
        noise += 6 * deviation * np.sqrt(strides * pairs) + 1e-9 * pairs
        return np.column_stack([pairs, 1.001 * noise]).tolist()


def randomize_counts(
    start: int,
    owned: Adjacency,
    parameters: TwoRoundParameters,
    broadcast: Broadcast,
    source: Randomness,
) -> tuple[Floats, Ints]:
    """Report, in round 2, a count and a load for each node from position ``start`` on.

    ``owned`` lists each node's distinct neighbours at earlier positions, in order. The count is an
    unbiased estimate of the triangles among the present nodes in which this node comes last.

    Privacy
    -------
    Pure, at the shares for the two reports, whatever the broadcast holds. A tie is in the
    list of its later endpoint alone. It adds one weight, of at most 255, to that node's load.

    For the count, see `statistic_and_bound`: its value and bound meet the two conditions of
    `SmoothNoise`.

    The caller must never answer two broadcasts, and must hide how long this takes: that grows with
    the node's ties.
    """
    values, bounds = statistic_and_bound(start, owned, parameters, broadcast)
    steps = parameters.largest_term * parameters.strides(start + np.arange(len(values)))
    counts = steps * parameters.count_noise.release(values, bounds, source)
    loads = owned.sums(broadcast.weights[owned.members].astype(np.int64))
    return counts, loads + parameters.load_noise.sample(len(loads), source)


def statistic_and_bound(
    start: int, owned: Adjacency, parameters: TwoRoundParameters, broadcast: Broadcast
) -> tuple[Floats, Floats]:
    """Each node's secret value and bound, before noise.

    Let y_jk be (bit − q)/(1 − q) for a sampled pair of present nodes, and 0 for any other, so that
    |y| ≤ 1. A download holds each pair once, so y is symmetric whatever was sent. The value is the
    sum of y_jk over the pairs in the node's list N. Adding or removing a neighbour k moves it by
    z_k = Σ y_jk over j ≠ k in N, which is the same with k and without.

    The tight bound is the largest |z_k| over all earlier k, and the loose one is the most terms
    that any z_k can have. A new neighbour adds one term to each z_k, so either moves by at most 1.
    """
    strides = parameters.strides(start + np.arange(len(owned.starts) - 1))
    broadcast.require_fit(start, strides)
    present = broadcast.weights > 0
    owned = owned.keeping(present[owned.members])
    offsets = broadcast.offsets % strides
    flip = float(parameters.response.flip_probability)
    if parameters.has_tight_bounds:
        rows, slots = cast(NoisyRows, broadcast.pairs).rows(owned.members)
        sums, bounds = centred_sums(start, owned, strides, offsets, rows, slots, present, flip)
        return sums / (1 - flip), bounds / (1 - flip)
    largest = largest_classes(owned, strides)
    if isinstance(broadcast.pairs, DerivedBits) and parameters.reads_all_pairs:
        ones, pairs = broadcast.pairs.count_inside(owned), largest * (largest - 1) // 2
    else:
        ones, pairs = map(owned.sums, count_inner_bits(owned, strides, offsets, broadcast.pairs))
    return (ones - flip * pairs) / (1 - flip), largest.astype(np.float64)


def count_inner_bits(
    owned: Adjacency, strides: Ints, offsets: Ints, noisy: NoisyPairs
) -> tuple[Ints, Ints]:
    """For each member of each list, count the set and all sampled pairs with those before it."""
    ones, pairs = np.zeros((2, len(owned.members)), dtype=np.int64)
    keys = np.empty(max(_PAIRS_AT_ONCE, np.diff(owned.starts).max(initial=0)), dtype=np.int64)
    first = 0
    while first < len(owned.members):
        stop, filled = inner_pairs.list_pairs(*owned, strides, offsets, first, keys, pairs)
        runs = pairs[first:stop]
        inner_pairs.add_runs(noisy.bits(keys[:filled], runs).view(np.uint8), runs, ones[first:stop])
        first = stop
    return ones, pairs


def all_pair_bytes(positions: Ints) -> Ints:
    """The bytes of all the rows before each position: the sum of ⌈row/8⌉."""
    groups, rest = np.divmod(np.maximum(positions.astype(np.int64) - 1, 0), 8)
    return (groups + 1) * (4 * groups + rest)


def _block(
    start: int,
    owned: Adjacency,
    parameters: TwoRoundParameters,
    broadcast: Broadcast,
    rows: tuple[int, int],
    source: Randomness,
) -> tuple[Floats, Ints]:
    first, stop = rows
    own = Broadcast(
        broadcast.weights[: start + stop], broadcast.offsets[first:stop], broadcast.pairs
    )
    return randomize_counts(start + first, owned.block(*rows), parameters, own, source)
