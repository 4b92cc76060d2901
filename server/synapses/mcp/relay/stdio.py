"""`synapses mcp`: speaks to one client on stdio, and has its requests answered by whichever server is best."""

import json
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import BinaryIO, NamedTuple, NoReturn

from synapses.mcp import messages
from synapses.mcp.messages import Message, protocol_error, tool_error
from synapses.mcp.relay.project_finder import ProjectFinder
from synapses.mcp.relay.router import Router
from synapses.model import oversized
from synapses.model.cancellation import Cancellation, Cancelled
from synapses.model.errors import UserError
from synapses.model.files import take_standard_streams, true_path
from synapses.model.json_values import object_at
from synapses.model.limits import MAX_REQUEST_BYTES
from synapses.project.roots import path_from_text

_SECONDS_TO_FINISH = 2.5
_SECONDS_FOR_ROOTS = 5
_ROOTS_REQUEST = {"method": "roots/list"}


def run_relay(root: Path | None) -> NoReturn:
    requests, responses = take_standard_streams()
    relay = Relay(ProjectFinder(root), responses)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        relay.serve(requests)
    relay.close()
    sys.stderr.flush()
    os._exit(0)  # threads may be in the middle of an index, which the next start completes


_Reply = Callable[[Message | None], None]
"""Called once for each message that comes, with its response, or None if it has none."""


class _Call(NamedTuple):
    id: str | int
    cancel: Cancellation


class _Batch:
    """Sends the responses to a batch together, once the last is there."""

    def __init__(self, length: int, write: Callable[[object], None]) -> None:
        self._awaited = length
        self._write = write
        self._responses: list[Message] = []
        self._lock = threading.Lock()

    def reply(self, response: Message | None) -> None:
        with self._lock:
            self._responses += [{"jsonrpc": "2.0", **response}] if response else []
            self._awaited -= 1
            if not self._awaited and self._responses:
                self._write(self._responses)


class Relay:
    def __init__(self, finder: ProjectFinder, output: BinaryIO) -> None:
        self._finder = finder
        self._output = output
        self._writing = threading.Lock()
        self._router = Router(finder, self._send)
        self._handshake: Message = {}
        self._in_progress: dict[threading.Thread, _Call] = {}
        self._client_roots: list[Path] | None = None
        self._asking_for_roots = threading.Lock()
        self._replies: SimpleQueue[Message] = SimpleQueue()
        self._question_ids = count(1)

    def serve(self, requests: BinaryIO) -> None:
        """Returns soon after the client closes its end."""
        threading.Thread(target=self._router.warm_up, daemon=True).start()
        for message in self._messages_in(requests):
            if not isinstance(message, list):
                self._receive(message, self._send)
            elif 0 < len(message) <= messages.MAX_BATCH_LENGTH:
                batch = _Batch(len(message), self._write)
                for part in message:
                    self._receive(part, batch.reply)
            else:
                self._send({"id": None, **protocol_error(messages.INVALID_REQUEST, messages.UNUSABLE_BATCH)})
        deadline = time.monotonic() + _SECONDS_TO_FINISH
        for thread in self._in_progress.copy():
            thread.join(max(0, deadline - time.monotonic()))

    def close(self) -> None:
        self._router.close()

    def _messages_in(self, requests: BinaryIO) -> Iterator[object]:
        while line := requests.readline(MAX_REQUEST_BYTES + 1):
            if len(line) > MAX_REQUEST_BYTES:
                request_id = oversized.ends_of(_whole_line(line, requests)).request_id
                self._send({"id": request_id, **protocol_error(messages.INVALID_REQUEST, oversized.REFUSAL)})
            elif line.strip():
                try:
                    parsed = json.loads(line)
                except (ValueError, RecursionError):
                    self._send({"id": None, **protocol_error(messages.PARSE_ERROR, "The line is not JSON.")})
                else:
                    yield parsed

    def _receive(self, message: object, reply: _Reply) -> None:
        if isinstance(message, dict) and "method" not in message and ("result" in message or "error" in message):
            self._replies.put(message)
            reply(None)
        elif not isinstance(message, dict) or not isinstance(message.get("method"), str) or not _has_valid_id(message):
            request_id = message.get("id") if isinstance(message, dict) and _has_valid_id(message) else None
            reply({"id": request_id, **protocol_error(messages.INVALID_REQUEST, "Not a JSON-RPC request.")})
        elif "id" not in message:
            self._take_notice(message["method"], object_at(message, "params"))
            reply(None)
        elif message["method"] == "initialize":
            self._handshake = object_at(message, "params")
            reply({"id": message["id"], "result": messages.handshake_result(self._handshake)})
        elif message["method"] == "ping":
            reply({"id": message["id"], "result": {}})
        else:
            call = _Call(message["id"], Cancellation())
            thread = threading.Thread(target=self._respond, args=(message, call.cancel, reply), daemon=True)
            self._in_progress[thread] = call
            thread.start()

    def _take_notice(self, method: str, params: Message) -> None:
        if method == "notifications/roots/list_changed":
            self._client_roots = None
        elif method == "notifications/cancelled":
            for call in self._in_progress.copy().values():
                if call.id == params.get("requestId"):
                    call.cancel.request()

    def _respond(self, request: Message, cancel: Cancellation, reply: _Reply) -> None:
        stateless = messages.is_stateless(request)
        try:
            forwarded = request if stateless else messages.as_stateless(request, self._handshake)
            if request["method"] in messages.METHODS_ABOUT_A_PROJECT:
                response = self._ask_about_project(forwarded, stateless, cancel)
            else:
                response = self._router.ask(forwarded, cancel)
        except Cancelled:
            response = {}
        except UserError as error:
            is_call = request["method"] == "tools/call"
            response = tool_error(str(error)) if is_call else protocol_error(messages.INVALID_PARAMS, str(error))
        except Exception as error:
            traceback.print_exc()
            response = protocol_error(messages.INTERNAL_ERROR, f"{type(error).__name__}: {error}")
        response = response if stateless else messages.for_handshake_client(response)
        reply(None if cancel.is_requested else response | {"id": request["id"]})
        del self._in_progress[threading.current_thread()]

    def _ask_about_project(self, request: Message, stateless: bool, cancel: Cancellation) -> Message:
        params = request["params"]
        if not isinstance(params.get("arguments") or {}, dict):
            return protocol_error(messages.INVALID_PARAMS, "`arguments` must be an object.")
        project = messages.project_in(request)
        if project is not None and not isinstance(project, str):
            raise UserError("`project` must be a path inside the project.")
        capabilities = object_at(params, "_meta", messages.CAPABILITIES_KEY)
        offers_roots = "roots" in (capabilities if stateless else object_at(self._handshake, "capabilities"))
        if not (offers_roots and self._finder.needs_client_roots(project)):
            return self._router.ask_about_project(request, project, [], cancel)
        if not stateless:
            return self._router.ask_about_project(request, project, self._ask_for_roots(), cancel)
        # A stateless client is not asked in passing: it repeats the call, with its roots.
        if "inputResponses" not in params:
            return {"result": {"resultType": "input_required", "inputRequests": {"roots": _ROOTS_REQUEST}}}
        roots = _paths_in(object_at(params, "inputResponses", "roots"))
        return self._router.ask_about_project(request, project, roots, cancel)

    def _ask_for_roots(self) -> list[Path]:
        with self._asking_for_roots:
            roots = self._client_roots
            if roots is None:
                question_id, reply = f"roots-{next(self._question_ids)}", Message()
                self._send({"id": question_id, **_ROOTS_REQUEST})
                with suppress(Empty):
                    while reply.get("id") != question_id:
                        reply = self._replies.get(timeout=_SECONDS_FOR_ROOTS)
                roots = self._client_roots = _paths_in(object_at(reply, "result"))
            return roots

    def _send(self, message: Message | None) -> None:
        if message:
            self._write({"jsonrpc": "2.0", **message})

    def _write(self, value: object) -> None:
        line = json.dumps(value, separators=(",", ":")).encode() + b"\n"
        # A client that has gone also closes our input, which ends the process.
        with self._writing, suppress(OSError):
            self._output.write(line)
            self._output.flush()


def _has_valid_id(message: Message) -> bool:
    return "id" not in message or type(message["id"]) in (str, int)


def _paths_in(roots_result: Message) -> list[Path]:
    roots = roots_result.get("roots")
    uris = [root.get("uri") for root in roots if isinstance(root, dict)] if isinstance(roots, list) else []
    paths = [path_from_text(uri) for uri in uris if isinstance(uri, str)]
    return [true_path(path) for path in paths if path.is_absolute()]


def _whole_line(piece: bytes, requests: BinaryIO) -> Iterator[bytes]:
    yield piece
    while not piece.endswith(b"\n") and (piece := requests.readline(oversized.CHUNK_BYTES)):
        yield piece
