"""Build a simple graph with given degrees and given numbers of ties between blocks.

Nodes are numbered block by block, and within a block they stand in a line. Tying each to those
that stand nearest gives many triangles, which `rewiring` can then thin out.
"""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.kernels.compiling import inlined_kernel, kernel

_TRIES = 60


@inlined_kernel
def pick(random: np.random.Generator, start: int, stop: int) -> int:
    """A uniform whole number from ``start`` up to ``stop``."""
    return start + int(random.random() * (stop - start))


@kernel
def deal_stubs(
    degrees: Ints, order: Ints, blocks: Ints, sizes: Ints, stubs: Ints, random: np.random.Generator
) -> Ints:
    """Aim each node's stubs at blocks, so that block a aims ``stubs[a, b]`` at block b.

    Gives one key for each stub: (its block · blocks + the block it aims at) · nodes + its node.
    The nodes choose in ``order``, and avoid aiming at a block more often than it has members.
    """
    count, size = len(sizes), len(degrees)
    pool, ends = np.empty(degrees.sum(), dtype=np.int32), np.zeros(count + 1, dtype=np.int64)
    for block in range(count):
        at = ends[block]
        for aim in range(count):
            for _ in range(stubs[block, aim]):
                pool[at] = aim
                at += 1
        ends[block + 1] = at
    dealt, aimed = ends[:-1].copy(), np.zeros(count, dtype=np.int64)
    keys = np.empty(len(pool), dtype=np.int64)
    for node in order:
        block = blocks[node]
        for at in range(dealt[block], dealt[block] + degrees[node]):
            drawn = at
            for _ in range(_TRIES):
                drawn = pick(random, at, ends[block + 1])
                if aimed[pool[drawn]] < 0.9 * (sizes[pool[drawn]] - 1):
                    break
            pool[at], pool[drawn] = pool[drawn], pool[at]
            aimed[pool[at]] += 1
            keys[at] = (block * count + pool[at]) * size + node
        for at in range(dealt[block], dealt[block] + degrees[node]):
            aimed[pool[at]] = 0
        dealt[block] += degrees[node]
    return keys


@kernel
def tie_nearest(
    nodes: Ints, cells: Ints, room: Ints, order: Ints, facing: Ints, opposite: Ints, ends: Ints
) -> int:
    """Let each port, in ``order``, take the nearest ports with room in the opposite cell.

    A port is the ``room`` that one of the ``nodes`` has for ties to one block. Ports are sorted by
    cell, a pair of blocks, and then by node. ``facing`` is where a port's search starts. Writes the
    ties into the two rows of ``ends``, leaves unused room in place, and gives the number of ties.
    """
    # Disjoint sets that skip closed ports, to each side. Entry i + 1 stands for port i.
    before, after = np.arange(len(nodes) + 2), np.arange(len(nodes) + 2)
    ties = 0
    for port in order:
        before[port + 1], after[port + 1] = port, port + 2
        left, right, step = facing[port], facing[port] + 1, 0
        while room[port]:
            left, right = _root(before, left), _root(after, right)
            has_left = left > 0 and cells[left - 1] == opposite[port]
            has_right = right <= len(nodes) and cells[right - 1] == opposite[port]
            step += 1
            if has_left and (not has_right or (step + port) % 2):
                other, left = left - 1, left - 1
            elif has_right:
                other, right = right - 1, right + 1
            else:
                break
            ends[0, ties], ends[1, ties] = nodes[port], nodes[other]
            ties += 1
            room[port] -= 1
            room[other] -= 1
            if not room[other]:
                before[other + 1], after[other + 1] = other, other + 2
    return ties


@inlined_kernel
def _root(links: Ints, at: int) -> int:
    while links[at] != at:
        links[at] = links[links[at]]
        at = links[at]
    return at


@kernel
def splice(
    starts: Ints,
    filled: Ints,
    members: Ints,
    owners: Ints,
    block_starts: Ints,
    blocks: Ints,
    spare: Ints,
    random: np.random.Generator,
) -> None:
    """Use up pairs of ``spare`` stubs: tie them, or else put them into the middle of another tie.

    Node v's neighbours are ``members[starts[v]:filled[v]]``, with room up to the next start.
    A pair for which no place is found is dropped.
    """
    for at in range(0, len(spare) - 1, 2):
        first, second = spare[at], spare[at + 1]
        if _may_tie(starts, filled, members, first, second):
            _append(filled, members, first, second)
            _append(filled, members, second, first)
            continue
        for attempt in range(_TRIES):
            # A tie that leaves the second's block keeps the table of blocks as it should be.
            block = blocks[second]
            slot = pick(random, 0, len(members))
            if attempt < _TRIES // 2:
                slot = pick(random, starts[block_starts[block]], starts[block_starts[block + 1]])
            one, other = owners[slot], members[slot]
            if (
                slot < filled[one]
                and _may_tie(starts, filled, members, first, one)
                and _may_tie(starts, filled, members, second, other)
            ):
                members[slot] = first
                members[find(members, starts[other], one)] = second
                _append(filled, members, first, one)
                _append(filled, members, second, other)
                break


@inlined_kernel
def find(members: Ints, start: int, wanted: int) -> int:
    """The first place from ``start`` on that holds a member which is known to be there."""
    while members[start] != wanted:
        start += 1
    return start


@inlined_kernel
def _append(filled: Ints, members: Ints, node: int, member: int) -> None:
    members[filled[node]] = member
    filled[node] += 1


@kernel
def _may_tie(starts: Ints, filled: Ints, members: Ints, first: int, second: int) -> bool:
    if filled[first] - starts[first] > filled[second] - starts[second]:
        first, second = second, first
    found = first == second
    for at in range(starts[first], filled[first]):
        found |= members[at] == second
    return not found
