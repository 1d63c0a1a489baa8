"""The two-round triangle count, run in a process that holds the whole graph."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from functools import partial

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints, Words
from hushgraph.kernels.bitmatrix import matrix_bytes
from hushgraph.kernels.inner_pairs import toggle_listed
from hushgraph.kernels.sparse import Lists
from hushgraph.local.briefing import Briefing, PairBits, draw_offsets
from hushgraph.local.estimators.noisy_graph import NoisyGraph
from hushgraph.local.estimators.two_rounds import estimate_triangles
from hushgraph.local.plan import FULL_WEIGHT, MAX_NODES_FOR_TIGHT_BOUNDS, TwoRoundPlan
from hushgraph.local.randomizers.triangle_counts import randomize_counts
from hushgraph.local.runs.one_round import collect_pairs
from hushgraph.memory import require_memory
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import Randomness
from hushgraph.tasks import run_tasks

_WORK_A_BLOCK = 1_000_000  # in pairs, which take a few nanoseconds each


@dataclass(frozen=True)
class StoredBits:
    """The whole noisy graph, as every node's full row."""

    full_rows: Words

    def bits(self, keys: Ints, runs: Ints) -> Bools:
        """The bits of pairs."""
        earlier = keys & 0xFFFFFFFF
        return self.full_rows.view(np.uint8)[keys >> 32, earlier >> 3] >> (earlier & 7) & 1 > 0

    def rows(self, nodes: Ints) -> tuple[Words, Ints]:
        """All the rows."""
        return self.full_rows, np.arange(len(self.full_rows))


@dataclass(frozen=True, repr=False)
class DerivedBits:
    """A noisy graph that is never stored: each flip is a keyed pseudorandom function of its pair.

    It has the distribution of `randomize_pairs`. The object holds true ties and the key.
    """

    owned: Lists
    response: RandomizedResponse
    source: Randomness

    def bits(self, keys: Ints, runs: Ints) -> Bools:
        """The bits of pairs."""
        bits = self.response.flips_at(keys, self.source)
        toggle_listed(*self.owned, keys, runs, bits)
        return bits


@dataclass(frozen=True)
class Transcript:
    """Every report of a run, by position. On a large graph ``pairs`` is derived, and so secret."""

    plan: TwoRoundPlan
    pairs: PairBits
    noisy: NoisyGraph | None
    """The same bits, where they are stored."""
    counts: Floats
    loads: Ints

    def estimate(self) -> tuple[float, float]:
        """The count of triangles, and its variance."""
        return estimate_triangles(self.plan, self.counts, self.loads, self.noisy)


def require_room_for_rows(size: int) -> None:
    """Refuse a roster whose bits, as reported and again as full rows, don't fit in memory."""
    if size <= MAX_NODES_FOR_TIGHT_BOUNDS:
        require_memory(
            "Two rounds", size, lambda nodes: 3.3 * matrix_bytes(nodes), "Free some memory."
        )


def run_two_rounds(owned: Lists, plan: TwoRoundPlan, source: Randomness) -> Transcript:
    """Run every node's randomizers for both rounds, a block of nodes at a time."""
    everyone = np.arange(plan.size)
    noisy = collect_pairs(owned, plan.response, source) if plan.has_tight_bounds else None
    pairs: PairBits
    if noisy is None:
        pairs = DerivedBits(owned, plan.response, source.child("derived pairs"))
    else:
        pairs = StoredBits(noisy.full_rows(everyone))
    offsets = draw_offsets(plan.strides(everyone), source.child("offsets"))
    briefing = Briefing(np.full(plan.size, FULL_WEIGHT, np.uint8), offsets, pairs)
    work = partial(_report_block, owned, plan, briefing, source)
    counts, loads = zip(*run_tasks(work, _blocks(owned, plan), "Round 2"), strict=True)
    return Transcript(plan, pairs, noisy, np.hstack(counts), np.hstack(loads))


def _report_block(
    owned: Lists, plan: TwoRoundPlan, briefing: Briefing, source: Randomness, rows: tuple[int, int]
) -> tuple[Floats, Ints]:
    start, stop = rows
    own = Briefing(briefing.weights[:stop], briefing.offsets[start:stop], briefing.pairs)
    return randomize_counts(start, owned.block(*rows), plan, own, source.child("counts", *rows))


def _blocks(owned: Lists, plan: TwoRoundPlan) -> list[tuple[int, int]]:
    """Split the nodes into blocks of like work. Their noise is independent however they fall."""
    sizes = np.diff(owned.starts)
    work = 100 + sizes * (10 + (plan.size // 1000 if plan.has_tight_bounds else sizes // 2))
    cuts = np.flatnonzero(np.diff(np.cumsum(work) // max(_WORK_A_BLOCK, 4 * plan.size))) + 1
    return list(itertools.pairwise([0, *cuts.tolist(), plan.size]))
