"""Merge the groups that are too small for a report. Only their public sizes decide."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable

import numpy as np

from hushgraph.errors import InputError
from hushgraph.results.changes import Earlier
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


def as_before(
    parts: Partition, earlier: Earlier, least_size: Callable[[int], float]
) -> tuple[list[Hashable], Partition]:
    """The merged groups and the rows of an earlier report. Small groups may come and go."""
    rows = list(earlier.sizes)
    kept = {text: row for row, text in enumerate(rows if earlier.merged is None else rows[:-1])}
    for name, size in zip(map(str, parts.names), parts.sizes, strict=True):
        fits = earlier.merged is not None and (
            name in earlier.merged or size < least_size(len(rows))
        )
        if name not in kept and not fits:
            raise _incomparable(f"The earlier report has no group {name!r}")
    row_of = np.array([kept.get(str(name), len(kept)) for name in parts.names])
    own_names = {str(name): name for name in parts.names if str(name) in kept}
    same = Partition(tuple(own_names.get(text, text) for text in rows), row_of[parts.group_of])
    for row in np.flatnonzero(same.sizes < min(2, len(rows))):
        left = "one person" if same.sizes[row] else "nobody"
        raise _incomparable(f"The earlier report's row {rows[row]!r} now has {left}")
    return [name for name in parts.names if str(name) not in kept], same


def _incomparable(cause: str) -> InputError:
    return InputError(
        f"{cause}, so the two can't be compared. Name the groups as before, or leave out previous."
    )
