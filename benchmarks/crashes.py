"""Kill collectors, participants and ledgers at random moments, and count what went wrong.

benchmarks/study.py runs these at full size, and the tests run them small.
"""

import http.client
import json
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import hushgraph as hg
from hushgraph.study.operating import create_study, study_result, study_status
from hushgraph.study.store import Store

PATIENCE_SECONDS = 120


def start_server(*arguments: object) -> tuple[subprocess.Popen, int]:
    """Start Python on a server that prints its URL, and give its port."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE)
    with process.stdout:
        return process, int(json.loads(process.stdout.readline())["url"].rsplit(":", 1)[1])


def start_collector(folder: Path) -> tuple[subprocess.Popen, int]:
    """Start `hushgraph study serve` on a free port of loopback."""
    return start_server("-m", "hushgraph", "study", "serve", folder, "--port", 0, "--json")


def kill(process: subprocess.Popen) -> None:
    """Send SIGKILL, and wait for it to take effect."""
    process.kill()
    process.wait()


class Proxy(ThreadingHTTPServer):
    """Stands before a collector, notes what passes, and drops a share of each way."""

    request_queue_size = 128

    def __init__(self, port: int, dropping: float = 0) -> None:
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.port, self.dropping, self.url = port, dropping, f"http://127.0.0.1:{self.server_port}"
        self.sent: dict[tuple[str, int], list[bytes]] = defaultdict(list)
        self.acknowledged: dict[tuple[str, int], bytes] = {}
        self.steps: list[str] = []  # the helpers' requests within runs
        self.downloaded = self.dropped = 0
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Forwarder(BaseHTTPRequestHandler):
    server: Proxy

    def handle(self) -> None:
        with suppress(OSError, http.client.HTTPException):
            super().handle()

    def do_GET(self) -> None:
        proxy, length = self.server, int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            return
        if is_report := self.command == "PUT" and "/rounds/" in self.path:
            key = self.headers["Authorization"].split()[1], int(self.path.split("/")[3])
            proxy.sent[key].append(body)
        elif self.path.count("/") == 6:
            proxy.steps.append(self.path)
        if random.random() < proxy.dropping:
            return
        with closing(http.client.HTTPConnection("127.0.0.1", proxy.port, 30)) as upstream:
            upstream.request(self.command, self.path, body, dict(self.headers))
            reply = upstream.getresponse()
            content = reply.read()
        if is_report and reply.status == 204:
            proxy.acknowledged[key] = body
        if random.random() < proxy.dropping:
            proxy.dropped += 1
            return
        head = f"HTTP/1.0 {reply.status} -\r\nContent-Length: {len(content)}\r\n\r\n".encode()
        proxy.downloaded += len(head + content)
        self.wfile.write(head + content)

    do_PUT = do_GET


def crash_study(folder: Path, size: int, kills: int) -> dict[str, int]:
    """Run two rounds while the collector and the participants are each killed so many times."""
    invitations = create_study(folder, _graph(size).roster, epsilon=1, rounds=2)
    (folder / "invitations.json").write_text(json.dumps(invitations))
    moments = random.Random(0)
    events = [(moments.uniform(1, 1.7 * size), who) for who in ["collector", "clients"] * kills]
    counts = {"kills of the collector": 0, "kills of the clients": 0}
    lost = set()
    collector, port = start_collector(folder)
    with Proxy(port, dropping=0.1) as proxy:
        command = [sys.executable, __file__, folder, proxy.url]
        clients = subprocess.Popen(command)
        try:
            for reports, who in sorted(events):
                _wait(lambda reports=reports: len(proxy.acknowledged) >= reports)
                time.sleep(moments.uniform(0, 0.02))
                counts[f"kills of the {who}"] += len(proxy.acknowledged) < 2 * size
                kill(collector if who == "collector" else clients)
                if who == "collector":
                    lost |= _missing(folder, dict(proxy.acknowledged))
                    collector, proxy.port = start_collector(folder)
                else:
                    clients = subprocess.Popen(command)
            clients.wait(PATIENCE_SECONDS)
        finally:
            kill(clients)
            kill(collector)
    return counts | {
        "replies dropped": proxy.dropped,
        "reports sent again": sum(len(bodies) - 1 for bodies in proxy.sent.values()),
        "acknowledged but lost": len(lost | _missing(folder, proxy.acknowledged)),
        "drawn twice": sum(len(set(bodies)) > 1 for bodies in proxy.sent.values()),
        "reports stored": sum(row["received"] for row in study_status(folder)["progress"]),
        "in the result": study_result(folder).answered,
    }


def crash_ledger(path: Path, kills: int) -> dict[str, int]:
    """Kill a process that spends and prints results, and compare its results with its spends."""
    ledger, moments = hg.Ledger.create(path, epsilon=10**6), random.Random(0)
    code = f"""
import hushgraph as hg
graph, ledger = hg.lookalike(30, 4, 0.3), hg.Ledger({str(path)!r})
while True:
    print(hg.edges(graph, epsilon=1, ledger=ledger).value)
"""
    counts = {"results": 0, "results without a spend": 0, "spends without a result": 0}
    for _ in range(kills):
        before = len(ledger.statement().spends)
        with subprocess.Popen([sys.executable, "-uc", code], stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            time.sleep(moments.uniform(0, 0.05))
            process.kill()
            results = 1 + len(process.stdout.readlines())
        spends = len(ledger.statement().spends) - before
        counts["results"] += results
        counts["results without a spend"] += max(results - spends, 0)
        counts["spends without a result"] += max(spends - results, 0)
    return counts


def _graph(size: int) -> hg.Graph:
    return hg.lookalike(size, 10, 0.4)


def _wait(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The study makes no progress.")
        time.sleep(0.001)


def _missing(folder: Path, reports: dict[tuple[str, int], bytes]) -> set[tuple[str, int]]:
    """Look in a copy of the files, so that the next collector must recover them itself."""
    with tempfile.TemporaryDirectory() as copy:
        for path in folder.glob("study.db*"):
            shutil.copy(path, copy)
        with Store.open(Path(copy)) as store:
            stored = {round: store.reports(round) for round in (1, 2)}
            return {
                (invitation, round)
                for (invitation, round), body in reports.items()
                if stored[round].get(store.invited(invitation)[0]) != body
            }


def _run_clients(folder: Path, url: str) -> None:
    from hushgraph.study.demo import participants_of

    invitations = json.loads((folder / "invitations.json").read_text())
    waiting = participants_of(_graph(len(invitations)), invitations, url, folder, 1)
    deadline = time.monotonic() + 10 * PATIENCE_SECONDS
    with ThreadPoolExecutor(4) as pool:
        while waiting and time.monotonic() < deadline:
            random.shuffle(waiting)
            done = list(pool.map(hg.Participant.sync, waiting))
            waiting = [person for person, over in zip(waiting, done, strict=True) if not over]
            time.sleep(0.1)


if __name__ == "__main__":
    _run_clients(Path(sys.argv[1]), sys.argv[2])
