"""Swap the ends of ties toward three targets, keeping the degrees and the table of blocks."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import prefetch
from hushgraph.kernels.wiring import find, pick

ANY, CLOSING, CLOSING_EVENLY = range(3)
"""How a swap is proposed: at random, or so that it closes a triangle at a node that is chosen by
its degree, or uniformly."""

# A swap reads four lists. One that would read more entries is tried less often, in proportion.
_LONG = 1500
_RUN = 32


@kernel
def rewire(
    starts: Ints,
    members: Ints,
    owners: Ints,
    block_starts: Ints,
    blocks: Ints,
    places: Floats,
    values: Floats,
    errors: Floats,
    scales: Floats,
    spread: float,
    move: int,
    proposals: int,
    random: np.random.Generator,
) -> None:
    """Propose to turn the ties u–a and v–b into u–b and v–a, and do so unless the fit worsens.

    ``errors`` says how far three sums are above their targets: the triangles, the ``values`` of
    the triangles' corners, and the products of the degrees at the ends of each tie. The fit is the
    sum of the squares of ``errors · scales``, less ``spread`` for each tie that reaches far, by the
    ``places`` of its ends from 0 to 1. The errors are kept up to date. Each node keeps its number
    of ties inside its block.
    """
    marks = np.zeros(len(blocks), dtype=np.int8)  # 1 for a neighbour of u, plus 2 for one of v
    slots = np.empty((_RUN, 2), dtype=np.int64)
    for turn in range(proposals):
        if turn % _RUN == 0:
            _propose(starts, members, owners, block_starts, blocks, move, slots, random)
        here, there = slots[turn % _RUN, 0], slots[turn % _RUN, 1]
        u, a, b, v = owners[here], members[here], owners[there], members[there]
        if (u == v) | (a == b) | (u == b) | (v == a):
            continue
        if blocks[u] != blocks[v] and blocks[a] != blocks[b]:
            continue
        if (blocks[u] == blocks[a]) != (blocks[v] == blocks[b]):
            continue
        of_u, of_v = members[starts[u] : starts[u + 1]], members[starts[v] : starts[v + 1]]
        of_a, of_b = members[starts[a] : starts[a + 1]], members[starts[b] : starts[b + 1]]
        length = len(of_u) + len(of_v) + len(of_a) + len(of_b)
        if length > _LONG and random.random() * length > _LONG:
            continue
        tied = False
        for other in of_u:
            tied |= other == b
        for other in of_v:
            tied |= other == a
        if tied:
            continue

        for other in of_u:
            marks[other] = 1
        for other in of_v:
            marks[other] += 2
        # Count as if both ties were already gone.
        marks[a] = marks[b] = marks[u] = marks[v] = 0
        ua, va, around_a = _shared(of_a, marks, values)
        ub, vb, around_b = _shared(of_b, marks, values)
        for other in of_u:
            marks[other] = 0
        for other in of_v:
            marks[other] = 0

        triangles = ub + va - ua - vb
        corners = around_b - around_a + values[u] * (ub - ua) + values[v] * (va - vb)
        corners += values[a] * (va - ua) + values[b] * (ub - vb)
        products = float(len(of_u) - len(of_v)) * (len(of_b) - len(of_a))
        change = scales[0] ** 2 * triangles * (2 * errors[0] + triangles)
        change += scales[1] ** 2 * corners * (2 * errors[1] + corners)
        change += scales[2] ** 2 * products * (2 * errors[2] + products)
        reach = _reach(places, u, b) + _reach(places, v, a)
        reach -= _reach(places, u, a) + _reach(places, v, b)
        if change <= spread * reach:
            errors[0] += triangles
            errors[1] += corners
            errors[2] += products
            members[here] = b
            members[find(members, starts[v], b)] = a
            members[find(members, starts[a], u)] = v
            members[there] = u


@kernel
def _propose(
    starts: Ints,
    members: Ints,
    owners: Ints,
    block_starts: Ints,
    blocks: Ints,
    move: int,
    slots: Ints,
    random: np.random.Generator,
) -> None:
    """Fill each row of ``slots`` with the places of a in u's list, and of v in b's.

    On a large graph most time goes to waiting for memory. So the u are near each other, and all
    the other lists are asked for together.
    """
    first_slot, first_node = pick(random, 0, len(members)), pick(random, 0, len(blocks))
    for row in range(len(slots)):
        here = (first_slot + 3 * row) % len(members)
        node = (first_node + row // 2) % len(blocks)
        if move == CLOSING_EVENLY and starts[node + 1] - starts[node] > 1:
            here = pick(random, starts[node], starts[node + 1])
        u, a = owners[here], members[here]
        if move == ANY:
            first, last = block_starts[blocks[a]], block_starts[blocks[a] + 1]
            there = pick(random, starts[first], starts[last])
            for _ in range(20):
                if (first <= members[there] < last) == (first <= u < last):
                    break
                there = pick(random, starts[first], starts[last])
        else:
            middle = members[pick(random, starts[u], starts[u + 1])]
            b = members[pick(random, starts[middle], starts[middle + 1])]
            there = here if middle == a else pick(random, starts[b], starts[b + 1])
        slots[row, 0], slots[row, 1] = here, there
        prefetch(owners, there)
    for row in range(len(slots)):
        for end in (members[slots[row, 0]], members[slots[row, 1]]):
            prefetch(members, starts[end])
            prefetch(members, starts[end + 1] - 1)
            prefetch(blocks, end)


@kernel
def _shared(neighbours: Ints, marks: Ints, values: Floats) -> tuple[int, int, float]:
    """How many are u's neighbours, how many v's, and the values of u's less those of v's."""
    with_u, with_v, total = 0, 0, 0.0
    for other in neighbours:
        of_u, of_v = marks[other] & 1, marks[other] >> 1
        with_u += of_u
        with_v += of_v
        total += (of_u - of_v) * values[other]
    return with_u, with_v, total


@kernel
def _reach(places: Floats, first: int, second: int) -> float:
    return min(abs(places[first] - places[second]) * 4, 1.0)
