"""HTTP to a collector that may be slow, broken or hostile."""

from __future__ import annotations

import ipaddress
import json
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import httpx

from hushgraph.errors import InputError
from hushgraph.study.terms import WIRE_VERSION

MAX_MESSAGE_BYTES = 16_384
_SILENCE_SECONDS = 60
_PIECE = 1 << 18
_loading = threading.Lock()


class CollectorError(InputError):
    """The collector refused a request, or sent what no honest one sends."""

    def __init__(self, message: str, code: object = None, reason: object = None) -> None:
        super().__init__(message)
        self.code, self.reason = code, reason


class Unreachable(Exception):
    """A failure that may pass. The same request can be made again."""


class RoundNotOpen(Exception):
    """The round closed while the node was at work."""


class Link:
    """The requests of one `sync`. No reply is unpacked, redirected, or read past its length."""

    def __init__(self, url: httpx.URL, invitation: str, trust: ssl.SSLContext) -> None:
        try:
            self._client = httpx.Client(
                base_url=url,
                headers={"Authorization": f"Bearer {invitation}", "Accept-Encoding": "identity"},
                verify=trust,
                timeout=_SILENCE_SECONDS,
                trust_env=not is_loopback(url.host),
            )
        except (ImportError, ValueError, httpx.InvalidURL) as error:
            # The error may quote the proxy's address, and so its password.
            fix = "install httpx[socks]" if isinstance(error, ImportError) else "correct it"
            raise InputError(
                "The proxy in ALL_PROXY, HTTPS_PROXY or the system's settings can't be used. Unset "
                f"it, or {fix}."
            ) from None
        self._sockets: list[socket.socket] = []
        self._late = False

    @contextmanager
    def within(self, seconds: float) -> Iterator[Link]:
        """Cut the connections after a time, since a trickle of bytes defeats httpx's timeouts."""
        timer = threading.Timer(seconds, self._cut)
        timer.daemon = True
        timer.start()
        try:
            with self._client:
                yield self
        finally:
            timer.cancel()
            for connection in self._sockets:
                connection.close()

    def message(self, path: str) -> dict[str, Any]:
        """Download a JSON object."""
        if not (fields := _as_object(self._exchange(path, MAX_MESSAGE_BYTES))):
            raise CollectorError(f"{self._client.base_url} is not a collector. Check the URL.")
        return fields

    def download(self, path: str, size: int, body: bytes | None = None) -> bytes:
        """Download exactly this many bytes, which may be the reply to a body."""
        if len(content := self._exchange(path, size, body)) < size:
            raise CollectorError(f"The collector's {path} is too short. Tell its operator.")
        return content

    def upload(self, path: str, body: bytes) -> None:
        """Send bytes, and return once the collector says that it has stored them."""
        self._exchange(path, MAX_MESSAGE_BYTES, body, 204)

    def _exchange(
        self, path: str, limit: int, body: bytes | None = None, success: int = 200
    ) -> bytes:
        method = "GET" if body is None else "PUT"
        target, extensions = f"v{WIRE_VERSION}/{path}", {"trace": self._watch}
        headers = {} if body is None else {"Content-Length": str(len(body))}
        # httpx copies all that is left of a piece after each write, which is slow for a long one.
        pieces = body and (body[at : at + _PIECE] for at in range(0, len(body), _PIECE))
        try:
            with self._client.stream(
                method, target, content=pieces, headers=headers, extensions=extensions
            ) as reply:
                status = reply.status_code
                if status >= 500 or status in (408, 429):
                    raise Unreachable(f"it answered {status}")
                limit = limit if reply.is_success else MAX_MESSAGE_BYTES
                content = bytearray()
                for chunk in reply.iter_raw():
                    content += chunk
                    if len(content) > limit:
                        raise CollectorError(f"The collector's {path} is too long. Check the URL.")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise CollectorError(
                    f"The collector's certificate is not trusted: {error}. Check the URL, or give "
                    "its authority's certificate as the CA file."
                ) from None
            raise Unreachable(f"{str(error) or type(error).__name__:.200}") from None
        if self._late:
            raise Unreachable("it took too long")
        if status == success:
            return bytes(content)
        refusal = _as_object(bytes(content))
        if refusal.get("error") == "round_not_open":
            raise RoundNotOpen
        reason = refusal.get("message", reply.reason_phrase)
        raise CollectorError(
            f"The collector answered {status}, {reason!r:.200}. "
            "Check the URL, the invitation and the state folder.",
            refusal.get("error"),
            reason,
        )

    def _watch(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            # TLS takes the socket over, so a copy is kept.
            self._sockets.append(info["return_value"].get_extra_info("socket").dup())
            if self._late:
                self._cut()

    def _cut(self) -> None:
        self._late = True
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def is_loopback(host: str) -> bool:
    """Does this name or address stay on the machine?"""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def checked_url(url: str) -> httpx.URL:
    """Parse a collector's address."""
    with suppress(httpx.InvalidURL, TypeError):
        parsed = httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 65_536:
            if parsed.scheme == "http" and not is_loopback(parsed.host):
                raise InputError(
                    f"Over plain HTTP, anyone on the path to {parsed.host} could take the "
                    "invitation. Use an https:// address."
                )
            return parsed
    raise InputError(f"The URL must look like https://collector.example:8000, not {url!r}.")


def trust_for(url: httpx.URL, ca_file: Path | None) -> ssl.SSLContext:
    """The authorities to trust. Loading them is slow, so it is done once, and only for TLS."""
    with _loading:
        return _trust(url.scheme == "https", ca_file)


@cache
def _trust(secure: bool, ca_file: Path | None) -> ssl.SSLContext:
    if ca_file is None:
        return httpx.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise InputError(f"Can't load {ca_file}: {error.strerror}. Give a PEM file.") from None


def _as_object(content: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(content), dict):
            return fields
    return {}
