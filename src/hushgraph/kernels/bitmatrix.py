"""A dense graph as the packed rows of its lower triangle, and the counts taken from it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Ints, Words
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import TILE_VECTORS, masked_overlap, prefetch
from hushgraph.kernels.vectors import VECTOR_WORDS, load, popcounts, spread, store, word_sum

BAND_ROWS = 64 * VECTOR_WORDS
_PANEL_WORDS = TILE_VECTORS * VECTOR_WORDS
_NIBBLES = 0x1111111111111111


class Band(NamedTuple):
    """Consecutive rows, of `row_words(stop)` words each.

    Row r holds column c < r at bit c % 64 of word c // 64. All its other bits are 0.
    """

    start: int
    words: Words

    @property
    def stop(self) -> int:
        """One past the last row."""
        return self.start + len(self.words)

    def row_bytes(self, row: int) -> bytes:
        """One row without its padding: ⌈row/8⌉ bytes, the lowest bit first."""
        return self.words[row - self.start].view(np.uint8)[: (row + 7) // 8].tobytes()

    @classmethod
    def from_row_bytes(cls, start: int, rows: Sequence[bytes]) -> Band:
        """Join rows as `row_bytes` gives them. Missing bits are 0, and extra ones are dropped."""
        width = 8 * row_words(start + len(rows))
        padded = bytearray().join(row[:width].ljust(width, b"\0") for row in rows)
        words = np.frombuffer(padded, dtype=np.uint64).reshape(len(rows), width // 8)
        clear_upper(start, words)
        return cls(start, words)


def row_words(stop: int) -> int:
    """The width, in whole vectors, of a band that ends before row ``stop``."""
    return -(-stop // BAND_ROWS) * VECTOR_WORDS


def band_ranges(size: int) -> list[tuple[int, int]]:
    """Split the rows of a matrix into the bands that the counts below take."""
    return [(start, min(start + BAND_ROWS, size)) for start in range(0, size, BAND_ROWS)]


def matrix_bytes(size: int) -> int:
    """The memory that all bands of a matrix take."""
    return size * (size + 2 * BAND_ROWS) // 16


def aligned_words(*shape: int) -> Words:
    """Zeros that start on a cache line, so that no vector of them spans two."""
    spare = np.zeros(math.prod(shape) + VECTOR_WORDS, dtype=np.uint64)
    skip = -spare.ctypes.data % 64 // 8
    return spare[skip : skip - VECTOR_WORDS].reshape(shape)


@kernel
def clear_upper(start: int, words: Words) -> None:
    """Zero the bits of a band on and above the diagonal."""
    for index in range(words.shape[0]):
        kept = (1 << ((start + index) & 63)) - 1
        for word in range((start + index) >> 6, words.shape[1]):
            words[index, word] &= kept
            kept = 0


@kernel
def toggle(words: Words, starts: Ints, columns: Ints) -> None:
    """Flip the listed columns of each row of a band."""
    for index in range(words.shape[0]):
        for at in range(starts[index], starts[index + 1]):
            words[index, columns[at] >> 6] ^= 1 << (columns[at] & 63)


def band_degrees(start: int, words: Words) -> Ints:
    """Count the ties that a band gives to each node below its stop."""
    height, width = words.shape
    counts, own = np.zeros((16, 4 * width), dtype=np.uint16), np.zeros(height, dtype=np.int64)
    _count_bits(words, counts, own)
    degrees = counts.T.ravel()[: start + height].astype(np.int64)
    degrees[start:] += own
    return degrees


@kernel
def _count_bits(words: Words, counts: NDArray[np.uint16], own: Ints) -> None:
    """Add the bits of column c to ``counts[c % 16, c // 16]``, and those of each row to ``own``."""
    height, width = words.shape
    for first in range(0, height, 15):
        for word in range(0, width, VECTOR_WORDS):
            # Four bits count each column, and hold up to 15 rows.
            a = b = c = d = spread(0)
            index = first
            while index < first + 15 and index < height:
                bits = load(words, index * width + word)
                own[index] += word_sum(popcounts(bits))
                a, b = a + (bits & _NIBBLES), b + (bits >> 1 & _NIBBLES)
                c, d = c + (bits >> 2 & _NIBBLES), d + (bits >> 3 & _NIBBLES)
                index += 1
            for bit in range(16):
                at = 4 * (bit * width + word)
                store(counts, at, load(counts, at) + (a & 0x000F000F000F000F))
                a, b, c, d = b, c, d, a >> 4


def band_triangles(upper: Words, lower_start: int, lower: Words) -> int:
    """Count the triangles i > j > k with i in the upper band and j in the lower, or the same, one.

    The lower band starts at a multiple of BAND_ROWS. Columns are taken a panel at a time, and the
    lower band 64 rows at a time: such a tile fills the first cache, and one word of row i says
    which of its rows are i's neighbours.
    """
    masks = upper[:, lower_start >> 6 : (lower_start + len(lower) + 63) >> 6].T.copy()
    space = aligned_words(64 + len(upper), _PANEL_WORDS)
    return int(_panel_triangles(upper, lower, masks, space[64:], space[:64]))


@kernel
def _panel_triangles(upper: Words, lower: Words, masks: Words, panel: Words, tile: Words) -> int:
    (height, width), total = lower.shape, 0
    for first in range(0, width, _PANEL_WORDS):
        words = width - first if width - first < _PANEL_WORDS else _PANEL_WORDS
        for index in range(upper.shape[0]):
            for word in range(0, words, VECTOR_WORDS):
                at = index * upper.shape[1] + first + word
                store(panel, index * _PANEL_WORDS + word, load(upper, at))
        for row in range(height):
            for word in range(0, words, VECTOR_WORDS):
                at = row * width + first + word
                store(tile, (row & 63) * _PANEL_WORDS + word, load(lower, at))
            if row & 63 == 63 or row == height - 1:
                for index in range(upper.shape[0]):
                    mask = masks[row >> 6, index]
                    if mask:
                        total += masked_overlap(panel, index * _PANEL_WORDS, tile, mask, words >> 3)
    return total


def add_band_to_rows(start: int, words: Words, nodes: Ints, rows: Words) -> None:
    """Set, in the full row of each of the sorted nodes, the bits that one band holds."""
    first, stop = np.searchsorted(nodes, [start, start + len(words)])
    rows[first:stop, : words.shape[1]] |= words[nodes[first:stop] - start]
    _add_columns(start, words, nodes[:stop], rows, aligned_words(64, VECTOR_WORDS))


@kernel
def _add_columns(start: int, words: Words, nodes: Ints, rows: Words, block: Words) -> None:
    transposed = -1
    for slot in range(nodes.size):
        if nodes[slot] >> 6 != transposed:
            transposed = nodes[slot] >> 6
            for index in range(BAND_ROWS):
                word = words[index, transposed] if index < words.shape[0] else np.uint64(0)
                block[index & 63, index >> 6] = word
            # Each column of the block is a square of bits. Swap its ever smaller corners.
            half, mask = 32, 0xFFFFFFFF
            while half:
                top = 0
                while top < 64:
                    upper, lower = load(block, 8 * top), load(block, 8 * (top + half))
                    swapped = ((upper >> half) ^ lower) & mask
                    store(block, 8 * top, upper ^ swapped << half)
                    store(block, 8 * (top + half), lower ^ swapped)
                    top = (top + half + 1) & ~half
                half >>= 1
                mask ^= mask << half
        at = slot * rows.shape[1] + (start >> 6)
        prefetch(rows, at + 32 * rows.shape[1])
        store(rows, at, load(rows, at) | load(block, 8 * (nodes[slot] & 63)))


def pair_overlaps(rows: Words, others: Words) -> Ints:
    """The matrix of popcount(row AND other). Both have the same width, in whole vectors."""
    overlaps = np.empty((len(others), len(rows)), dtype=np.int64)
    _fill_overlaps(rows, others, overlaps)
    return overlaps.T


@kernel
def _fill_overlaps(rows: Words, others: Words, overlaps: Ints) -> None:
    count, width = rows.shape
    for other in range(others.shape[0]):
        for row in range(count):
            common = spread(0)
            for word in range(0, width, VECTOR_WORDS):
                common += popcounts(
                    load(rows, row * width + word) & load(others, other * width + word)
                )
            overlaps[other, row] = word_sum(common)
