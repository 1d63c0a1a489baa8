import subprocess
import sys
import tracemalloc
from functools import partial

import numpy as np
import pytest

import hushgraph as hg
from hushgraph.system import memory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these limits are Linux's")

MIB = 1 << 20
WEIGHTED = partial(hg.release_cuts, max_weight=5)


@pytest.mark.parametrize(
    ("line", "mount", "files"),
    [
        (
            "0::/pod/job",
            "/ {} rw shared:4 - cgroup2 cgroup2 rw",
            {
                "pod/job/memory.max": "max",
                "pod/job/memory.current": 1,
                "pod/memory.max": 100 * MIB,
                "pod/memory.current": 70 * MIB,
                "pod/memory.stat": f"anon 5\ninactive_file {10 * MIB}",
            },
        ),
        (
            "4:memory:/docker/abc",
            "/docker/abc {} ro - cgroup cgroup rw,memory",
            {
                "memory.limit_in_bytes": 100 * MIB,
                "memory.usage_in_bytes": 70 * MIB,
                "memory.stat": f"inactive_file 1\ntotal_inactive_file {10 * MIB}",
            },
        ),
    ],
)
def test_a_containers_limit_counts_and_its_cache_does_not(
    tmp_path, monkeypatch, line, mount, files
):
    own = {"cgroup": line, "mountinfo": f"36 27 0:32 {mount.format(tmp_path)}"}
    for name, content in (files | own).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(memory, "_PROCESS", tmp_path)
    assert memory.free_memory() == (40 * MIB, " in this container")


@pytest.mark.parametrize(("limit", "used"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_a_process_limit_is_found_before_the_charge(tmp_path, limit, used):
    ledger = hg.Ledger.create(tmp_path / "budget.db", epsilon=1)
    code = f"""
import psutil, resource, sys, hushgraph as hg
release, graph = hg.release_cuts, hg.Graph.from_pairs(20_000, [0], [1])
resource.setrlimit(resource.{limit}, (psutil.Process().memory_info().{used} + 400 * 2**20, -1))
release(graph, epsilon=1, method="laplace", max_weight=5, ledger=hg.Ledger(sys.argv[1]))
"""
    outcome = subprocess.run([sys.executable, "-c", code, ledger.path], capture_output=True)
    assert b"free under this process's ulimit" in outcome.stderr
    assert not ledger.statement().spends


@pytest.mark.parametrize(
    ("size", "job"),
    [
        (100_000, hg.degrees),
        (100_000, hg.summary),
        (100_000, hg.four_cycles),
        (40_000, partial(hg.summary, model="local")),
        (100_000, partial(hg.densest_subgraph, model="local")),
        (100_000, partial(hg.group_table, groups={n: n for n in range(900)}, max_weight=5)),
        (100_000, partial(hg.release_cuts, method="hashed-rr")),
        (100_000, partial(WEIGHTED, method="hashed-laplace")),
        (100_000, partial(WEIGHTED, method="jl-sparsified", delta=1e-6, rows=8)),
        (3_000, partial(WEIGHTED, method="laplace")),
    ],
)
def test_a_job_is_refused_with_less_memory_than_it_takes(size, job, monkeypatch, tmp_path):
    pairs = np.random.default_rng(0).integers(size, size=(2, 400_000))
    ledger = hg.Ledger.create(tmp_path / "budget.db", epsilon=9, delta=0.1)
    job = partial(job, epsilon=1, ledger=ledger, insecure_seed=hg.InsecureSeed(0))
    job(hg.Graph.from_pairs(size, *pairs))  # compiling is not counted
    graph = hg.Graph.from_pairs(size, *pairs)
    tracemalloc.start()
    job(graph)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    monkeypatch.setattr(memory, "free_memory", lambda: (peak, ""))
    with pytest.raises(hg.InputError, match="of memory"):
        job(graph)
    assert len(ledger.statement().spends) == 2


def test_many_threads_do_not_refuse_a_small_job(monkeypatch):
    monkeypatch.setenv("HUSHGRAPH_THREADS", "128")
    monkeypatch.setattr(memory, "free_memory", lambda: (20 * MIB, ""))
    graph = hg.Graph.from_pairs(500, [0], [1])
    for method in ("laplace", "hashed-laplace"):
        assert WEIGHTED(graph, epsilon=1, method=method).size == 500
