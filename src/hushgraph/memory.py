"""Refuse a job that this machine can't hold, before it starts."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable

import psutil

from hushgraph.errors import InputError


def require_memory(job: str, nodes: int, bytes_for: Callable[[int], float], advice: str) -> None:
    """Raise unless ``bytes_for(nodes)`` fits, naming the number of nodes that would."""
    available = psutil.virtual_memory().available
    if bytes_for(nodes) > available:
        fitting = max(bisect_right(range(nodes), available, key=bytes_for) - 1, 0)
        raise InputError(
            f"{job} on {nodes:,} nodes needs {bytes_for(nodes) / 2**30:,.1f} GiB of memory, and "
            f"{available / 2**30:,.1f} GiB is free, which would fit {fitting:,} nodes. {advice}"
        )
