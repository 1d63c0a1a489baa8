"""What the collector gives the nodes for round 2. A node may assume nothing of its content."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from hushgraph.arrays import Bools, Bytes, Ints, Words
from hushgraph.errors import InputError
from hushgraph.kernels import sampling
from hushgraph.kernels.bitmatrix import row_words
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph
from hushgraph.privacy.randomness import Randomness


class NoisyPairs(Protocol):
    """Read access to the noisy bits, as a symmetric matrix with an empty diagonal."""

    def bits(self, keys: Ints, runs: Ints) -> Bools:
        """The bits of pairs, given as `kernels.inner_pairs.list_pairs` lists them."""


class NoisyRows(NoisyPairs, Protocol):
    """The same, and whole rows, which tight bounds need."""

    def rows(self, nodes: Ints) -> tuple[Words, Ints]:
        """Packed full rows that include those of the nodes, and each position's place in them."""


@dataclass(frozen=True)
class Broadcast:
    """The input to round 2, for a block of nodes."""

    weights: Bytes
    """One for each position before the block's end. A weight of 0 marks a node as absent."""
    offsets: Ints
    """Each node's offset into the sample of pairs; see `kernels.sampling`."""
    pairs: NoisyPairs

    def require_fit(self, start: int, strides: Ints) -> None:
        """Refuse a broadcast that is not for these nodes, without a look at any tie."""
        fits = (
            self.weights.dtype == np.uint8
            and len(self.weights) >= start + len(strides) - 1
            and len(self.offsets) == len(strides)
        )
        if fits and isinstance(sample := self.pairs, PairSample):
            wanted = (start, strides.tolist(), self.offsets.tolist())
            fits = wanted == (sample.position, [sample.stride], [sample.offset])
        if not fits:
            raise InputError("The input to round 2 was not made for this node of this study.")


@dataclass(frozen=True)
class PairSample:
    """The noisy bits that the node at one position downloads."""

    position: int
    stride: int
    offset: int
    content: Bytes

    def __post_init__(self) -> None:
        if not 0 <= self.offset < self.stride or len(self.content) != self._starts[-1]:
            raise InputError("The sample of noisy pairs has the wrong size or offset.")

    @classmethod
    def of(cls, noisy: NoisyGraph, position: int, stride: int, offset: int) -> PairSample:
        """Take a node's sample from the whole noisy graph."""
        starts = sampling.sample_starts(position, stride, offset)
        content = np.empty(starts[-1], dtype=np.uint8)
        for start, words in noisy.bands:
            sampling.copy_to_sample(start, words.view(np.uint8), stride, offset, starts, content)
        return cls(position, stride, offset, content)

    def bits(self, keys: Ints, runs: Ints) -> Bools:
        """The bits of sampled pairs."""
        return sampling.sample_bits(self.content, self._starts, self.stride, keys)

    def rows(self, nodes: Ints) -> tuple[Words, Ints]:
        """The full rows of distinct nodes, with 0 for the pairs that are not sampled."""
        rows = np.zeros((len(nodes), row_words(self.position)), dtype=np.uint64)
        sampling.sample_rows(self.content, self._starts, self.stride, self.offset, nodes, rows)
        slots = np.zeros(self.position, dtype=np.int64)
        slots[nodes] = np.arange(len(nodes))
        return rows, slots

    @cached_property
    def _starts(self) -> Ints:
        return sampling.sample_starts(self.position, self.stride, self.offset)


def draw_offsets(strides: Ints, source: Randomness) -> Ints:
    """Draw each node's public offset into its sample of pairs."""
    return (source.words(len(strides)) % strides.astype(np.uint64)).astype(np.int64)


@dataclass(frozen=True)
class StoredBits:
    """The whole noisy graph, as every node's full row."""

    full_rows: Words

    def bits(self, keys: Ints, runs: Ints) -> Bools:
        """The bits of pairs."""
        earlier = keys & 0xFFFFFFFF
        return self.full_rows.view(np.uint8)[keys >> 32, earlier >> 3] >> (earlier & 7) & 1 > 0

    def rows(self, nodes: Ints) -> tuple[Words, Ints]:
        """All the rows."""
        return self.full_rows, np.arange(len(self.full_rows))
