"""The map and the outlines as MCP resources, which a person can attach to a chat."""

from typing import Any
from urllib.parse import unquote, urlsplit

import anyio
import mcp_types as types
from mcp.server import ServerRequestContext
from mcp.shared.exceptions import MCPError

from synapses import NAME
from synapses.mcp.messages import project_in_resource_request
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.workspace.catalog import tool_named
from synapses.workspace.projects import Projects

_MARKDOWN = "text/markdown"
_MAP = types.Resource(
    uri=f"{NAME}://map",
    name="map",
    description="The project's packages and how they depend on each other",
    mime_type=_MARKDOWN,
)
_TEMPLATES = [
    types.ResourceTemplate(
        uri_template=f"{NAME}://outline/{{+path}}{{?project}}",
        name="outline",
        description="The definitions in a file or folder",
        mime_type=_MARKDOWN,
    ),
    types.ResourceTemplate(
        uri_template=f"{NAME}://map/{{+path}}{{?project}}",
        name="folder map",
        description="The packages under a folder",
        mime_type=_MARKDOWN,
    ),
]


async def list_resources(
    context: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
) -> types.ListResourcesResult:
    return types.ListResourcesResult(resources=[_MAP])


async def list_templates(
    context: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(resource_templates=_TEMPLATES)


async def read_resource(
    projects: Projects, context: ServerRequestContext[Any], params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    try:
        uri = urlsplit(params.uri)
        if uri.scheme != NAME or uri.netloc not in ("map", "outline"):
            raise UserError(f"There is no such resource. Read {_MAP.uri} or {NAME}://outline/PATH.")
        project = project_in_resource_request(dict(context.params or {}))
        arguments = {"mode": uri.netloc, "target": unquote(uri.path[1:]), "project": project}
        answer = await anyio.to_thread.run_sync(
            projects.run,
            tool_named("get_context"),
            Caller("resource", is_agent=False),
            arguments,
            abandon_on_cancel=True,
        )
    except (UserError, ValueError) as error:
        raise MCPError(code=types.INVALID_PARAMS, message=str(error)) from None
    content = types.TextResourceContents(uri=params.uri, mime_type=_MARKDOWN, text=answer.markdown)
    return types.ReadResourceResult(contents=[content])
