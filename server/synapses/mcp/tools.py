"""The operations as MCP tools, in plain JSON: `synapses mcp` answers with these and never loads the SDK."""

import logging
from collections.abc import Mapping
from contextlib import nullcontext
from itertools import takewhile
from pathlib import Path
from typing import Any

from synapses.mcp.messages import Message, tool_result
from synapses.model.cancellation import Cancellation
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.render.text import CHARACTERS_PER_TOKEN, MAX_TOKEN_BUDGET, Page, escape, one_line
from synapses.workspace.catalog import TOOLS_THAT_USE_THE_NETWORK, tools
from synapses.workspace.conversion import input_schema
from synapses.workspace.operation import Operation
from synapses.workspace.projects import Projects
from synapses.workspace.workspace import Workspace

PROGRESS_SECONDS = 0.5
_MAX_CLIENT_NAME = 64
_log = logging.getLogger(__name__)


def list_tools() -> Message:
    return {"tools": list(map(_described, tools()))}


def _described(operation: Operation[Any]) -> Message:
    # Both hints are true unless they are given, and Codex then asks the user before each call.
    hints = {"destructiveHint": False, "openWorldHint": operation.name in TOOLS_THAT_USE_THE_NETWORK}
    return {
        "name": operation.name,
        "description": operation.description,
        "inputSchema": input_schema(operation),
        "annotations": hints | ({"readOnlyHint": True} if operation.read_only else {}),
    }


def caller_named(client_name: str) -> Caller:
    return Caller(one_line(client_name)[:_MAX_CLIENT_NAME] or "agent")


class ToolCalls:
    def __init__(self, projects: Projects) -> None:
        self._projects = projects
        self.indexing: dict[Path, str] = {}
        """How far each project's index is, while it is being built."""
        projects.progress_listeners.append(self._note_progress)

    def call(
        self, root: Path, operation: Operation[Any], caller: Caller, given: Mapping[str, object], cancel: Cancellation
    ) -> Message:
        """Blocks. It raises Cancelled; but a tool that writes, once started, runs to its end."""
        cancel.raise_if_requested()
        try:
            with cancel.in_force() if operation.read_only else nullcontext():
                return tool_result(self._run(root, operation, caller, given))
        except UserError as error:
            return refusal_of(error, given)
        except Exception as error:
            _log.exception("%s failed", operation.name)
            return tool_result(f"{operation.name} failed inside Synapses: {type(error).__name__}: {error}", failed=True)

    def _run(self, root: Path, operation: Operation[Any], caller: Caller, given: Mapping[str, object]) -> str:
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
        self.indexing[root] = f"{stage} {root.name}: {done:,} of {total:,} files" if done < total else ""


def refusal_of(error: UserError, given: Mapping[str, object]) -> Message:
    return tool_result(_within_budget(str(error), _budget_in(given)), failed=True)


def _budget_in(arguments: Mapping[str, object]) -> int | None:
    try:
        return int(float(str(arguments["token_budget"])))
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
