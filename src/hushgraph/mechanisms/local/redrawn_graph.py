"""The noisy graph of one round, with no machine holding all of it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from hushgraph.arrays import Ints, Words
from hushgraph.kernels import bitmatrix
from hushgraph.kernels.bitmatrix import Band
from hushgraph.privacy.randomness import Draws
from hushgraph.system.workers import Workers

Rows = tuple[int, int]
Slab = Sequence[Rows]

MAX_SLAB_BYTES = 512 << 20
_LEAST_SLABS = 4
_BANDS_A_TASK = 512  # a task passes at most this many earlier bands by its slab
_BANDS_A_DRAW = 3  # drawing a band takes as long as counting it against this many


@dataclass(frozen=True)
class RedrawnGraph:
    """Gives the counts of `NoisyGraph`, by drawing each band again wherever it is needed.

    A task stores one slab of consecutive bands, and draws the earlier bands again, one at a time.

    Privacy
    -------
    ``draw`` gives the same noise for a band every time, so there is one noisy graph, and it is the
    one that a single process would have stored. It takes only integer steps on the keystream, so
    workers whose floats round differently still agree.
    """

    size: int
    draw: Draws[Band]
    """One task for each of the `band_ranges`."""
    workers: Workers

    @property
    def degrees(self) -> Ints:
        """The set bits of each node."""
        return self._counts[1]

    def count_triangles(self) -> int:
        """Count the triangles of set bits."""
        return self._counts[0]

    def full_rows(self, nodes: Ints) -> Words:
        """Pack all the bits of each of the sorted nodes."""
        rows = np.zeros((len(nodes), bitmatrix.row_words(self.size)), dtype=np.uint64)
        work = partial(_row_words, self.draw, nodes)
        for slots, places, words in self.workers.run(work, self._slabs, "Measuring the error"):
            rows[slots, places] |= words
        return rows

    @cached_property
    def _counts(self) -> tuple[int, Ints]:
        bands = bitmatrix.band_ranges(self.size)
        tasks = []
        for slab in reversed(self._slabs):
            earlier = bands[: slab[0][0] // bitmatrix.BAND_ROWS]
            for first in range(0, max(len(earlier), 1), _BANDS_A_TASK):
                tasks.append((slab, earlier[first : first + _BANDS_A_TASK], first == 0))
        triangles, degrees = 0, np.zeros(self.size, dtype=np.int64)
        for found, part in self.workers.run(
            partial(_count, self.draw), tasks, "Counting triangles"
        ):
            triangles += found
            degrees[: len(part)] += part
        return triangles, degrees

    @cached_property
    def _slabs(self) -> list[Slab]:
        """Find by bisection the most even slabs, in a number that the threads can share."""
        bands = bitmatrix.band_ranges(self.size)
        most_bytes = min(MAX_SLAB_BYTES, bitmatrix.matrix_bytes(self.size) // 2)
        wanted = self.workers.threads * math.ceil(_LEAST_SLABS / self.workers.threads)
        low, high = 0.0, _work(0, len(bands))
        for _ in range(30):
            middle = (low + high) / 2
            too_many = len(_split(bands, middle, most_bytes)) > wanted
            low, high = (middle, high) if too_many else (low, middle)
        return _split(bands, high, most_bytes)


def _work(first: int, stop: int) -> float:
    """The cost of a slab, in pairs of bands times their width."""
    return (stop**3 - first**3) / 6 + _BANDS_A_DRAW * stop**2 / 2


def _split(bands: Slab, most_work: float, most_bytes: int) -> list[Slab]:
    """Cut slabs from the last band down, each as large as both limits allow, or else one band."""
    slabs: list[Slab] = []
    stop = len(bands)
    while stop:
        first, top = stop - 1, bitmatrix.matrix_bytes(stop * bitmatrix.BAND_ROWS)
        while (
            first
            and _work(first - 1, stop) <= most_work
            and top - bitmatrix.matrix_bytes((first - 1) * bitmatrix.BAND_ROWS) <= most_bytes
        ):
            first -= 1
        slabs.insert(0, bands[first:stop])
        stop = first
    return slabs


def _bands(draw: Draws[Band], slab: Slab) -> Iterator[Band]:
    return (draw(start // bitmatrix.BAND_ROWS) for start, _ in slab)


def _count(draw: Draws[Band], task: tuple[Slab, Slab, bool]) -> tuple[int, Ints]:
    """Count a slab's triangles with some earlier bands and, once, with itself, and its degrees."""
    slab, earlier, with_itself = task
    held = list(_bands(draw, slab))
    triangles, degrees = 0, np.zeros(held[-1].stop * with_itself, dtype=np.int64)
    for lower in _bands(draw, earlier):
        triangles += sum(bitmatrix.band_triangles(upper.words, *lower) for upper in held)
    for index, lower in enumerate(held if with_itself else ()):
        triangles += sum(bitmatrix.band_triangles(upper.words, *lower) for upper in held[index:])
        degrees[: lower.stop] += bitmatrix.band_degrees(*lower)
    return triangles, degrees


def _row_words(draw: Draws[Band], nodes: Ints, slab: Slab) -> tuple[Ints, Ints, Words]:
    """The words of the nodes' full rows that a slab has bits in, with their places."""
    rows = np.zeros((len(nodes), bitmatrix.row_words(slab[-1][1])), dtype=np.uint64)
    for band in _bands(draw, slab):
        bitmatrix.add_band_to_rows(*band, nodes, rows)
    slots, places = np.nonzero(rows)
    return slots, places, rows[slots, places]
