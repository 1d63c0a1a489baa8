"""Solve the program that caps each person's load, with proven bounds on the answer."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels.packing import dual_total, feasible_total, improve, row_loads

_FIRST_STEPS = 16
_GROWTH = 1.2


def brackets(
    people: int, members: Ints, weights: Ints, cap: int
) -> Iterator[tuple[Fraction, Fraction]]:
    """Yield ever closer bounds on the most weight that can be kept with nobody over the cap.

    Item j burdens the people ``members[j]``, where the number ``people`` stands for nobody. Each
    person must be over the cap if all is kept.

    Floats only guide the search. The bound from below is the total of a packing that was checked
    in whole numbers, and that from above is proved by a dual solution.
    """
    loads = row_loads(people + 1, members, weights)
    one = 1 << (61 - int(loads.sum()).bit_length())
    shares, prices = np.zeros(len(weights)), np.zeros(people + 1)
    balance, lower, upper = 1.0, 0, int(weights.sum()) * one
    for restart in itertools.count():
        before = shares.copy(), prices.copy()
        steps = int(_FIRST_STEPS * _GROWTH**restart)
        improve(members, weights, loads, cap, balance, shares, prices, steps)
        lower = max(lower, feasible_total(people + 1, members, weights, cap, shares, one))
        upper = min(upper, dual_total(members, weights, cap, prices, one))
        yield Fraction(lower, one), Fraction(upper, one)
        primal = _distance(shares, before[0], weights) * math.sqrt(members.shape[1])
        dual = _distance(prices, before[1], loads)
        if primal and dual:
            # Both sides converge fastest when they move about as far.
            balance = min(max(math.sqrt(balance * dual / primal), 1e-3), 1e3)


def _distance(first: Floats, second: Floats, weights: Ints) -> float:
    return math.sqrt(np.square(first - second) @ weights)
