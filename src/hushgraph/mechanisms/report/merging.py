"""Merge the groups that are too small for a report. Only their public sizes decide."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable

import numpy as np

from hushgraph.results.releases.sets import Partition


def too_small(parts: Partition, least_size: Callable[[int], float]) -> list[Hashable]:
    """The fewest of the smallest groups that must become one, so that every row is large enough.

    ``least_size`` maps a number of rows to the people that each then needs.
    """
    order = np.argsort(parts.sizes, kind="stable")
    sizes = np.append(parts.sizes[order], np.inf)
    count, together = len(order), np.cumsum(sizes)
    taken = next(
        (k for k in range(1, count) if min(together[k - 1], sizes[k]) >= least_size(count - k + 1)),
        count,
    )
    return [parts.names[group] for group in sorted(order[:taken])] if taken > 1 else []


def merge(parts: Partition, merged: Collection[Hashable]) -> Partition:
    """Make one group of those, and put it last."""
    if not merged:
        return parts
    is_merged = np.array([name in merged for name in parts.names])
    kept = [name for name in parts.names if name not in merged]
    rows = np.where(is_merged, len(kept), np.cumsum(~is_merged) - 1)
    sizes = parts.sizes * is_merged
    name = "Other groups" if kept else "Everyone"
    if kept and 2 * sizes.max() > sizes.sum():
        name = f"{parts.names[sizes.argmax()]} and others"
    while name in map(str, parts.names):
        name += " (merged)"
    return Partition((*kept, name), rows[parts.group_of])
