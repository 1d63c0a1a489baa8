"""The graph that randomized response leaves with the collector."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hushgraph.arrays import Ints, Words
from hushgraph.kernels import bitmatrix
from hushgraph.kernels.bitmatrix import Band
from hushgraph.tasks import run_tasks

_BANDS_A_TASK = 8


@dataclass(frozen=True)
class NoisyGraph:
    """Everyone's pair bits, in the bands of `bitmatrix.band_ranges`, and exact counts of them."""

    bands: Sequence[Band]

    @classmethod
    def from_rows(cls, rows: Sequence[bytes]) -> NoisyGraph:
        """Put together one report for each position, as `Band.row_bytes` gives them."""
        ranges = bitmatrix.band_ranges(len(rows))
        return cls([Band.from_row_bytes(start, rows[start:stop]) for start, stop in ranges])

    @property
    def size(self) -> int:
        """The number of nodes."""
        return self.bands[-1].stop if self.bands else 0

    @cached_property
    def degrees(self) -> Ints:
        """The set bits of each node, whoever reported them."""
        degrees = np.zeros(self.size, dtype=np.int64)
        for band in self.bands:
            degrees[: band.stop] += bitmatrix.band_degrees(*band)
        return degrees

    @cached_property
    def later_degrees(self) -> Ints:
        """The set bits that later nodes reported about each node."""
        own = [np.bitwise_count(band.words).sum(axis=1, dtype=np.int64) for band in self.bands]
        return self.degrees - np.concatenate(own)

    def count_triangles(self) -> int:
        """Count the triangles of set bits."""
        tasks = [
            (upper, self.bands[first : min(first + _BANDS_A_TASK, index + 1)])
            for index, upper in enumerate(self.bands)
            for first in range(0, index + 1, _BANDS_A_TASK)
        ]
        return sum(run_tasks(_count_between, tasks, "Counting triangles"))

    def full_rows(self, nodes: Ints) -> Words:
        """Pack all the bits of each of the sorted nodes, whoever reported them."""
        rows = np.zeros((len(nodes), bitmatrix.row_words(self.size)), dtype=np.uint64)
        for band in self.bands:
            bitmatrix.add_band_to_rows(*band, nodes, rows)
        return rows


def _count_between(task: tuple[Band, Sequence[Band]]) -> int:
    upper, lowers = task
    return sum(bitmatrix.band_triangles(upper.words, *lower) for lower in lowers)
