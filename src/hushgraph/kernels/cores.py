"""Loops behind core numbers: degrees in a set, h-indices, and exact peeling."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Bools, Ints
from hushgraph.kernels.compiling import kernel


@kernel
def ends_among(low: Ints, high: Ints, order: Ints, marked: Bools) -> Ints:
    """Count the ties between marked nodes at their earlier end in row 0, and their later in row 1.

    Of two ends that are level in the ``order``, the high one is the later.
    """
    counts = np.zeros((2, len(marked)), dtype=np.int64)
    for tie in range(len(low)):
        if marked[low[tie]] and marked[high[tie]]:
            swapped = int(order[low[tie]] > order[high[tie]])
            counts[swapped, low[tie]] += 1
            counts[1 - swapped, high[tie]] += 1
    return counts


@kernel
def h_indices(starts: Ints, members: Ints, values: Ints) -> Ints:
    """For each list, the largest h such that h of its members have a value of at least h."""
    indices = np.zeros(len(starts) - 1, dtype=np.int64)
    counts = np.zeros(len(members) + 1, dtype=np.int32)
    # A pass of its own lets the scattered reads overlap.
    seen = values[members]
    for row in range(len(indices)):
        index = length = starts[row + 1] - starts[row]
        for value in seen[starts[row] : starts[row + 1]]:
            counts[min(max(value, 0), length)] += 1
        reaching = counts[index]
        while reaching < index:
            index -= 1
            reaching += counts[index]
        indices[row] = index
        counts[: length + 1] = 0
    return indices


@kernel
def peel(starts: Ints, members: Ints) -> tuple[Ints, Ints]:
    """Remove a node of least degree, again and again. Gives the order, and each one's last degree.

    The nodes that remain stay sorted by degree, and ``firsts`` marks where each degree begins.
    """
    degrees = np.diff(starts)
    order = np.argsort(degrees, kind="mergesort")
    places = np.argsort(order)
    firsts = np.searchsorted(degrees[order], np.arange(len(degrees) + 1))
    for step in range(len(order)):
        for member in members[starts[order[step]] : starts[order[step] + 1]]:
            if places[member] > step:
                first = max(firsts[degrees[member]], step + 1)
                other = order[first]
                order[first], order[places[member]] = member, other
                places[other], places[member] = places[member], first
                firsts[degrees[member]] = first + 1
                degrees[member] -= 1
    return order, degrees[order]
