"""An operation is defined once; the MCP tool, the LSP request and the command all derive from it."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import attrs

from synapses.project.caller import Caller
from synapses.workspace.workspace import Workspace

Arguments = TypeVar("Arguments")


@attrs.frozen
class Answer:
    markdown: str
    data: Any = None
    """Attrs classes, named tuples and JSON values; the adapters convert them with cattrs."""


@attrs.frozen
class Operation(Generic[Arguments]):
    name: str
    description: str
    arguments: type[Arguments]
    """An attrs class whose fields are made with `argument`. Adapters add `project` themselves."""
    run: Callable[[Workspace, Caller, Arguments], Answer]
    """Blocks, so adapters call it off the event loop. It raises UserError for bad input."""
    read_only: bool = False


def argument(description: str = "", default: Any = attrs.NOTHING) -> Any:
    """A field of an operation's arguments, with the text that agents and `--help` see."""
    return attrs.field(default=default, metadata={"description": description})
