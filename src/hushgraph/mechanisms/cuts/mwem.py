"""`mwem`: multiplicative weights over a workload (Hardt, Ligett and McSherry, 2012)."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from hushgraph.arrays import Bools, Floats, Ints
from hushgraph.errors import InputError, check_whole
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.cuts.request import CutRequest, Draft, Drawing, narrowed
from hushgraph.mechanisms.cuts.workload import atoms, memberships, true_cuts
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.samplers import select
from hushgraph.privacy.units import TIE
from hushgraph.results.releases.synthetic import MAX_CELLS, FittedRelease
from hushgraph.system.workers import with_progress

MAX_ROUNDS = 200
MAX_SETS = 10_000
_COUNT_SHARE = Fraction(1, 20)


def plan_mwem(request: CutRequest) -> Drawing:
    """Spread a noisy number of ties evenly, then keep correcting the cut that is furthest off.

    Privacy
    -------
    Pure ε, as a sum. The number of ties has sensitivity 1, and gets discrete Laplace noise at a
    twentieth of ε. The rest is split evenly over a choice and a measurement in each round. The
    choice is by `select`: a score is the distance from a true cut to the rounded fitted one, and
    the fit depends on earlier outputs alone, so one tie moves it by 1 at most. The measurement is
    of one cut, of sensitivity 1, with discrete Laplace noise. The workload is public, and the
    release is computed from it and from these outputs.
    """
    sets = [nodes for nodes in request.workload or () if 0 < len(nodes) < request.size]
    if not 1 <= len(sets) <= MAX_SETS:
        raise InputError(
            f"The method 'mwem' needs a workload of 1 to {MAX_SETS:,} sets, each with some of the "
            "nodes but not all. Give the sets whose cuts matter, or use 'auto'."
        )
    rounds = min(len(sets), 20) if request.rounds is None else request.rounds
    check_whole("rounds", rounds, 1, MAX_ROUNDS)
    rows = memberships(request.size, sets)
    distinct, cell_of = atoms(rows)
    if len(distinct) > MAX_CELLS:
        raise InputError(
            f"The workload splits the nodes into {len(distinct):,} parts, and 'mwem' takes up to "
            f"{MAX_CELLS:,}. Give fewer overlapping sets, or use answer_cuts."
        )
    sides = np.unpackbits(distinct.view(np.uint8), 1, len(sets), "little").astype(bool)
    each = request.epsilon * (1 - _COUNT_SHARE) / (2 * int(rounds))
    count_noise, noise = TIE.sum_noise(request.epsilon * _COUNT_SHARE), TIE.sum_noise(each)

    def cuts_of(graph: Graph) -> Ints:
        return true_cuts(graph, rows, np.ones(graph.edge_count, dtype=np.int64))[: len(sets)]

    def draw(graph: Graph, job: Job) -> Draft:
        total = graph.edge_count + int(count_noise.sample(1, job.noise)[0])
        total = min(max(total, 1), graph.size * (graph.size - 1) // 2)
        truth = cuts_of(graph)
        fit = _Fit(np.bincount(cell_of), sides, total)
        measured: dict[int, list[int]] = {}
        for _ in with_progress(iter(range(rounds)), rounds, "Fitting"):
            chosen = select(np.abs(truth - fit.cuts().round().astype(np.int64)), each, job.noise)
            measured.setdefault(chosen, []).append(truth[chosen] + noise.sample(1, job.noise)[0])
            fit.correct(chosen, float(np.mean(measured[chosen])))
        for _ in range(min(1 + 10**8 // (len(measured) * len(sides) ** 2), 20)):
            for index, values in measured.items():
                fit.correct(index, float(np.mean(values)))
        used = sorted(measured)
        arrays = {"cells": narrowed(cell_of), "sides": sides[:, used].astype(np.int8)}
        return Draft(FittedRelease, {}, arrays | {"logs": np.append(fit.logs[used], fit.log_base)})

    cells = len(distinct)
    scratch = 32 * cells * (cells + len(sets))
    return Drawing(draw, lambda _: (cells * rounds, scratch), lambda graph, _: cuts_of(graph))


class _Fit:
    """Ties spread over pairs: a pair has exp(log_base + the logs of the sets that it crosses).

    Nodes that are in the same sets form a cell, and ``mass`` holds twice each two cells' share.
    """

    def __init__(self, sizes: Ints, sides: Bools, total: int) -> None:
        self._sides, self._total = sides, total
        self._mass = np.outer(sizes, sizes) - np.diag(sizes.astype(float))
        self.log_base = math.log(2 * total / self._mass.sum())
        self._mass *= math.exp(self.log_base)
        self.logs = np.zeros(sides.shape[1])

    def cuts(self) -> Floats:
        return (self._mass @ self._sides.astype(float) * ~self._sides).sum(axis=0)

    def correct(self, index: int, cut: float) -> None:
        """Multiply the weights of the pairs that cross a set, and rescale, to meet its cut."""
        side = self._sides[:, index]
        # Both shares are summed afresh, so that rounding in the total can't build up.
        toward, away = self._mass @ side, self._mass @ ~side
        now, rest = float(away @ side), float(toward @ side + away @ ~side) / 2
        if min(now, rest) < 1e-9 * self._total:
            return
        wanted = min(max(cut, 0.5), self._total - 0.5)
        crossing, other = wanted / now, (self._total - wanted) / rest
        self._mass *= np.where(side[:, None] != side, crossing, other)
        self.logs[index] += math.log(crossing / other)
        self.log_base += math.log(other)
