"""How far a figure may be off where it is inferred, and not counted. Only noisy values are read.

Each rule takes a standard error in proportion to what was inferred. The factors are empirical.
"""

from __future__ import annotations

import math

import numpy as np

from hushgraph.arrays import Floats, Ints
from hushgraph.mechanisms.synthetic.figures import neighbour_pairs
from hushgraph.mechanisms.synthetic.measurements import NoisyCounts
from hushgraph.results.estimate import Estimate

# One Laplace draw has longer tails than a normal interval allows for, and what it is divided by is
# noisy too. So this share of its deviation is counted again.
LONG_TAILS = 0.7


def stars_error(sequence: Floats, cuts: Ints, sums: NoisyCounts) -> float:
    """The noise of the ranges' sums, and what they do not show of how the degrees lie in them.

    The noise in the range above the highest degree counts too, as it may have hidden a hub.
    Spread evenly over a width w, a node adds (w² − 1)/24 more 2-stars than at the middle.
    """
    reached = np.append(0, cuts[:-2]) <= sequence[0]
    centres = reached * (cuts[:-1] + cuts[1:] - 1) / 2
    noise = math.hypot(1, LONG_TAILS) * float(np.linalg.norm(sums.deviations * centres))
    nodes, widths = np.histogram(sequence, cuts)[0], np.diff(cuts)
    unseen = float(np.linalg.norm(nodes * (widths**2 - 1) / 24))
    return math.hypot(noise, unseen)


def clustering_doubt(found: Estimate, degrees: Floats, least_degree: int, cap: float) -> float:
    """Nodes of low degree count only in part, and a hub's ties may lose much to the cap."""
    if not len(degrees := degrees[degrees > 1]):
        return 0.0
    shares = 1 / neighbour_pairs(degrees, least_degree)
    unseen = 1 - float(np.mean(shares * neighbour_pairs(degrees)))
    # So many shared neighbours, of the usual degree, fill a tie's cap.
    filling = cap / np.average(shares, weights=degrees)
    at_risk = float(np.maximum(degrees - filling, 0).sum() / degrees.sum())
    inferred = found.value * math.hypot(0.65 * unseen, 0.25 * at_risk)
    return math.hypot(inferred, LONG_TAILS * found.std_error)


def assortativity_doubt(found: Estimate, hidden: float, trimmed: float) -> float:
    """The scores hide part of the degrees' variance, and the cap trims the ties between hubs.

    The hidden part may be correlated in any way, the more so if the rest is.
    """
    return math.hypot(
        (0.4 + 1.5 * min(abs(found.value), 1)) * hidden,
        (0.06 + 0.6 * hidden) * trimmed,
        LONG_TAILS * found.std_error,
    )
