"""Run a collector on a socket."""

from __future__ import annotations

import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn

from hushgraph.errors import InputError
from hushgraph.study.collector import Collector
from hushgraph.study.connections import ImpatientProtocol, Listener
from hushgraph.study.link import is_loopback
from hushgraph.study.store import Store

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
