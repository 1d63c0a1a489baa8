"""How many bits of a uniform secret any attack can recover through a private protocol."""

from __future__ import annotations

import math

import numpy as np


def ceiling(epsilon: float, delta: float = 0.0) -> float:
    """The highest expected share, if the protocol is (ε, δ)-private and so the attack (2ε, 2δ)."""
    return min(1 - (1 - 2 * delta) * _least_error(epsilon), 1)


def chance_of_recovering(correct: int, bits: int, epsilon: float, delta: float = 0.0) -> float:
    """Bound the probability of this many right guesses or more, if the claim is true.

    The guesses may depend on each other in any way. At δ=0, whatever the output and the earlier
    bits, the next guess is right with probability at most the ceiling, so a binomial tail is a
    bound. The term for δ is that of Steinke, Nasr and Jagielski, "Privacy Auditing with One (1)
    Training Run" (2023).
    """
    from scipy.special import bdtr

    # tails[i] is the binomial probability of correct − i or more.
    tails = bdtr(np.arange(bits - correct, bits + 1), bits, _least_error(epsilon))
    steepest = np.max((tails[1:] - tails[0]) / np.arange(1, len(tails)), initial=0)
    return min(float(tails[0] + 2 * bits * 2 * delta * steepest), 1)


def _least_error(epsilon: float) -> float:
    odds = math.exp(-2 * epsilon)
    return odds / (1 + odds)
