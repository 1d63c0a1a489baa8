"""Millions of texts at once, in Arrow.

Arrays cross to and from NumPy by their buffers, because Arrow's own conversions import pandas.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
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
    found = pc.index_in(strings(texts), strings(among))
    return to_numpy(pc.fill_null(found, from_numpy(np.array([-1])).cast(found.type)[0]))


def distinct(cells: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """The distinct values, and each cell's index among them."""
    if len(cells) > 1_000_000 and cells.type == pa.string() and not cells.null_count:
        # So few repeats in a sample mean some 300,000 distinct texts or more.
        sample = every(cells, len(cells) // 10_000)
        if len(sample.unique()) > 0.983 * len(sample) and pc.min(pc.binary_length(cells)).as_py():
            return _distinct_in_parts(cells)
    return _distinct(cells)


def _distinct(cells: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    encoded = pc.dictionary_encode(cells, null_encoding="encode")
    codes = np.concatenate([to_numpy(chunk.indices) for chunk in encoded.chunks])
    return encoded.chunks[-1].dictionary, codes


def _distinct_in_parts(cells: pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """Deal texts into 32 parts by a few of their bytes, so that each part's table fits the cache.

    On a million labels that halves the time of Arrow's encoding, which is most of the reading.
    """
    dealt, done = defaultdict[int, list[tuple[pa.Array, Ints]]](list), 0
    for chunk in filter(len, cells.chunks):
        offsets = np.frombuffer(chunk.buffers()[1], np.int32, len(chunk) + 1, 4 * chunk.offset)
        data, first = np.frombuffer(chunk.buffers()[2], np.uint8), offsets[:-1]
        last = offsets[1:] - 1
        parts = data.take(last) + 5 * data.take(first) + 11 * data.take((first + last) >> 1) & 31
        order, sizes = np.argsort(parts, kind="stable"), np.bincount(parts).tolist()
        texts, places = chunk.take(from_numpy(order)), order.astype(np.int32) + done
        for part, (start, stop) in enumerate(pairwise(accumulate(sizes, initial=0))):
            if start < stop:
                dealt[part].append((texts[start:stop], places[start:stop]))
        done += len(chunk)
    codes, values = np.empty(done, np.int32), list[pa.Array]()
    for pieces in dealt.values():
        found, own = _distinct(pa.chunked_array([texts for texts, _ in pieces]))
        codes[np.concatenate([places for _, places in pieces])] = own + sum(map(len, values))
        values.append(found)
    return pa.concat_arrays(values), codes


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
    data = "\0".join(cells).encode()
    check_size(len(data) + 1, "The text of the labels")
    buffers = [None, pa.py_buffer(np.array([0, len(data)], np.int32)), pa.py_buffer(data)]
    texts = pc.split_pattern(pa.Array.from_buffers(pa.string(), 1, buffers), "\0").values
    return texts if len(texts) == len(cells) else pa.array(cells, pa.string())
