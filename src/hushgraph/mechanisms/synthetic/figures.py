"""The figures of a graph that are measured, fitted and reported. Nothing here adds noise."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels.triangle_loads import node_triangles


class Ties(NamedTuple):
    """The distinct ties of a simple graph on the nodes 0 to size − 1."""

    size: int
    low: Ints
    high: Ints

    @property
    def degrees(self) -> Ints:
        """Each node's number of ties."""
        return np.bincount(np.append(self.low, self.high), minlength=self.size)

    def triangles_at_nodes(self) -> Ints:
        """Each node's number of triangles."""
        return node_triangles(self.size, self.low, self.high)

    def degree_products(self) -> float:
        """The sum, over the ties, of the product of the degrees at the two ends."""
        degrees = self.degrees.astype(np.float64)
        return float(np.sum(degrees[self.low] * degrees[self.high]))

    def summary(self) -> dict[str, float]:
        """The counts and coefficients that a synthetic graph is fitted to."""
        degrees, triangles = self.degrees, self.triangles_at_nodes()
        return {
            "ties": len(self.low),
            "two_stars": two_stars(degrees),
            "triangles": int(triangles.sum()) // 3,
            "transitivity": float(triangles.sum() / max(two_stars(degrees), 1)),
            "average_clustering": float(np.mean(triangles / neighbour_pairs(degrees))),
            "assortativity": self.assortativity(),
        }

    def assortativity(self) -> float:
        """Newman's correlation of the degrees at a tie's ends, or 0 if all of those are equal."""
        mean, variance = end_moments(self.degrees)
        return (self.degree_products() / len(self.low) - mean**2) / variance if variance else 0.0


def end_moments(degrees: Ints | Floats) -> tuple[float, float]:
    """The mean and the variance of the degree at a random end of a random tie."""
    if not degrees.any():
        return 0.0, 0.0
    mean = float(np.average(degrees, weights=degrees))
    variance = float(np.average((degrees - mean) ** 2, weights=degrees))
    return mean, variance if variance > 1e-9 else 0.0


def two_stars(degrees: Ints | Floats) -> float:
    """The pairs of ties that share a node."""
    return float(np.sum(degrees * (degrees - 1.0))) / 2


def neighbour_pairs(degrees: Ints | Floats, least_degree: int = 2) -> Ints:
    """What a node's triangles are divided by, for its clustering, if no degree counts as lower."""
    counted = np.maximum(degrees, least_degree).astype(np.int64)
    return counted * (counted - 1) // 2


def block_table(blocks: Ints, count: int, low: Ints, high: Ints) -> Ints:
    """The ties between each two blocks, and on the diagonal those inside each."""
    places = blocks[low].astype(np.int64) * count + blocks[high]
    table = np.bincount(places, minlength=count**2).reshape(count, count)
    return table + table.T - np.diag(table.diagonal())


def end_table(table: Floats) -> Floats:
    """From a table of ties, that of their ends. A tie inside a block has both ends there."""
    return table + np.diag(table.diagonal())


def block_volumes(table: Floats) -> Floats:
    """The sum of the degrees in each block of a table of ties."""
    return table.sum(axis=1) + table.diagonal()


def modularity(table: Floats) -> float:
    """Newman's modularity of the blocks of a table of ties."""
    if (total := np.triu(table).sum()) <= 0:
        return 0.0
    volumes = block_volumes(table) / (2 * total)
    return float(table.trace() / total - math.fsum(volumes**2))
