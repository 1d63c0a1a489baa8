"""Swap the ends of ties toward three targets, keeping the degrees and the table of blocks."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels.compiling import inlined_kernel, kernel
from hushgraph.kernels.intrinsics import prefetch
from hushgraph.kernels.wiring import find, pick

ANY, CLOSING, CLOSING_EVENLY = range(3)
"""How a swap is proposed: at random, or so that it closes a triangle at a node that is chosen by
its degree, or uniformly."""

CACHED_TIES = 250_000
"""A graph with more ties outgrows the processor's cache, and its swaps wait for memory."""

# A swap reads four lists. One that would read more entries is tried less often, in proportion.
_LONG = 1500
_RUN, _LONG_RUN = 32, 256  # proposals made at once, in a graph that fits the cache and in another
_AHEAD = 4  # proposals between asking for memory and reading it
_LINE = 16  # members in a line of the cache
_TRIES = 20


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
    marked = np.empty(len(blocks), dtype=np.uint32)
    is_large = len(members) > 2 * CACHED_TIES
    slots = np.empty((_LONG_RUN if is_large else _RUN, 2), dtype=np.int64)
    row = len(slots) - 1
    for _ in range(proposals):
        if (row := row + 1) == len(slots):
            _propose(starts, members, owners, block_starts, blocks, move, slots, is_large, random)
            row = 0
        if is_large:
            _prefetch(starts, members, owners, blocks, places, values, slots, row)
        here, there = slots[row, 0], slots[row, 1]
        u, a, b, v = owners[here], members[here], owners[there], members[there]
        if not _may_swap(blocks, u, a, v, b):
            continue
        of_u, of_v = _list(starts, u), _list(starts, v)
        of_a, of_b = _list(starts, a), _list(starts, b)
        length = len(of_u) + len(of_v) + len(of_a) + len(of_b)
        if length > _LONG and random.random() * length > _LONG:
            continue

        for at in of_u:
            marks[members[at]] = 1
        for at in of_v:
            marks[members[at]] |= 2
        tied = (marks[b] & 1) | (marks[a] & 2)
        # Count as if both ties were already gone.
        marks[a] = marks[b] = marks[u] = marks[v] = 0
        if not tied:
            ua, va, around_a = _shared(members, of_a, marks, values, marked)
            ub, vb, around_b = _shared(members, of_b, marks, values, marked)
        for at in of_u:
            marks[members[at]] = 0
        for at in of_v:
            marks[members[at]] = 0
        if tied:
            continue

        triangles = ub + va - ua - vb
        corners = around_b - around_a + values[u] * (ub - ua) + values[v] * (va - vb)
        corners += values[a] * (va - ua) + values[b] * (ub - vb)
        products = (float(len(of_u)) - len(of_v)) * (float(len(of_b)) - len(of_a))
        change = scales[0] ** 2 * triangles * (2 * errors[0] + triangles)
        change += scales[1] ** 2 * corners * (2 * errors[1] + corners)
        change += scales[2] ** 2 * products * (2 * errors[2] + products)
        reach = 0.0
        if spread:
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
    is_large: bool,
    random: np.random.Generator,
) -> None:
    """Fill each row of ``slots`` with the places of a in u's list, and of v in b's.

    The u are near each other. In a large graph each step is taken for all rows together, so that
    their waits for memory overlap.
    """
    first_slot, first_node = pick(random, 0, len(members)), pick(random, 0, len(blocks))
    together = len(slots) if is_large else 1
    open_rows = np.empty(together, dtype=np.int64)
    via_a = np.empty(together, dtype=np.bool_)
    for start in range(0, len(slots), together):
        for row in range(start, start + together):
            here, node = first_slot + 3 * row, first_node + row // 2
            here = here if here < len(members) else here % len(members)
            node = node if node < len(blocks) else node % len(blocks)
            if move == CLOSING_EVENLY and starts[node + 1] - starts[node] > 1:
                here = pick(random, starts[node], starts[node + 1])
            slots[row, 0] = slots[row, 1] = here
            open_rows[row - start] = row
            prefetch(blocks, members[here])
        count = together
        for step in range(_TRIES + 1 if move == ANY else 3):
            for at in range(count):
                row = open_rows[at]
                here, there = slots[row, 0], slots[row, 1]
                if move == ANY:  # any tie from a's block
                    block = blocks[members[here]]
                    first, last = block_starts[block], block_starts[block + 1]
                else:  # walk on from u to a neighbour, to b, and to v
                    first = members[there] if step else owners[here]
                    last = first + 1
                slots[row, 1] = pick(random, starts[first], starts[last])
                prefetch(members, slots[row, 1])
            before, count = count, 0
            for at in range(before):
                row = open_rows[at]
                here, there = slots[row, 0], slots[row, 1]
                if move == ANY:
                    block = blocks[members[here]]
                    first, last = block_starts[block], block_starts[block + 1]
                    is_open = (first <= members[there] < last) != (first <= owners[here] < last)
                else:
                    # A walk that began with the tie to a is of no use, and ends at b.
                    if not step:
                        via_a[row - start] = members[there] == members[here]
                    is_open = not (step and via_a[row - start])
                    slots[row, 1] = there if is_open else here
                    prefetch(starts, members[there])
                open_rows[count] = row
                count += is_open
            if not count:
                break


@inlined_kernel
def _prefetch(
    starts: Ints,
    members: Ints,
    owners: Ints,
    blocks: Ints,
    places: Floats,
    values: Floats,
    slots: Ints,
    row: int,
) -> None:
    """Ask for what later proposals will read, in three steps of which each needs the one before."""
    last = len(slots) - 1
    here, there = slots[min(row + 3 * _AHEAD, last), 0], slots[min(row + 3 * _AHEAD, last), 1]
    prefetch(owners, there)
    prefetch(starts, members[here])
    prefetch(starts, members[there])
    prefetch(blocks, members[there])
    b = owners[slots[min(row + 2 * _AHEAD, last), 1]]
    prefetch(starts, b)
    prefetch(blocks, b)
    here, there = slots[min(row + _AHEAD, last), 0], slots[min(row + _AHEAD, last), 1]
    u, a, b, v = owners[here], members[here], owners[there], members[there]
    if _may_swap(blocks, u, a, v, b):
        for end in (np.int64(a), np.int64(b), np.int64(v)):
            prefetch(places, end)
            prefetch(values, end)
            stop = min(starts[end + 1], starts[end] + 8 * _LINE)
            for at in range(starts[end], stop + _LINE - 1, _LINE):
                prefetch(members, at)


@inlined_kernel
def _may_swap(blocks: Ints, u: int, a: int, v: int, b: int) -> bool:
    """Whether the four ends differ, and each would keep its number of ties inside its block."""
    differ = (u != v) & (a != b) & (u != b) & (v != a)
    keeps_table = (blocks[u] == blocks[v]) | (blocks[a] == blocks[b])
    return differ & keeps_table & ((blocks[u] == blocks[a]) == (blocks[v] == blocks[b]))


@inlined_kernel
def _list(starts: Ints, node: int) -> range:
    """The places of a node's neighbours. Unsigned indices spare a test for negative ones."""
    return range(np.uint64(starts[node]), np.uint64(starts[node + 1]))


@kernel
def _shared(
    members: Ints, neighbours: range, marks: Ints, values: Floats, marked: Ints
) -> tuple[int, int, float]:
    """How many are u's neighbours, how many v's, and the values of u's less those of v's."""
    count = np.uint64(0)
    for at in neighbours:  # few are marked, and only their values are worth fetching
        marked[count] = other = members[at]
        count += np.uint64(marks[other] != 0)
    with_u, with_v, total = 0, 0, 0.0
    for at in range(count):
        other = marked[at]
        of_u, of_v = marks[other] & 1, marks[other] >> 1
        with_u += of_u
        with_v += of_v
        total += (of_u - of_v) * values[other]
    return with_u, with_v, total


@kernel
def _reach(places: Floats, first: int, second: int) -> float:
    return min(abs(places[first] - places[second]) * 4, 1.0)
