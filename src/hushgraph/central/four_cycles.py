"""The 4-cycle count of a holder who has the whole graph."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from hushgraph.central.smooth_counts import release_count
from hushgraph.estimate import Estimate
from hushgraph.graph.model import Graph
from hushgraph.kernels.four_cycles import count_four_cycles
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace


def noisy_four_cycles(
    graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee
) -> Estimate:
    """Release the count with noise fitted to `path_bound`.

    Privacy
    -------
    Pure ``epsilon``. In units of n − 2, the count and `path_bound` meet the conditions of
    `SmoothNoise`. The error bar comes from a noisy bound, of sensitivity n − 2, at a fixed share.
    """
    if graph.size < 4:
        return Estimate(0.0, 0.0, privacy)
    unit, bar_epsilon = graph.size - 2, epsilon * Fraction(15, 100)
    bound, bar_noise = path_bound(graph), DiscreteLaplace(unit / bar_epsilon)
    noisy_bound = bound + int(bar_noise.sample(1, source)[0])
    # Too narrow a bar loses more coverage than too wide a one gains, so it leans upward.
    leaning = min(max(noisy_bound, 0) + float(bar_noise.scale), unit * (unit + 1))
    count = count_four_cycles(graph.size, graph.low, graph.high)
    return release_count(count, bound, leaning, unit, epsilon - bar_epsilon, source, privacy)


def path_bound(graph: Graph) -> int:
    """The second highest number of 2-paths that start at one node. It is secret.

    A tie closes one cycle for each path of three ties between its endpoints, and those paths are
    the same with it and without. Each begins with a 2-path of its own from either endpoint, so in
    both graphs two nodes have at least so many. The count is thus at most m/4 times this bound.

    A new tie gives an endpoint one 2-path for each other neighbour of the other endpoint, so at
    most n − 2, and any other node at most 2. For n ≥ 4 the second highest thus moves by no more.
    """
    onward = graph.degrees - 1.0
    paths = np.bincount(graph.low, onward[graph.high], graph.size)
    paths += np.bincount(graph.high, onward[graph.low], graph.size)
    return int(np.partition(paths, -2)[-2])
