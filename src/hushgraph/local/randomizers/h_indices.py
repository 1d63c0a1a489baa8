"""A node's noisy h-index, which bounds its core number from above."""

from __future__ import annotations

from hushgraph.arrays import Ints
from hushgraph.kernels.cores import h_indices
from hushgraph.kernels.sparse import Lists
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace


def randomize_h_indices(
    neighbours: Lists, values: Ints, noise: DiscreteLaplace, source: Randomness
) -> Ints:
    """Report, for each node of a block, the h-index of the values announced for its neighbours.

    Privacy
    -------
    Whatever the values, h neighbours that reach h are still there after a tie is added, and h − 1
    of them after one is removed. So a tie moves the index by at most 1, at 1/scale for each end.
    """
    indices = h_indices(*neighbours, values)
    return indices + noise.sample(len(indices), source)
