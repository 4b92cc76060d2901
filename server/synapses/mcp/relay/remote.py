"""Talks to a running editor or daemon with the standard library alone, which loads in a fiftieth of the SDK's time."""

import hmac
import json
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any, Self

from synapses.mcp.addresses import Address
from synapses.mcp.messages import STATELESS_VERSION, VERSION_KEY, Message

_CONNECT_SECONDS = 0.5
# An editor that has just started is still loading the SDK.
_PROOF_SECONDS = 5
_MAX_PROOF_BYTES = 1000


class ServerAbsent(Exception):
    """Nothing was sent: no server is there, or it is not the one that wrote the address."""


class ServerLost(Exception):
    """A request may have reached the server, and no answer came."""


class RemoteServer:
    """One connection, on which the other side has proved that it holds the token before the token is sent."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self._connection = HTTPConnection(address.host, address.port, timeout=_CONNECT_SECONDS)
        self._connection.auto_open = 0  # a second connection could reach somebody else
        challenge = os.urandom(16).hex()
        try:
            self._connection.connect()
            self._connection.sock.settimeout(_PROOF_SECONDS)
            self._connection.request("GET", f"/health?challenge={challenge}")
            proof = json.loads(self._connection.getresponse().read(_MAX_PROOF_BYTES))["proof"]
            if not hmac.compare_digest(proof, address.proof(challenge)) or self._connection.sock is None:
                raise ValueError("wrong proof")
            self._socket: socket.socket = self._connection.sock
            self._socket.settimeout(None)
        except (OSError, HTTPException, ValueError, KeyError, TypeError) as error:
            self._connection.close()
            raise ServerAbsent from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._connection.close()

    def hang_up(self) -> None:
        """From any thread. It is how a stateless request is cancelled."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def exchange(self, request: Message, notify: Callable[[Message], None]) -> Message:
        """Sends a stateless request, passes on the notifications about it, and returns its response."""
        params = request["params"]
        name = params.get("name", params.get("uri"))
        headers = {
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": _header_text(params["_meta"].get(VERSION_KEY, STATELESS_VERSION)),
            "Mcp-Method": _header_text(request["method"]),
            **({"Mcp-Name": _header_text(name)} if name is not None else {}),
        }
        try:
            response = self._send("POST", "/mcp", request, headers)
            if not response.getheader("Content-Type", "").startswith("text/event-stream"):
                return _response_in(response.read())
            for line in response:
                if line.startswith(b"data:"):
                    if "method" not in (message := json.loads(line[5:])):
                        return _response_in(line[5:])
                    notify(message)
        except (OSError, HTTPException, ValueError) as error:
            raise ServerLost from error
        raise ServerLost

    def manage(self, method: str, path: str, body: object = None) -> Any:
        """The JSON answer of one of the routes beside the tools."""
        try:
            return json.loads(self._send(method, path, body, {}).read())
        except (OSError, HTTPException, ValueError) as error:
            raise ServerLost from error

    def _send(self, method: str, path: str, body: object, headers: dict[str, str]) -> HTTPResponse:
        headers = {"Authorization": f"Bearer {self.address.token}", "Content-Type": "application/json", **headers}
        data = None if body is None else json.dumps(body, ensure_ascii=False, separators=(",", ":"))
        self._connection.request(method, path, data and data.encode(errors="replace"), headers)
        return self._connection.getresponse()


def _response_in(data: bytes) -> Message:
    message = json.loads(data)
    if not isinstance(message, dict) or not ("result" in message or "error" in message):
        raise ValueError("not a response")
    return message


def _header_text(value: object) -> str:
    if isinstance(value, str) and value.isascii() and value.isprintable() and value == value.strip():
        return value
    from base64 import b64encode

    return f"=?base64?{b64encode(str(value).encode(errors='replace')).decode()}?="
