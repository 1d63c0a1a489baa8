"""The graph that randomized response leaves with the collector."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import Protocol

import numpy as np

from hushgraph.arrays import Bools, Bytes, Floats, Ints, Words
from hushgraph.kernels import bitmatrix
from hushgraph.kernels.bitmatrix import Band
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.system.workers import THREADS, Workers

_BANDS_A_TASK = 8
_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class NoisyGraph:
    """Everyone's pair bits, in the bands of `bitmatrix.band_ranges`, and exact counts of them."""

    bands: Sequence[Band]
    workers: Workers = THREADS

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
        return sum(self.workers.run(_count_between, tasks, "Counting triangles"))

    def full_rows(self, nodes: Ints) -> Words:
        """Pack all the bits of each of the sorted nodes, whoever reported them."""
        rows = bitmatrix.aligned_words(len(nodes), bitmatrix.row_words(self.size))
        for band in self.bands:
            bitmatrix.add_band_to_rows(*band, nodes, rows)
        return rows


def _count_between(task: tuple[Band, Sequence[Band]]) -> int:
    upper, lowers = task
    return sum(bitmatrix.band_triangles(upper.words, *lower) for lower in lowers)


class NoisyCounts(Protocol):
    """What the estimator asks of a noisy graph. `NoisyGraph` documents each."""

    @property
    def size(self) -> int: ...

    @property
    def degrees(self) -> Ints: ...

    def count_triangles(self) -> int: ...

    def full_rows(self, nodes: Ints) -> Words: ...


def edges_and_wedges(noisy: NoisyCounts) -> tuple[int, int]:
    """Count the set bits, and the pairs of them that share a node."""
    degrees = noisy.degrees.tolist()
    return sum(degrees) // 2, sum(comb(degree, 2) for degree in degrees)


def debiased_degrees(noisy: NoisyCounts, response: RandomizedResponse) -> Floats:
    """The sum of each node's debiased bits."""
    flipped = float(response.flip_probability) * (noisy.size - 1)
    return (noisy.degrees - flipped) / float(response.gain)


def among(noisy: NoisyGraph, present: Bools) -> NoisyGraph:
    """The noisy graph of the present nodes alone, in their order."""
    if present.all():
        return noisy
    kept = (bits[present[:node]] for node, bits in enumerate(unpacked_rows(noisy)) if present[node])
    return NoisyGraph.from_rows([np.packbits(bits, bitorder="little").tobytes() for bits in kept])


def unpacked_rows(noisy: NoisyGraph) -> Iterator[Bytes]:
    """Each node's bits for the earlier nodes, unpacked."""
    for start, words in noisy.bands:
        for node, row in enumerate(words.view(np.uint8), start):
            yield np.unpackbits(row, count=node, bitorder="little")


def debiased_rows(noisy: NoisyGraph, response: RandomizedResponse, nodes: Ints) -> Floats:
    """The debiased bits of each of the sorted nodes with every node, and 0 with itself."""
    packed = noisy.full_rows(nodes).view(np.uint8)
    bits = np.unpackbits(packed, axis=1, count=noisy.size, bitorder="little")
    rows = (bits - float(response.flip_probability)) / float(response.gain)
    rows[np.arange(len(nodes)), nodes] = 0
    return rows


def in_blocks(
    noisy: NoisyGraph, response: RandomizedResponse, nodes: Ints
) -> Iterator[tuple[Ints, Floats]]:
    """The sorted nodes, a few at a time, with their `debiased_rows`."""
    for first in range(0, len(nodes), _ROWS_AT_ONCE):
        some = nodes[first : first + _ROWS_AT_ONCE]
        yield some, debiased_rows(noisy, response, some)


def opposite_cycles(first: Floats, second: Floats) -> Floats:
    """For each row of the first and each of the second, the 4-cycles that have them opposite."""
    return ((first @ second.T) ** 2 - first**2 @ (second**2).T) / 2
