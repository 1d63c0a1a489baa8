"""Run the blocks of a job on threads, with a progress bar."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from hushgraph.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

_QUIET_SECONDS = 0.5


class Workers:
    """The threads of this process. `system.cluster` has the same for a cluster."""

    is_remote = False

    def __init__(self, threads: int | None = None) -> None:
        self._threads = threads

    @property
    def threads(self) -> int:
        """How many tasks run at once."""
        return self._threads or thread_count()

    def run(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], label: str
    ) -> list[Result]:
        """Map ``work`` over the tasks, in order. An error drops those that have not started.

        Each task should be short, since an interrupt waits for those under way, and should spend
        its time in code that releases the interpreter's lock. For a cluster, ``work`` and the tasks
        must pickle. Tasks that draw noise go through `Job.draw`.
        """
        if len(tasks) <= 1 or self.threads == 1:
            return list(with_progress(map(work, tasks), len(tasks), label))
        pool = ThreadPoolExecutor(self.threads)
        try:
            return list(with_progress(pool.map(work, tasks), len(tasks), label))
        finally:
            pool.shutdown(cancel_futures=True)


THREADS = Workers()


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
