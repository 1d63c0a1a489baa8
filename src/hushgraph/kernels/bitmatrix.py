"""A dense graph as the packed rows of its lower triangle, and the counts taken from it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hushgraph.arrays import Ints, Words
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import TILE_VECTORS, VECTOR_WORDS, masked_overlap, popcount

BAND_ROWS = 64 * VECTOR_WORDS
_PANEL_WORDS = TILE_VECTORS * VECTOR_WORDS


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


@kernel
def clear_upper(start: int, words: Words) -> None:
    """Zero the bits of a band on and above the diagonal."""
    for index in range(len(words)):
        row = start + index
        words[index, row >> 6] &= (np.uint64(1) << np.uint64(row & 63)) - np.uint64(1)
        words[index, (row >> 6) + 1 :] = 0


@kernel
def toggle(words: Words, starts: Ints, columns: Ints) -> None:
    """Flip the listed columns of each row of a band."""
    for index in range(len(words)):
        for at in range(starts[index], starts[index + 1]):
            words[index, columns[at] >> 6] ^= np.uint64(1) << np.uint64(columns[at] & 63)


@kernel
def band_degrees(start: int, words: Words) -> Ints:
    """Count the ties that a band gives to each node below its stop."""
    height, width = words.shape
    degrees = np.zeros(64 * width, dtype=np.int64)
    for first in range(0, height, 255):
        # Each byte of `lanes` counts one column, and holds up to 255 rows.
        lanes = np.zeros((8, width), dtype=np.uint64)
        for index in range(first, min(first + 255, height)):
            row = words[index]
            ties = 0
            for word in range(width):
                ties += popcount(row[word])
            degrees[start + index] += ties
            for shift in range(8):
                lane = lanes[shift]
                for word in range(width):
                    lane[word] += (row[word] >> np.uint64(shift)) & np.uint64(0x0101010101010101)
        counts = lanes.view(np.uint8)
        for byte in range(8 * width):
            for shift in range(8):
                degrees[8 * byte + shift] += counts[shift, byte]
    return degrees[: start + height]


@kernel
def _aligned_words(count: int) -> Words:
    spare = np.empty(count + VECTOR_WORDS, dtype=np.uint64)
    skip = (-np.int64(spare.ctypes.data) & 63) >> 3
    return spare[skip : skip + count]


@kernel
def _copy_panel(words: Words, first: int, width: int, panel: Words) -> None:
    for index in range(len(words)):
        source, target = words[index, first:], panel[index * _PANEL_WORDS :]
        for word in range(width):
            target[word] = source[word]


@kernel
def band_triangles(upper: Words, lower_start: int, lower: Words) -> int:
    """Count the triangles i > j > k with i in the upper band and j in the lower, or the same, one.

    The lower band starts at a multiple of BAND_ROWS. Columns are taken a panel at a time, and the
    lower band 64 rows at a time: such a tile fills the first cache, and one word of row i says
    which of its rows are i's neighbours.
    """
    panel = _aligned_words(len(upper) * _PANEL_WORDS)
    tile = _aligned_words(64 * _PANEL_WORDS)
    masks = upper[:, lower_start >> 6 : (lower_start + len(lower) + 63) >> 6].T.copy()
    total = 0
    for first in range(0, lower.shape[1], _PANEL_WORDS):
        width = min(_PANEL_WORDS, lower.shape[1] - first)
        _copy_panel(upper, first, width, panel)
        for group in range(len(masks)):
            _copy_panel(lower[64 * group : 64 * group + 64], first, width, tile)
            for index in range(len(upper)):
                mask = masks[group, index]
                if mask:
                    at = index * _PANEL_WORDS
                    total += masked_overlap(panel, at, tile, mask, width // VECTOR_WORDS)
    return total


@kernel
def add_band_to_rows(start: int, words: Words, nodes: Ints, rows: Words) -> None:
    """Set, in the full row of each of the sorted nodes, the bits that one band holds."""
    block = np.empty((64, VECTOR_WORDS), dtype=np.uint64)
    transposed = -1
    for slot, node in enumerate(nodes):
        if node >= start + len(words):
            break
        if node >> 6 != transposed:
            transposed = node >> 6
            block[:] = 0
            for index in range(len(words)):
                block[index & 63, index >> 6] = words[index, transposed]
            _transpose(block)
        for word in range(VECTOR_WORDS):
            rows[slot, (start >> 6) + word] |= block[node & 63, word]
        if node >= start:
            for word in range(words.shape[1]):
                rows[slot, word] |= words[node - start, word]


@kernel
def _transpose(block: Words) -> None:
    """Transpose each column of 64 words as a square of bits, by swapping ever smaller corners."""
    mask = np.uint64(0xFFFFFFFF)
    for half in (32, 16, 8, 4, 2, 1):
        shift = np.uint64(half)
        for top in range(64):
            if not top & half:
                upper, lower = block[top], block[top + half]
                for word in range(VECTOR_WORDS):
                    swapped = ((upper[word] >> shift) ^ lower[word]) & mask
                    upper[word] ^= swapped << shift
                    lower[word] ^= swapped
        mask ^= mask << np.uint64(half >> 1)


@kernel
def pair_overlaps(rows: Words) -> Ints:
    """The matrix of popcount(row i AND row j)."""
    count, width = rows.shape
    overlaps = np.empty((count, count), dtype=np.int64)
    for i in range(count):
        for j in range(i + 1):
            common = 0
            for word in range(width):
                common += popcount(rows[i, word] & rows[j, word])
            overlaps[i, j] = overlaps[j, i] = common
    return overlaps
