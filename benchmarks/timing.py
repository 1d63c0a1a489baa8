"""What the benchmarks share: timing, thread control, and the public graphs."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from threadpoolctl import threadpool_info, threadpool_limits

import hushgraph as hg

GRAPHS = Path(__file__).parents[2] / "shared" / "graphs"
REAL_GRAPHS = ["email-eu-core", "facebook", "wiki-vote", "email-enron"]


def real_graph(name: str) -> hg.Graph:
    """Read one of the public SNAP graphs."""
    return hg.read_graph(GRAPHS / f"{name}.txt", nodes="public")


def best_seconds(job: Callable[[], object], repeats: int = 5) -> float:
    """The least wall time of several runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def peak_bytes(code: str) -> int:
    """The peak resident memory of a new Python process that runs the code. Linux only."""
    report = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    output = subprocess.check_output([sys.executable, "-c", code + report], text=True)
    return 1024 * int(output.split()[-1])


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Hold hushgraph and BLAS to a number of threads."""
    before = os.environ.get("HUSHGRAPH_THREADS", "")
    os.environ["HUSHGRAPH_THREADS"] = str(count)
    with threadpool_limits(count):
        yield
    os.environ["HUSHGRAPH_THREADS"] = before


def machine() -> str:
    """Name the processor as numba compiles for it, and the BLAS kernel."""
    from llvmlite.binding import get_host_cpu_name

    cpu = os.environ.get("NUMBA_CPU_NAME", get_host_cpu_name())
    blas = {library.get("architecture") for library in threadpool_info()} - {None}
    return f"{platform.machine()} {cpu}, {os.cpu_count()} cores, BLAS kernel {', '.join(blas)}"
