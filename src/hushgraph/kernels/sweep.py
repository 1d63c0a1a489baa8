"""Put nodes into clusters one at a time, each by its ties to those that came before."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels.compiling import kernel

STEPS_A_TIE = 64
"""Scores are whole numbers, in which one tie counts this much."""


@kernel
def join_clusters(
    starts: Ints,
    earlier: Ints,
    degrees: Floats,
    total: float,
    first: int,
    bonuses: Ints,
    clusters: Ints,
    volumes: Floats,
) -> None:
    """Place the nodes from ``first`` on, one for each row of ``bonuses``.

    A node's score for a cluster is its ties to earlier members, less the ties expected by chance,
    plus its bonus. It joins the first cluster with the highest score. ``volumes`` holds the
    sum of the ``degrees`` in each cluster so far, and ``total`` that of all nodes.
    """
    for row in range(len(bonuses)):
        node, scores = first + row, bonuses[row]
        for other in earlier[starts[node] : starts[node + 1]]:
            scores[clusters[other]] += STEPS_A_TIE
        for cluster in range(len(scores)):
            scores[cluster] -= int(STEPS_A_TIE * degrees[node] * volumes[cluster] / total)
        clusters[node] = np.argmax(scores)
        volumes[clusters[node]] += degrees[node]
