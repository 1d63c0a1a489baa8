"""`jl-expander`: Upadhyay's basic scheme (2013), with a sparse public graph as the overlay."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from hushgraph.mechanisms.cuts.jl import draw_projection
from hushgraph.mechanisms.cuts.projecting import Overlay, checked_rows, planned
from hushgraph.mechanisms.cuts.request import CutRequest, Drawing
from hushgraph.privacy.calibration import SMOOTHING_VARIANCE
from hushgraph.privacy.composition import Coefficient, normal_variance

_OFFSETS = 8
_CANDIDATES = 4
_ROUNDING = 1e-9  # an FFT of these sizes errs by under 10⁻¹² of its input's sum


class Expander(NamedTuple):
    """The circulant graph that joins each node i to i + offset mod n, for each offset."""

    offsets: tuple[int, ...]
    resistance: float
    """A bound from above on the effective resistance between any two nodes."""
    diameter: int


def plan_expander(request: CutRequest) -> Drawing:
    """Each row is Σ ξ_e·(e_u − e_v) + Σ g_f·(e_a − e_b), over ties e and the expander's edges f.

    ξ_e is ±k with probability w_e, and g_f is discrete Gaussian with variance σ². So the rows'
    covariance is k²·L_G + σ²·L, where L is the expander's Laplacian.

    Privacy
    -------
    (ε, δ). The expander depends on n alone. Steps 1 and 2 of `plan_jl` leave one tie u, v of
    weight 1 against none. Lattices smooth out as in Micciancio and Regev (2007, Lemma 3.3): if one
    of rank N has a basis of squared lengths up to ℓ, then for s² ≥ ℓ·ln(2N(1 + 1/η))/2π² the sum of
    exp(−|x − c|²/2s²) over it is the same for all c, within 1 ± η. With η = 10⁻²⁰ and N < 10¹³,
    s² ≥ 4ℓ is enough.

    1. The noise x is an integer vector with sum 0. The g that give it are one coset of the
       expander's cycle lattice, so P(x) is exp(−xᵀL⁺x/2σ²) times a Gaussian sum over that coset. A
       breadth-first tree gives a basis of cycles with up to 2·diameter + 1 edges, and σ² is at
       least 4 times that. So P(x) is the lattice Gaussian with covariance σ²·L, within 1 ± 3η.
    2. Under the form L⁺, a spanning tree's edges are a basis of the vectors x, with squared lengths
       up to 1. So adding normal noise of covariance (σ² − 4)·L, and then rounding to the lattice
       with a Gaussian kernel of covariance 4·L, gives that lattice Gaussian too, within 1 ± 3η. The
       rounding is post-processing.
    3. Under that normal noise only the direction of the tie matters. There it is a shift of ±1
       against a variance of (σ² − 4)/(k²·R_uv). R_uv is at most `Expander.resistance`, and σ² makes
       this at least `normal_variance`, which is calibrated for all rows in both directions.

    Over 10⁵ rows the factors 1 ± 3η move ε by under 2·10⁻¹⁴, and δ by a like share. That is inside
    the calibration's margin.
    """
    rows = checked_rows(request)
    expander = best_expander(request.size)
    needed = expander.resistance * normal_variance(request.epsilon, request.delta, rows)
    # A larger k is a finer lattice, on which the smoothing costs 2% at most.
    floor = SMOOTHING_VARIANCE * max(2 * expander.diameter + 1, 50)
    size = math.ceil(math.sqrt(floor / needed))
    overlay = Overlay(Fraction(math.ceil(size**2 * needed) + SMOOTHING_VARIANCE), expander.offsets)
    draw = partial(draw_projection, request, rows, Coefficient(Fraction(1), size), overlay)
    return planned(draw, request, rows)


@lru_cache(maxsize=16)
def best_expander(size: int) -> Expander:
    """The circulant graph of degree 16 with the least resistance, out of a few.

    A release stores the offsets, so nothing depends on this generator's stream staying the same.
    """
    generator = np.random.default_rng(size)
    others = size // 2 - 1
    picks = (
        generator.choice(others, min(_OFFSETS - 1, others), replace=False)
        for _ in range(_CANDIDATES)
    )
    candidates = [(1, *sorted((pick + 2).tolist())) for pick in picks]  # 1 keeps it connected
    resistance, offsets = min((largest_resistance(size, each), each) for each in candidates)
    reached, diameter = np.arange(size) == 0, 0
    while not reached.all():
        shifts = [0, *offsets, *(-offset for offset in offsets)]
        reached = np.logical_or.reduce([np.roll(reached, shift) for shift in shifts])
        diameter += 1
    return Expander(offsets, resistance, diameter)


def largest_resistance(size: int, offsets: tuple[int, ...]) -> float:
    """Bound every effective resistance of a circulant graph from above.

    Its eigenvectors are the Fourier modes, so the whole spectrum is known with no iteration, and
    the resistance across a distance x is (2/n)·Σ (1 − cos(2πjx/n))/λ_j over j ≠ 0.
    """
    eigenvalues = 2 * (len(offsets) - np.fft.rfft(np.bincount(offsets, minlength=size)).real[1:])
    if eigenvalues.min() <= 2 * _ROUNDING:
        return math.inf
    potentials = np.fft.irfft(np.concatenate([[0], 1 / (eigenvalues - _ROUNDING)]), size)
    return float(2 * (potentials[0] * (1 + _ROUNDING) - potentials.min()))
