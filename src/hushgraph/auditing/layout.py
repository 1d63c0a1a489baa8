"""Outputs as a table. A row depends on its own output alone, so the rows stay independent."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Floats
from hushgraph.auditing.outputs import Parts
from hushgraph.auditing.sample import top

MOST_CELLS = 30_000_000
_MOST_MEMBERS = 1000
_SUMMARIES = ("sum", "sum of squares", "largest", "smallest", "number of zeros", "last")
_NOTHING = np.empty(0)


class Layout:
    """The columns for outputs like those seen. A missing value is NaN."""

    def __init__(self, seen: Sequence[Parts]) -> None:
        arrays = defaultdict(list)
        for parts in seen:
            for name, values in parts.items():
                arrays[name].append(values)
        # A part that hardly ever comes, as under a key made from noise, only adds to their number.
        self._parts = [
            _Part(name, found, 2 * MOST_CELLS // len(seen))
            for name, found in arrays.items()
            if 1000 * len(found) > len(seen)
        ]
        self.names = ["number of parts", *(name for part in self._parts for name in part.names)]
        self.is_summary = np.hstack([True, *(part.is_summary for part in self._parts)])

    def table(self, outputs: Sequence[Parts]) -> Floats:
        """One row for each output."""
        table = np.empty((len(outputs), len(self.names)))
        table[:, 0] = list(map(len, outputs))
        start = 1
        for part in self._parts:
            stop = start + len(part.names)
            part.fill(table[:, start:stop], [parts.get(part.name, _NOTHING) for parts in outputs])
            start = stop
        return table


class _Part:
    """One array's columns: its length, summaries and values.

    An array of varying length may be a set, so it also gets a count of each usual member.
    """

    def __init__(self, name: str, seen: list[NDArray[Any]], widest: int) -> None:
        lengths = set(map(len, seen))
        self.name, self._width = name, min(max(lengths), widest)
        self._members = _NOTHING
        if len(lengths) > 1:
            values, counts = np.unique(np.concatenate(seen[:400], dtype=float), return_counts=True)
            usual = top(counts.astype(float), _MOST_MEMBERS)
            self._members = np.sort(values[usual[counts[usual] > 2]])
        about = [f"{kind} of {name}" for kind in ("length", *_SUMMARIES * (self._width > 1))]
        places = [name] if self._width == 1 else [f"{name}[{i}]" for i in range(self._width)]
        self.names = about + places + [f"count of {v:.15g} in {name}" for v in self._members]
        self.is_summary = np.arange(len(self.names)) < len(about)

    def fill(self, columns: Floats, arrays: list[NDArray[Any]]) -> None:
        width, first = self._width, int(self.is_summary.sum())
        values, counts = columns[:, first : first + width], columns[:, first + width :]
        columns[:, 0] = lengths = np.fromiter(map(len, arrays), int)
        if width < 64 and (lengths == width).all():
            values[:] = np.concatenate(arrays).reshape(values.shape)
        else:
            for row, array in zip(values, arrays, strict=True):
                row[: len(array)], row[len(array) :] = array[:width], np.nan
        if width > 1:
            last = values[np.arange(len(values)), np.minimum(lengths, width) - 1]
            columns[:, 1:first] = np.column_stack([*_summarize(values), last])
        if len(self._members):
            places = np.searchsorted(self._members[:-1], values)
            cells = places + len(self._members) * np.arange(len(values))[:, None]
            found = cells[self._members[places] == values]
            counts[:] = np.bincount(found, minlength=counts.size).reshape(counts.shape)


def _summarize(values: Floats) -> list[NDArray[Any]]:
    finite = np.isfinite(values)
    known = values if finite.all() else np.where(finite, values, 0)
    return [
        known.sum(axis=1),
        np.einsum("ij,ij->i", known, known),
        np.fmax.reduce(values, axis=1),
        np.fmin.reduce(values, axis=1),
        np.count_nonzero(values == 0, axis=1),
    ]
