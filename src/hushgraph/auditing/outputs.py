"""Whatever a mechanism returns, as named arrays of numbers."""

from __future__ import annotations

import dataclasses
import zlib
from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hushgraph.arrays import Words
from hushgraph.errors import InputError
from hushgraph.results.releases.base import Release

Parts: TypeAlias = dict[str, NDArray[Any]]

MAX_NUMBERS = 1_000_000
_EXACT = 2**53  # floats hold every whole number up to here
_MOST_WORDS_AS_BITS = 16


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
        parts[f"checksum of {name}"] = _checksums([value])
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
        shaped = np.array(values)
        array = shaped.ravel()
    except ValueError:  # its items differ in length
        array = None
    if array is not None and array.dtype.kind == "U" and _all_text(values):
        parts[f"checksums of {name}"] = _checksums(array.tolist())
        return
    if array is None or array.dtype.kind not in "biuf" or _has_rounded(values, array):
        items = values if array is None or isinstance(values, list) else array.tolist()
        for index, item in enumerate(items):
            _add(parts, f"{name}[{index}]", item)
        return
    parts[name] = array
    if shaped.shape[1:] == (2,) and array.dtype.kind in "iu":  # perhaps a list of ties
        parts[f"{name} as 10⁶·first + second"] = shaped @ [1e6, 1]
    if array.dtype.kind in "iu" and array.itemsize == 8 and (np.abs(array) > _EXACT).any():
        parts[f"{name} mod 2³²"] = array % 2**32


def _all_text(values: Any) -> bool:
    """Whether NumPy made text of nothing but text, and not of the numbers beside it."""
    return all(isinstance(item, str) for item in np.array(values, dtype=object).flat)


def _checksums(texts: list[str]) -> NDArray[Any]:
    return np.array([zlib.crc32(text.encode(errors="replace")) for text in texts])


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
