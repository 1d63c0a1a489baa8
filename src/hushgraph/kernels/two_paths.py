"""Sums of the noisy 2-paths between the members of lists."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Floats, Ints, Words
from hushgraph.kernels.bitmatrix import aligned_words
from hushgraph.kernels.compiling import kernel
from hushgraph.kernels.intrinsics import popcount, prefetch
from hushgraph.kernels.sparse import Adjacency
from hushgraph.kernels.vectors import VECTOR_WORDS, load, spread, store

_Pieces: TypeAlias = NDArray[np.uint16]

COLUMNS = 128  # a vector holds four bits for each
_LANES = 64  # the entries of so many columns stay in the cache
_PIECES = np.uint64(0x0001000100010001)
_LOW_NIBBLES = 0x0F0F0F0F0F0F0F0F
# Adding this rounds to a multiple of 2⁻²⁰, and 2¹⁶ of those, each up to 2¹⁶, add up exactly.
_COARSE = 1.5 * 2**32


class PathSums:
    """Sums of W_jk over the members j of lists, for a tile of columns k; see `_fill_entries`.

    List r holds nodes before r. ``rows`` has every node's full row. Two tiles have the same counts
    where they cross, so each keeps them for the next ``reach`` tiles. That only saves time: tiles
    may be taken in any order, and by several threads.
    """

    def __init__(self, lists: Adjacency, rows: Words, flip: float, reach: int) -> None:
        self._lists, self._flip, self._reach = lists, flip, reach
        # Word w of row r is at [w >> 1, r, w & 1], so all rows' bits for 128 middles lie together.
        self._words = rows.reshape(len(rows), -1, 2).swapaxes(0, 1).copy()
        # At [w, r] are the set bits of row r before word w, plus those of the whole row.
        self._counts = np.zeros((rows.shape[1] + 1, len(rows)), dtype=np.int32)
        self._counts[1:] = np.bitwise_count(rows).T
        np.cumsum(self._counts, axis=0, out=self._counts)
        self._counts += self._counts[-1].copy()
        self._kept: dict[tuple[int, int], _Pieces] = {}

    def __call__(self, tiles: range) -> tuple[Floats, Floats, float]:
        """Give, for each list, the total of the sums for its own members, and the largest size of
        one for a column before it. Then give the largest |W_jk| that was met.
        """
        words, counts, size = self._words, self._counts, self._words.shape[1]
        (totals, largest), steps = np.zeros((2, size)), np.zeros(_LANES)
        entries = aligned_words(size, _LANES).view(np.float64)
        shared = aligned_words(2, -(-size // COLUMNS) * COLUMNS, COLUMNS // 4).view(np.uint16)
        for index in tiles:
            left = index * COLUMNS
            tile = words.take(range(left, left + COLUMNS), axis=1, mode="clip")
            self._count(index, tile, shared)
            for first in range(left, min(left + COLUMNS, size), _LANES):
                lanes = tile[:, first - left :][:, :_LANES].swapaxes(1, 2).copy()
                _fill_entries(words, counts, first, lanes, shared, self._flip, entries, steps)
                _sum_lists(*self._lists, first, entries, totals, largest)
        return totals, largest, steps.max()

    def _count(self, index: int, tile: Words, shared: _Pieces) -> None:
        blocks = shared.reshape(2, -1, COLUMNS, COLUMNS).swapaxes(0, 1)
        missing = np.ones(len(blocks), dtype=bool)
        for other, block in enumerate(blocks):
            kept = self._kept.pop((other, index), None)
            block[:], missing[other] = (0, True) if kept is None else (kept.swapaxes(1, 2), False)
        nodes = np.flatnonzero(missing.repeat(COLUMNS)[: self._words.shape[1]]).astype(np.uint32)
        pieces, tables = tile.view(np.uint16).swapaxes(1, 2).copy(), aligned_words(16, 256, 8)
        _count_shared(self._words, nodes, index * COLUMNS, pieces, tables, shared)
        for other in range(index + 1, min(index + 1 + self._reach, len(blocks))):
            self._kept[index, other] = blocks[other].copy()


@kernel
def _count_shared(
    words: Words,
    nodes: NDArray[np.uint32],
    left: int,
    tile: _Pieces,
    tables: Words,
    shared: _Pieces,
) -> None:
    """Count the set bits that each node's row shares with each row of the tile from ``left`` on.

    This is the method of the Four Russians. A table gives, for each value of a row's byte, what it
    shares with all of the tile at once: column 32p + s has the pth four bits of 16-bit piece s.
    Middles come 128 at a time, so that their 16 tables stay in the cache. A chunk of them that is
    wholly before a pair's later node goes to ``shared[0]``, and any other to ``shared[1]``.
    """
    values = words.view(np.uint8)
    for chunk in range(shared.shape[1] >> 7):
        for middle in range(128):
            step, table = 1 << (middle & 7), 256 * (middle >> 3)
            bits, piece = spread(0), COLUMNS * (8 * chunk + (middle >> 4))
            for part in range(4):
                bits |= (load(tile, piece + 32 * part) >> (middle & 15) & _PIECES) << 4 * part
            for value in range(table, table + step):
                store(tables, 8 * (value + step), load(tables, 8 * value) + bits)
        for node in nodes:
            both = odd = spread(0)
            one, two = words[chunk, node, 0], words[chunk, node, 1]
            # Two counts fit in four bits together, unless both bytes are full.
            if ((~one - _PIECES) & one | (~two - _PIECES) & two) >> np.uint64(15) & _PIECES:
                for byte in range(16):
                    found = load(tables, 8 * (256 * byte + values[chunk, node, byte]))
                    both, odd = both + found, odd + (found >> 4 & _LOW_NIBBLES)
            else:
                for byte in range(0, 16, 2):
                    found = load(tables, 8 * (256 * byte + values[chunk, node, byte]))
                    found += load(tables, 8 * (256 * byte + 256 + values[chunk, node, byte + 1]))
                    both, odd = both + found, odd + (found >> 4 & _LOW_NIBBLES)
            even, is_late = both - (odd << 4), chunk >= max(node, left) >> 7
            for part in range(4):
                at = COLUMNS * (node + is_late * shared.shape[1]) + 32 * part
                sums = (odd if part & 1 else even) >> 8 * (part >> 1) & 0x00FF00FF00FF00FF
                store(shared, at, load(shared, at) + sums)


@kernel
def _fill_entries(
    words: Words,
    counts: Ints,
    left: int,
    tile: Words,
    shared: _Pieces,
    flip: float,
    entries: Floats,
    steps: Floats,
) -> None:
    """Write W_jk = (P − (1 − 2q)²)/2 for the tile's columns, and raise ``steps`` to their sizes.

    P is Σ (bit − q)(bit − q) over the middles of the pair: twice if before its later node, or once.
    """
    size, width = len(entries), min(_LANES, len(entries) - left)
    both, either = np.empty(_LANES, np.int32), np.empty(_LANES, np.int32)
    for node in range(size):
        word = max(node, left) >> 6
        own, count = words[word >> 1, node, word & 1], counts[word, node]
        others, other_counts = tile[word >> 1, word & 1], counts[word, left:]
        for lane in range(width):
            later, other = max(node, left + lane), others[lane]
            own_bit = np.uint64(1) << np.uint64(later & 63)
            before = own_bit - np.uint64(1)
            both[lane] = popcount(own & other & before)
            # The pair's own bit joins it to no middle.
            tied = (own if node < later else other) & own_bit != 0
            either[lane] = popcount(own & before) + popcount(other & before) - 3 * tied
        if word & 1:
            own, others = words[word >> 1, node, 0], tile[word >> 1, 0]
            for lane in range(width):
                both[lane] += popcount(own & others[lane])
        early, late = shared[0, node, left & _LANES :], shared[1, node, left & _LANES :]
        for lane in range(width):
            paths = np.float64(np.int32(both[lane] + 2 * early[lane] + late[lane]))
            paths -= flip * np.int32(either[lane] + count + other_counts[lane])
            paths += flip * flip * np.int32(size - 3 + max(node, left + lane))
            entry = (paths - (1 - 2 * flip) ** 2) / 2
            entry = entry + _COARSE - _COARSE if node != left + lane else np.float64(0)
            entries[node, lane] = entry
            steps[lane] = max(steps[lane], abs(entry))


@kernel
def _sum_lists(
    starts: Ints, members: Ints, left: int, entries: Floats, totals: Floats, largest: Floats
) -> None:
    sums = np.empty(_LANES)
    # Without their signs, floats are in the order of their bits, which LLVM compares in vectors.
    digits, sizes = sums.view(np.int64), largest.view(np.int64)
    for node in range(left + 1, len(entries)):
        sums[:] = 0
        for at in range(starts[node], starts[node + 1]):
            ahead, row = _LANES * members[min(at + 3, len(members) - 1)], entries[members[at]]
            for lane in range(0, _LANES, VECTOR_WORDS):
                prefetch(entries, ahead + lane)
            for lane in range(_LANES):
                sums[lane] += row[lane]
        for member in members[starts[node] : starts[node + 1]]:
            if left <= member < left + _LANES:
                totals[node] += sums[member - left]
        most = sizes[node]
        for at in range(min(_LANES, node - left)):
            most = max(most, digits[at] & 0x7FFFFFFFFFFFFFFF)
        sizes[node] = most
