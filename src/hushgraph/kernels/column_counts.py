"""Add up chosen rows of a bit matrix, column by column, without unpacking them.

Plane p of a counter holds bit p of every column's count, so one operation serves 512 columns.
"""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Bools, Bytes, Floats, Ints, Words
from hushgraph.kernels.bitmatrix import aligned_words
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import prefetch
from hushgraph.kernels.sampling import partner_class, split_by_class
from hushgraph.kernels.sparse import Adjacency
from hushgraph.kernels.vectors import VECTOR_WORDS, any_set, load, majority, spread, store


def centred_sums(
    start: int,
    lists: Adjacency,
    strides: Ints,
    offsets: Ints,
    rows: Words,
    slots: Ints,
    present: Bools,
    centre: float,
) -> tuple[Floats, Floats]:
    """Sum bit − centre over the sampled pairs inside each list, and bound what one member adds.

    The bound for list i is the largest |Σ (bit_jk − centre)|, over its members j ≠ k that are
    sampled with k, of any present column k < start + i. Node j's full row is ``rows[slots[j]]``.
    """
    # One class of a list meets one class of columns. The members among those are its partners.
    (starts, members), keys = split_by_class(lists, strides)
    owners, sizes, counts = keys >> 32, np.diff(starts), np.zeros(len(members), dtype=np.int64)
    wanted = partner_class.py_func(members[starts[:-1]], strides[owners], offsets[owners])
    partner_keys = owners << 32 | wanted
    partners = [starts[np.searchsorted(keys, partner_keys, side)] for side in ("left", "right")]
    depths = np.frexp(sizes | 2)[1].astype(np.int64)
    tasks = np.column_stack(
        [starts[:-1], starts[1:], *partners, start + owners, strides[owners], wanted, depths]
    )
    unmet = np.zeros((len(keys), 2), dtype=np.int64)
    places = np.append(slots[members] * rows.shape[1], [0, 0, 0])
    columns, comb = np.zeros((2, 8 * rows.shape[1] + strides.max(initial=0)), dtype=np.uint8)
    earlier = np.packbits(present[:start], bitorder="little")
    columns[: len(earlier)] = earlier
    planes = aligned_words(32, VECTOR_WORDS)
    _count(rows, places, members, tasks, start, present, columns, comb, planes, counts, unmet)

    # A member's own row has no bit for it, so its column has one term less.
    terms = np.repeat(partners[1] - partners[0] - (partner_keys == keys), sizes)
    sums = (lists.sums(counts) - centre * lists.sums(terms)) / 2
    bounds, highest, lowest = np.zeros(len(sums)), unmet[:, 0] - 1, (1 << depths) - unmet[:, 1]
    reach = np.maximum(highest - centre * sizes, centre * sizes - lowest)
    np.maximum.at(bounds, owners, reach * (highest >= 0))
    np.maximum.at(bounds, np.repeat(owners, sizes), np.abs(counts - centre * terms))
    return sums, bounds


@kernel
def _count(
    rows: Words,
    places: Ints,
    members: Ints,
    tasks: Ints,
    marked: int,
    present: Bools,
    columns: Bytes,
    comb: Bytes,
    planes: Words,
    counts: Ints,
    unmet: Ints,
) -> None:
    """Count the rows of each task's members, four at a time, and write each partner's count.

    ``unmet`` gets the least number above the counts of all other columns in the partners' class,
    and the same for their complements. ``columns`` marks the present nodes before ``marked``, and
    ``comb`` every byte whose index is a multiple of the stride.
    """
    combed = 0
    for task in range(tasks.shape[0]):
        first, stop, partner, last = tasks[task, 0], tasks[task, 1], tasks[task, 2], tasks[task, 3]
        node, stride, depth = tasks[task, 4], tasks[task, 5], tasks[task, 7]
        while marked < node:
            columns[marked >> 3] |= present[marked] << (marked & 7)
            marked += 1
        if stride != combed:
            for group in range(comb.size):
                comb[group] = 0 if group % stride else 255
            combed = stride
        for at in range(partner, last):
            columns[members[at] >> 3] ^= 1 << (members[at] & 7)

        for word in range(0, (node + 63) >> 6, VECTOR_WORDS):
            units = twos = spread(0)
            for level in range(depth):
                store(planes, 8 * level, units)
            for at in range(first, stop, 4):
                for ahead in range(at, at + 4):
                    prefetch(rows, places[ahead] + word + 2 * VECTOR_WORDS)
                a = load(rows, places[at] + word)
                b = load(rows, places[at + 1] + word) & (at + 1 - stop) >> 63
                c = load(rows, places[at + 2] + word) & (at + 2 - stop) >> 63
                d = load(rows, places[at + 3] + word) & (at + 3 - stop) >> 63
                one, units = majority(units, a, b), units ^ a ^ b
                other, units = majority(units, c, d), units ^ c ^ d
                carry, twos = majority(twos, one, other), twos ^ one ^ other
                for level in range(2, depth):
                    plane = load(planes, 8 * level)
                    store(planes, 8 * level, plane ^ carry)
                    carry &= plane
            store(planes, 0, units)
            store(planes, 8, twos)

            while partner < last and members[partner] >> 9 == word >> 3:
                member = members[partner]
                for level in range(depth):
                    bit = np.int64(planes[level, member >> 6 & 7]) >> (member & 63) & 1
                    counts[partner] += bit << level
                partner += 1
            others = load(columns, 8 * word) & load(comb, 8 * word + stride - tasks[task, 6])
            for side in range(2):
                for goal in range(unmet[task, side], 1 << depth):
                    reached = others
                    for level in range(depth):
                        plane = load(planes, 8 * level) ^ -side
                        reached = majority(reached, plane, spread((goal >> level & 1) - 1))
                    if not any_set(reached & others):
                        break
                    unmet[task, side] = goal + 1

        for at in range(tasks[task, 2], last):
            columns[members[at] >> 3] ^= 1 << (members[at] & 7)
