"""The little that the relay must know of the protocol.

Behind the relay every request is stateless, as in revision 2026-07-28: it carries its client's name, so any server
can answer it and a failover has no session to restore. Older clients' requests are dressed that way here.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from synapses import NAME, __version__
from synapses.model.json_values import object_at
from synapses.workspace.guidance import SERVER_INSTRUCTIONS

Message = dict[str, Any]

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSION = "2026-07-28"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CLIENT_KEY = "io.modelcontextprotocol/clientInfo"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
UNSUPPORTED_VERSION = -32022

MAX_BATCH_LENGTH = 100
UNUSABLE_BATCH = f"A batch must hold from 1 to {MAX_BATCH_LENGTH} messages."

METHODS_ABOUT_A_PROJECT = ("tools/call", "resources/read")

_PROJECT_KEY = "synapses/project"
_SERVER_KEY = "io.modelcontextprotocol/serverInfo"
_SERVER = {"name": NAME, "version": __version__}
_CAPABILITIES: Message = {"tools": {}, "resources": {}}
_ONLY_IN_STATELESS_RESULTS = ("resultType", "ttlMs", "cacheScope", "_meta")


def handshake_result(params: Message) -> Message:
    wanted = params.get("protocolVersion")
    return {
        "protocolVersion": wanted if wanted in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1],
        "capabilities": _CAPABILITIES,
        "serverInfo": _SERVER,
        "instructions": SERVER_INSTRUCTIONS,
    }


def discovery_result() -> Message:
    return {
        "supportedVersions": [STATELESS_VERSION],
        "capabilities": _CAPABILITIES,
        "instructions": SERVER_INSTRUCTIONS,
    }


def stateless_response(result: Message) -> Message:
    return {"result": result | {"resultType": "complete", "_meta": {_SERVER_KEY: _SERVER}}}


def is_stateless(request: Message) -> bool:
    return VERSION_KEY in object_at(request, "params", "_meta")


def as_stateless(request: Message, handshake: Message) -> Message:
    meta = {**object_at(request, "params", "_meta"), VERSION_KEY: STATELESS_VERSION, CAPABILITIES_KEY: {}}
    if isinstance(name := object_at(handshake, "clientInfo").get("name"), str):
        meta[CLIENT_KEY] = {"name": name, "version": str(handshake["clientInfo"].get("version", ""))}
    return request | {"params": object_at(request, "params") | {"_meta": meta}}


def for_handshake_client(response: Message) -> Message:
    if "result" not in response:
        return response
    kept = {key: value for key, value in response["result"].items() if key not in _ONLY_IN_STATELESS_RESULTS}
    return {"result": kept}


def project_in(request: Message) -> object:
    if request["method"] == "tools/call":
        return object_at(request, "params", "arguments").get("project")
    return project_in_resource_request(request["params"])


def project_in_resource_request(params: Message) -> object:
    """The one that the relay chose, else the one in the address."""
    with suppress(ValueError, KeyError):
        return (
            object_at(params, "_meta").get(_PROJECT_KEY) or parse_qs(urlsplit(str(params["uri"])).query)["project"][0]
        )
    return None


def about_project(request: Message, root: Path) -> Message:
    part, key = ("arguments", "project") if request["method"] == "tools/call" else ("_meta", _PROJECT_KEY)
    return request | {"params": request["params"] | {part: object_at(request, "params", part) | {key: str(root)}}}


def protocol_error(code: int, message: str, data: object = None) -> Message:
    return {"error": {"code": code, "message": message} | ({} if data is None else {"data": data})}


def tool_result(text: str, *, failed: bool = False) -> Message:
    sendable = text.encode(errors="replace").decode()
    return {"content": [{"type": "text", "text": sendable}], "isError": failed}


def tool_error(text: str) -> Message:
    """A refusal that the model gets to read."""
    return stateless_response(tool_result(text, failed=True))
