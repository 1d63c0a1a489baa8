"""The triangle count of a holder who has the whole graph."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial

import numpy as np

from hushgraph.central.smooth_counts import error_bar_share
from hushgraph.estimate import Estimate
from hushgraph.graph.model import Graph
from hushgraph.kernels.triangles import count_triangles, most_common_neighbours
from hushgraph.privacy.guarantee import Guarantee
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.smooth import SmoothNoise


def noisy_triangles(
    graph: Graph, epsilon: Fraction, source: Randomness, privacy: Guarantee
) -> Estimate:
    """Release the count with noise fitted to L, the most neighbours that any two nodes share.

    Privacy
    -------
    Pure ``epsilon``. A tie changes the count by its endpoints' common neighbours, which are the
    same with it and without, so by at most either graph's L. It adds one common neighbour to a
    pair at most, so it changes L by at most 1. These are the conditions of `SmoothNoise`. The
    error bar comes from a noisy L, of sensitivity 1, bought with the rest of ε.

    Neither figure changes when a node without ties is added, so the nodes may be private.
    """
    size = graph.public_size
    if size is not None and size < 3:
        return Estimate(0.0, 0.0, privacy)
    bar_epsilon = epsilon * error_bar_share(size)
    noise, bar_noise = SmoothNoise(epsilon - bar_epsilon), DiscreteLaplace(1 / bar_epsilon)

    count = count_triangles(graph.size, graph.low, graph.high)
    bound = most_common_neighbours(graph.size, graph.low, graph.high)
    value = noise.release(np.array([float(count)]), np.array([float(bound)]), source)[0]
    noisy_bound = bound + int(bar_noise.sample(1, source)[0])

    # Too narrow a bar loses more coverage than too wide a one gains, so it leans upward.
    leaning = min(max(noisy_bound, 0) + 0.7 * float(bar_noise.scale), (size or math.inf) - 2)
    std_error = math.sqrt(noise.variance(np.array(leaning)))
    return Estimate(float(value), std_error, privacy, half_width=partial(noise.half_width, leaning))
