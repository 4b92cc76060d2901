"""The operations as tools on the SDK's server, for any transport."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import anyio
import mcp_types as types
from mcp.server import Server, ServerRequestContext
from mcp.shared.exceptions import MCPError

from synapses import NAME, __version__
from synapses.mcp import resources
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.render.text import CHARACTERS_PER_TOKEN, MAX_TOKEN_BUDGET, Page, escape
from synapses.workspace.catalog import TOOLS_THAT_USE_THE_NETWORK, tool_named, tools
from synapses.workspace.conversion import input_schema
from synapses.workspace.guidance import SERVER_INSTRUCTIONS
from synapses.workspace.operation import Operation
from synapses.workspace.projects import Projects
from synapses.workspace.workspace import Workspace

AfterCall = Callable[[str, Operation[Any], Path], None]
"""The agent's name, the tool and the project's root."""

_PROGRESS_SECONDS = 0.5
_MAX_CLIENT_NAME = 64
# Each project has its own threads, so that calls waiting for one index cannot use up those of the others.
_THREADS_PER_PROJECT = 8
_log = logging.getLogger(__name__)


def build_server(projects: Projects, after_call: AfterCall | None = None) -> Server[Any]:
    server: Server[Any] = Server(
        NAME,
        version=__version__,
        instructions=SERVER_INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=_ToolCalls(projects, after_call).call,
        on_list_resources=resources.list_resources,
        on_list_resource_templates=resources.list_templates,
        on_read_resource=partial(resources.read_resource, projects),
        # No argument is mirrored in a header; without this, the SDK lists every tool for every call.
        get_tool_input_schema=lambda name: None,
    )
    server.middleware.clear()  # the SDK's default is telemetry
    return server


async def _list_tools(
    context: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[_described(operation) for operation in await anyio.to_thread.run_sync(tools)])


def _described(operation: Operation[Any]) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=operation.read_only or None,
        open_world_hint=operation.name in TOOLS_THAT_USE_THE_NETWORK or None,
    )
    return types.Tool(
        name=operation.name,
        description=operation.description,
        input_schema=input_schema(operation),
        annotations=hints if hints.read_only_hint or hints.open_world_hint else None,
    )


class _ToolCalls:
    def __init__(self, projects: Projects, after_call: AfterCall | None) -> None:
        self._projects = projects
        self._after_call = after_call
        self._threads: dict[Path, anyio.CapacityLimiter] = defaultdict(
            lambda: anyio.CapacityLimiter(_THREADS_PER_PROJECT)
        )
        self._indexing: dict[Path, str] = {}
        projects.progress_listeners.append(self._note_progress)

    async def call(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            operation = tool_named(params.name)
        except UserError as error:
            raise MCPError(code=types.INVALID_PARAMS, message=str(error)) from None
        client = context.session.client_params
        name = " ".join(client.client_info.name.split())[:_MAX_CLIENT_NAME] if client else ""
        try:
            text = await self._answer(context, operation, Caller(name or "agent"), params.arguments or {})
        except UserError as error:
            return _result(_within_budget(str(error), _budget_in(params.arguments or {})), failed=True)
        except Exception as error:
            _log.exception("%s failed", operation.name)
            return _result(f"{operation.name} failed inside Synapses: {type(error).__name__}: {error}", failed=True)
        return _result(text)

    async def _answer(
        self, context: ServerRequestContext[Any], operation: Operation[Any], caller: Caller, given: Mapping[str, Any]
    ) -> str:
        root = self._projects.choose(given.get("project"))
        run = partial(self._run, root, operation, caller, given)
        reporting = asyncio.create_task(self._report_progress(context, root))
        try:
            text = await anyio.to_thread.run_sync(run, abandon_on_cancel=True, limiter=self._threads[root])
        finally:
            reporting.cancel()
        if self._after_call:
            self._after_call(caller.name, operation, root)
        return text

    def _run(self, root: Path, operation: Operation[Any], caller: Caller, given: Mapping[str, Any]) -> str:
        """The answer under its project's name, which is paid for out of the budget."""
        arguments, budget = {**given, "project": str(root)}, _budget_in(given)
        with self._projects.using(root) as workspace:
            if budget and 1 < budget <= MAX_TOKEN_BUDGET:
                cost = len(self._heading(workspace)) // CHARACTERS_PER_TOKEN + 1
                arguments["token_budget"] = max(budget - cost, budget // 2)
            try:
                text = self._projects.run(operation, caller, arguments).markdown
            finally:
                workspace.knowledge.record_request(caller, operation.name, dict(given))
            headed = self._heading(workspace) + text
        return text if budget and len(headed) > budget * CHARACTERS_PER_TOKEN else headed

    def _heading(self, workspace: Workspace) -> str:
        """An answer that lacks a linked project or its settings must say so, or it would pass for complete."""
        has_namesake = sum(root.name == workspace.name for root in self._projects.roots) > 1
        lines = [f"Project: {workspace.root if has_namesake else workspace.name}", *workspace.links.problems]
        if workspace.settings_problems:
            lines.append("The settings have errors; session_init lists them.")
        return "".join(f"{escape(line)}\n" for line in lines)

    def _note_progress(self, root: Path, stage: str, done: int, total: int) -> None:
        self._indexing[root] = f"{stage} {root.name}: {done:,} of {total:,} files" if done < total else ""

    async def _report_progress(self, context: ServerRequestContext[Any], root: Path) -> None:
        """Progress must only rise, and an index has stages, so it counts reports and the message gives the rest."""
        reports = 0
        while True:
            await anyio.sleep(_PROGRESS_SECONDS)
            if message := self._indexing.get(root):
                reports += 1
                await context.session.report_progress(reports, None, message)


def _budget_in(arguments: Mapping[str, Any]) -> int | None:
    try:
        return int(arguments["token_budget"])
    except (KeyError, TypeError, ValueError, OverflowError):
        return None


def _within_budget(refusal: str, budget: int | None) -> str:
    """The cause is always given whole; the candidates under it, as far as they fit."""
    if not budget or len(refusal) <= budget * CHARACTERS_PER_TOKEN:
        return refusal
    cause, *candidates = refusal.split("\n")
    note = "Raise token_budget for the rest."
    page = Page(budget * CHARACTERS_PER_TOKEN - len(cause) - len(note) - 1)
    return "\n".join([cause, *takewhile(page.add, candidates), note]) if candidates else cause


def _result(text: str, *, failed: bool = False) -> types.CallToolResult:
    sendable = text.encode(errors="replace").decode()
    return types.CallToolResult(content=[types.TextContent(text=sendable)], is_error=failed)
