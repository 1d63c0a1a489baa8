"""Rounds of noisy h-indices, run in a process that holds the whole graph.

Start from the degrees, and replace each node's value by the h-index of its neighbours' values: the
values fall to the core numbers (Lü, Zhou, Zhang and Stanley, 2016), and most of the way at once.
"""

from __future__ import annotations

import itertools
import math
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.graph.model import Graph
from hushgraph.kernels.sparse import Lists, neighbours
from hushgraph.local.estimators.cores import Belief
from hushgraph.local.randomizers.degrees import both_ends_noise, randomize_degrees
from hushgraph.local.randomizers.h_indices import randomize_h_indices
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.tasks import run_tasks

_NODES_A_BLOCK = 1 << 15


def shares(epsilon: Fraction) -> list[Fraction]:
    """The ε of the degrees, then of each round of h-indices. More rounds pay only at a large ε."""
    rounds = min(1 + math.floor(epsilon / 5), 20)
    first = epsilon * Fraction(12, 100)
    each = (epsilon - first) / (rounds + 1)
    return [first, *[each] * (rounds - 1), 2 * each]


def run_h_indices(graph: Graph, epsilon: Fraction, source: Randomness, least: int = 0) -> Belief:
    """Collect degrees and then h-indices, announcing no value below ``least``.

    Privacy
    -------
    Pure ``epsilon``. In each round a tie moves the report of each endpoint by at most 1, whatever
    the collector announced to it, at half of that round's share. The shares depend on ε alone.
    """
    degree_noise, *later_noises = map(both_ends_noise, shares(epsilon))
    reports = randomize_degrees(graph.degrees, degree_noise, source.child("degrees"))
    belief = Belief.of(reports, degree_noise)
    lists = neighbours(graph.size, graph.low, graph.high)
    blocks = list(itertools.pairwise([*range(0, graph.size, _NODES_A_BLOCK), graph.size]))
    for turn, noise in enumerate(later_noises):
        # Degrees overstate core numbers the most, so they are announced with some caution.
        values = np.maximum(belief.as_neighbour(caution=0 if turn else 0.5), least)
        work = partial(_report_block, lists, values, noise, source.child("h-indices", turn))
        belief = Belief.of(np.hstack(run_tasks(work, blocks, "H-indices")), noise, belief)
    return belief


def _report_block(
    lists: Lists, values: Ints, noise: DiscreteLaplace, source: Randomness, rows: tuple[int, int]
) -> Ints:
    return randomize_h_indices(lists.block(*rows), values, noise, source.child(*rows))
