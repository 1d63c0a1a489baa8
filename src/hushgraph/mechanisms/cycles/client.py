"""What a node sends in a local count of 4-cycles, and why that is private.

In one round it sends its pair bits, at the whole ε. In two, it sends them at a part of ε, reads the
whole noisy graph, and reports its share of the cycles.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Floats, Words
from hushgraph.kernels.bitmatrix import row_words
from hushgraph.kernels.sparse import Adjacency
from hushgraph.kernels.two_paths import COLUMNS, PathSums
from hushgraph.mechanisms.local.pair_bits import PairBits
from hushgraph.mechanisms.local.protocol import Contacts, Field, Randomizer, Reports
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


@dataclass(frozen=True)
class CycleCounts(Randomizer):
    """A report is a node's share of the 4-cycles, and the public unit of its noise.

    The broadcast is every node's full row of the noisy graph.

    Privacy
    -------
    Pure ``epsilon``, whatever the rows hold. A tie is in the list of its later endpoint alone,
    whose value and bound, in the unit of `statistic_and_bound`, meet the conditions of
    `SmoothNoise`.
    """

    response: RandomizedResponse

    broadcast_format = "<u8"

    def randomize(self, contacts: Contacts, broadcast: Words, job: Job) -> Reports:
        start, stop = contacts.rows.start, contacts.rows.stop
        starts, members = contacts.earlier
        owned = Adjacency(np.pad(starts, (start, len(broadcast) - stop), "edge"), members)
        values, bounds, unit = statistic_and_bound(owned, broadcast, self.response, job.workers)
        scaled = values[start:stop] / unit, bounds[start:stop] / unit
        counts = unit * SmoothNoise(self.epsilon).release(*scaled, job.noise)
        return {"count": counts, "unit": np.full(len(counts), unit)}

    def fields(self, position: int) -> Sequence[Field]:
        return [Field("count", "<d"), Field("unit", "<d")]

    def broadcast_size(self, position: int) -> int:
        return 8 * self.size * row_words(self.size)

    def decode_broadcast(self, content: bytes, position: int) -> Words:
        rows = np.frombuffer(content, np.uint64).reshape(self.size, -1).copy()
        # With a node's own bit set, 2¹⁶ shared bits would overflow a counter of `PathSums`.
        nodes = np.arange(self.size, dtype=np.uint64)
        rows[nodes, nodes >> 6] &= ~(np.uint64(1) << (nodes & 63))
        return rows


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
