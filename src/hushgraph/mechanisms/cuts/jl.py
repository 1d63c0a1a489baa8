"""`jl` and `jl-fast`: the projection of Blocki, Blum, Datta and Sheffet (2012), in integers."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial
from numbers import Real

from hushgraph.errors import InputError
from hushgraph.graph.model import Graph
from hushgraph.kernels.incidence import LEVELS
from hushgraph.mechanisms.cuts.projecting import Overlay, Ties, checked_rows, planned, project
from hushgraph.mechanisms.cuts.request import CutRequest, Draft, Drawing
from hushgraph.privacy.composition import Coefficient, node_variance
from hushgraph.privacy.jobs import Job

MIN_RATE = 0.001
ALWAYS = Coefficient(Fraction(1))


def plan_jl(request: CutRequest) -> Drawing:
    """Each row is Σ ξ_e·(e_u − e_v) + Z, where Z is discrete Gaussian noise on each node.

    ξ_e is ±1 with probability q·w_e, and otherwise 0, for the weight w_e scaled into [0, 1]. Here
    q = 1. Once a query centres its set, Z acts as the overlay of a complete graph.

    Privacy
    -------
    (ε, δ). Take graphs that differ in the pair u, v.

    1. The other ties add terms that are independent of the rest and alike in both graphs. That is
       post-processing, so the worst case has no other tie.
    2. Let P₀ and P₁ be one row's distribution at weights 0 and 1. At weight w it is the mixture
       (1 − w)·P₀ + w·P₁. Two such mixtures are one post-processing of P₀ and P₁: keep the row with
       probability |w − w′|, and otherwise draw one from a fixed mixture. So 0 against 1 is
       the worst.
    3. P₁/P₀ depends on Z_u − Z_v alone, as `node_noise_losses` sets out. Rows are independent, and
       `node_variance` composes them in both directions, with all numerical error toward more noise.

    Weights are rounded once for all rows, so steps 1 to 3 hold for each rounding, and `Unit.steps`
    carries them to the mixture. The coefficients are secret, and are never stored.
    """
    return _plan(request, checked_rows(request), ALWAYS)


def plan_fast(request: CutRequest) -> Drawing:
    """The sparse stage of the transform of Ailon and Chazelle: `plan_jl` at a rate q below 1.

    Privacy
    -------
    (ε, δ), by the argument of `plan_jl`, which holds for any q and is calibrated for this one. It
    needs q to be public, and each row to draw its own secret sample of the ties.
    """
    rows = checked_rows(request)
    return _plan(request, rows, Coefficient(checked_rate(request, rows)))


def checked_rate(request: CutRequest, rows: int) -> Fraction:
    """The rate asked for, or else one that adds a little to the error, in steps of 1/LEVELS."""
    rate = request.rate
    if rate is None:
        overlay = node_variance(request.epsilon, request.delta, rows, (ALWAYS,))
        rate = min(max(3 / float(overlay), MIN_RATE), 1)
    if not isinstance(rate, Real) or not MIN_RATE <= float(rate) <= 1:
        raise InputError(f"rate must be a number from {MIN_RATE} to 1, not {rate!r}. Try 0.02.")
    return Fraction(math.ceil(float(rate) * LEVELS), LEVELS)


def draw_projection(
    request: CutRequest,
    rows: int,
    coefficient: Coefficient,
    overlay: Overlay,
    graph: Graph,
    job: Job,
) -> Draft:
    """Project with one kind of coefficient for all ties."""
    ties = Ties.of(graph, coefficient, request.max_weight, job.noise)
    return project(request, graph.size, rows, [ties], overlay, job)


def _plan(request: CutRequest, rows: int, coefficient: Coefficient) -> Drawing:
    variance = node_variance(request.epsilon, request.delta, rows, (coefficient,))
    draw = partial(draw_projection, request, rows, coefficient, Overlay(variance))
    return planned(draw, request, rows)
