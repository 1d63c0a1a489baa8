"""The pairs inside lists, 32 at a time.

The pair of the nodes numbered a > b has the key a << 32 | b. Its cell is key >> 5, and its mask has
bit key & 31. A list takes few cells if its members have consecutive numbers.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Bytes, Ints
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import prefetch
from hushgraph.kernels.sparse import Adjacency

_LONG_LIST = 32
_STEPS_A_SEARCH = 64


def close_numbers(lists: Adjacency) -> Ints:
    """Number the nodes by the longest list that holds each, and then by the next longest."""
    size, lengths = len(lists.starts) - 1, np.diff(lists.starts)
    long = lengths >= _LONG_LIST
    members = lists.members[np.repeat(long, lengths)]
    ranks = np.repeat(np.argsort(np.argsort(-lengths[long], kind="stable")), lengths[long])
    first, second = np.full((2, size), size)
    np.minimum.at(first, members, ranks)
    np.minimum.at(second, members, np.where(ranks == first[members], size, ranks))
    numbers = np.empty(size, dtype=np.int32)
    numbers[np.argsort(first << 32 | second, kind="stable")] = np.arange(size)
    return numbers


@kernel
def locate_pairs(numbers: Ints, keys: Ints, cells: Ints, masks: NDArray[np.uint32]) -> None:
    """Write the cell and mask of each pair, once its nodes are renumbered."""
    for at in range(keys.size):
        one, other = np.int64(numbers[keys[at] >> 32]), np.int64(numbers[keys[at] & 0xFFFFFFFF])
        key = max(one, other) << 32 | min(one, other)
        cells[at], masks[at] = key >> 5, 1 << (key & 31)


@kernel
def list_cells(
    starts: Ints,
    members: Ints,
    place: tuple[int, int, int],
    groups: Ints,
    cells: Ints,
    masks: NDArray[np.uint32],
    runs: Ints,
) -> tuple[tuple[int, int, int], int]:
    """Write the cells that pair each member with those before it, until ``cells`` is full.

    ``runs`` gets each member's number of cells. Returns the place to go on from, and the number of
    cells. A place is a member's index, its list, and how many of ``groups`` that list has filled,
    each with (number >> 5) << 32 | mask.
    """
    (first, row, held), filled = place, 0
    for at in range(first, members.size):
        while starts[row + 1] <= at:
            row, held = row + 1, 0
        if filled + held > cells.size:
            return (at, row, held), filled
        member = np.int64(members[at])
        for index in range(held):
            target = np.uint64(filled + index)
            cells[target], masks[target] = member << 27 | groups[index] >> 32, groups[index]
        runs[at] = held
        filled += held
        if not held or groups[held - 1] >> 32 != member >> 5:
            groups[held] = member >> 5 << 32
            held += 1
        groups[held - 1] |= 1 << (member & 31)
    return (members.size, row, held), filled


@kernel
def add_inner_ties(
    starts: Ints,
    members: Ints,
    tie_starts: Ints,
    earlier: Ints,
    values: NDArray[np.int8],
    marked: Bytes,
    sums: Ints,
) -> None:
    """Add up, for each list, the values of the ties between its members."""
    last = members.size - 1
    for row in range(sums.size):
        total = 0
        for at in range(starts[row], starts[row + 1]):
            ahead = tie_starts[members[min(at + 8, last)]]
            prefetch(tie_starts, members[min(at + 16, last)])
            prefetch(earlier, ahead)
            prefetch(earlier, ahead + 12)
            prefetch(values, ahead)
            first, stop = tie_starts[members[at]], tie_starts[members[at] + 1]
            if stop - first <= _STEPS_A_SEARCH * (at - starts[row]):
                for tie in range(first, stop):
                    total += marked[np.uint64(earlier[np.uint64(tie)])] * values[np.uint64(tie)]
            elif first < stop:
                for before in range(starts[row], at):
                    tie, span = first, stop - first
                    while span > 1:
                        half = span >> 1
                        tie += half * (earlier[np.uint64(tie + half)] <= members[before])
                        span -= half
                    total += values[tie] * (earlier[tie] == members[before])
            marked[members[at]] = 1
        for at in range(starts[row], starts[row + 1]):
            marked[members[at]] = 0
        sums[row] += total
