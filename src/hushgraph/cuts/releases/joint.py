"""Intervals that hold for a whole batch of answers at once."""

from __future__ import annotations

import math
from collections.abc import Iterable

from hushgraph.errors import InputError
from hushgraph.estimate import Estimate


def joint_intervals(answers: Iterable[Estimate], level: float = 0.95) -> list[tuple[float, float]]:
    """Give intervals that all hold their true values together, with probability ``level``.

    Each of k answers may miss with probability (1 − level)/k. That union bound needs no
    independence, so the answers may share a release. The questions must not depend on its noise.
    """
    answers = list(answers)
    for answer in answers:
        answer.interval(level)  # checks the level
        if math.isnan(answer.std_error):
            raise InputError(f"These answers have no intervals. {answer.note or ''}".strip())
    return [answer.interval(1 - (1 - level) / len(answers)) for answer in answers]
