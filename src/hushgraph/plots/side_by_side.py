"""A true graph and a synthetic one: their communities, degrees and clustering."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from hushgraph.arrays import Ints
from hushgraph.mechanisms.synthetic.figures import Ties, neighbour_pairs
from hushgraph.plots.canvas import new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLOURS = ("#0072b2", "#d55e00")
_MOST_PIXELS = 250


def side_by_side(graphs: Mapping[str, tuple[Ties, Ints]]) -> Figure:
    """Draw two named graphs' adjacency matrices, and below them their curves by degree.

    Each graph is given as its ties, and each node's community.
    """
    figure = new_figure(9, 8.5)
    matrices, (tails, clustering) = figure.subplots(2, 2, height_ratios=(3, 2))
    for axes, colour, name in zip(matrices, _COLOURS, graphs, strict=True):
        ties, communities = graphs[name]
        _matrix(axes, ties, communities, colour)
        axes.set(title=name, xlabel="nodes, by community and then degree", xticks=[], yticks=[])
        degrees = ties.degrees
        at_least = np.cumsum(np.bincount(degrees)[::-1])[::-1]
        tails.plot(np.arange(1, len(at_least)), at_least[1:], color=colour, label=name)
        counted = degrees > 1
        classes = (2 * np.log2(degrees[counted])).astype(np.int64)
        local = (ties.triangles_at_nodes() / neighbour_pairs(degrees))[counted]
        nodes = np.bincount(classes)
        sums = (np.bincount(classes, values)[nodes > 0] for values in (degrees[counted], local))
        clustering.plot(*(total / nodes[nodes > 0] for total in sums), ".-", color=colour)
    tails.set(title="Degrees", ylabel="nodes with that degree or more")
    clustering.set(title="Clustering by degree", ylabel="mean clustering", ylim=(0, None))
    if any(len(ties.low) for ties, _ in graphs.values()):
        tails.set(xscale="log", yscale="log")
    if any(len(line.get_xdata()) for line in clustering.lines):
        clustering.set(xscale="log")
    for axes in (tails, clustering):
        axes.set(xlabel="degree")
        axes.grid(color="#e6e6e6")
        axes.spines[["top", "right"]].set_visible(False)
    tails.legend(frameon=False)
    return figure


def _matrix(axes: Axes, ties: Ties, communities: Ints, colour: str) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    size, low, high = ties
    members = np.bincount(communities)[communities]
    order = np.lexsort((-ties.degrees, communities, -members))
    side = min(size, _MOST_PIXELS)
    pixels = np.argsort(order) * side // size
    counts = np.bincount(pixels[low] * side + pixels[high], minlength=side**2).reshape(side, side)
    shades = LinearSegmentedColormap.from_list("ties", ["white", colour, "black"])
    # One scale for any graph of this size and density, so that the two can be compared.
    darkest = min(60 * len(low) / side**2 + 2, 2 * (size / side) ** 2)
    axes.imshow(np.sqrt(counts + counts.T), shades, vmin=0, vmax=np.sqrt(darkest))
