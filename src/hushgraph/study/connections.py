"""Keep silent connections from using up the collector."""

from __future__ import annotations

import asyncio
import socket
import sys
from contextlib import suppress
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

PATIENCE_SECONDS = 15.0
_OTHER_FILES = 100


class Listener(socket.socket):
    """Accepts fewer connections than the process may have files, and cuts the oldest for room."""

    def __init__(self, listening: socket.socket) -> None:
        super().__init__(fileno=listening.detach())
        self._accepted: dict[int, socket.socket] = {}
        self._most = _most_connections()

    def accept(self) -> tuple[socket.socket, Any]:
        if len(self._accepted) >= self._most:
            self._accepted = {key: x for key, x in self._accepted.items() if x.fileno() >= 0}
        if len(self._accepted) >= self._most:
            with suppress(OSError):
                next(iter(self._accepted.values())).shutdown(socket.SHUT_RDWR)
            # The event loop closes it, and then asks again.
            raise BlockingIOError
        connection, address = super().accept()
        self._accepted.pop(connection.fileno(), None)
        self._accepted[connection.fileno()] = connection
        return connection, address


class ImpatientProtocol(H11Protocol):
    """Cuts a connection that neither has a request being served nor takes any of its reply."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def send_400_response(self, msg: str) -> None:
        # A handler that answered too would end in a traceback.
        if self.cycle is not None:
            self.cycle.disconnected = True
        with suppress(h11.LocalProtocolError):
            super().send_400_response(msg)
        self.transport.close()

    def _watch(self, before: object) -> None:
        # A request's body has a deadline of its own, and a slow disk is not the caller's fault.
        unsent = self.transport.get_write_buffer_size()
        is_served = self.cycle is not None and not self.cycle.response_complete and not unsent
        if before == (now := (self.cycle, unsent)) and not is_served:
            self.transport.abort()
        else:
            self._timer = self.loop.call_later(
                PATIENCE_SECONDS * (4 if unsent else 1), self._watch, now
            )


def _most_connections() -> int:
    if sys.platform == "win32":
        return 10_000
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return min(max(files - _OTHER_FILES, files // 2), 10_000) if files > 0 else 10_000
