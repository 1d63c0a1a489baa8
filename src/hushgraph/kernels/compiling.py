"""Compile kernels, with a cache on disk that can save time but never fail a run or go stale."""

from __future__ import annotations

import hashlib
import os
import pickle
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching
from numba.core.serialize import dumps


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function on its first call. It runs without the interpreter's lock."""
    compiled: Any = numba.njit(nogil=True, **options)(function)
    # With no folder to write to, or no sources to compare, each process compiles for itself.
    with suppress(Exception):
        compiled._cache = _Cache(function)
    return compiled


def inlined_kernel(function: Callable[..., Any]) -> Any:
    """A `kernel` whose body is copied into the kernels that call it."""
    return kernel(function, inline="always")


class _Cache(caching.FunctionCache):
    """numba's choice of folder and its serialized code, in files of our own."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Files(Path(self.cache_path, self._impl.filename_base))  # type: ignore[assignment]

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
            return super().load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


class _Files:
    """One file for each signature, under a checksum of its code and of every kernel's source.

    numba's own index watches only a kernel's file, though its callees are compiled into it. It also
    runs damaged code, and after a failed write it can point to the code of an earlier version.
    """

    def __init__(self, stem: Path) -> None:
        self._stem, self._sources = stem, _sources()

    def load(self, key: object) -> Any:
        path = self._path(key)
        content = path.read_bytes()
        if content[:32] != self._checksum(path, content[32:]):
            return None
        caching._cache_log("[cache] data loaded from %r", str(path))
        return pickle.loads(content[32:])

    def save(self, key: object, data: Any) -> None:
        path, code = self._path(key), dumps(data)
        draft = path.with_name(f"{secrets.token_hex(8)}.tmp")
        try:
            draft.write_bytes(self._checksum(path, code) + code)
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)
        caching._cache_log("[cache] data saved to %r", str(path))

    def _path(self, key: object) -> Path:
        return Path(f"{self._stem}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc")

    def _checksum(self, path: Path, code: bytes) -> bytes:
        return hashlib.sha256(self._sources + path.name.encode() + code).digest()


@cache
def _sources() -> bytes:
    here = Path(__file__)
    texts = [path.read_bytes() for path in sorted({here, *here.parent.glob("*.py")})]
    return hashlib.sha256(b"\0".join([numba.__version__.encode(), *texts])).digest()
