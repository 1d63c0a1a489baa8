"""The bodies of the collector's requests and replies."""

from __future__ import annotations

import asyncio

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from hushgraph.study.store import Refusal

PRIVATE = {"Cache-Control": "no-store"}
_BODY_SECONDS = 60


async def read_body(
    request: Request, size: int, least: int | None = None, seconds: float | None = None
) -> bytes:
    """Read ``size`` bytes, or fewer down to ``least``. A body that declares more is not read."""
    message = f"This report must have exactly {size} bytes."
    if int(request.headers.get("Content-Length", 0)) > size:
        raise Refusal(413, "too_long", message)
    body = bytearray()
    try:
        async with asyncio.timeout(seconds or _BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > size:
                    raise Refusal(413, "too_long", message)
    except (TimeoutError, ClientDisconnect):
        raise Refusal(
            408, "unfinished", "The report did not arrive whole. Send it again."
        ) from None
    if len(body) < (size if least is None else least):
        raise Refusal(400, "too_short", message)
    return bytes(body)


def binary(content: bytes) -> Response:
    """A reply of bytes."""
    return Response(content, media_type="application/octet-stream", headers=PRIVATE)
