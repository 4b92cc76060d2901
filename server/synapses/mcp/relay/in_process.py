"""Runs the SDK's server on a thread of this process, and lets other threads send it requests."""

import asyncio
import math
import threading
from collections.abc import Callable
from itertools import count
from queue import SimpleQueue

import anyio
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCRequest

from synapses.mcp.messages import Message
from synapses.mcp.tools import build_server
from synapses.workspace.projects import Projects


class InProcessConnection:
    def __init__(self, projects: Projects, notify: Callable[[Message], None]) -> None:
        self._server = build_server(projects)
        self._notify = notify
        self._ids = count(1)
        self._waiting: dict[object, SimpleQueue[Message]] = {}
        self._requests, self._server_input = anyio.create_memory_object_stream[SessionMessage | Exception](math.inf)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_until_complete, args=(self._serve(),), daemon=True).start()

    def exchange(self, request: Message) -> Message:
        """Blocks until the response to a stateless request comes."""
        sent = JSONRPCRequest(jsonrpc="2.0", id=next(self._ids), method=request["method"], params=request["params"])
        response = self._waiting[sent.id] = SimpleQueue()
        self._loop.call_soon_threadsafe(self._requests.send_nowait, SessionMessage(sent))
        return response.get()

    async def _serve(self) -> None:
        server_output, outputs = anyio.create_memory_object_stream[SessionMessage](math.inf)
        options = self._server.create_initialization_options()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._server.run, self._server_input, server_output, options)
            async for output in outputs:
                message = output.message.model_dump(mode="json", by_alias=True, exclude_unset=True)
                if "method" in message:
                    self._notify(message)
                else:
                    self._waiting.pop(message["id"]).put(message)
