"""Studies with helpers. Name any of: accuracy, speed, facebook, kills."""

import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from fractions import Fraction
from multiprocessing import get_context
from pathlib import Path

import httpx
import numpy as np
from crashes import PATIENCE_SECONDS, Proxy, kill, start_collector
from mpyc_triangles import mpyc_count
from scipy.sparse import csr_array
from timing import machine, real_graph, threads

import hushgraph as hg
from hushgraph.kernels.modular import to_signed
from hushgraph.privacy.randomness import Randomness
from hushgraph.roster import Roster
from hushgraph.study.link import trust_for
from hushgraph.study.operating import create_study, study_result
from hushgraph.study.serving import Server
from hushgraph.study.split.figures import plan_figures
from hushgraph.study.split.helper import Helper, init_helper
from hushgraph.study.split.pins import Pins
from hushgraph.study.split.rehearsal import exact_numbers
from hushgraph.study.split.reports import SealedRows
from hushgraph.study.split.shares import from_bytes
from hushgraph.study.store import Store, Upload

REQUESTS_IN_A_RUN = 19 * 2  # each helper makes one in each step


def ties_of(graph: hg.Graph) -> np.ndarray:
    """Who names whom, if both ends name each tie."""
    named = np.zeros((graph.size, graph.size), dtype=bool)
    named[graph.low, graph.high] = named[graph.high, graph.low] = True
    return named


def triangles(named: np.ndarray) -> int:
    """The true count."""
    return int(exact_numbers({"triangles": None}, csr_array(named.astype(int)), None, 0)[0])


def founded(folder: Path, named: np.ndarray, epsilon: float) -> dict[str, str]:
    """Make two helpers and a study, whose D is the largest degree."""
    keys = [str(init_helper(folder / name)) for name in "ab"]
    pins = Pins.checked(keys, int(named.sum(axis=1).max()), "tie")
    return create_study(folder / "study", Roster(range(len(named))), epsilon=epsilon, pins=pins)


def filled(folder: Path, named: np.ndarray) -> int:
    """Store everyone's report, and return the length of one."""
    with Store.open(folder / "study") as store:
        wire, source = SealedRows(store.terms), Randomness.fresh()
        rows = enumerate(named)
        store.accept([Upload(1, at, wire.randomize(1, at, row, b"", source)) for at, row in rows])
        return wire.report_size(1, 0)


def start_helper(folder: Path, url: str) -> subprocess.Popen:
    """Start `hushgraph helper run`."""
    command = ["-m", "hushgraph", "helper", "run", str(folder), "--url", url, "--json"]
    return subprocess.Popen(
        [sys.executable, *command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )


def accuracy(folder: Path) -> None:
    """300 people in a ring, who each name 10 of the 14 nearest: the mutual triangles at ε=1."""
    generator, named = np.random.default_rng(0), np.zeros((300, 300), dtype=bool)
    for person, row in enumerate(named):
        row[(person + generator.choice([*range(-7, 0), *range(1, 8)], 10, replace=False)) % 300] = (
            True
        )
    graph, truth = hg.Graph.from_pairs(300, *np.nonzero(np.triu(named & named.T))), triangles(named)
    seed, errors = hg.InsecureSeed(0), {}
    for name, options in ("central", {}), ("two rounds", {"model": "local", "rounds": 2}):
        found = [hg.triangles(graph, epsilon=1, insecure_seed=seed, **options) for _ in range(2000)]
        errors[name] = np.array([each.value - truth for each in found])
    figures = plan_figures("triangles", Fraction(1), "tie", 10, 0)
    draws = figures["triangles"].noise.sample(200_000, seed.next_stream())
    errors["helpers"] = draws.reshape(2, -1).sum(axis=0)
    for name, each in errors.items():
        rmse = np.sqrt(np.mean(each**2))
        print(f"{name}: RMSE {rmse:.1f}, {rmse / truth:.1%} of {truth}; bias {each.mean():+.2f}")


def _timed_helper(folder: Path, url: str) -> tuple[float, float]:
    with threads(1):
        started = time.process_time()
        value = Helper(folder, url, 10**9).run().result.value
        return value, time.process_time() - started


def speed(folder: Path) -> None:
    """Each server's CPU time for 400 people, in three processes, from the close to the result."""
    named, helpers, collector = ties_of(hg.lookalike(400, 10, 0.4)), [], []
    truth, spawning = triangles(named), get_context("spawn")
    with ProcessPoolExecutor(1, spawning) as first, ProcessPoolExecutor(1, spawning) as second:
        for repeat in range(12):  # the first loads the kernels
            founded(own := folder / str(repeat), named, 10**9)
            filled(own, named)
            with Server(own / "study").in_background() as url:
                httpx.get(url, verify=trust_for(httpx.URL(url), None), trust_env=False)  # it is up
                started = time.process_time()
                both = [first.submit(_timed_helper, own / "a", url)]
                both.append(second.submit(_timed_helper, own / "b", url))
                values, seconds = zip(*(each.result() for each in both), strict=True)
                collector.append(time.process_time() - started)
            helpers.append(max(seconds))
            assert values == (truth, truth)
    peer = mpyc_count(named, folder)
    assert peer["triangles"] == truth
    print(f"400 people: MPyC takes {peer['seconds']:.2f} s a party")
    for name, seconds in (
        ("helper", np.median(helpers[1:])),
        ("collector", np.median(collector[1:])),
    ):
        print(f"{name}: {seconds:.3f} s, {peer['seconds'] / seconds:.0f} times as fast")


def facebook(folder: Path) -> None:
    """Three processes over loopback: all of each one's CPU time, and its peak memory."""
    named = ties_of(real_graph("facebook"))
    founded(folder, named, 1)
    print(f"facebook: a report has {filled(folder, named):,} bytes; {triangles(named):,} triangles")
    matrix, started = named.astype(np.float32), time.process_time()
    matrix @ matrix
    product = time.process_time() - started
    del matrix
    collector, port = start_collector(folder / "study")
    started = time.monotonic()
    helpers = [start_helper(folder / name, f"http://127.0.0.1:{port}") for name in "ab"]
    peaks = Counter()
    try:
        while any(os.waitid(os.P_PID, x.pid, _PEEK) is None for x in helpers):
            for process in [*helpers, collector]:
                peaks[process.pid] = max(peaks[process.pid], _peak_bytes(process.pid))
            time.sleep(0.05)
        print(f"{time.monotonic() - started:.0f} s on the clock; float32 product {product:.2f} s")
    finally:
        for name, process in [("helper", x) for x in helpers] + [("collector", collector)]:
            os.kill(process.pid, 9)
            usage = os.wait4(process.pid, 0)[2]
            seconds = usage.ru_utime + usage.ru_stime
            print(
                f"{name}: {seconds:.1f} s, {seconds / product:.0f} times the product, "
                f"{peaks[process.pid] / 2**30:.2f} GiB"
            )
    print(study_result(folder / "study").result)


_PEEK = os.WEXITED | os.WNOHANG | os.WNOWAIT if os.name == "posix" else 0


def _peak_bytes(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(status.split("VmHWM:")[1].split()[0]) if "VmHWM" in status else 0


def crash_split_study(folder: Path, kills: int, seed: int = 0) -> Counter:
    """Kill servers at random, up to so many times, and compare what each says in the end.

    The first kill hits the collector during fieldwork. Half of the rest aim at the end of a run.
    """
    named, moments = ties_of(hg.lookalike(24, 6, 0.4)), random.Random(seed)
    invitations, counts, noises = founded(folder, named, 0.01), Counter(), {}
    processes = {}
    processes["study"], port = start_collector(folder / "study")

    def restart(name: str) -> None:
        counts["kills"] += processes[name].poll() is None
        kill(processes[name])
        if name == "study":
            processes[name], proxy.port = start_collector(folder / name)
        else:
            processes[name].stdout.close()
            processes[name] = start_helper(folder / name, proxy.url)

    def is_running() -> bool:
        return any(processes[name].poll() is None for name in "ab")

    with Proxy(port) as proxy:
        try:
            _fieldwork(folder, named, invitations, proxy, lambda: restart("study"), moments)
            processes |= {name: start_helper(folder / name, proxy.url) for name in "ab"}
            deadline = time.monotonic() + kills * PATIENCE_SECONDS
            while is_running() and time.monotonic() < deadline:
                late = moments.random() < 0.5
                due = moments.randrange(REQUESTS_IN_A_RUN - 3 if late else 1, REQUESTS_IN_A_RUN + 1)
                proxy.steps.clear()
                while is_running() and len(proxy.steps) < due and time.monotonic() < deadline:
                    for name in {"a", "b"} - noises.keys():
                        noises.update(zip([name], _noise(folder / name), strict=False))
                    time.sleep(0.0005)
                if counts["kills"] < kills and is_running():
                    counts["of them near a run's end"] += late
                    restart(moments.choice([x for x in processes if processes[x].poll() is None]))
            told = [json.loads(processes[name].communicate(timeout=1)[0]) for name in "ab"]
        finally:
            for process in processes.values():
                kill(process)
    told.append(study_result(folder / "study").to_dict())
    first_draws = triangles(named) + noises["a"] + noises["b"]
    counts["studies"] = 1
    counts["with another result"] = any(each["value"] != first_draws for each in told)
    counts["reports lost"] = len(named) - min(each["answered"] for each in told)
    return counts


def _fieldwork(folder, named, invitations, proxy, crash, moments) -> None:
    with Store.open(folder / "study") as store:
        terms, label_at = store.terms, np.argsort(store.people.positions)
    people = [
        hg.Participant(
            invitations[str(label)],
            node=label,
            neighbors=label_at[row].tolist(),
            url=proxy.url,
            state=folder / str(label),
            helpers=terms.servers[1:],
            max_contacts=terms.max_contacts,
        )
        for label, row in zip(label_at.tolist(), named, strict=True)
    ]
    with ThreadPoolExecutor(4) as pool:
        first = [pool.submit(person.sync) for person in people]
        first[moments.randrange(len(first) - 4)].result()
        crash()
    for person in people:
        assert person.sync(), person.status


def _noise(folder: Path) -> list[int]:
    with closing(sqlite3.connect(folder / "helper.db", timeout=60)) as database:
        rows = database.execute("SELECT noise FROM computations WHERE noise NOTNULL")
        return [to_signed(from_bytes(noise))[0] for (noise,) in rows]


def kills(folder: Path) -> None:
    """Studies one after another, until there have been 100 kills."""
    counts = Counter()
    while counts["kills"] < 100:
        seed = counts["studies"]
        counts.update(crash_split_study(folder / str(seed), min(100 - counts["kills"], 10), seed))
        print(dict(counts), flush=True)


if __name__ == "__main__":
    print(machine())
    for part in accuracy, speed, facebook, kills:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch, threads(1):
                part(Path(scratch))
