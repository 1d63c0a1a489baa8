"""Turn noisy measurements, which need not agree with each other, into one model of a graph."""

from __future__ import annotations

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.mechanisms.synthetic.degree_sequence import whole_degrees
from hushgraph.mechanisms.synthetic.drawing import Model
from hushgraph.mechanisms.synthetic.figures import block_volumes, end_table, modularity, two_stars
from hushgraph.mechanisms.synthetic.measurements import Measurements, NoisyCounts
from hushgraph.results.estimate import Estimate

# A node with few ties has them all in its community, or it would have been put in another.
_LOYALTY = 5


def fit_model(measured: Measurements, random: np.random.Generator) -> Model:
    """Fit degrees, blocks and targets. A figure that is mostly noise yields to a usual value."""
    blocks, table = measured.blocks, _plausible_table(measured.table, measured.blocks)
    sequence = whole_degrees(measured.degrees, _believable_ties(measured.ties, len(blocks)))
    degrees = _hand_out(sequence, measured, table, random)
    if measured.sweep_epsilon:
        blocks, table = _merge(blocks, table, float(np.mean(measured.table.deviations)))
        wanted = _likely_modularity(table, degrees, measured.sweep_epsilon)
        blocks, mixing = strengthen(blocks, table, wanted, random)
    else:
        mixing = end_table(table)

    most = two_stars(degrees) / 3
    triangles = _shrunk(measured.triangles, 0.25 * most, 0.2 * most, 0, most)
    clustering, assortativity = None, 0.0
    if measured.clustering:
        counted, usual = float(np.mean(degrees > 1)), min(triangles / max(most, 1) + 0.15, 1)
        clustering = _shrunk(measured.clustering, usual * counted, 0.13 * counted, 0, counted)
    if measured.assortativity:
        assortativity = _shrunk(measured.assortativity, 0, 0.15, -1, 1)
    loyalty = _LOYALTY if measured.sweep_epsilon else 0
    return Model(degrees, blocks, mixing, triangles, clustering, assortativity, loyalty)


def _shrunk(found: Estimate, usual: float, spread: float, least: float, most: float) -> float:
    """The posterior mean under a normal prior, kept within what is possible."""
    trust = spread**2 / (spread**2 + found.std_error**2) if spread else 0
    return float(min(max(usual + trust * (found.value - usual), least), most))


def most_ties(size: int, ties: int, deviation: float) -> int:
    """The most ties that are drawn for a graph, but for a chance of 10⁻⁹, if noise deviates so."""
    noisy = min(ties + 15 * deviation, max(4 * ties, _modest_ties(size)))
    return int(min(noisy, size * (size - 1) // 2))


def _believable_ties(ties: Estimate, size: int) -> float:
    """At a tiny ε, noise alone could ask for more ties than memory holds."""
    return ties.value if ties.value > 20 * ties.std_error else min(ties.value, _modest_ties(size))


def _modest_ties(size: int) -> int:
    return max(min(50 * size, 2_000_000), 5 * size, 20_000)


def _plausible_table(noisy: NoisyCounts, blocks: Ints) -> Floats:
    """Pull each cell between blocks toward what their sizes suggest, as far as it is noise."""
    table, deviations = noisy
    sizes = np.bincount(blocks, minlength=len(table)).astype(np.float64)
    pairs = np.outer(sizes, sizes) - np.diag(sizes * (sizes + 1) / 2)
    between = ~np.eye(len(table), dtype=bool)
    usual = pairs * max(table[between].sum(), 1) / max(pairs[between].sum(), 1)
    trust = np.where(between, 2 * usual**2 / (2 * usual**2 + deviations**2 + 1e-12), 1)
    # A cell that stands far out of its noise is believed, however unusual.
    trust = np.maximum(trust, 1 - (3 * deviations / np.maximum(table, 1e-9)) ** 2)
    return np.clip(usual + trust * (table - usual), 0, pairs)


def _hand_out(
    sequence: Ints, measured: Measurements, table: Floats, random: np.random.Generator
) -> Ints:
    """Give the highest degrees to the nodes with the highest noisy ones, or else at random.

    All the nodes of a block move up or down together, until its degrees fit its row of the table.
    """
    blocks, count = measured.blocks, len(table)
    sizes = np.maximum(np.bincount(blocks, minlength=count), 1)
    volumes = block_volumes(table)
    if measured.node_degrees:
        scores, deviation = measured.node_degrees
        variances = np.sum(np.broadcast_to(measured.table.deviations, table.shape) ** 2, axis=1)
        trust = variances / (variances + sizes * deviation**2 + 1e-12)
        volumes += trust * (np.maximum(np.bincount(blocks, scores, count), 0) - volumes)
    else:
        scores = random.permutation(sequence).astype(np.float64)
    volumes *= sequence.sum() / max(volumes.sum(), 1e-9)
    scores = scores + random.random(len(scores))
    degrees, order = np.empty_like(sequence), np.arange(len(scores))
    for _ in range(25):
        order = order[np.argsort(-scores[order], kind="stable")]
        degrees[order] = sequence
        gaps = volumes - np.bincount(blocks, degrees, count)
        if np.abs(gaps).sum() <= 0.005 * volumes.sum():
            break
        scores += (gaps / sizes)[blocks]
    return degrees


def _merge(blocks: Ints, table: Floats, deviation: float) -> tuple[Ints, Floats]:
    """Join clusters while some two clearly have more ties than chance would give them."""
    while len(table) > 2:
        volumes = block_volumes(table)
        excess = np.triu(table - np.outer(volumes, volumes) / max(volumes.sum(), 1), 1)
        kept, gone = np.unravel_index(np.argmax(excess), excess.shape)
        if excess[kept, gone] <= 2 * deviation:
            break
        renamed = np.arange(len(table)) - (np.arange(len(table)) > gone)
        renamed[gone] = kept
        member = np.eye(len(table) - 1)[renamed]
        ends = member.T @ end_table(table) @ member
        blocks, table = renamed[blocks], ends - np.diag(ends.diagonal()) / 2
    return blocks, table


def _likely_modularity(table: Floats, degrees: Ints, epsilon: float) -> float:
    """The modularity that Louvain's method would probably find in the true graph.

    The sweep misplaces nodes, so its own modularity is too low, and by more where degrees or ε are
    low. This rule for the gap is empirical: it was fitted on eleven public graphs, at four ε.
    """
    sparseness = np.sqrt(degrees).sum() / max(degrees.sum(), 1)
    return min(max(modularity(table), 0) + sparseness * max(epsilon, 0.1) ** -0.37, 0.85)


def strengthen(
    blocks: Ints, table: Floats, wanted: float, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """Move ties into the blocks until they have the wanted modularity. Gives blocks and mixing.

    Blocks that are too few to reach it are halved at random.
    """
    mixing = end_table(table) + 1e-9
    while True:
        shares = mixing.sum(axis=1) / mixing.sum()
        by_chance = float(np.sum(shares**2))
        if 1 - by_chance >= wanted - 0.04:
            break
        blocks = 2 * blocks + random.integers(2, size=len(blocks))
        mixing = mixing.repeat(2, axis=0).repeat(2, axis=1)
    outside = 1 - mixing.trace() / mixing.sum()
    kept = min(max(1 - by_chance - wanted, 0.02) / max(outside, 1e-9), 1)
    return blocks, kept * mixing + (1 - kept) * np.diag(mixing.sum(axis=1))
