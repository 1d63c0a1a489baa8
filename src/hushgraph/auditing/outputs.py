"""Whatever a mechanism returns, as one row of a table of numbers."""

from __future__ import annotations

import dataclasses
import zlib
from collections.abc import Iterable, Mapping, Sequence
from numbers import Number
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Floats, Words
from hushgraph.cuts.releases.base import Release
from hushgraph.errors import InputError

Parts: TypeAlias = dict[str, NDArray[Any]]

MAX_NUMBERS = 1_000_000
_EXACT = 2**53  # floats hold every whole number up to here
_MOST_WORDS_AS_BITS = 16
_SUMMARIES = ("sum", "sum of squares", "largest", "smallest", "number of zeros", "last")


def flatten(output: object) -> Parts:
    """Copy an output into named, flat arrays."""
    parts: Parts = {}
    _add(parts, "output", output)
    if (count := sum(map(len, parts.values()))) > MAX_NUMBERS:
        raise InputError(
            f"One run returned {count:,} numbers, more than the limit of {MAX_NUMBERS:,}. "
            "Audit on smaller graphs."
        )
    return parts


def _add(parts: Parts, name: str, value: Any) -> None:
    if isinstance(value, float) or value is None:
        parts[name] = np.array([value], dtype=float)
    elif isinstance(value, int):
        parts[name] = np.array([max(min(value, 1e308), -1e308)], dtype=float)
        if abs(value) > _EXACT:
            parts[f"{name} mod 2³²"] = np.array([value % 2**32])
    elif isinstance(value, str):
        parts[f"checksum of {name}"] = np.array([zlib.crc32(value.encode(errors="replace"))])
        _add(parts, name, value.encode(errors="replace"))
    elif isinstance(value, bytes | bytearray):
        parts[name] = np.frombuffer(bytes(value), dtype=np.uint8)
        parts[f"bits of {name}"] = np.unpackbits(parts[name][:512], bitorder="little")
    elif isinstance(value, Mapping):
        for key, item in value.items():
            _add(parts, str(key) if name == "output" else f"{name}.{key}", item)
    elif hasattr(value, "__array__") or isinstance(value, Iterable):
        _add_many(parts, name, value if hasattr(value, "__array__") else list(value))
    elif isinstance(value, complex):
        parts[name] = np.array([value.real, value.imag])
    elif isinstance(value, Number):
        parts[name] = np.array([value], dtype=float)
    elif isinstance(value, Release):
        _add(parts, name, published(value))
    elif hasattr(value, "to_dict"):
        _add(parts, name, value.to_dict())
    elif dataclasses.is_dataclass(value):
        _add(parts, name, {f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
    else:
        raise InputError(
            f"Can't audit {name}, which is a {type(value).__name__}. "
            "Have the function return numbers, text, or lists, arrays and dicts of them."
        )


def _add_many(parts: Parts, name: str, values: Any) -> None:
    try:
        array = np.array(values).ravel()
    except ValueError:  # its items differ in length
        array = None
    if array is None or array.dtype.kind not in "biuf" or _has_rounded(values, array):
        items = values if array is None or isinstance(values, list) else array.tolist()
        for index, item in enumerate(items):
            _add(parts, f"{name}[{index}]", item)
        return
    parts[name] = array
    if array.dtype.kind in "iu" and array.itemsize == 8 and (np.abs(array) > _EXACT).any():
        parts[f"{name} mod 2³²"] = array % 2**32


def published(release: Release) -> dict[str, Any]:
    """A release's method, parameters, arrays and size."""
    arrays = release.arrays
    return {
        "method": release.method,
        "parameters": release.parameters,
        **{name: unpacked(a) if a.dtype == np.uint64 else a for name, a in arrays.items()},
        "bytes": sum(array.nbytes for array in arrays.values()),
    }


def unpacked(words: Words) -> Any:
    """Packed bits one by one or, if there are many, each word's count and its bytes."""
    octets = np.ascontiguousarray(words).view(np.uint8)
    if words.size > _MOST_WORDS_AS_BITS:
        return {"set bits": np.bitwise_count(words), "bytes": octets}
    return np.unpackbits(octets, bitorder="little")


def _has_rounded(values: Any, array: NDArray[Any]) -> bool:
    """Whether a list's large integers may have lost their low bits among its floats."""
    if not isinstance(values, list) or array.dtype.kind != "f":
        return False
    return int in map(type, values) and bool((np.abs(array) > _EXACT).any())


class Layout:
    """The columns for outputs like those seen: each part's length, summaries and values.

    A missing value is NaN. A row depends on its own output alone, so rows stay independent.
    """

    def __init__(self, seen: Iterable[Parts]) -> None:
        self._widths: dict[str, int] = {}
        for parts in seen:
            for name, values in parts.items():
                self._widths[name] = max(self._widths.get(name, 0), len(values))
        self.names = ["number of parts"]
        summaries = [True]
        for name, width in self._widths.items():
            about = [f"{kind} of {name}" for kind in ("length", *_SUMMARIES * (width > 1))]
            self.names += about + ([name] if width == 1 else [f"{name}[{i}]" for i in range(width)])
            summaries += [True] * len(about) + [False] * width
        self.is_summary = np.array(summaries)

    def table(self, outputs: Sequence[Parts]) -> Floats:
        """One row for each output."""
        table = np.empty((len(outputs), len(self.names)))
        table[:, 0] = list(map(len, outputs))
        start, nothing = 1, np.empty(0)
        for name, width in self._widths.items():
            arrays = [parts.get(name, nothing) for parts in outputs]
            table[:, start] = lengths = np.fromiter(map(len, arrays), int)
            first = start + 1 + len(_SUMMARIES) * (width > 1)
            values = table[:, first : first + width]
            if width < 64 and (lengths == width).all():
                values[:] = np.concatenate(arrays).reshape(values.shape)
            else:
                for row, array in zip(values, arrays, strict=True):
                    row[: len(array)], row[len(array) :] = array[:width], np.nan
            if width > 1:
                last = values[np.arange(len(values)), np.minimum(lengths, width) - 1]
                table[:, start + 1 : first] = np.column_stack([*_summarize(values), last])
            start = first + width
        return table


def _summarize(values: Floats) -> list[NDArray[Any]]:
    finite = np.isfinite(values)
    known = values if finite.all() else np.where(finite, values, 0)
    return [
        known.sum(axis=1),
        np.einsum("ij,ij->i", known, known),
        np.fmax.reduce(values, axis=1),
        np.fmin.reduce(values, axis=1),
        np.count_nonzero(values == 0, axis=1),
    ]
