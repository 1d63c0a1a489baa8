"""Studies over loopback. Name any of: kills, ledger, facebook, uploads, hold, absences, leaving."""

import asyncio
import itertools
import os
import sys
import tempfile
import time
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from crashes import Proxy, crash_ledger, crash_study, kill, start_collector, start_server
from timing import best_seconds, machine, peak_bytes, real_graph, threads

import hushgraph as hg
from hushgraph.graph.model import Graph
from hushgraph.kernels.sparse import lower_neighbours
from hushgraph.kernels.triangles import count_triangles
from hushgraph.mechanisms.cores.statistics import exact_core_numbers, greedy_density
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
from hushgraph.study.operating import create_study, draw_up_terms, study_result
from hushgraph.study.participant import QUICK_SECONDS
from hushgraph.study.protocols import protocol_for
from hushgraph.study.store import Store
from hushgraph.study.terms import encode_labels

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
    """Time the last node's later rounds, with 5,000 contacts or all, beside the time held."""
    sizes = {
        ("triangles", 2): (300, 4039, 12_000, 65_000, 100_000),
        ("four_cycles", 2): (300, 1000, 4039, 12_000),
        ("core_numbers", 2): (4039, 200_000),
        ("densest_subgraph", 4): (4039, 200_000),
    }
    for (statistic, rounds), each in sizes.items():
        for size, round in itertools.product(each, range(2, rounds + 1)):
            labels = encode_labels(map(str, range(size)))
            wire = protocol_for(draw_up_terms(labels, 1, statistic, rounds))
            tied = np.random.default_rng(0).permutation(size) < 5000
            told = b"\xff" * (size // 8) + os.urandom(
                wire.broadcast_size(round, size - 1) - size // 8
            )
            seconds = best_seconds(
                partial(wire.randomize, round, size - 1, tied, told, Randomness.fresh()), 3
            )
            held = QUICK_SECONDS + wire.slow_seconds(round, size - 1)
            print(f"{statistic}, {size:,} nodes, round {round}: {seconds:.3f} s of {held:.3f} s")


def absences(folder: Path, runs: int = 20) -> None:
    """Core numbers and the densest subgraph at ε=2, against the graph among round 1."""
    graph, generator = real_graph("email-eu-core"), np.random.default_rng(0)
    order, labels = np.argsort(graph.roster.positions), encode_labels(graph.roster.texts)
    tied = np.zeros((graph.size, graph.size), dtype=bool)
    tied[graph.low, graph.high] = tied[graph.high, graph.low] = True

    def result(statistic: str, answering: np.ndarray) -> Any:
        wire, sent, source = (
            protocol_for(draw_up_terms(labels, 2, statistic)),
            [],
            Randomness.fresh(),
        )
        for round in range(1, len(wire.protocol.rounds) + 1):
            told, asked = wire.broadcasts(sent, source), np.flatnonzero(answering[round - 1, order])
            randomize = partial(wire.randomize, round, source=source)
            sent.append(
                {at: randomize(at, tied[order[at], order], told(at)) for at in asked.tolist()}
            )
        return wire.estimate(sent, graph.roster)

    for absent, leave in (0, 0), (0.3, 0), (0, 0.1), (0.3, 0.1):
        scores = []
        for _ in range(runs):
            draws = generator.random((4, graph.size))
            answering = np.cumprod(draws >= np.array([absent, leave, leave, leave])[:, None], 0) > 0
            kept = answering[0, graph.low] & answering[0, graph.high]
            inside = Graph.from_pairs(graph.size, graph.low[kept], graph.high[kept])
            cores = result("core_numbers", answering)
            true = exact_core_numbers(inside)[graph.roster.indices(cores.nodes)]
            ratios = np.maximum(cores.values, 1) / np.maximum(true, 1)
            densest = result("densest_subgraph", answering)
            members = graph.roster.indices(densest.nodes)
            density = tied[np.ix_(members, members)].sum() / 2 / len(members)
            low, high = densest.density.interval()
            factor, share = np.maximum(ratios, 1 / ratios).mean(), density / greedy_density(inside)
            scores.append([factor, share, low <= density <= high])
        factor, share, coverage = np.mean(scores, axis=0)
        print(
            f"{absent:.0%} absent, {leave:.0%} leave each round: core numbers off by a factor "
            f"of {factor:.2f}; {share:.0%} of the greedy density, covered in {coverage:.0%}"
        )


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
    for part in kills, ledger, facebook, uploads, hold, absences, leaving:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
