"""The ties that leave each of some public sets, with one cap for all."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from hushgraph.arrays import Bools, Ints
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.person.capped import CappedTies
from hushgraph.mechanisms.person.climb import choose_cap, most_ties, public_cap
from hushgraph.mechanisms.person.counts import release_capped
from hushgraph.mechanisms.person.noise import GridNoise
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.units import Unit
from hushgraph.results.estimate import Estimate
from hushgraph.system.workers import with_progress

_CLIMB_SHARE, _HEADROOM, _SPARED = Fraction(3, 10), 3, 3


def cut_noise(
    size: int, epsilon: Fraction, delta: Fraction, sets: int, max_degree: int | None
) -> GridNoise:
    """The noise of each answer. It is Gaussian, and so spends δ, only if that makes it less."""
    climbing = public_cap(size, epsilon, max_degree) is None
    return GridNoise.of(epsilon * (1 - _CLIMB_SHARE) if climbing else epsilon, delta, sets)


def capped_cuts(
    graph: Graph,
    epsilon: Fraction,
    job: Job,
    sets: list[Ints],
    unit: Unit,
    noise: GridNoise,
    max_degree: int | None = None,
) -> list[Estimate]:
    """Release each cut as a capped count of its own.

    Privacy
    -------
    ``epsilon``, and the δ of ``noise``, which must come from `cut_noise`. Unless the cap is
    public, a share of ε chooses it, from the ties that leave any set. One person may then move
    every answer by its whole sensitivity, and the noise allows for that. Weights are rounded as in
    `Unit.steps`.
    """
    weights = unit.steps(graph.weights, graph.edge_count, job.noise)

    def ties(kept: Bools) -> CappedTies:
        return CappedTies(graph.size, graph.low[kept], graph.high[kept], weights[kept])

    if (degree := public_cap(graph.size, epsilon, max_degree)) is not None:
        cap = unit.top * degree
    else:
        leaving = np.zeros(graph.edge_count, dtype=bool)
        for nodes in sets:
            leaving |= _leaving(graph, nodes)
        # The more noise a unit of the cap brings, the more people are best left over it.
        cap = choose_cap(
            ties(leaving),
            epsilon * _CLIMB_SHARE,
            job.noise,
            headroom=_HEADROOM,
            most=unit.top * most_ties(graph.size),
            unit=unit.top,
            spared=_SPARED * Fraction(noise.deviation),
        )
    what, answers = "ties" if unit.max_weight is None else "in weight", []
    for nodes in with_progress(iter(sets), len(sets), "Answering"):
        partners = max(len(nodes), graph.size - len(nodes)) if 0 < len(nodes) < graph.size else 0
        count = ties(_leaving(graph, nodes))
        fitting = min(cap, unit.top * partners)
        answers.append(release_capped(count, fitting, noise, job, what, unit.step))
    return answers


def _leaving(graph: Graph, nodes: Ints) -> Bools:
    inside = np.zeros(graph.size, dtype=bool)
    inside[nodes] = True
    return inside[graph.low] != inside[graph.high]
