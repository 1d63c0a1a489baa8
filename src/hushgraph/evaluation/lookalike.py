"""A made-up graph with a given size, mean degree and clustering."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.synthetic.degree_sequence import whole_degrees
from hushgraph.mechanisms.synthetic.drawing import Model, draw_ties
from hushgraph.mechanisms.synthetic.figures import two_stars

MAX_TIES = 50_000_000
MAX_NODES = 10_000_000
COMMUNITIES = 7
_DEGREE_SPREAD = 0.9  # the deviation of log degree; social graphs have about 1


def lookalike(nodes: int, mean_degree: float, clustering: float, *, seed: int = 0) -> Graph:
    """Generate a social graph with skewed degrees and seven communities, to experiment on.

    It is drawn as `synthesize` draws a graph, but from guesses and not from measurements.

    Parameters
    ----------
    nodes
        How many. They are labelled from 0.
    mean_degree
        The ties of a node, on average. Degrees are log-normal.
    clustering
        The transitivity to aim at. A dense graph can't go far below its density.
    seed
        The same seed gives the same graph.

    Returns
    -------
    A `Graph` whose nodes are public.

    Privacy
    -------
    It reads no data and spends nothing. Figures taken from a sensitive graph would show in it.

    References
    ----------
    Maslov and Sneppen, "Specificity and Stability in Topology of Protein Networks" (2002).

    Examples
    --------
    >>> import hushgraph as hg
    >>> hg.lookalike(500, mean_degree=20, clustering=0.3).edge_count
    5000
    """
    return lookalike_with_communities(nodes, mean_degree, clustering, seed=seed)[0]


def lookalike_with_communities(
    nodes: int, mean_degree: float, clustering: float, *, seed: int
) -> tuple[Graph, Ints]:
    """Generate a look-alike, and give each node's community."""
    if not 3 <= nodes <= MAX_NODES:
        raise InputError(f"A look-alike has from 3 to {MAX_NODES:,} nodes, not {nodes}.")
    if not 0 < mean_degree <= (most := min((nodes - 1) / 2, 2 * MAX_TIES / nodes)):
        raise InputError(f"On {nodes:,} nodes the mean degree must be above 0, up to {most:g}.")
    if not 0 <= clustering <= 1:
        raise InputError(f"The clustering must lie between 0 and 1, not {clustering}.")
    random = np.random.default_rng(seed)
    skewed = _skewed_degrees(nodes, mean_degree, random)
    degrees = whole_degrees(skewed, round(nodes * mean_degree / 2))
    # A triangle needs three ties inside a community, or else luck.
    inside = max(clustering ** (1 / 3), 1 / COMMUNITIES)
    mixing = np.where(np.eye(COMMUNITIES), inside, (1 - inside) / (COMMUNITIES - 1))
    places = np.arange(nodes)
    # Only people of like degree can form cliques, which high clustering needs.
    blocks = places * COMMUNITIES // nodes if clustering > 0.45 else places % COMMUNITIES
    model = Model(degrees, blocks, mixing, clustering * two_stars(degrees) / 3)
    model = model.reordered(random.permutation(nodes))
    return Graph.from_pairs(*draw_ties(model, random, cohesive=False)), model.blocks


def _skewed_degrees(nodes: int, mean: float, random: np.random.Generator) -> Floats:
    degrees = random.lognormal(0, _DEGREE_SPREAD, nodes)
    # Larger hubs would run short of others to tie to.
    cap = max(np.sqrt(nodes * mean), 1.5 * mean)
    for _ in range(10):
        degrees = np.minimum(degrees * mean / degrees.mean(), cap)
    return degrees
