"""Refuse a job that this process can't hold, before it starts."""

from __future__ import annotations

import math
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from hushgraph.errors import InputError
from hushgraph.system.workers import thread_count

_PROCESS = Path("/proc/self")
# For each version of control groups: the limit, the use, and the part of it that is only a cache.
_GROUP_FILES = {
    "cgroup2": ("memory.max", "memory.current", ""),
    "cgroup": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}
_STACK_BYTES = 8 << 20
_ARENA_BYTES = 64 << 20  # the addresses that glibc sets aside for a thread's allocations
_STEP_BYTES = 32 << 20


def require_memory(job: str, nodes: int, bytes_for: Callable[[int], float], advice: str) -> None:
    """Raise unless ``bytes_for(nodes)`` fits, naming the number of nodes that would."""
    available, where = free_memory()
    if bytes_for(nodes) > available:
        fitting = max(bisect_right(range(nodes), available, key=bytes_for) - 1, 0)
        raise InputError(
            f"{job} on {nodes:,} nodes needs {in_units(bytes_for(nodes))} of memory, and "
            f"{in_units(available)} is free{where}, which would fit {fitting:,} nodes. {advice}"
        )


def require_bytes(job: str, needed: float) -> None:
    """Raise unless so many bytes fit. They may follow from the ties, so they are shown coarsely."""
    available, where = free_memory()
    if needed > available:
        raise InputError(
            f"{job} needs up to {in_units(math.ceil(needed / _STEP_BYTES) * _STEP_BYTES)} of "
            f"memory, and {in_units(available)} is free{where}. Nothing was spent. "
            "Free some memory, or allow more."
        )


def free_memory() -> tuple[float, str]:
    """The bytes that this process may still take, and which limit says so."""
    limits = [(psutil.virtual_memory().available, "")]
    if sys.platform == "linux":
        with suppress(OSError, ValueError):
            limits += [(room, " in this container") for room in _room_in_groups()]
        limits += [(room, " under this process's ulimit") for room in _room_in_process()]
    room, where = min(limits)
    return max(room, 0), where


def in_units(size: float) -> str:
    """A number of bytes, for a message."""
    return f"{size / 2**30:,.1f} GiB" if size >= 2**30 else f"{size / 2**20:,.1f} MiB"


def _room_in_process() -> Iterator[int]:
    import resource

    for kind, used, a_thread in (
        (resource.RLIMIT_AS, "vms", _STACK_BYTES + _ARENA_BYTES),
        (resource.RLIMIT_DATA, "data", _STACK_BYTES),
    ):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            room = limit - getattr(psutil.Process().memory_info(), used)
            yield room - min(a_thread * thread_count(), room // 2)  # a small job starts few threads


def _room_in_groups() -> Iterator[int]:
    """What is left in this process's control group, and in each one above it."""
    own = {}
    for line in (_PROCESS / "cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            own["cgroup" if controllers else "cgroup2"] = Path(path)
    for line in (_PROCESS / "mountinfo").read_text().splitlines():
        _, _, _, root, mount, *_, kind, _, options = line.split(" ")
        if kind in own and (kind == "cgroup2" or "memory" in options.split(",")):
            # A container often sees its own group as the top.
            inner = own[kind].relative_to(root) if own[kind].is_relative_to(root) else Path()
            for group in (inner, *inner.parents):
                with suppress(OSError, ValueError):  # no file, or the limit "max"
                    yield _room_in_group(mount / group, *_GROUP_FILES[kind])


def _room_in_group(folder: Path, limit: str, use: str, prefix: str) -> int:
    room = int((folder / limit).read_text()) - int((folder / use).read_text())
    with suppress(OSError):
        counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
        room += sum(int(counts.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive"))
    return room
