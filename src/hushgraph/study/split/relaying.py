"""The collector's side of a study with helpers: their requests, and its own part in each run."""

from __future__ import annotations

import asyncio
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from hushgraph.errors import InputError
from hushgraph.privacy.randomness import Randomness
from hushgraph.study.bodies import PRIVATE, binary, read_body
from hushgraph.study.split import server
from hushgraph.study.split.channel import HELLO_BYTES, RunOver
from hushgraph.study.split.helper import access_statement, result_statement
from hushgraph.study.split.inputs import Groups, Inputs, encode_reports
from hushgraph.study.split.journal import Journal
from hushgraph.study.split.keys import SIGNATURE_BYTES, PrivateKey
from hushgraph.study.split.results import result_size
from hushgraph.study.split.shares import Stopped, others
from hushgraph.study.split.switchboard import DirectRelay, Switchboard
from hushgraph.study.split.terms import COLLECTOR, HELPERS, SplitTerms
from hushgraph.study.store import FILE, FILE_NAME, Refusal, Store

_POLL_SECONDS = 2
_log = logging.getLogger(__name__)


class Relaying:
    """The handlers, which run on the event loop's thread, and a thread that computes."""

    def __init__(self, folder: Path, store: Store, terms: SplitTerms) -> None:
        self._folder, self._store, self._terms = folder, store, terms
        self._groups = Groups.of(store.form.grouping(store.people))
        self._journal, self._board = Journal(FILE, folder / FILE_NAME), Switchboard()
        self._key, self._signer = PrivateKey(store.seed), lru_cache(16)(self._find_signer)
        self._longest_step = 8 * terms.size * terms.row_length + 2 * result_size(terms) + 1000

    def routes(self, root: str) -> list[Route]:
        """The helpers' requests."""
        run = root + "/helper/runs/{hello}"
        return [
            Route(root + "/helper/terms", self._public_terms),
            Route(root + "/helper/status", self._status),
            Route(root + "/helper/groups", self._send_groups),
            Route(root + "/helper/reports", self._reports),
            Route(root + "/helper/result", self._signed_result),
            Route(root + "/helper/result", self._take_result, methods=["PUT"]),
            Route(run, self._meet),
            Route(run + "/stop", self._stop, methods=["PUT"]),
            Route(run + "/{step:int}", self._receive),
            Route(run + "/{step:int}/{split:int}", self._send, methods=["PUT"]),
        ]

    @contextmanager
    def computing(self) -> Iterator[None]:
        """Join each run that both helpers ask for, for the length of a block."""
        if self._journal.signed_copy(self._terms):
            self._board.close()
        threading.Thread(target=self._compute, daemon=True).start()
        try:
            yield
        finally:
            self._board.close()

    def _compute(self) -> None:
        while self._board.wait_for_helpers():
            relay = DirectRelay(self._board, COLLECTOR)
            try:
                with Store.open(self._folder) as store:
                    inputs = Inputs(self._terms, self._groups, store.reports(1))
                server.run(inputs, self._key, self._journal, relay, Randomness.fresh())
            except RunOver:
                continue
            except Exception as error:  # the helpers must not wait for a thread that is gone
                _log.error("%s", error, exc_info=not isinstance(error, InputError))
                relay.stop()

    async def _public_terms(self, request: Request) -> Response:
        return JSONResponse({"terms": self._terms.to_dict()}, headers=PRIVATE)

    async def _status(self, request: Request) -> Response:
        self._helper(request, once_closed=False)
        first = self._store.rounds()[0]
        fields = {
            "closed": first.closed_by is not None,
            "reports": first.received,
            "groups_bytes": len(self._groups.encode()),
            "signed": self._journal.signed_copy(self._terms) is not None,
        }
        return JSONResponse(fields, headers=PRIVATE)

    async def _send_groups(self, request: Request) -> Response:
        self._helper(request)
        return binary(self._groups.encode())

    async def _reports(self, request: Request) -> Response:
        self._helper(request)
        return binary(encode_reports(self._store.reports(1)))

    async def _signed_result(self, request: Request) -> Response:
        self._helper(request)
        if (signed := self._journal.signed_copy(self._terms)) is None:
            raise _not_yet()
        return binary(signed)

    async def _take_result(self, request: Request) -> Response:
        key, size = self._terms.keys[self._helper(request)], result_size(self._terms)
        signed = await read_body(request, size + SIGNATURE_BYTES)
        result, signature = signed[:size], signed[size:]
        inputs = self._journal.lookup(self._terms)[0]
        if not inputs or not key.has_signed(result_statement(inputs, result), signature):
            raise Refusal(422, "bad_value", "This is not a signed result of this study.")
        try:
            kept = self._journal.finish(self._terms, result, signature)
        except Stopped as error:
            raise Refusal(409, "different_result", str(error)) from None
        if kept != result:
            raise Refusal(409, "different_result", "The collector has another result. One cheated.")
        self._board.close()
        return Response(status_code=204)

    async def _meet(self, request: Request) -> Response:
        return binary(b"".join(await _waiting(self._board.meet, *self._in_run(request))))

    async def _receive(self, request: Request) -> Response:
        return await self._reply(*self._in_run(request), request.path_params["step"])

    async def _send(self, request: Request) -> Response:
        helper, hello = self._in_run(request)
        step, split = request.path_params["step"], request.path_params["split"]
        both = await read_body(request, self._longest_step, least=0, seconds=86_400)
        messages = dict(zip(others(helper), (both[:split], both[split:]), strict=True))
        del both
        with _refusing():
            self._board.send(helper, hello, step, messages)
        return await self._reply(helper, hello, step)

    async def _reply(self, helper: int, hello: bytes, step: int) -> Response:
        if step < 1:
            raise Refusal(404, "no_such_run", "A run's steps count from 1.")
        received = await _waiting(self._board.receive, helper, hello, step)
        return binary(b"".join(received.values()))

    async def _stop(self, request: Request) -> Response:
        self._board.stop(*self._in_run(request))
        return Response(status_code=204)

    def _helper(self, request: Request, once_closed: bool = True) -> int:
        token = request.headers.get("Authorization", "").rpartition(" ")[2]
        if (helper := self._signer(token)) is None:
            raise Refusal(401, "wrong_helper", "This is not a helper of this study.")
        if once_closed and self._store.open_round():
            raise _not_yet()
        return helper

    def _find_signer(self, token: str) -> int | None:
        statement, keys = access_statement(self._terms), self._terms.keys
        return next(
            (at for at in HELPERS if keys[at].has_signed(statement, _from_hex(token))), None
        )

    def _in_run(self, request: Request) -> tuple[int, bytes]:
        helper, hello = self._helper(request), _from_hex(request.path_params["hello"])
        if len(hello) != HELLO_BYTES:
            raise Refusal(404, "no_such_run", "A run is named by its hello.")
        return helper, hello


async def _waiting(wait: Callable[..., Any], *arguments: object) -> Any:
    with _refusing():
        if (found := await asyncio.to_thread(wait, *arguments, _POLL_SECONDS)) is None:
            raise _not_yet()
    return found


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except RunOver:
        raise Refusal(409, "run_over", "This run is over. Ask for another.") from None
    except Stopped as error:
        raise Refusal(409, "stopped", error.reason) from None


def _not_yet() -> Refusal:
    return Refusal(409, "not_yet", "Ask again.")


def _from_hex(text: str) -> bytes:
    with suppress(ValueError):
        return bytes.fromhex(text)
    return b""
