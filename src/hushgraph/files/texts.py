"""Millions of texts at once, in Arrow.

Arrays cross to and from NumPy by their buffers, because Arrow's own conversions import pandas.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hushgraph.arrays import Ints
from hushgraph.files.opening import check_size

_PARTS = 32


def sort_texts(texts: Sequence[str]) -> Ints:
    """The order of texts by code point, which is the order of their UTF-8 bytes."""
    return to_numpy(pc.sort_indices(strings(texts))).astype(np.int64)


def find_texts(texts: Sequence[str], among: Sequence[str]) -> Ints:
    """Each text's index among distinct others, or −1."""
    joined = pa.chunked_array([strings(among), strings(texts)])
    codes = to_numpy(pc.dictionary_encode(joined).chunks[-1].indices)
    return np.where(codes < len(among), codes, np.int32(-1))


def distinct(cells: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """The distinct values, and each cell's index among them."""
    return _distinct_in_parts(cells) if _has_many(cells) else _distinct(cells)


def _distinct(cells: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    codes = np.concatenate([to_numpy(chunk.indices) for chunk in encoded.chunks])
    return encoded.chunks[-1].dictionary, codes


def _has_many(cells: pa.ChunkedArray) -> bool:
    """Are these some 300,000 distinct texts or more, to judge by the repeats in a sample?"""
    if len(cells) < 1_000_000 or cells.type != pa.string() or cells.null_count:
        return False
    sample = every(cells, len(cells) // 10_000)
    return len(sample.unique()) > 0.983 * len(sample) and bool(
        pc.min(pc.binary_length(cells)).as_py()
    )


def _distinct_in_parts(cells: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """Deal texts into parts by a few of their bytes, so that each part's table fits the cache."""
    pieces: list[list[pa.Array]] = [[] for _ in range(_PARTS)]
    places: list[list[Ints]] = [[] for _ in range(_PARTS)]
    done = 0
    for chunk in filter(len, cells.chunks):
        offsets = np.frombuffer(chunk.buffers()[1], np.int32, len(chunk) + 1, 4 * chunk.offset)
        data, first, last = (
            np.frombuffer(chunk.buffers()[2], np.uint8),
            offsets[:-1],
            offsets[1:] - 1,
        )
        parts = data.take(last) + 5 * data.take(first) + 11 * data.take((first + last) >> 1)
        parts &= _PARTS - 1
        order = np.argsort(parts, kind="stable")
        dealt, place = chunk.take(from_numpy(order)), order.astype(np.int32) + done
        bounds = [0, *np.cumsum(np.bincount(parts, minlength=_PARTS)).tolist()]
        for part, (start, stop) in enumerate(pairwise(bounds)):
            if start < stop:
                pieces[part].append(dealt[start:stop])
                places[part].append(place[start:stop])
        done += len(chunk)
    codes, values, count = np.empty(done, np.int32), [], 0
    for piece, spots in zip(filter(None, pieces), filter(None, places), strict=True):
        found, own = _distinct(pa.chunked_array(piece))
        codes[np.concatenate(spots)] = own + count
        values.append(found)
        count += len(found)
    return pa.concat_arrays(values), codes


def every(cells: pa.ChunkedArray, step: int) -> pa.ChunkedArray:
    """Every step-th cell. Taking from the whole would first copy it into one piece."""
    taken, skip = [], 0
    for chunk in cells.chunks:
        taken.append(chunk.take(from_numpy(np.arange(skip, len(chunk), step))))
        skip = (skip - len(chunk)) % step
    return pa.chunked_array(taken, cells.type)


def holds(cells: pa.ChunkedArray, characters: str) -> bool:
    """May a text hold one of these ASCII characters? The buffers can hold more than the texts."""
    buffers = (bytes(chunk.buffers()[2] or b"") for chunk in cells.chunks)
    return any(code in buffer for buffer in buffers for code in characters.encode())


def to_numpy(numbers: pa.Array) -> Any:
    return np.from_dlpack(numbers)


def from_numpy(indices: Ints) -> pa.Array:
    buffer = pa.py_buffer(indices.astype(np.int64))
    return pa.Array.from_buffers(pa.int64(), len(indices), [None, buffer])


def chunked(cells: Sequence[str]) -> pa.ChunkedArray:
    return pa.chunked_array([strings(cells)])


def strings(cells: Sequence[str]) -> pa.Array:
    data = "".join(cells).encode()
    check_size(len(data) + 1, "The text of the labels")
    sized = cells if data.isascii() else map(str.encode, cells)
    offsets = np.zeros(len(cells) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, sized), np.int32, len(cells)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(cells), buffers)
