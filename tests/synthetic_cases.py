"""Graphs with known structure, for the tests of synthetic graphs."""

from dataclasses import replace

import numpy as np

from hushgraph import Graph


def planted(size=600, blocks=4, inside=0.2, between=0.01, seed=0):
    """A graph with skewed degrees and planted blocks, and each node's block. Ids say nothing."""
    random = np.random.default_rng(seed)
    block_of = random.permutation(size) % blocks
    activity = random.lognormal(-0.125, 0.5, size)
    chances = np.where(block_of[:, None] == block_of, inside, between)
    tied = random.random((size, size)) < chances * np.outer(activity, activity)
    return Graph.from_pairs(size, *np.nonzero(np.triu(tied, 1))), block_of


def with_weights(graph, block_of, seed=0):
    """Give the ties whole, skewed weights, which are heavier inside blocks."""
    inside = block_of[graph.low] == block_of[graph.high]
    logs = np.random.default_rng(seed).normal(np.where(inside, 2, 1), 1)
    return replace(graph, weights=np.ceil(np.exp(logs)))
