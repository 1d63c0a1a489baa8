"""Studies for the tests: a real collector on a thread, a scripted one, and one with no network."""

import hashlib
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import numpy as np

import hushgraph as hg
from hushgraph.roster import Roster
from hushgraph.study.link import trust_for
from hushgraph.study.operating import create_study
from hushgraph.study.protocols import protocol_for
from hushgraph.study.serving import Server
from hushgraph.study.store import Store
from hushgraph.study.terms import Terms

INVITATION = "hg" + "0" * 40


def by_position(labels):
    return sorted(map(str, labels), key=lambda label: hashlib.sha256(label.encode()).digest())


def roster_of(labels):
    return b"".join(str(label).encode() + b"\0" for label in labels)


def terms_for(roster, **changes):
    return {
        "id": "0" * 32,
        "statistic": "triangles",
        "rounds": 2,
        "epsilon": "1",
        "size": roster.count(0),
        "max_download": 10**7,
        "roster_bytes": len(roster),
        "roster_sha256": hashlib.sha256(roster).hexdigest(),
    } | changes


def protocol_of(size, epsilon=1, **changes):
    terms = terms_for(roster_of(range(size)), epsilon=str(Fraction(str(epsilon))), **changes)
    return protocol_for(Terms.from_dict(terms))


def result_of(protocol, reports):
    return protocol.estimate(reports, Roster(range(protocol.size)))


def run_protocol(protocol, matrix, source, *answering):
    """Every round's reports, for a matrix whose rows are in the order of positions."""
    everyone, count = np.arange(len(matrix)), len(protocol.protocol.rounds)
    rounds = []
    for round, mask in enumerate([*answering, *[None] * count][:count], 1):
        brief = protocol.broadcasts(rounds, source)
        reports = {}
        for at in (everyone if mask is None else everyone[mask]).tolist():
            briefing, own = brief(at), source.child()
            assert len(briefing) == protocol.broadcast_size(round, at)
            reports[at] = protocol.randomize(round, at, matrix[at] > 0, briefing, own)
            assert len(reports[at]) == protocol.report_size(round, at)
            protocol.check(round, at, reports[at])
        rounds.append(reports)
    return rounds


@dataclass
class Running:
    folder: Path
    url: str
    invitations: dict
    client: httpx.Client

    def request(self, node, path, body=None):
        headers = {"Authorization": f"Bearer {self.invitations.get(node, node)}"}
        method = "GET" if body is None else "PUT"
        return self.client.request(method, f"{self.url}/v1/{path}", content=body, headers=headers)

    def participant(self, node, neighbors=(), **options):
        options = {"state": self.folder / "states" / str(node), "url": self.url} | options
        return hg.Participant(
            self.invitations[str(node)], node=node, neighbors=neighbors, **options
        )

    def contents(self):
        with Store.open(self.folder) as store:
            return store.rounds(), store.reports(1), store.reports(2)

    def close(self):
        with Store.open(self.folder) as store:
            store.close()


@contextmanager
def running(folder, labels, **options):
    invitations = create_study(folder, Roster.of(labels), **{"epsilon": 1, "rounds": 2} | options)
    with (
        Server(folder).in_background() as url,
        httpx.Client(verify=trust_for(httpx.URL(url), None), trust_env=False) as client,
    ):
        yield Running(folder, url, invitations, client)


class Scripted:
    """A collector that says what a test tells it to, and records what it is sent."""

    def __init__(self, labels, node):
        self.node, self.round, self.received, self.filler = node, 1, 0, b"\x55"
        self.offer(roster_of(labels))
        self.requests, self.overrides = [], {}
        self.has_a_study_for_each_invitation = False

    def offer(self, roster, **changes):
        self.roster, self.terms = roster, terms_for(roster, **changes)

    def open_round_2(self):
        self.round, self.received = 2, 1

    def uploads(self, round):
        return [body for path, _, body in self.requests if path == f"/v1/rounds/{round}/report"]

    def answer(self, handler):
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        headers = {name: value for name, value in handler.headers.items() if name != "Host"}
        self.requests.append((handler.path, headers, body))
        name = handler.path.rsplit("/", 1)[1]
        if name in self.overrides:
            handler.close_connection = True
            with suppress(OSError):
                self.overrides[name](handler.wfile)
            return
        content = self._content(name, headers["Authorization"])
        status = "204 No Content" if name == "report" else "200 OK"
        handler.wfile.write(reply(content, status))

    def _content(self, name, bearer):
        if name == "study":
            names = ("terms", "node", "round", "received")
            fields = {name: getattr(self, name) for name in names}
            if self.has_a_study_for_each_invitation:
                fields["terms"] = self.terms | {"id": hashlib.md5(bearer.encode()).hexdigest()}
            return json.dumps(fields).encode()
        if name == "briefing":
            position = by_position(self.roster.decode().split("\0")[:-1]).index(self.node)
            size = protocol_for(Terms.from_dict(self.terms)).broadcast_size(2, position)
            return self.filler * size
        return self.roster if name == "roster" else b""

    @contextmanager
    def serving(self):
        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            do_GET = do_PUT = lambda handler: self.answer(handler)

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}"
            finally:
                server.shutdown()


def reply(content, status="200 OK", headers=""):
    return (
        f"HTTP/1.1 {status}\r\n{headers}Content-Length: {len(content)}\r\n\r\n".encode() + content
    )
