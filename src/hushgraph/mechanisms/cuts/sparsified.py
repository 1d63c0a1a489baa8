"""`jl-sparsified`: each row keeps a tie at a rate that follows its effective resistance."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from hushgraph.arrays import Floats
from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.mechanisms.cuts.jl import checked_rate
from hushgraph.mechanisms.cuts.pairs import noisy_degrees
from hushgraph.mechanisms.cuts.projecting import Overlay, Ties, checked_rows, planned, project
from hushgraph.mechanisms.cuts.request import CutRequest, Draft, Drawing, summed
from hushgraph.privacy.composition import Coefficient, node_variance
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import Randomness
from hushgraph.privacy.samplers import DiscreteLaplace
from hushgraph.privacy.units import Unit

_COARSE_SHARE = Fraction(1, 10)
_TABLE_SHARE = Fraction(1, 4)  # of the coarse share
_BLOCKS = 16
_OVERSAMPLING = 2  # a row keeps about this many ties for each node


def plan_sparsified(request: CutRequest) -> Drawing:
    """Project as `plan_jl` does, but with ±k at the rate 1/k², for a power of two k for each pair.

    k is the largest that keeps the rate above ``request.rate`` and above twice the pair's effective
    resistance in a private coarse graph. That graph ties each node to a hub, by its noisy degree.
    The local form has one hub, so R_uv = 1/d_u + 1/d_v. The global form has a hub for each of 16
    runs of the roster, joined by noisy counts of the ties between runs.

    Privacy
    -------
    (ε, δ), as the sum of two stages.

    1. The coarse graph is pure at a tenth of ε: the degrees by `Unit.degree_noise`, and in the
       global form, at a quarter of that tenth, the counts between runs. The runs are public, and a
       pair moves one count by up to ``top`` steps.
    2. Given the coarse graph, every pair's k is public, whether it is a tie or not, and depends on
       no other tie. So the argument of `plan_jl` holds for each pair with its own rate and size, at
       the rest of ε. The noise is calibrated for every k that is allowed, not just those in use.
    """
    if request.sparsifier not in (None, "local", "global"):
        raise InputError(f"sparsifier must be 'local' or 'global', not {request.sparsifier!r}.")
    rows = checked_rows(request)
    lowest = checked_rate(request, rows)
    kinds = tuple(Coefficient(Fraction(1, 4**p), 2**p) for p in range(6) if 4**p * lowest <= 1)
    coarse = request.epsilon * _COARSE_SHARE
    variance = node_variance(request.epsilon - coarse, request.delta, rows, kinds)
    unit = Unit.weighted(request.max_weight, coarse, 64)
    part = coarse * _TABLE_SHARE if request.sparsifier == "global" else Fraction(0)
    noises = unit.degree_noise(coarse - part), unit.sum_noise(part) if part else None

    def draw(graph: Graph, job: Job) -> Draft:
        rates = _OVERSAMPLING * coarse_resistances(graph, unit, *noises, job.noise)
        powers = np.floor(-np.log2(rates) / 2).clip(0, len(kinds) - 1)
        parts = [
            Ties.of(graph, kind, request.max_weight, job.noise, powers == power)
            for power, kind in enumerate(kinds)
        ]
        return project(request, graph.size, rows, parts, Overlay(variance), job)

    return planned(draw, request, rows)


def coarse_resistances(
    graph: Graph,
    unit: Unit,
    degrees: DiscreteLaplace,
    counts: DiscreteLaplace | None,
    source: Randomness,
) -> Floats:
    """For each tie, the effective resistance between its ends in the private coarse graph."""
    steps = unit.steps(graph.weights, graph.edge_count, source)
    to_hub = 1 / np.maximum(noisy_degrees(graph, steps, degrees, source) / unit.top, 1)
    resistances = to_hub[graph.low] + to_hub[graph.high]
    if counts is None:
        return resistances
    run = np.arange(graph.size) * _BLOCKS // graph.size
    first, second = run[graph.low], run[graph.high]  # low < high, so first ≤ second
    noisy = summed(_BLOCKS**2, first * _BLOCKS + second, steps)
    noisy += counts.sample(_BLOCKS**2, source)
    links = np.triu(np.maximum(noisy / unit.top, 1).reshape(_BLOCKS, _BLOCKS), 1)
    links += links.T
    inverse = np.linalg.inv(
        np.diag(links.sum(axis=0)) - links + 1
    )  # adding J changes no resistance
    between = np.add.outer(inverse.diagonal(), inverse.diagonal()) - 2 * inverse
    return resistances + between[first, second]
