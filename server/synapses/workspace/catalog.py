"""The operations that agents get as tools, in the order in which they are listed."""

from functools import cache
from importlib import import_module
from typing import Any

from synapses.model.errors import UserError
from synapses.workspace.operation import Operation

_MODULE_OF_TOOL = {
    "get_context": "workspace.context",
    "search": "workspace.search",
    "get_impact": "workspace.impact",
    "validate": "rules.operations.tools",
    "rules": "rules.operations.tools",
    "session_init": "knowledge.operations.sessions",
    "end_session": "knowledge.operations.sessions",
    "tasks": "knowledge.operations.tasks",
    "memory": "knowledge.operations.memory",
    "annotate": "knowledge.operations.memory",
    "coordinate": "knowledge.operations.coordination",
    "lookup_docs": "brain.operations.docs",
}
TOOL_NAMES = tuple(_MODULE_OF_TOOL)
TOOLS_THAT_USE_THE_NETWORK = ("lookup_docs",)


def tools() -> list[Operation[Any]]:
    return list(map(tool_named, TOOL_NAMES))


@cache
def tool_named(name: str) -> Operation[Any]:
    """Loads only that tool's module."""
    if name not in _MODULE_OF_TOOL:
        raise UserError(f"There is no tool {name[:100]!r}. The tools are: {', '.join(TOOL_NAMES)}.")
    operations: list[Operation[Any]] = import_module(f"synapses.{_MODULE_OF_TOOL[name]}").OPERATIONS
    return next(operation for operation in operations if operation.name == name)
