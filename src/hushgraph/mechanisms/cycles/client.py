"""What a node sends in a local count of 4-cycles, and why that is private.

In one round it sends its pair bits, at the whole ε. In two, it sends them at a part of ε, reads the
whole noisy graph, and reports its share of the cycles.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import comb
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints, Words
from hushgraph.kernels.sparse import Adjacency
from hushgraph.kernels.two_paths import COLUMNS, PathSums
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph, among
from hushgraph.mechanisms.local.pair_bits import PairBits
from hushgraph.mechanisms.local.protocol import (
    Contacts,
    Field,
    Randomizer,
    Reports,
    pack_marks,
    smooth_tail,
    unpack_marks,
)
from hushgraph.mechanisms.triangles.broadcast import PairSample
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.smooth import SmoothNoise
from hushgraph.system.workers import THREADS, Workers

_PAIRS_A_TASK = 1 << 23
FULL_REACH_NODES = 20_480
"""The counts that tiles keep for each other take n²/2 bytes up to this size, and then no more."""


def two_cycle_rounds(size: int, epsilon: Fraction) -> tuple[PairBits, CycleCounts]:
    """The randomizer of each round.

    Privacy
    -------
    Pure ``epsilon``. Only its later endpoint reads a tie, once in each round, at fixed shares.
    """
    bits = PairBits(size, epsilon * 3 / 5)
    return bits, CycleCounts(size, epsilon * 2 / 5, bits.response)


class Broadcast(NamedTuple):
    """The input to round 2. A node may assume nothing of its content."""

    present: Bools
    pairs: NoisyGraph


@dataclass(frozen=True)
class CycleCounts(Randomizer):
    """A report is a node's share of the 4-cycles, and the public unit of its noise.

    The broadcast marks who answered round 1, and gives everyone's pair bits.

    Privacy
    -------
    Pure ``epsilon``, whatever is broadcast. A tie is in the list of its later endpoint alone, or in
    none if the earlier one is not marked. That node's value and bound, in the unit of
    `statistic_and_bound`, meet the conditions of `SmoothNoise`.
    """

    response: RandomizedResponse

    def randomize(self, contacts: Contacts, broadcast: Broadcast, job: Job) -> Reports:
        present, pairs = broadcast
        rows = (noisy := among(pairs, present)).full_rows(np.arange(noisy.size))
        ranks = (np.cumsum(present) - 1).astype(np.int32)
        start, stop = ranks[contacts.rows.start], ranks[contacts.rows.stop - 1] + 1
        starts, members = contacts.earlier.keeping(present[contacts.earlier.members])
        owned = Adjacency(np.pad(starts, (start, len(rows) - stop), "edge"), ranks[members])
        values, bounds, unit = statistic_and_bound(owned, rows, self.response, job.workers)
        scaled = values[start:stop] / unit, bounds[start:stop] / unit
        counts = unit * SmoothNoise(self.epsilon).release(*scaled, job.noise)
        return {"count": counts, "unit": np.full(len(counts), unit)}

    def slow_seconds(self, position: int) -> float:
        return 5e-8 * self.size**2 + 1e-11 * self.size**3

    def fields(self, position: int) -> Sequence[Field]:
        unit = self.size / float(self.response.gain) ** 2
        tail = float(smooth_tail(SmoothNoise(self.epsilon), np.array(position)))
        count = Field("count", "<d", 0, unit * (comb(position, 2) + tail))
        return [count, Field("unit", "<d", unit, 0)]

    def broadcast_size(self, position: int) -> int:
        return int(self._starts[-1])

    def encode_broadcast(self, broadcast: Broadcast, position: int) -> bytes:
        every_pair = PairSample.of(broadcast.pairs, self.size, stride=1, offset=0)
        return pack_marks(broadcast.present) + every_pair.content.tobytes()

    def decode_broadcast(self, content: bytes, position: int) -> Broadcast:
        present = unpack_marks(content, self.size) | (np.arange(self.size) == position)
        rows = [content[start:stop] for start, stop in itertools.pairwise(self._starts.tolist())]
        return Broadcast(present, NoisyGraph.from_rows(rows))

    @cached_property
    def _starts(self) -> Ints:
        """Where each position's bits start in the broadcast, and where the last ones end."""
        return np.cumsum((np.array([self.size, *range(self.size)]) + 7) // 8)


def statistic_and_bound(
    owned: Adjacency, rows: Words, response: RandomizedResponse, workers: Workers = THREADS
) -> tuple[Floats, Floats, float]:
    """Each node's secret value and bound before noise, and their unit, which only the rows decide.

    W_jk estimates the 2-paths from j to k. A middle that comes after both counts half, since it
    sees the same cycle itself, and a half is taken off for the path through the node that reads W.
    A value is the sum of W over the pairs in a node's list N. The values add up to the cycles.

    W is symmetric whatever the rows hold. Adding or removing a neighbour k moves the value by
    z_k = Σ W_jk over j ≠ k in N, which is the same with k and without. The bound is the largest
    |z_k| over all earlier k. A new neighbour adds one term to each z_k, and the unit is at least
    the largest |W_jk|.

    Chosen rows could make a z_k cancel down to its float error. So W is rounded to multiples of
    2⁻²⁰ before it is scaled, which makes every z_k exact up to 2¹⁶ nodes. A value then adds at most
    2¹⁶ terms, none above the bound, and errs by at most 2⁻²¹ of it, which `SmoothNoise` allows.
    """
    size, scale = len(rows), float(response.gain) ** -2
    tiles, step = range(-(-size // COLUMNS)), -(-_PAIRS_A_TASK // (COLUMNS * size))
    reach = 0 if workers.is_remote else min(size, FULL_REACH_NODES) // (2 * COLUMNS)
    work = PathSums(owned, rows, float(response.flip_probability), reach)
    tasks = [tiles[first : first + step] for first in tiles[::step]]
    totals, largest, steps = zip(*workers.run(work, tasks, "Round 2"), strict=True)
    unit = max(scale * max(steps), 0.5)
    return scale * np.sum(totals, axis=0) / 2, scale * np.max(largest, axis=0), unit
