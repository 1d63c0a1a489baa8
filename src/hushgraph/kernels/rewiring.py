"""Swap the ends of ties toward three targets, keeping the degrees and the table of blocks."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels.compiling import kernel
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
    size = len(blocks)
    marks = np.zeros(size, dtype=np.int8)  # 1 for a neighbour of u, plus 2 for one of v
    slot = node = 0
    for turn in range(proposals):
        # Proposals come in short runs along the lists, which are then in the processor's cache.
        if turn % _RUN == 0:
            slot, node = pick(random, 0, len(members)), pick(random, 0, size)
        here = (slot + 3 * (turn % _RUN)) % len(members)
        u = owners[here]
        if move == CLOSING_EVENLY:
            u = (node + turn % _RUN // 2) % size
            if starts[u + 1] - starts[u] < 2:
                continue
            here = pick(random, starts[u], starts[u + 1])
        a = members[here]
        if move >= CLOSING:
            middle = members[pick(random, starts[u], starts[u + 1])]
            b = members[pick(random, starts[middle], starts[middle + 1])]
            v = members[pick(random, starts[b], starts[b + 1])]
            if middle == a or (blocks[u] != blocks[v] and blocks[a] != blocks[b]):
                continue
        else:
            first, last = block_starts[blocks[u]], block_starts[blocks[u] + 1]
            there = pick(random, starts[first], starts[last])
            for _ in range(20):
                if (first <= members[there] < last) == (first <= a < last):
                    break
                there = pick(random, starts[first], starts[last])
            v, b = owners[there], members[there]
        if (u == v) | (a == b) | (u == b) | (v == a):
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
            members[find(members, starts[b], v)] = u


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
