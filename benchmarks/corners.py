"""The jobs that are furthest from their baselines, each as a ratio of CPU times on one thread.

Name some of first, dense, table, cycles and hubs to run only those.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import igraph
import numpy as np
from interfaces import write_inputs
from timing import GRAPHS, machine, threads

import hushgraph as hg


def cpu_seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of several runs, with that of the processes that they start."""

    def clock() -> float:
        return time.process_time() + os.times().children_user + os.times().children_system

    times = []
    for _ in range(repeats):
        started = clock()
        job()
        times.append(clock() - started)
    return min(times)


def show(name: str, ours: float, baseline: str, theirs: float) -> None:
    print(f"{name}: {ours:.3f} s, {baseline} {theirs:.3f} s, ratio {ours / theirs:.2f}", flush=True)


@cache
def with_hubs(size: int) -> tuple[hg.Graph, dict]:
    """The graph and the groups of `interfaces.py`."""
    with tempfile.TemporaryDirectory() as name:
        write_inputs(Path(name), size)
        staff = Path(name, "staff.csv")
        return hg.read_graph(Path(name, "ties.csv"), nodes=staff), hg.read_groups(staff)


def igraph_seconds(graph: hg.Graph) -> float:
    theirs = igraph.Graph(graph.size, np.column_stack([graph.low, graph.high]))
    return cpu_seconds(theirs.transitivity_undirected, 5)


def first() -> None:
    """A local triangle count on the command line with nothing compiled, over a later one."""
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments: str, kernels: str = "") -> None:
            settings = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "kernels", kernels))}
            command = [sys.executable, "-m", "hushgraph", *arguments]
            subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True)

        run("example", "company")
        for name, graph in {
            "company": ["company/ties.csv", "--nodes", "company/staff.csv"],
            "facebook": [str(GRAPHS / "facebook.txt"), "--nodes", "public"],
        }.items():
            for rounds in "12":
                options = "--epsilon", "1", "--model", "local", "--rounds", rounds
                count = partial(run, "count", "triangles", *graph, *options, kernels=name + rounds)
                cold = cpu_seconds(count, 1)
                show(f"first count, {name}, rounds={rounds}", cold, "later", cpu_seconds(count))


def dense() -> None:
    """Central triangles on 2,000 nodes, over the float32 product."""
    for density in (0.05, 0.1, 0.25, 0.5, 0.95):
        upper = np.triu(np.random.default_rng(0).random((2000, 2000)) < density, 1)
        graph, x = hg.Graph.from_pairs(2000, *np.nonzero(upper)), np.float32(upper | upper.T)
        ours = cpu_seconds(partial(hg.triangles, graph, epsilon=1))
        product = cpu_seconds(lambda x=x: ((x @ x) * x).sum())
        show(f"central triangles, density {density}", ours, "product", product)


def table() -> None:
    """A table of 30 groups from a hashed release, over `group_table`."""
    for size in (20_000, 200_000):
        graph, groups = with_hubs(size)
        direct = cpu_seconds(partial(hg.group_table, graph, groups, epsilon=1))
        make = partial(hg.release_cuts, graph, epsilon=1, method="hashed-rr")
        releases = [make() for _ in range(3)]  # each is asked once, so nothing is cached
        ours = cpu_seconds(lambda new=releases, groups=groups: new.pop().table(groups))
        show(f"table from a hashed release, {size:,} nodes", ours, "group_table", direct)


def cycles() -> None:
    """Local 4-cycles, over igraph's exact count of triangles."""
    count, graph = partial(hg.four_cycles, epsilon=1, model="local"), with_hubs(20_000)[0]
    count(with_hubs(2000)[0])
    ours = cpu_seconds(partial(count, graph), 1)
    show("local 4-cycles, 20,000 nodes", ours, "igraph", igraph_seconds(graph))


def hubs() -> None:
    """Two rounds of local triangles, over igraph's exact count."""
    for size in (20_000, 200_000):
        graph = with_hubs(size)[0]
        ours = cpu_seconds(partial(hg.triangles, graph, epsilon=1, model="local"), 5)
        show(f"two rounds, {size:,} nodes", ours, "igraph", igraph_seconds(graph))


if __name__ == "__main__":
    print(machine())
    with threads(1):
        for corner in (first, dense, table, cycles, hubs):
            if corner.__name__ in (sys.argv[1:] or [corner.__name__]):
                corner()
