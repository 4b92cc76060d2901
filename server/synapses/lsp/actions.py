"""What a client can make the server do, beyond the tools."""

import asyncio
from collections import defaultdict
from typing import Any

from lsprotocol import converters, types

from synapses.editor.local_summaries import next_step
from synapses.editor.settings_schema import completion_schema
from synapses.lsp.folder import Folder
from synapses.lsp.parameters import ChosenRules, InProject, LintedFiles, Switch
from synapses.lsp.server import JsonObject, Server
from synapses.lsp.status import send_status
from synapses.render.text import counted
from synapses.workspace.conversion import checked_arguments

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
        locations = converters.get_converter().structure(arguments[2], list[types.Location])
        places = {f"{at.uri.rpartition('/')[2]}:{at.range.start.line + 1}": at for at in locations}
        title = next(iter(places))
        if len(places) > 1:
            choices = [types.MessageActionItem(place) for place in places][:_MAX_CHOICES]
            question = types.ShowMessageRequestParams(types.MessageType.Info, "Go to", choices)
            if not (choice := await server.window_show_message_request_async(question)):
                return
            title = choice.title
        await server.window_show_document_async(
            types.ShowDocumentParams(places[title].uri, take_focus=True, selection=places[title].range)
        )

    @server.own_request("reindex", InProject)
    async def reindex(params: InProject) -> None:
        for folder in server.folders.values():
            folder.rebuild_wanted = folder.in_long_update = True
            folder.refresh_wanted.set()
        send_status(server)

    @server.own_request("refresh", InProject)
    async def refresh(params: InProject) -> None:
        for folder in server.folders.values():
            folder.notice_disk_change()

    @server.own_request("switchBrain", Switch)
    async def switch_brain(params: Switch) -> object:
        """Switching on asks Ollama at once, so that the answer can say what is missing."""
        folders = list(server.folders.values())
        for folder in folders:
            await asyncio.to_thread(folder.workspace.brain.switch, params.enabled)
            folder.lenses_outdated = True
            folder.refresh_wanted.set()
        if not folders or not params.enabled:
            return None
        return (await asyncio.to_thread(next_step, folders[0].workspace))._asdict()

    @server.own_request("testCommands", InProject)
    async def test_commands(params: InProject) -> object:
        from synapses.workspace.tests_to_run import tests_of_changes

        folder = server.folder_for(params.project)
        found = await folder.ask(lambda graph: tests_of_changes(folder.workspace, graph))
        left_out = [f"No runner is known for {counted(len(found.without_command), 'test')}."]
        return {
            "commands": [
                {"folder": each.folder, "program": each.arguments[0], "parameters": each.arguments[1:]}
                for each in found.commands
            ],
            "gaps": [*found.gaps, *(left_out if found.without_command else [])],
        }

    @server.own_request("settingsSchema", InProject)
    async def settings_schema(params: InProject) -> object:
        return completion_schema()

    @server.own_request("suggestRules", InProject)
    async def suggest_rules(params: InProject) -> object:
        folder = server.folder_for(params.project)
        return [
            {"id": rule.id, "description": rule.description, "evidence": evidence, "violations": violations}
            for rule, evidence, violations in await folder.ask(folder.workspace.rules.suggest)
        ]

    @server.own_request("withRules", ChosenRules)
    async def with_suggested_rules(params: ChosenRules) -> str:
        """The text of a synapses.json with some of the suggested rules added."""
        from synapses.rules.settings_edit import with_rules

        folder = server.folder_for(params.project)
        suggestions = await folder.ask(folder.workspace.rules.suggest)
        return with_rules(params.text, [found.rule for found in suggestions if found.rule.id in params.ids])

    @server.feature("synapses/lint")
    def lint(params: JsonObject) -> None:
        found: dict[Folder, dict[str, list[tuple[int, str, str, str]]]] = defaultdict(dict)
        for file in checked_arguments("synapses/lint", LintedFiles, params).files:
            if located := server.locate(file.uri):
                problems = [(each.line, each.severity, each.source, each.message) for each in file.problems]
                found[located[0]][located[1]] = problems
        for folder, by_path in found.items():
            folder.workspace.knowledge.set_lint(by_path)
