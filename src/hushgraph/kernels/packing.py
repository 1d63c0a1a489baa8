"""The linear program that keeps as much as it can of items that each burden two or three rows.

Item j has a weight, and burdens the rows ``members[j]``. A share of it from 0 to 1 is kept, and no
row may bear more than the cap. The last row is a spare one without a cap, which pads short items.
The dual puts a price from 0 to 1 on each row. `bounded_degrees` packs whole ties, greedily.
"""

from __future__ import annotations

import math

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels.compiling import kernel


@kernel
def row_loads(rows: int, members: Ints, weights: Ints) -> Ints:
    """What each row bears if all is kept."""
    loads = np.zeros(rows, dtype=np.int64)
    for item in range(len(weights)):
        for place in range(members.shape[1]):
            loads[members[item, place]] += weights[item]
    return loads


@kernel
def improve(
    members: Ints,
    weights: Ints,
    loads: Ints,
    cap: int,
    balance: float,
    shares: Floats,
    prices: Floats,
    steps: int,
) -> None:
    """Move the shares and the prices toward an optimal pair, in place.

    These are steps of the primal-dual hybrid gradient method, reflected and anchored at the start
    as in Halpern's iteration. ``balance`` lengthens the prices' steps and shortens the shares'.
    """
    first_shares, first_prices = shares.copy(), prices.copy()
    borne, stride = np.empty(len(prices)), 1 / (balance * members.shape[1])
    has_third = members.shape[1] == 3
    for step in range(steps):
        # The last step is a plain one, which lands within the bounds.
        reach, pull = (1.0, 0.0) if step == steps - 1 else (2.0, 1 / (step + 2))
        borne[:] = 0
        for item in range(len(weights)):
            # Written out, and with unsigned indices, this takes half the time of a loop over rows.
            first, second = np.uint32(members[item, 0]), np.uint32(members[item, 1])
            last, share = np.uint32(members[item, -1]), shares[item]
            gain = 1.0 - prices[first] - prices[second] - (prices[last] if has_third else 0.0)
            move = min(max(share + stride * gain, 0.0), 1.0) - share
            burden = weights[item] * (share + 2 * move)
            borne[first] += burden
            borne[second] += burden
            if has_third:
                borne[last] += burden
            shares[item] = (1 - pull) * (share + reach * move) + pull * first_shares[item]
        for row in range(len(prices) - 1):
            price = prices[row]
            move = max(price + balance * (borne[row] - cap) / loads[row], 0.0) - price
            prices[row] = (1 - pull) * (price + reach * move) + pull * first_prices[row]


@kernel
def feasible_total(
    rows: int, members: Ints, weights: Ints, cap: int, shares: Floats, one: int
) -> int:
    """A bound from below, in exact multiples of 1/``one``: a packing that is near the shares."""
    room = np.full(rows, cap * one, dtype=np.int64)
    room[-1] = 1 << 62
    kept = np.zeros(len(weights), dtype=np.int64)
    for filling in (False, True):
        for item in range(len(weights)):
            more = weights[item] * one - kept[item]
            if not filling:
                more = min(more, int(more * max(shares[item], 0.0)))
            for place in range(members.shape[1]):
                more = min(more, room[members[item, place]])
            for place in range(members.shape[1]):
                room[members[item, place]] -= more
            kept[item] += more
    return kept.sum()


@kernel
def dual_total(members: Ints, weights: Ints, cap: int, prices: Floats, one: int) -> int:
    """A bound from above, in multiples of 1/``one``: the cap at its prices, and all unpaid weight.

    Prices are put on a grid on which they add exactly, and each product is rounded upward.
    """
    exact = np.rint(np.minimum(np.maximum(prices, 0.0), 1.0) * 2.0**50) * 2.0**-50
    upward, total = one * (1 + 2.0**-50), 0
    for row in range(len(exact) - 1):
        total += math.ceil(cap * exact[row] * upward)
    for item in range(len(weights)):
        unpaid = 1.0
        for place in range(members.shape[1]):
            unpaid -= exact[members[item, place]]
        total += math.ceil(weights[item] * max(unpaid, 0.0) * upward)
    return total


@kernel
def bounded_degrees(size: int, low: Ints, high: Ints, cap: int) -> Ints:
    """The degrees after keeping, in order, each tie whose ends both have room under the cap."""
    degrees = np.zeros(size, dtype=np.int64)
    for tie in range(len(low)):
        if degrees[low[tie]] < cap and degrees[high[tie]] < cap:
            degrees[low[tie]] += 1
            degrees[high[tie]] += 1
    return degrees
