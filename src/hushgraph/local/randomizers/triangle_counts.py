"""What a node reports in the two-round triangle count, besides its pair bits."""

from __future__ import annotations

from typing import cast

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels import inner_pairs
from hushgraph.kernels.column_counts import centred_sums
from hushgraph.kernels.sparse import Lists
from hushgraph.local.briefing import Briefing, PairBits, PairRows
from hushgraph.local.plan import TwoRoundPlan
from hushgraph.privacy.randomness import Randomness

_PAIRS_AT_ONCE = 1 << 15


def randomize_counts(
    start: int, owned: Lists, plan: TwoRoundPlan, briefing: Briefing, source: Randomness
) -> tuple[Floats, Ints]:
    """Report, in round 2, a count and a load for each node from position ``start`` on.

    ``owned`` lists each node's distinct neighbours at earlier positions, in order. The count is an
    unbiased estimate of the triangles among the present nodes in which this node comes last.

    Privacy
    -------
    Pure, at the plan's shares for the two reports, whatever the briefing holds. A tie is in the
    list of its later endpoint alone. It adds one weight, of at most 255, to that node's load.

    For the count, see `tally`: its value and bound meet the two conditions of `SmoothNoise`.

    The caller must never answer two briefings, and must hide how long this takes: that grows with
    the node's ties.
    """
    values, bounds = tally(start, owned, plan, briefing)
    steps = plan.largest_term * plan.strides(start + np.arange(len(values)))
    counts = steps * plan.count_noise.release(values, bounds, source)
    loads = owned.sums(briefing.weights[owned.members].astype(np.int64))
    return counts, loads + plan.load_noise.sample(len(loads), source)


def tally(
    start: int, owned: Lists, plan: TwoRoundPlan, briefing: Briefing
) -> tuple[Floats, Floats]:
    """Each node's secret value and bound, before noise.

    Let y_jk be (bit − q)/(1 − q) for a sampled pair of present nodes, and 0 for any other, so that
    |y| ≤ 1. A download holds each pair once, so y is symmetric whatever was sent. The value is the
    sum of y_jk over the pairs in the node's list N. Adding or removing a neighbour k moves it by
    z_k = Σ y_jk over j ≠ k in N, which is the same with k and without.

    The tight bound is the largest |z_k| over all earlier k, and the loose one is the most terms
    that any z_k can have. A new neighbour adds one term to each z_k, so either moves by at most 1.
    """
    strides = plan.strides(start + np.arange(len(owned.starts) - 1))
    briefing.require_fit(start, strides)
    present = briefing.weights > 0
    owned = owned.keeping(present[owned.members])
    offsets = briefing.offsets % strides
    flip = float(plan.response.flip_probability)
    if not plan.has_tight_bounds:
        ones, pairs = count_inner_bits(owned, strides, offsets, briefing.pairs)
        values = (owned.sums(ones) - flip * owned.sums(pairs)) / (1 - flip)
        return values, inner_pairs.largest_classes(*owned, strides).astype(np.float64)
    rows, slots = cast(PairRows, briefing.pairs).rows(owned.members)
    columns = np.zeros(rows.shape[1], dtype=np.uint64)
    packed = np.packbits(present, bitorder="little")[: columns.nbytes]
    columns.view(np.uint8)[: len(packed)] = packed
    sums, bounds = centred_sums(start, *owned, strides, offsets, rows, slots, columns, flip)
    return sums / (1 - flip), bounds / (1 - flip)


def count_inner_bits(
    owned: Lists, strides: Ints, offsets: Ints, noisy: PairBits
) -> tuple[Ints, Ints]:
    """For each member of each list, count the set and all sampled pairs with those before it."""
    ones, pairs = np.zeros((2, len(owned.members)), dtype=np.int64)
    keys = np.empty(max(_PAIRS_AT_ONCE, np.diff(owned.starts).max(initial=0)), dtype=np.int64)
    first = 0
    while first < len(owned.members):
        stop, filled = inner_pairs.list_pairs(*owned, strides, offsets, first, keys, pairs)
        runs = pairs[first:stop]
        inner_pairs.add_runs(noisy.bits(keys[:filled], runs), runs, ones[first:stop])
        first = stop
    return ones, pairs
