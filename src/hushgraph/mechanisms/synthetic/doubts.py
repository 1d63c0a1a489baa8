"""How far a figure may be off where it is inferred, and not counted. Only noisy values are read.

Each rule takes a standard error in proportion to what was inferred. The factors are empirical.
"""

from __future__ import annotations

import math

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.mechanisms.synthetic.figures import neighbour_pairs


def stars_doubt(sequence: Floats, cuts: Ints) -> float:
    """A range's sum does not show how the degrees lie in it.

    Spread evenly over a width w, a node adds (w² − 1)/24 more 2-stars than at the middle.
    """
    nodes, widths = np.histogram(sequence, cuts)[0], np.diff(cuts)
    return 0.8 * float(np.linalg.norm(nodes * (widths**2 - 1) / 24))


def clustering_doubt(value: float, degrees: Floats, least_degree: int, cap: float) -> float:
    """Nodes of low degree count only in part, and a hub's ties may lose much to the cap."""
    if not len(degrees := degrees[degrees > 1]):
        return 0.0
    shares = 1 / neighbour_pairs(degrees, least_degree)
    unseen = 1 - float(np.mean(shares * neighbour_pairs(degrees)))
    # So many shared neighbours, of the usual degree, fill a tie's cap.
    filling = cap / np.average(shares, weights=degrees)
    at_risk = float(np.maximum(degrees - filling, 0).sum() / degrees.sum())
    return abs(value) * math.hypot(0.65 * unseen, 0.25 * at_risk)


def assortativity_doubt(reliability: float, scores: Floats, ends: Floats, cap: float) -> float:
    """Noise hides part of the degrees' variance, and the cap trims the ties between hubs.

    The hidden part may be correlated in any way, even if the rest is not. What is trimmed is
    greatest if each tie joins equal scores, and is scaled up along with the value.
    """
    hidden = 1 - reliability
    trimmed = float(np.average(np.maximum(scores**2 - cap, 0), weights=ends)) / reliability
    return math.hypot(0.45 * hidden, (0.03 + 0.6 * hidden) * trimmed)
