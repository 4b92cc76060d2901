"""The tools and resources on the SDK's server, which the editor and the daemon run over HTTP."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anyio
import mcp_types as types
from mcp.server import Server, ServerRequestContext
from mcp.shared.exceptions import MCPError

from synapses import NAME, __version__
from synapses.mcp import resources, tools
from synapses.mcp.messages import Message
from synapses.model.cancellation import Cancellation, Cancelled
from synapses.model.errors import UserError
from synapses.workspace.catalog import tool_named
from synapses.workspace.guidance import SERVER_INSTRUCTIONS
from synapses.workspace.operation import Operation
from synapses.workspace.projects import Projects

AfterCall = Callable[[str, Operation[Any], Path], None]
"""The agent's name, the tool and the project's root."""

_Context = ServerRequestContext[Any]
# Each project has its own threads, so that calls waiting for one index cannot use up those of the others.
_THREADS_PER_PROJECT = 8


def build_server(projects: Projects, after_call: AfterCall | None = None) -> Server[Any]:
    server: Server[Any] = Server(
        NAME,
        version=__version__,
        instructions=SERVER_INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=_ToolRequests(projects, after_call).call,
        on_list_resources=_list_resources,
        on_list_resource_templates=_list_templates,
        on_read_resource=partial(_read_resource, projects),
        # No argument is mirrored in a header; without this, the SDK lists every tool for every call.
        get_tool_input_schema=lambda name: None,
    )
    server.middleware.clear()  # the SDK's default is telemetry
    return server


async def _list_tools(context: _Context, params: object) -> types.ListToolsResult:
    return types.ListToolsResult.model_validate(await anyio.to_thread.run_sync(tools.list_tools))


async def _list_resources(context: _Context, params: object) -> types.ListResourcesResult:
    return types.ListResourcesResult.model_validate(resources.list_resources())


async def _list_templates(context: _Context, params: object) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult.model_validate(resources.list_templates())


async def _read_resource(projects: Projects, context: _Context, params: object) -> types.ReadResourceResult:
    try:
        result = await _on_a_thread(partial(resources.read_resource, projects, dict(context.params or {})))
    except UserError as error:
        raise MCPError(code=types.INVALID_PARAMS, message=str(error)) from None
    return types.ReadResourceResult.model_validate(result)


class _ToolRequests:
    def __init__(self, projects: Projects, after_call: AfterCall | None) -> None:
        self._projects = projects
        self._calls = tools.ToolCalls(projects)
        self._after_call = after_call
        self._threads: dict[Path, anyio.CapacityLimiter] = defaultdict(
            lambda: anyio.CapacityLimiter(_THREADS_PER_PROJECT)
        )

    async def call(self, context: _Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            operation = tool_named(params.name)
        except UserError as error:
            raise MCPError(code=types.INVALID_PARAMS, message=str(error)) from None
        client, given = context.session.client_params, params.arguments or {}
        caller = tools.caller_named(client.client_info.name if client else "")
        try:
            root = self._projects.choose(given.get("project"))
        except UserError as error:
            return types.CallToolResult.model_validate(tools.refusal_of(error, given))
        reporting = asyncio.create_task(self._report_progress(context, root))
        try:
            result = await _on_a_thread(partial(self._calls.call, root, operation, caller, given), self._threads[root])
        finally:
            reporting.cancel()
        if self._after_call:
            self._after_call(caller.name, operation, root)
        return types.CallToolResult.model_validate(result)

    async def _report_progress(self, context: _Context, root: Path) -> None:
        """Progress must only rise, and an index has stages, so it counts reports and the message gives the rest."""
        reports = 0
        while True:
            await anyio.sleep(tools.PROGRESS_SECONDS)
            if message := self._calls.indexing.get(root):
                reports += 1
                await context.session.report_progress(reports, None, message)


async def _on_a_thread(
    work: Callable[[Cancellation], Message], threads: anyio.CapacityLimiter | None = None
) -> Message:
    """The SDK cancels this task when the client cancels or hangs up, and the thread is then told to stop."""
    cancel = Cancellation()

    def run() -> Message:
        try:
            return work(cancel)
        except Cancelled:
            return {}  # nobody is waiting for it

    try:
        return await anyio.to_thread.run_sync(run, abandon_on_cancel=True, limiter=threads)
    except anyio.get_cancelled_exc_class():
        cancel.request()
        raise
