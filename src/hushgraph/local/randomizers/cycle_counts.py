"""What a node reports in round 2 of the 4-cycle count."""

from __future__ import annotations

from functools import partial

import numpy as np

from hushgraph.arrays import Floats, Ints, Words
from hushgraph.kernels.sparse import Lists
from hushgraph.kernels.two_paths import path_sums, running_counts
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.smooth import SmoothNoise
from hushgraph.tasks import run_tasks

_PAIRS_A_TASK = 1 << 22


def randomize_cycle_counts(
    owned: Lists, rows: Words, response: RandomizedResponse, noise: SmoothNoise, source: Randomness
) -> tuple[Floats, float]:
    """Report each node's share of the 4-cycles, and give the public unit of their noise.

    ``owned`` lists every position's neighbours at earlier ones, and ``rows`` is the noisy graph.

    Privacy
    -------
    Pure, at the ε of ``noise``, whatever the rows hold. A tie is in the list of its later endpoint
    alone, whose value and bound, in the unit of `tally`, meet the conditions of `SmoothNoise`.
    """
    values, bounds, unit = tally(owned, rows, response)
    return unit * noise.release(values / unit, bounds / unit, source), unit


def tally(owned: Lists, rows: Words, response: RandomizedResponse) -> tuple[Floats, Floats, float]:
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
    width = 64 * -(-_PAIRS_A_TASK // (64 * size))
    blocks = [(first, min(first + width, size)) for first in range(0, size, width)]
    work = partial(_sum_block, owned, rows, running_counts(rows), float(response.flip_probability))
    totals, largest, steps = zip(*run_tasks(work, blocks, "Round 2"), strict=True)
    unit = max(scale * max(steps), 0.5)
    return scale * np.sum(totals, axis=0) / 2, scale * np.max(largest, axis=0), unit


def _sum_block(
    owned: Lists, rows: Words, counts: Ints, flip: float, columns: tuple[int, int]
) -> tuple[Floats, Floats, float]:
    return path_sums(*owned, rows, counts, flip, *columns)
