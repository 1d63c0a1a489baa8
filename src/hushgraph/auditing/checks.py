"""The checks of arguments that the attack and the auditor share."""

from __future__ import annotations

from numbers import Real

import numpy as np

from hushgraph.checks import check_whole
from hushgraph.errors import InputError


def check_confidence(confidence: object) -> None:
    """Refuse a confidence that is no probability, or that says nothing."""
    if not isinstance(confidence, Real) or not 0.5 <= float(confidence) < 1:
        raise InputError(
            f"confidence must be at least 0.5 and below 1, not {confidence!r}. Try 0.99."
        )


def generator(seed: int | None) -> np.random.Generator:
    """The source of an experiment's own choices, which protect nothing."""
    if seed is not None:
        check_whole("seed", seed, 0, 2**63)
    return np.random.default_rng(seed)
