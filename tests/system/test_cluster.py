"""Real worker processes, on loopback."""

import os
import signal
import socket
import threading
from dataclasses import replace
from fractions import Fraction
from functools import partial
from importlib import metadata
from types import SimpleNamespace

import numpy as np
import pytest
from distributed import Client, LocalCluster
from graphs import contacts_of, job_of, noisy_bits

import hushgraph as hg
from hushgraph.kernels.bitmatrix import matrix_bytes
from hushgraph.mechanisms.local import redrawn_graph as one_round
from hushgraph.mechanisms.local.pair_bits import PairBits
from hushgraph.mechanisms.triangles.client import MAX_NODES_FOR_TIGHT_BOUNDS
from hushgraph.privacy.randomness import Randomness
from hushgraph.system import cluster as workers
from hushgraph.system.cluster import workers_of
from hushgraph.system.workers import Workers

pytestmark = pytest.mark.xdist_group("cluster")

GRAPH = hg.lookalike(2500, 20, 0.3)
ONE_ROUND = partial(hg.triangles, model="local", rounds=1)


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, **local)
    with cluster, Client(cluster, set_as_default=False) as connected:
        yield connected


def seeded(function, graph=GRAPH, **options):
    return function(graph, epsilon=1, insecure_seed=hg.InsecureSeed(3), **options)


def executed(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


@pytest.mark.parametrize(
    "function",
    [
        hg.triangles,
        ONE_ROUND,
        partial(hg.triangles, model="local"),
        partial(hg.summary, model="local"),
        partial(hg.four_cycles, model="local", rounds=1),
        partial(hg.four_cycles, model="local", rounds=2),
    ],
)
def test_every_worker_helps_and_the_result_is_that_of_one_process(client, function):
    before = executed(client)
    assert seeded(function, cluster=client).to_dict() == seeded(function).to_dict()
    assert all(count > before[worker] for worker, count in executed(client).items())


@pytest.mark.parametrize(
    "function",
    [hg.edges, hg.stars, hg.degrees, hg.transitivity, hg.core_numbers, hg.densest_subgraph],
)
def test_the_other_statistics_take_a_cluster_too(client, function):
    assert seeded(function, cluster=client).to_dict() == seeded(function).to_dict()


def test_derived_bits_agree_between_workers(client):
    graph, count = hg.lookalike(MAX_NODES_FOR_TIGHT_BOUNDS + 1, 4, 0.3), hg.triangles
    assert seeded(count, graph, model="local", cluster=client) == seeded(
        count, graph, model="local"
    )


@pytest.mark.parametrize("method", ["degrees-rr", "hashed-rr", "gaussian", "jl", "jl-expander"])
def test_a_release_is_that_of_one_process(client, method):
    make = partial(seeded, hg.release_cuts, method=method, delta=1e-6)
    ours, theirs = make().arrays, make(cluster=client).arrays
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)


@pytest.mark.parametrize("size", [0, 2, 600])
def test_small_graphs_run_too(client, size):
    graph = hg.as_graph([], nodes=range(size)) if size else hg.Graph.from_pairs(0, [], [])
    assert seeded(ONE_ROUND, graph, cluster=client) == seeded(ONE_ROUND, graph)


@pytest.mark.parametrize(("threads", "slab_bytes"), [(1, 2**29), (3, 2**29), (2, 600_000)])
def test_no_task_holds_the_whole_matrix_and_together_they_count_it(
    threads, slab_bytes, monkeypatch
):
    monkeypatch.setattr(one_round, "MAX_SLAB_BYTES", slab_bytes)
    monkeypatch.setattr(one_round, "_BANDS_A_TASK", 3)
    contacts = contacts_of(hg.lookalike(7000, 10, 0.3))
    job = replace(job_of(Randomness(b"")), workers=Workers(threads))
    job.workers.is_remote = True
    redrawn = PairBits(7000, Fraction(1), "counts").simulate(contacts, None, job)["bits"]
    stored = noisy_bits(contacts, Randomness(b""))
    assert redrawn.count_triangles() == stored.count_triangles()
    assert np.array_equal(redrawn.degrees, stored.degrees)
    for slab in redrawn._slabs:
        held = sum(stored.bands[start // 512].words.nbytes for start, _ in slab)
        assert held <= min(slab_bytes, matrix_bytes(7000) / 2)


class Source:
    """Runs code that is given a stream. Workers can't import this module, so it travels as text."""

    def __reduce__(self):
        return eval, ("lambda code, source: exec(code, {'source': source})",)


def test_a_task_that_fails_after_drawing_draws_the_same_again(client, tmp_path):
    code = f"""
from pathlib import Path
drawn, first = source.bytes(16).tobytes(), Path({str(tmp_path)!r}, "first")
if not first.exists():
    first.write_bytes(drawn)
    raise RuntimeError
first.with_name("second").write_bytes(drawn)
"""
    with workers_of(client) as remote:
        replace(job_of(Randomness.fresh()), workers=remote).draw(Source(), [code], "Test")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_the_command_line_takes_an_address(client, cli, tmp_path):
    cli("example", tmp_path, "--size", 200)
    given = [tmp_path / "ties.csv", "--nodes", "public", "--epsilon", 1]
    given += ["--cluster", client.scheduler.address]
    for command in (["count", "triangles"], ["summary"], ["release", "--out", tmp_path / "a.cuts"]):
        before = sum(executed(client).values())
        assert cli(*command, *given).code == 0
        assert sum(executed(client).values()) > before


def test_a_cluster_that_cannot_be_reached_spends_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.3)
    ledger = hg.Ledger.create(tmp_path / "budget.db", epsilon=9)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and never listening
        for cluster in (f"tcp://127.0.0.1:{ours.getsockname()[1]}", "", 4):
            for function in (hg.triangles, hg.release_cuts):
                with pytest.raises(hg.InputError, match="Dask"):
                    function(GRAPH, epsilon=1, cluster=cluster, ledger=ledger)
    assert not ledger.statement().spends


def test_a_scheduler_without_hushgraph_spends_nothing(client, tmp_path, monkeypatch):
    # The scheduler shares this process, and the workers don't.
    def lookup(name, found=metadata.distribution):
        if threading.current_thread() is not threading.main_thread():
            raise metadata.PackageNotFoundError(name)
        return found(name)

    monkeypatch.setattr(metadata, "distribution", lookup)
    ledger = hg.Ledger.create(tmp_path / "budget.db", epsilon=9)
    with pytest.raises(hg.InputError, match="scheduler lacks hushgraph"):
        hg.triangles(GRAPH, epsilon=1, cluster=client, ledger=ledger)
    assert not ledger.statement().spends


def test_a_cluster_that_is_lost_after_the_charge_changes_nothing(client, caplog):
    with Client(client.scheduler.address, set_as_default=False) as lost:
        ledger = SimpleNamespace(spend=lambda *_: lost.close())
        assert seeded(ONE_ROUND, cluster=lost, ledger=ledger) == seeded(ONE_ROUND)
    assert caplog.text.count("goes on in this process") == 1


def test_a_worker_killed_in_mid_run_changes_nothing(client):
    graph = hg.lookalike(24_000, 10, 0.3)
    results = []
    run = threading.Thread(target=lambda: results.append(seeded(ONE_ROUND, graph, cluster=client)))

    def counting(dask_worker):
        keys = [str(task.key) for task in dask_worker.state.executing]
        return os.getpid() if any("Counting" in key and "work" not in key for key in keys) else None

    run.start()
    victims = []
    while run.is_alive() and not victims:
        victims = list(filter(None, client.run(counting).values()))
    os.kill(victims[0], signal.SIGKILL)
    run.join()
    assert results == [seeded(ONE_ROUND, graph)]
    client.wait_for_workers(2)
    assert victims[0] not in client.run(os.getpid).values()
