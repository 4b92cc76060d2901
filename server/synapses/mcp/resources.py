"""The map and the outlines as MCP resources, which a person can attach to a chat."""

from urllib.parse import unquote, urlsplit

from synapses import NAME
from synapses.mcp.messages import Message, project_in_resource_request
from synapses.model.cancellation import Cancellation
from synapses.model.errors import UserError
from synapses.project.caller import Caller
from synapses.workspace.catalog import tool_named
from synapses.workspace.projects import Projects

_MARKDOWN = "text/markdown"
_MAP_URI = f"{NAME}://map"


def list_resources() -> Message:
    description = "The project's packages and how they depend on each other"
    return {"resources": [{"uri": _MAP_URI, "name": "map", "description": description, "mimeType": _MARKDOWN}]}


def list_templates() -> Message:
    return {
        "resourceTemplates": [
            _template("outline", "outline", "The definitions in a file or folder"),
            _template("map", "folder map", "The packages under a folder"),
        ]
    }


def read_resource(projects: Projects, params: Message, cancel: Cancellation) -> Message:
    """Blocks."""
    try:
        uri = urlsplit(str(params.get("uri")))
    except ValueError as error:
        raise UserError(f"The resource's address is not valid: {error}.") from error
    if uri.scheme != NAME or uri.netloc not in ("map", "outline"):
        raise UserError(f"There is no such resource. Read {_MAP_URI} or {NAME}://outline/PATH.")
    arguments = {"mode": uri.netloc, "target": unquote(uri.path[1:]), "project": project_in_resource_request(params)}
    with cancel.in_force():
        answer = projects.run(tool_named("get_context"), Caller("resource", is_agent=False), arguments)
    return {"contents": [{"uri": params["uri"], "mimeType": _MARKDOWN, "text": answer.markdown}]}


def _template(mode: str, name: str, description: str) -> Message:
    address = f"{NAME}://{mode}/{{+path}}{{?project}}"
    return {"uriTemplate": address, "name": name, "description": description, "mimeType": _MARKDOWN}
