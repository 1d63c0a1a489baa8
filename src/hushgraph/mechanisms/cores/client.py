"""What a node sends toward core numbers and the densest subgraph, and why that is private.

Start from the degrees, and replace each node's value by the h-index of its neighbours' values: the
values fall to the core numbers (Lü, Zhou, Zhang and Stanley, 2016), and most of the way at once.

The baseline is the noisy levels of Dhulipala, Liu, Raskhodnikova, Shi, Shun and Yu (FOCS 2022). All
nodes start at level 0. In each round, those still climbing go up if their noisy number of
neighbours who climb too exceeds a threshold, which grows by half with each group of levels.
Splitting ε over all 4·log²(n) rounds drowns the reports unless ε is in the thousands.
"""

from __future__ import annotations

import itertools
import math
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.kernels.cores import h_indices
from hushgraph.kernels.sparse import Adjacency
from hushgraph.mechanisms.degrees.client import Degrees, DegreesAmong
from hushgraph.mechanisms.local.protocol import Contacts
from hushgraph.system.workers import Workers

GROWTH, STRETCH = 1.5, 2.5  # the levels' 1 + ψ and 2 + λ
_NODES_A_BLOCK = 1 << 15


def h_index_rounds(size: int, epsilon: Fraction, most: int) -> list[Degrees]:
    """The degrees, and up to ``most`` rounds of h-indices. More than one pays only at a large ε.

    Privacy
    -------
    Pure ``epsilon``, in shares that depend on public values alone.
    """
    rounds = min(1 + math.floor(epsilon / 5), most)
    first = epsilon * Fraction(12, 100)
    each = (epsilon - first) / (rounds + 1)
    return [Degrees(size, first), *[HIndices(size, each)] * (rounds - 1), HIndices(size, 2 * each)]


def level_rounds(size: int, epsilon: Fraction) -> list[Degrees]:
    """The most rounds of levels that there can be.

    Privacy
    -------
    Pure ``epsilon``, in equal shares. Each is a number of neighbours in a set that the collector
    names.
    """
    rounds = levels_a_group(size) ** 2
    return [DegreesAmong(size, epsilon / rounds)] * rounds


def levels_a_group(size: int) -> int:
    """How many levels share a threshold."""
    return 2 * math.ceil(math.log(max(size, 2), GROWTH))


class HIndices(Degrees):
    """A report is the h-index of the values that are broadcast for a node's neighbours.

    Privacy
    -------
    Pure ``epsilon``. Whatever the values, h neighbours that reach h are still there after a tie is
    added, and h − 1 of them after one is removed. So a tie moves the index of each end by at most
    1.
    """

    broadcast_format = "<i4"

    def count(self, contacts: Contacts, broadcast: Ints, workers: Workers) -> Ints:
        count = len(contacts.rows)
        blocks = list(itertools.pairwise([*range(0, count, _NODES_A_BLOCK), count]))
        work = partial(_h_indices, contacts.neighbours, broadcast)
        return np.hstack(workers.run(work, blocks, "H-indices"))


class RankedBefore(Degrees):
    """A report is a node's number of neighbours that come before it in a ranking that is broadcast.

    Privacy
    -------
    Pure ``epsilon``. Under one ranking a tie is in one report. But a collector could tell both ends
    that they come later, so each pays half.
    """

    broadcast_format = "<i4"

    def count(self, contacts: Contacts, broadcast: Ints, workers: Workers) -> Ints:
        return contacts.degrees_before(ranks=broadcast)


def _h_indices(neighbours: Adjacency, values: Ints, rows: tuple[int, int]) -> Ints:
    return h_indices(*neighbours.block(*rows), values)
