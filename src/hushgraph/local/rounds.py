"""How many rounds a local triangle count takes, if the caller does not say."""

from __future__ import annotations

import math
from fractions import Fraction

_MOST_FOR_ONE_ROUND = 65_536  # its time grows as n³


def default_rounds(size: int, epsilon: Fraction, *, in_a_study: bool = False) -> int:
    """The number with less error on a typical social graph, from n and ε alone.

    One round catches up at about ε = 0.8·ln(n/80). In a study it is enough that one in a hundred
    leave between the rounds, for two to be no better than one. So there the second visit must be
    worth far more: as much as if the roster were 25 times as large.
    """
    even_at = 80 * (25 if in_a_study else 1)
    catches_up = 0.8 * math.log(max(size, 1) / even_at)
    return 1 if size <= _MOST_FOR_ONE_ROUND and epsilon >= catches_up else 2
