"""Run the blocks of a job on threads or a cluster, with a progress bar."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import Protocol, TypeVar

from hushgraph.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

_QUIET_SECONDS = 0.5


class Workers(Protocol):
    """Somewhere other than this process to run tasks."""

    @property
    def threads(self) -> int:
        """How many tasks run at once."""

    def run(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], label: str
    ) -> list[Result]:
        """Do what `run_tasks` does."""


remote_workers: ContextVar[Workers | None] = ContextVar("remote_workers", default=None)


def thread_count() -> int:
    """HUSHGRAPH_THREADS, or else NUMBA_NUM_THREADS, or else the cores that we may use."""
    for name in ("HUSHGRAPH_THREADS", "NUMBA_NUM_THREADS"):
        if setting := os.environ.get(name):
            if not setting.isdecimal() or int(setting) < 1:
                raise InputError(f"{name} must be a whole number from 1, not {setting!r}.")
            return int(setting)
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def task_count(pieces: float) -> int:
    """How many tasks to cut a job of so many short pieces into. A cluster gets one a thread."""
    workers = remote_workers.get()
    return max(int(pieces), workers.threads if workers else 1)


def run_tasks(work: Callable[[Task], Result], tasks: Sequence[Task], label: str) -> list[Result]:
    """Map ``work`` over the tasks, in order.

    Each task should be short, since an interrupt waits for those under way, and should spend its
    time in code that releases the interpreter's lock. For a cluster, ``work`` and the tasks must
    pickle, and ``work`` may draw only from children of its own source, since a task can run twice.
    """
    if workers := remote_workers.get():
        return workers.run(work, tasks, label)
    return run_on_threads(work, tasks, label, thread_count())


def run_on_threads(
    work: Callable[[Task], Result], tasks: Sequence[Task], label: str, threads: int
) -> list[Result]:
    """Map ``work`` over the tasks in this process. An error drops those that have not started."""
    if min(threads, len(tasks)) <= 1:
        return list(with_progress(map(work, tasks), len(tasks), label))
    pool = ThreadPoolExecutor(threads)
    try:
        return list(with_progress(pool.map(work, tasks), len(tasks), label))
    finally:
        pool.shutdown(cancel_futures=True)


def with_progress(results: Iterator[Result], total: int, label: str) -> Iterator[Result]:
    """Pass results on. If they take a while, show a bar on standard error, if it is a terminal."""
    started = time.monotonic()
    for done, result in enumerate(results, 1):
        yield result
        if done < total and time.monotonic() - started > _QUIET_SECONDS:
            from tqdm import tqdm

            yield from tqdm(
                results,
                desc=label,
                total=total,
                initial=done,
                leave=False,
                disable=None,
                bar_format="{desc} {percentage:3.0f}% |{bar}| {remaining} left",
            )
