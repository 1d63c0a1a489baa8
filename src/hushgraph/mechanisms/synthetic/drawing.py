"""Draw a simple graph from a model. It sees no true tie, so it may be repeated for free."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.kernels import rewiring
from hushgraph.kernels.sparse import neighbours
from hushgraph.kernels.wiring import deal_stubs, splice, tie_nearest
from hushgraph.mechanisms.synthetic.figures import Ties, end_moments, neighbour_pairs

# How closely a node's place in line follows its degree. Later ones give more triangles.
_SORTINGS = (0.0, 0.6, 0.85, 0.97, 1.0)
_NEAR, _TOLERANCE = 0.05, 0.003
_MOST_ROUNDS = 120
_FAR_COST = 3  # in a large graph, the time of a swap with any tie over that of a closing one
_SPLICINGS = 12
_SPREAD = 0.5
_SPREADING_MOVES = 6 * (rewiring.ANY, rewiring.ANY, rewiring.CLOSING, rewiring.CLOSING_EVENLY)


@dataclass(frozen=True, eq=False)
class Model:
    """What a drawn graph should have. A target of None is left to chance."""

    degrees: Ints
    blocks: Ints
    """Each node's block."""
    mixing: Floats
    """Symmetric. Row a is in proportion to the ends of ties that lead from a to each block."""
    triangles: float
    clustering: float | None = None
    """The average over all nodes, in which one with fewer than two ties has 0."""
    assortativity: float | None = None
    loyalty: float = 0
    """So many ties are added to each degree, when a block's inner ties are shared out by degree."""

    def reordered(self, order: Ints) -> Model:
        """The same model, with its nodes taken in another order."""
        return replace(self, degrees=self.degrees[order], blocks=self.blocks[order])


class _Wiring(NamedTuple):
    """Adjacency lists on nodes that are numbered block by block, as the kernels take them."""

    starts: Ints
    members: Ints
    owners: Ints
    block_starts: Ints
    blocks: Ints

    def ties(self) -> Ties:
        once = self.owners < self.members
        return Ties(len(self.blocks), self.owners[once], self.members[once].view(np.int32))


def draw_ties(model: Model, random: np.random.Generator, *, cohesive: bool = True) -> Ties:
    """Draw a graph with the model's degrees and mixing, and as near its targets as swaps get it.

    Triangles are far easier to remove than to add. So nodes are first tied to those near them in
    a line, which gives too many, and then ties are swapped until the targets are met.
    Stretches of the line then pass for communities, unless time is spent to make blocks
    ``cohesive``.
    """
    best = None
    for sorting in _SORTINGS:
        order = _line_up(model, sorting, random)
        wiring = _wire(
            model.degrees[order], model.blocks[order], model.mixing, model.loyalty, random
        )
        fit = _Fit(model, wiring)
        if best and fit.shortfall >= best[0].shortfall:
            break
        best = fit, order
        if fit.shortfall < _NEAR:
            break
    assert best
    fit, order = best
    if cohesive:
        fit.spread(random)
    fit.improve(random)
    size, first, second = fit.wiring.ties()
    return Ties(size, order[first], order[second])


def _line_up(model: Model, sorting: float, random: np.random.Generator) -> Ints:
    """Order the nodes by block, and then by a mix of degree and chance."""
    logs = np.log1p(model.degrees)
    chance = random.standard_normal(len(logs)) * (logs.std() + 1e-9)
    places = sorting * logs + np.sqrt(1 - sorting**2) * chance
    return np.lexsort((places, model.blocks)).astype(np.int32)


def _wire(
    degrees: Ints, blocks: Ints, mixing: Floats, loyalty: float, random: np.random.Generator
) -> _Wiring:
    """Tie each node, from the highest degree down, to the nearest nodes that have room."""
    size, count = len(degrees), len(mixing)
    degrees, blocks = degrees.astype(np.int64), blocks.astype(np.int64)
    sizes = np.bincount(blocks, minlength=count)
    block_starts = np.append(0, np.cumsum(sizes))
    by_degree = np.argsort(-(degrees + random.random(size)))
    inside = _inside_degrees(degrees, blocks, mixing, loyalty, random)
    between = mixing - np.diag(mixing.diagonal())
    stubs = _stub_table(between, np.bincount(blocks, degrees - inside, count), random)
    keys = np.append(
        deal_stubs(degrees - inside, by_degree, blocks, sizes, stubs, random),
        np.repeat(blocks * (count + 1) * size + np.arange(size), inside),
    )
    keys, room = np.unique(keys, return_counts=True)
    cells, nodes = np.divmod(keys, size)
    own, aim = np.divmod(cells, count)
    opposite = aim * count + own
    across = block_starts[aim] + (nodes - block_starts[own]) * sizes[aim] // sizes[own]
    facing = np.searchsorted(keys, opposite * size + across)
    del keys, own, aim, across
    ends = np.empty((2, degrees.sum() // 2), dtype=np.int32)
    order = np.argsort(np.argsort(by_degree)[nodes])
    ends = ends[:, : tie_nearest(nodes, cells, room, order, facing, opposite, ends)]
    del cells, nodes, room, order, facing, opposite

    lists = neighbours(size, ends[0].copy(), ends[1].copy())
    starts = np.append(0, np.cumsum(degrees))
    filled = starts[:-1] + np.diff(lists.starts)
    owners = np.repeat(np.arange(size, dtype=np.int32), degrees)
    members = np.zeros(len(owners), dtype=np.int32)
    members[np.arange(len(owners)) < filled[owners]] = lists.members
    for _ in range(_SPLICINGS):
        spare = random.permutation(np.repeat(np.arange(size), starts[1:] - filled))
        splice(starts, filled, members, owners, block_starts, blocks, spare, random)
    used = np.arange(len(owners)) < filled[owners]
    starts = np.append(0, np.cumsum(filled - starts[:-1]))
    # Unsigned indices spare the kernel a test for negative ones.
    return _Wiring(starts, members[used].view(np.uint32), owners[used], block_starts, blocks)


def _inside_degrees(
    degrees: Ints, blocks: Ints, mixing: Floats, loyalty: float, random: np.random.Generator
) -> Ints:
    """Share out each block's inner ties by degree. No node gets more than its block has room."""
    count = len(mixing)
    most = np.minimum(degrees, np.bincount(blocks, minlength=count)[blocks] - 1)
    shares = mixing.diagonal() / np.maximum(mixing.sum(axis=1), 1e-12)
    wanted = shares * np.bincount(blocks, degrees, count)
    for _ in range(12):
        inside = np.minimum(shares[blocks] * (degrees + loyalty), most)
        shares = shares * wanted / np.maximum(np.bincount(blocks, inside, count), 1e-12)
        shares = np.minimum(shares, 1)
    return (inside + random.random(len(inside))).astype(np.int64).clip(0, most)


def _stub_table(mixing: Floats, volumes: Floats | Ints, random: np.random.Generator) -> Ints:
    """Scale the mixing, keeping it symmetric, until each row adds up to its block's degrees."""
    table = mixing + 1e-6 * (mixing.mean() + 1e-9)
    for _ in range(50):
        factors = np.sqrt(volumes / np.maximum(table.sum(axis=1), 1e-12))
        table *= np.outer(factors, factors)
    running = np.cumsum(table, axis=1)
    running *= (volumes / np.maximum(running[:, -1], 1e-12))[:, None]
    whole = np.floor(running + random.uniform(0.001, 0.999, (len(table), 1))).astype(np.int64)
    return np.diff(whole, axis=1, prepend=0)


class _Fit:
    """A graph, and how far it is from a model's targets."""

    def __init__(self, model: Model, wiring: _Wiring) -> None:
        self.wiring = wiring
        ties, degrees = wiring.ties(), np.diff(wiring.starts)
        self.values = 1 / neighbour_pairs(degrees)
        first = wiring.block_starts[wiring.blocks]
        self.places = (np.arange(ties.size) - first) / np.diff(wiring.block_starts)[wiring.blocks]
        self.errors, self.scales = np.zeros(3), np.zeros(3)
        triangles = ties.triangles_at_nodes()
        # Errors in the two counts are relative, down to a floor. That of a correlation is not.
        self.errors[0] = triangles.sum() / 3 - model.triangles
        self.scales[0] = 1 / max(model.triangles, 0.01 * len(ties.low), 1)
        if model.clustering is not None:
            self.errors[1] = np.sum(triangles * self.values) - model.clustering * ties.size
            self.scales[1] = 1 / (max(model.clustering, 0.01) * ties.size)
        mean, variance = end_moments(degrees)
        if model.assortativity is not None and variance:
            wanted = (model.assortativity * variance + mean**2) * len(ties.low)
            self.errors[2] = ties.degree_products() - wanted
            self.scales[2] = 1 / (variance * len(ties.low))

    @property
    def distance(self) -> float:
        return float(np.linalg.norm(self.errors * self.scales))

    @property
    def shortfall(self) -> float:
        """How far the graph is below the targets, which swaps are slow to make up."""
        return float(np.linalg.norm(np.minimum(self.errors * self.scales, 0)))

    def spread(self, random: np.random.Generator) -> None:
        """Swap with a fading reward for ties that reach far, if there are triangles to spare."""
        if (self.errors * self.scales)[:2].sum() > 0:
            for turn, move in enumerate(_SPREADING_MOVES):
                self._swap(move, random, _SPREAD * (1 - turn / len(_SPREADING_MOVES)))

    def improve(self, random: np.random.Generator) -> None:
        """Swap in rounds, each by the kind of move that has lately gained most for its cost."""
        gains = dict.fromkeys((rewiring.ANY, rewiring.CLOSING, rewiring.CLOSING_EVENLY), 1.0)
        is_large = len(self.wiring.members) > 2 * rewiring.CACHED_TIES
        costs = dict.fromkeys(gains, 1) | {rewiring.ANY: _FAR_COST if is_large else 1}
        for _ in range(_MOST_ROUNDS):
            move, before = max(gains, key=lambda kind: gains[kind] / costs[kind]), self.distance
            self._swap(move, random)
            gains = {kind: 1.1 * gain + _TOLERANCE / 100 for kind, gain in gains.items()}
            gains[move] = before - self.distance
            if self.distance < _TOLERANCE or max(gains.values()) < _TOLERANCE / 10:
                break

    def _swap(self, move: int, random: np.random.Generator, spread: float = 0.0) -> None:
        """One round, which proposes a swap for every fourth tie."""
        if ties := len(self.wiring.members) // 2:
            state = self.places, self.values, self.errors, self.scales
            rewiring.rewire(*self.wiring, *state, spread / ties, move, max(ties // 4, 200), random)
