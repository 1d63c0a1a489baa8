"""Add up chosen rows of a bit matrix, column by column, without unpacking them.

Plane p of a counter holds bit p of every column's count, so one word operation serves 64 columns.
"""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats, Ints, Words
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.sampling import partner_class

_ONE = np.uint64(1)


@kernel
def centred_sums(
    start: int,
    starts: Ints,
    members: Ints,
    strides: Ints,
    offsets: Ints,
    rows: Words,
    slots: Ints,
    present: Words,
    centre: float,
) -> tuple[Floats, Floats]:
    """Sum bit − centre over the sampled pairs inside each list, and bound what one member adds.

    The bound for list i is the largest |Σ (bit_jk − centre)|, over its members j ≠ k that are
    sampled with k, of any present column k < start + i. Node j's full row is ``rows[slots[j]]``.
    """
    sums, bounds = np.zeros(len(starts) - 1), np.zeros(len(starts) - 1)
    planes = np.empty((34, rows.shape[1]), dtype=np.uint64)
    columns = np.empty(rows.shape[1], dtype=np.uint64)
    spare = np.empty((2, rows.shape[1]), dtype=np.uint64)
    for index in range(len(sums)):
        own, stride = members[starts[index] : starts[index + 1]], strides[index]
        width = (start + index + 63) >> 6
        classes = (own >> 3) % stride
        order = np.argsort(classes) if stride > 1 else np.arange(len(own))
        own, classes = own[order], classes[order]
        ones = pairs = first = 0
        while first < len(own):
            stop = int(np.searchsorted(classes, classes[first], side="right"))
            wanted = partner_class(own[first], stride, offsets[index])
            depth = _count(rows, slots[own[first:stop]], width, planes, spare)
            _select(present, start + index, stride, wanted, columns)
            # A member's own row has no bit for it, so its column has one term less.
            terms = stop - first - (wanted == classes[first])
            partners = own[np.searchsorted(classes, wanted) : np.searchsorted(classes, wanted + 1)]
            for member in partners:
                word, shift = member >> 6, np.uint64(member & 63)
                count = 0
                for plane in range(depth):
                    count += int((planes[plane, word] >> shift & _ONE) > 0) << plane
                ones, pairs = ones + count, pairs + terms
                bounds[index] = max(bounds[index], abs(count - centre * terms))
                columns[word] &= ~(_ONE << shift)
            if columns[:width].any():
                for highest in (False, True):
                    count = _extreme(planes, depth, width, columns, highest, spare)
                    bounds[index] = max(bounds[index], abs(count - centre * (stop - first)))
            first = stop
        sums[index] = (ones - centre * pairs) / 2
    return sums, bounds


@kernel
def _count(rows: Words, chosen: Ints, width: int, planes: Words, spare: Words) -> int:
    """Count the chosen rows into the planes, four at a time. Returns how many planes it took."""
    carry, zeros = spare[0], spare[1]
    zeros[:width] = 0
    planes[:2, :width] = 0
    units, twos = planes[0], planes[1]
    depth = 2
    for at in range(0, len(chosen), 4):
        left = len(chosen) - at
        a = rows[chosen[at]]
        b = rows[chosen[at + 1]] if left > 1 else zeros
        c = rows[chosen[at + 2]] if left > 2 else zeros
        d = rows[chosen[at + 3]] if left > 3 else zeros
        for word in range(width):
            unit, first_two = _add_three(units[word], a[word], b[word])
            units[word], second_two = _add_three(unit, c[word], d[word])
            twos[word], carry[word] = _add_three(twos[word], first_two, second_two)
        if (at + min(left, 4)) >> depth:
            planes[depth, :width] = 0
            depth += 1
        for level in range(2, depth):
            plane = planes[level]
            for word in range(width):
                plane[word], carry[word] = plane[word] ^ carry[word], plane[word] & carry[word]
    return depth


@kernel
def _add_three(a: np.uint64, b: np.uint64, c: np.uint64) -> tuple[np.uint64, np.uint64]:
    return a ^ b ^ c, (a & b) | (c & (a ^ b))


@kernel
def _select(present: Words, stop: int, stride: int, wanted: int, columns: Words) -> None:
    """Mark the present columns below ``stop`` that are in one class of the sample."""
    width = (stop + 63) >> 6
    if stride == 1:
        for word in range(width):
            columns[word] = present[word]
    else:
        columns[:width] = 0
        target, source = columns.view(np.uint8), present.view(np.uint8)
        for group in range(wanted, 8 * width, stride):
            target[group] = source[group]
    if stop & 63:
        columns[width - 1] &= (_ONE << np.uint64(stop & 63)) - _ONE


@kernel
def _extreme(
    planes: Words, depth: int, width: int, columns: Words, highest: bool, spare: Words
) -> int:
    """The highest or lowest count among the marked columns, found from its top bit down."""
    running, narrowed = spare[0], spare[1]
    for word in range(width):
        running[word] = columns[word]
    invert = np.uint64(0) if highest else ~np.uint64(0)
    count = 0
    for level in range(depth - 1, -1, -1):
        plane, found = planes[level], np.uint64(0)
        for word in range(width):
            narrowed[word] = running[word] & (plane[word] ^ invert)
            found |= narrowed[word]
        if found:
            running, narrowed = narrowed, running
        count |= ((found != 0) == highest) << level
    return count
