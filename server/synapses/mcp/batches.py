"""Serves the JSON-RPC batches of revision 2025-03-26 over HTTP, which the SDK refuses."""

import asyncio
import json
from collections.abc import Iterator

import httpx
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from synapses.mcp.messages import INVALID_REQUEST, MAX_BATCH_LENGTH, PARSE_ERROR, UNUSABLE_BATCH, protocol_error
from synapses.model.limits import MAX_REQUEST_BYTES

_HEADERS_OF_THE_BODY = ("content-length", "transfer-encoding")


class BatchSplitter:
    """Passes each message of a batch to the application as a request of its own."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (scope["method"], scope["path"]) != ("POST", "/mcp"):
            return await self._app(scope, receive, send)
        if _is_too_large(scope):
            return await self._app(scope, receive, send)
        peeked = [await receive()]
        while peeked[-1].get("more_body") and not peeked[-1]["body"].strip():
            peeked = [await receive()]
        is_batch = peeked[0].get("body", b"").lstrip().startswith(b"[")

        async def receive_again() -> Message:
            return peeked.pop() if peeked else await receive()

        app = await self._response_to(Request(scope, receive_again)) if is_batch else self._app
        return await app(scope, receive_again, send)

    async def _response_to(self, request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                return Response(status_code=413)
        try:
            batch = json.loads(body)
        except (ValueError, RecursionError):
            return _refusal(PARSE_ERROR, "The body is not JSON.")
        if not 0 < len(batch) <= MAX_BATCH_LENGTH:
            return _refusal(INVALID_REQUEST, UNUSABLE_BATCH)
        headers = [(name, value) for name, value in request.headers.raw if name.decode() not in _HEADERS_OF_THE_BODY]
        async with httpx.AsyncClient(transport=httpx.ASGITransport(self._app), headers=headers) as client:
            parts = await asyncio.gather(*(client.post(str(request.url), content=json.dumps(one)) for one in batch))
        if all(part.is_error for part in parts) and len({part.content for part in parts}) == 1:
            # The session is unknown, say, and the client must see that status.
            return Response(parts[0].content, parts[0].status_code, media_type=parts[0].headers.get("content-type"))
        responses = [message for part in parts for message in _responses_in(part)]
        return JSONResponse(responses) if responses else Response(status_code=202)


def _is_too_large(scope: Scope) -> bool:
    """The SDK refuses such a request before its body comes."""
    return int(Request(scope).headers.get("content-length", 0)) > MAX_REQUEST_BYTES


def _responses_in(part: httpx.Response) -> Iterator[object]:
    is_stream = part.headers.get("content-type", "").startswith("text/event-stream")
    events = [line[5:] for line in part.content.splitlines() if line.startswith(b"data:")]
    for text in events if is_stream else [part.content]:
        if text.strip() and "method" not in (message := json.loads(text)):
            yield message


def _refusal(code: int, message: str) -> Response:
    return JSONResponse({"jsonrpc": "2.0", "id": None, **protocol_error(code, message)}, 400)
