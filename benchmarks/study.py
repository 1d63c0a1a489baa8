"""Studies over loopback. Name any of: kills, ledger, facebook, uploads, hold, leaving."""

import asyncio
import os
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import psutil
from crashes import Proxy, crash_ledger, crash_study, kill, start_collector, start_server
from timing import best_seconds, machine, peak_bytes, real_graph, threads

import hushgraph as hg
from hushgraph.kernels.sparse import lower_neighbours
from hushgraph.kernels.triangles import count_triangles
from hushgraph.mechanisms.local.noisy_graph import NoisyGraph
from hushgraph.mechanisms.local.simulation import Simulation
from hushgraph.mechanisms.triangles import dropouts
from hushgraph.mechanisms.triangles import one_round_estimator as one_round
from hushgraph.mechanisms.triangles import two_round_estimator as two_rounds
from hushgraph.mechanisms.triangles.client import TwoRoundParameters
from hushgraph.mechanisms.triangles.server import both_rounds, two_round_triangles
from hushgraph.privacy.flips import RandomizedResponse
from hushgraph.privacy.guarantee import NO_GUARANTEE
from hushgraph.privacy.jobs import Job
from hushgraph.privacy.randomness import Randomness
from hushgraph.roster import Roster
from hushgraph.study.demo import answer_round, participants_of
from hushgraph.study.operating import create_study, study_result
from hushgraph.study.participant import hold_seconds
from hushgraph.study.protocols import protocol_for
from hushgraph.study.store import Store

BARE_HANDLER = """
import json, socket, sqlite3, sys, uvicorn
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.executescript(
    f"PRAGMA journal_mode = WAL; PRAGMA synchronous = {sys.argv[2]}; CREATE TABLE t (body BLOB)"
)

async def store(request):
    database.execute("INSERT INTO t VALUES (?)", [await request.body()])
    return Response(status_code=204)

listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(json.dumps({"url": f"http://127.0.0.1:{listener.getsockname()[1]}"}), flush=True)
app = Starlette(routes=[Route("/v1/rounds/1/report", store, methods=["PUT"])])
uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
"""


def kills(folder: Path) -> None:
    """SIGKILL the collector at 100 moments, and the participants at 100 others."""
    print(crash_study(folder, size=1000, kills=100))


def ledger(folder: Path) -> None:
    """SIGKILL a spending process at 100 moments."""
    print(crash_ledger(folder / "budget.db", kills=100))


def facebook(folder: Path) -> None:
    """Run all participants, 100 at a time. Two of them get a process and a meter of their own."""
    graph = real_graph("facebook")
    positions, labels = graph.roster.positions, graph.roster.texts
    busiest = np.argmax(
        np.diff(lower_neighbours(positions, graph.low, graph.high).starts)[positions]
    )
    watched = {"last": int(np.argmax(positions)), "busiest": int(busiest)}
    for rounds in 1, 2:
        study = folder / f"in {rounds}"
        invitations = create_study(study, graph.roster, epsilon=1, rounds=rounds)
        collector, port = start_collector(study)
        try:
            people = participants_of(graph, invitations, f"http://127.0.0.1:{port}", study, 1)
            for round in range(1, rounds + 1):
                for name, node in watched.items():
                    ends = np.append(graph.low[graph.high == node], graph.high[graph.low == node])
                    with Proxy(port) as proxy:
                        peak = peak_bytes(
                            f"import hushgraph as hg; hg.Participant({invitations[labels[node]]!r},"
                            f" node={labels[node]!r}, neighbors={[labels[end] for end in ends]},"
                            f" url={proxy.url!r}, state={str(study / str(node))!r}).sync()"
                        )
                    print(f"  the {name}: {peak / 2**20:.0f} MiB, {proxy.downloaded:,} bytes down")
                started = time.perf_counter()
                answer_round(people, f"Round {round}", at_once=100)
                print(f"round {round} of {rounds}: {time.perf_counter() - started:.0f} s")
        finally:
            kill(collector)
        outcome = study_result(study)
        ours = outcome.result.value, outcome.result.std_error
        print(f"{outcome.answered:,} answered: {outcome.result}")
        print(f"equal to the in-process estimator's: {ours == _in_process(study)}")
    truth = count_triangles(graph.size, graph.low, graph.high)
    print(f"true count {truth:,}; n²/16 = {graph.size**2 // 16:,}")


def _in_process(folder: Path) -> tuple[float, float]:
    """Decode the stored reports without the study's code, and estimate as `hg.triangles` does."""
    with Store.open(folder) as store:
        size = store.terms.size
        first, second = ([body for _, body in sorted(store.reports(r).items())] for r in (1, 2))
    if not second:
        noisy, response = NoisyGraph.from_rows(first), RandomizedResponse.at(Fraction(1))
        value = one_round.estimate_triangles(noisy, response)
        return value, np.sqrt(one_round.estimate_variance(noisy, response))
    plan = TwoRoundParameters(size, Fraction(1))
    numbers = np.frombuffer(b"".join(second), "<i8").reshape(size, 2)
    counts, loads = numbers[:, 0].copy().view("<f8"), numbers[:, 1]
    noisy, everyone = NoisyGraph.from_rows(first), np.ones(size, dtype=bool)
    value, variance = two_rounds.estimate_triangles(plan, counts, loads, noisy, everyone, everyone)
    return value, np.sqrt(variance)


def uploads(folder: Path, size: int = 4039, repeats: int = 3) -> None:
    """Send round 1's reports to the collector, and to a handler that only commits a row."""
    roster = Roster(range(size))
    for connections in 1, 100:
        best: dict[str, np.ndarray] = {}
        for repeat in range(repeats):
            study = folder / f"{connections}-{repeat}"
            invitations = create_study(study, roster, epsilon=1, rounds=2).values()
            requests = [
                f"PUT /v1/rounds/1/report HTTP/1.1\r\nHost: b\r\nAuthorization: Bearer {invitation}"
                f"\r\nContent-Length: {length}\r\n\r\n".encode()
                + bytes(length)
                for invitation, length in zip(
                    invitations, (roster.positions + 7) // 8 + 8, strict=True
                )
            ]
            for name in "collector", "FULL", "NORMAL":
                bare = "-c", BARE_HANDLER, study / name, name
                server, port = (
                    start_collector(study) if name == "collector" else start_server(*bare)
                )
                try:
                    rates = asyncio.run(_rates(server.pid, port, requests, connections))
                finally:
                    kill(server)
                best[name] = np.maximum(best.get(name, 0), rates)
        for name, (wall, cpu) in best.items():
            ratios = best["collector"] / best[name]
            print(
                f"{connections} at a time, {name}: {wall:,.0f} a second, {cpu:,.0f} a CPU second; "
                f"the collector has {ratios[0]:.2f} and {ratios[1]:.2f} of that"
            )
    print("FULL is the bare handler as durable as the collector. NORMAL never waits for the disk.")


async def _rates(pid: int, port: int, requests: list[bytes], connections: int) -> list[float]:
    async def send(some: list[bytes]) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in some:
            writer.write(request)
            if not (reply := await reader.readuntil(b"\r\n\r\n")).startswith(b"HTTP/1.1 204"):
                raise RuntimeError(reply)
        writer.close()

    def clocks() -> np.ndarray:
        return np.array([time.perf_counter(), sum(psutil.Process(pid).cpu_times()[:2])])

    async with asyncio.timeout(120):
        await send(requests[:1])
        started = clocks()
        await asyncio.gather(*(send(requests[1 + i :: connections]) for i in range(connections)))
    return list((len(requests) - 1) / (clocks() - started))


def hold(folder: Path) -> None:
    """Time round 2 with 5,000 contacts or all, beside the time that hides it."""
    for size in 300, 4039, 12_000, 65_000, 100_000:
        create_study(folder / str(size), Roster(range(size)), epsilon=1, rounds=2)
        with Store.open(folder / str(size)) as store:
            protocol = protocol_for(store.terms)
        tied = np.random.default_rng(0).permutation(size) < 5000
        briefing = os.urandom(protocol.broadcast_size(2, size - 1))
        arguments = 2, size - 1, tied, briefing, Randomness.fresh()
        seconds = best_seconds(lambda p=protocol, a=arguments: p.randomize(*a), 3)
        print(f"{size:,} nodes: {seconds:.3f} s of the {hold_seconds(2, size - 1):.3f} s held")


@threads(1)
def leaving(folder: Path, runs: int = 200) -> None:
    """Measure the error when a share of the nodes leave before round 2."""
    for name in "email-eu-core", "facebook":
        graph = real_graph(name)
        plan, everyone = TwoRoundParameters(graph.size, Fraction(1)), np.ones(graph.size, bool)
        truth, seed = count_triangles(graph.size, graph.low, graph.high), hg.InsecureSeed(0)
        random = np.random.default_rng(0)
        results = {(0, "unbiased"): []}
        results |= {(x, way): [] for x in (0.01, 0.15) for way in ("unbiased", "extrapolated")}
        for _ in range(runs):
            job = Job(seed.next_stream(), NO_GUARANTEE)
            noisy, reports = both_rounds(plan, Simulation.of(two_round_triangles(plan), graph, job))
            for (share, way), found in results.items():
                left = random.random(graph.size) < share
                counts, loads = reports["count"][~left], reports["load"][~left]
                part = two_rounds.estimate_triangles(plan, counts, loads, noisy, everyone, ~left)
                if way == "unbiased":
                    leavers = dropouts.count_for_leavers(noisy, left, plan.response)
                    found.append(leavers.added_to(*part))
                else:
                    found.append(dropouts.extrapolate(*part, counts, left))
        for (share, way), found in results.items():
            values, variances = np.transpose(found)
            errors, stated = values / truth - 1, np.sqrt(variances) / truth
            print(
                f"{name}, {share:.0%} leave, {way}: bias {errors.mean():+.2%} ± "
                f"{errors.std() / runs**0.5:.2%}, RMSE {np.sqrt(np.mean(errors**2)):.2%}, stated "
                f"{np.median(stated):.2%}, covered {np.mean(np.abs(errors) < 1.96 * stated):.1%}"
            )


if __name__ == "__main__":
    print(machine())
    for part in kills, ledger, facebook, uploads, hold, leaving:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
