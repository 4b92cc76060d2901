"""What a client can make the server do, beyond the tools."""

import asyncio
from collections import defaultdict
from typing import Any

from lsprotocol import types

from synapses.lsp.folder import Folder
from synapses.lsp.server import Server
from synapses.lsp.status import send_status
from synapses.model.errors import UserError
from synapses.schema.json_schema import editor_schema
from synapses.settings.project import ProjectSettings

SHOW_LOCATIONS = "synapses.showLocations"
_MAX_CHOICES = 20


def show_locations(title: str, uri: str, at: types.Position | None, locations: list[types.Location]) -> types.Command:
    """With a position, a client may show the locations in place there. With none to show, it is only a label."""
    return (
        types.Command(title, SHOW_LOCATIONS, arguments=[uri, at, locations]) if locations else types.Command(title, "")
    )


def register(server: Server) -> None:
    @server.command(SHOW_LOCATIONS)
    async def show(*arguments: Any) -> None:
        """For clients without a list of locations of their own. VS Code handles the command itself."""
        places = {f"{at['uri'].rpartition('/')[2]}:{at['range']['start']['line'] + 1}": at for at in arguments[2]}
        title = next(iter(places))
        if len(places) > 1:
            choices = [types.MessageActionItem(place) for place in places][:_MAX_CHOICES]
            question = types.ShowMessageRequestParams(types.MessageType.Info, "Go to", choices)
            if not (choice := await server.window_show_message_request_async(question)):
                return
            title = choice.title
        start, end = (types.Position(**places[title]["range"][side]) for side in ("start", "end"))
        await server.window_show_document_async(
            types.ShowDocumentParams(places[title]["uri"], take_focus=True, selection=types.Range(start, end))
        )

    @server.request("synapses/reindex")
    async def reindex(params: dict[str, Any]) -> None:
        for folder in server.folders.values():
            folder.rebuild_wanted = folder.in_long_update = True
            folder.refresh_wanted.set()
        send_status(server)

    @server.request("synapses/refresh")
    async def refresh(params: dict[str, Any]) -> None:
        for folder in server.folders.values():
            folder.notice_disk_change()

    @server.request("synapses/switchBrain")
    async def switch_brain(params: dict[str, Any]) -> None:
        if not isinstance(enabled := params.get("enabled"), bool):
            raise UserError("`enabled` must be true or false.")
        for folder in list(server.folders.values()):
            await asyncio.to_thread(folder.workspace.brain.switch, enabled)
            folder.lenses_outdated = True
            folder.refresh_wanted.set()

    @server.request("synapses/settingsSchema")
    async def settings_schema(params: dict[str, Any]) -> dict[str, Any]:
        return editor_schema(ProjectSettings)

    @server.request("synapses/suggestRules")
    async def suggest_rules(params: dict[str, Any]) -> list[dict[str, Any]]:
        folder = server.folder_for(params.get("project"))
        return [
            {"id": found.rule.id, "evidence": found.evidence, "violations": found.violations}
            for found in await folder.ask(folder.workspace.rules.suggest)
        ]

    @server.request("synapses/withRules")
    async def with_suggested_rules(params: dict[str, Any]) -> str:
        """The text of a synapses.json with some of the suggested rules added."""
        from synapses.rules.settings_edit import with_rules

        folder = server.folder_for(params.get("project"))
        suggestions = await folder.ask(folder.workspace.rules.suggest)
        chosen = [found.rule for found in suggestions if found.rule.id in params.get("ids", ())]
        return with_rules(str(params.get("text", "")), chosen)

    @server.feature("synapses/lint")
    def lint(params: dict[str, Any]) -> None:
        found: dict[Folder, dict[str, Any]] = defaultdict(dict)
        for file in params["files"]:
            if located := server.locate(file["uri"]):
                found[located[0]][located[1]] = [
                    (int(problem["line"]), str(problem["severity"]), str(problem["source"]), str(problem["message"]))
                    for problem in file["problems"]
                ]
        for folder, problems in found.items():
            folder.workspace.knowledge.set_lint(problems)
