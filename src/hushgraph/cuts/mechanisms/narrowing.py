"""The integer types in which released values are stored."""

from __future__ import annotations

from typing import Any

import numpy as np

from hushgraph.arrays import Ints


def narrowest(largest: float) -> type[np.signedinteger[Any]]:
    """The narrowest integer type that holds ±``largest``."""
    return next((t for t in (np.int8, np.int16, np.int32) if largest <= np.iinfo(t).max), np.int64)


def narrowed(noisy: Ints) -> Ints:
    """Store released values in the narrowest type, which so depends on nothing else."""
    return noisy.astype(narrowest(max(-int(noisy.min()), int(noisy.max()))), copy=False)
