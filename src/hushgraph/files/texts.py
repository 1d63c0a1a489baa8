"""Millions of texts at once, in Arrow.

Arrays cross to and from NumPy by their buffers, because Arrow's own conversions import pandas.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hushgraph.arrays import Ints
from hushgraph.files.opening import check_size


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
    if len(cells) > 1_000_000 and cells.type == pa.string() and not cells.null_count:
        # So few repeats in a sample mean some 300,000 distinct texts or more.
        sample = every(cells, len(cells) // 10_000)
        if len(sample.unique()) > 0.983 * len(sample):
            return _distinct_in_parts(cells)
    return _distinct(cells)


def _distinct(cells: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    codes = np.concatenate([to_numpy(chunk.indices) for chunk in encoded.chunks])
    return encoded.chunks[-1].dictionary, codes


def _distinct_in_parts(cells: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """Encode an eighth of the texts at a time. Its table fits the cache, which halves the time."""
    parts = np.concatenate([_digest(chunk) & 7 for chunk in cells.chunks if len(chunk)])
    codes, values = np.empty(len(cells), np.int32), list[pa.Array]()
    for chosen in filter(np.any, (parts == part for part in range(8))):
        bits = [None, pa.py_buffer(np.packbits(chosen, bitorder="little"))]
        found, own = _distinct(cells.filter(pa.Array.from_buffers(pa.bool_(), len(cells), bits)))
        codes[np.flatnonzero(chosen)] = own + sum(map(len, values))
        values.append(found)
    return pa.concat_arrays(values), codes


def _digest(texts: pa.Array) -> Ints:
    """The sum of each text's middle and last bytes, or 0 if it is empty."""
    ends = np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)
    data, last = np.frombuffer(texts.buffers()[2] or b"\0", np.uint8), ends[1:] - 1
    return (data.take(last) + data.take(ends[:-1] + (last - ends[:-1]) // 2)) * (last >= ends[:-1])


def every(cells: pa.ChunkedArray, step: int) -> pa.ChunkedArray:
    """About every step-th cell. Taking from the whole would first copy it into one piece."""
    taken = [chunk.take(from_numpy(np.arange(0, len(chunk), step))) for chunk in cells.chunks]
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
