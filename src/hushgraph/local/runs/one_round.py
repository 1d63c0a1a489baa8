"""One round of randomized response, run in a process that holds the whole graph."""

from __future__ import annotations

from functools import partial

from hushgraph.graph.model import Graph
from hushgraph.kernels.bitmatrix import Band, band_ranges, matrix_bytes
from hushgraph.kernels.sparse import Lists, lower_neighbours
from hushgraph.local.estimators.noisy_graph import NoisyGraph
from hushgraph.local.randomizers.pair_bits import randomize_pairs
from hushgraph.memory import require_memory
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.randomness import Randomness
from hushgraph.tasks import run_tasks


def owned_ties(graph: Graph) -> Lists:
    """List, for each position in the roster's public order, the earlier ones that it is tied to."""
    return lower_neighbours(graph.roster.positions, graph.low, graph.high)


def require_room_for_pairs(size: int) -> None:
    """Refuse a roster whose pair bits don't fit in memory."""
    require_memory(
        "Randomized response",
        size,
        lambda nodes: 1.1 * matrix_bytes(nodes),
        "Count in two rounds, which then stores no pair bits, or use a cluster.",
    )


def collect_pairs(owned: Lists, response: RandomizedResponse, source: Randomness) -> NoisyGraph:
    """Run every node's randomizer, a band of nodes at a time."""
    work = partial(noisy_band, owned, response, source)
    return NoisyGraph(run_tasks(work, band_ranges(len(owned.starts) - 1), "Randomizing"))


def noisy_band(
    owned: Lists, response: RandomizedResponse, source: Randomness, rows: tuple[int, int]
) -> Band:
    """The reports of one of the `band_ranges`. Asked again, it gives the same noise."""
    return randomize_pairs(rows[0], owned.block(*rows), response, source.child("pairs", *rows))
