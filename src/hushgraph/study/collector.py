"""The collector's HTTP requests, as docs/wire-format.md defines them, and its page."""

from __future__ import annotations

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from hushgraph.errors import InputError
from hushgraph.privacy.randomness import Randomness
from hushgraph.study.bodies import PRIVATE, binary, read_body
from hushgraph.study.form import origin_of
from hushgraph.study.page import Page
from hushgraph.study.protocols import protocol_for, wire_for
from hushgraph.study.split.relaying import Relaying
from hushgraph.study.split.terms import SplitTerms
from hushgraph.study.store import Refusal, Store, Upload, missed_round, not_open
from hushgraph.study.terms import WIRE_VERSION, encode_labels

_CLOCK_SECONDS = 0.2
_log = logging.getLogger(__name__)


class Collector:
    """The handlers. They share one connection, so they all run on the event loop's thread."""

    def __init__(self, folder: Path, store: Store) -> None:
        self._folder, self._store = folder, store
        self._protocol = wire_for(store.terms)
        self._terms = store.terms.to_dict()
        self._waiting: dict[asyncio.Future[Refusal | None], Upload] = {}
        self._names = encode_labels(store.form.names)
        self._page = Page.of(store.terms, store.form, collector_url="./")
        self._broadcasts: dict[int, Callable[[int], bytes]] = {}
        self._preparing = asyncio.Lock()
        terms = store.terms
        self._relaying = Relaying(folder, store, terms) if isinstance(terms, SplitTerms) else None

    def app(self) -> Starlette:
        """The web application."""
        root = f"/v{WIRE_VERSION}"
        routes = [
            Route(root + "/rounds/{round}/report", self._report, methods=["PUT"]),
            Route(root + "/rounds/{round}/briefing", self._briefing),
            Route(root + "/study", self._study),
            Route(root + "/roster", self._roster),
            Route(root + "/names", self._display_names),
            Route("/", self._front),
            *(self._relaying.routes(root) if self._relaying else []),
        ]
        handlers = {Refusal: _refuse, sqlite3.Error: _apologize}
        return Starlette(
            routes=routes,
            middleware=[Middleware(_HostedPage, self._store)],
            exception_handlers=handlers,  # type: ignore[arg-type]
            lifespan=self._running,
        )

    async def _front(self, request: Request) -> Response:
        if self._relaying:
            return PlainTextResponse("This study's page comes from one of its helpers.", 404)
        if (count := self._store.terms.rounds) > 1:
            return PlainTextResponse(f"This study has {count} rounds. Use hushgraph join.", 404)
        headers = {
            "Content-Security-Policy": f"{self._page.policy}; frame-ancestors 'none'",
            "X-Content-Type-Options": "nosniff",
        }
        return HTMLResponse(self._page.html, headers=headers | PRIVATE)

    async def _study(self, request: Request) -> Response:
        position, label = self._caller(request)
        round, received = self._store.open_round(), self._store.received_from(position)
        fields = {"terms": self._terms, "node": label, "round": round, "received": received}
        deadline = self._store.rounds()[-1].deadline
        return JSONResponse(fields | {"deadline": deadline}, headers=PRIVATE)

    async def _roster(self, request: Request) -> Response:
        self._caller(request)
        return binary(self._store.roster)

    async def _display_names(self, request: Request) -> Response:
        self._caller(request)
        return binary(self._names)

    async def _briefing(self, request: Request) -> Response:
        position, _ = self._caller(request)
        round = self._round(request, first=1 if self._protocol.broadcast_size(1, position) else 2)
        if round != self._store.open_round():
            raise not_open(round)
        if self._store.received_from(position) < round - 1:
            raise missed_round()
        async with self._preparing:
            if round not in self._broadcasts:
                self._broadcasts[round] = await asyncio.to_thread(self._prepare_broadcasts, round)
        return binary(await asyncio.to_thread(self._broadcasts[round], position))

    async def _report(self, request: Request) -> Response:
        position, _ = self._caller(request)
        round = self._round(request, first=1)
        body = await read_body(request, self._protocol.report_size(round, position))
        try:
            self._protocol.check(round, position, body)
        except InputError as error:
            raise Refusal(422, "bad_value", str(error)) from None
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._commit)
        stored: asyncio.Future[Refusal | None] = loop.create_future()
        self._waiting[stored] = Upload(round, position, body)
        if refusal := await stored:
            raise refusal
        return Response(status_code=204)

    def _commit(self) -> None:
        """Store together the reports that arrived together, since the wait for the disk is long."""
        waiting, self._waiting = self._waiting, {}
        futures = [future for future in waiting if not future.cancelled()]
        uploads = [waiting[future] for future in futures]
        try:
            for future, refusal in zip(futures, self._store.accept(uploads), strict=True):
                future.set_result(refusal)
        except sqlite3.Error as error:
            for future in futures:
                future.set_exception(error)

    def _caller(self, request: Request) -> tuple[int, str]:
        scheme, _, invitation = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (node := self._store.invited(invitation)):
            raise Refusal(401, "wrong_invitation", "This is not an invitation to this study.")
        return node

    def _round(self, request: Request, first: int) -> int:
        text = request.path_params["round"]
        if text not in map(str, range(first, self._store.terms.rounds + 1)):
            raise Refusal(404, "no_such_round", "The study has no such round.")
        return int(text)

    def _prepare_broadcasts(self, round: int) -> Callable[[int], bytes]:
        with Store.open(self._folder) as store:
            earlier = [store.reports(number) for number in range(1, round)]
            wire = protocol_for(store.terms, store.form.grouping(store.people))
            return wire.broadcasts(earlier, Randomness(store.seed))

    @asynccontextmanager
    async def _running(self, app: Starlette) -> AsyncIterator[None]:
        clock = asyncio.create_task(self._keep_time())
        with self._relaying.computing() if self._relaying else nullcontext():
            yield
        clock.cancel()

    async def _keep_time(self) -> None:
        while self._store.round_seconds:
            try:
                self._store.keep_time(serving=True)
            except sqlite3.Error as error:
                _log.error("Can't check the deadline: %s. Check the disk.", error)
            await asyncio.sleep(_CLOCK_SECONDS)


class _HostedPage(CORSMiddleware):
    """Lets a browser read the replies from the one other origin that hosts the page."""

    def __init__(self, app: ASGIApp, store: Store) -> None:
        super().__init__(app, allow_methods=["GET", "PUT"], allow_headers=["Authorization"])
        self._store = store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Replies are not cached, so one to an app needs no Vary header, which is slow to add.
        is_browser = any(name == b"origin" for name, _ in scope.get("headers", ()))
        await (super().__call__ if is_browser else self.app)(scope, receive, send)

    def is_allowed_origin(self, origin: str) -> bool:
        url = self._store.page_url()
        return url is not None and origin == origin_of(url)


async def _refuse(request: Request, refusal: Refusal) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
    return JSONResponse({"error": refusal.code, "message": str(refusal)}, refusal.status, headers)


async def _apologize(request: Request, error: sqlite3.Error) -> Response:
    _log.error("Can't use the study's file: %s. Check the disk.", error)
    return await _refuse(request, Refusal(503, "storage", "Nothing was stored. Try again later."))
