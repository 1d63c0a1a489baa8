"""Run a collector on a socket, which silent connections can't use up."""

from __future__ import annotations

import asyncio
import socket
import ssl
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import h11
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from hushgraph.errors import InputError
from hushgraph.study.collector import Collector
from hushgraph.study.link import is_loopback
from hushgraph.study.store import Store

PATIENCE_SECONDS = 15.0
_OTHER_FILES = 100
_BACKLOG = 4096


class Server:
    """A collector that listens from the start, so that a wrong folder or port shows at once."""

    def __init__(
        self,
        folder: Path,
        host: str = "127.0.0.1",
        port: int = 0,
        certificate: Path | None = None,
        key: Path | None = None,
        behind_proxy: bool = False,
    ) -> None:
        with Store.open(folder):
            self._folder = folder
        if key and not certificate:
            raise InputError("A TLS key needs its certificate. Give both.")
        if not (certificate or behind_proxy or is_loopback(host)):
            raise InputError(
                f"Plain HTTP on {host or 'all addresses'} would show invitations to anyone on the "
                "path. Give --tls-cert and --tls-key, or --behind-proxy if a TLS proxy stands in "
                "front."
            )
        if certificate:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key)
            except OSError as error:
                raise InputError(
                    f"Can't load the TLS certificate {certificate} and its key: {error.strerror}. "
                    "Give two PEM files that belong together."
                ) from None
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = Listener(
                socket.create_server((host, port), family=family, backlog=_BACKLOG)
            )
        except OSError as error:
            raise InputError(
                f"Can't listen on port {port} of {host}: {error.strerror}. Choose another."
            ) from None
        # Connections inherit this. Without it each reply waits 40 ms for an acknowledgement.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        name = f"[{host}]" if ":" in host else host
        self.url = f"http{'s' if certificate else ''}://{name}:{self._socket.getsockname()[1]}"
        config = uvicorn.Config(
            "",  # set in `run`, on the thread that opens the study
            log_level="error",  # anyone can cause a warning
            access_log=False,
            backlog=_BACKLOG,
            loop="asyncio",
            http=ImpatientProtocol,
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
            ssl_certfile=certificate,
            ssl_keyfile=key,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until the process is interrupted."""
        with self._socket, Store.open(self._folder) as store:
            self._server.config.app = Collector(self._folder, store).app()
            self._server.run([self._socket])

    @contextmanager
    def in_background(self) -> Iterator[str]:
        """Serve on a thread for the length of a block, which gets the URL."""
        thread = threading.Thread(target=self.run)
        thread.start()
        try:
            yield self.url
        finally:
            self._server.should_exit = True
            thread.join()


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
