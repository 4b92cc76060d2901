"""Quick fixes for a violation: suppress it here with a reason, and open its rule. Also removes a suppression."""

from collections.abc import Iterator

from lsprotocol import types

from synapses.editor.problems import violations_of
from synapses.editor.symbols import Spot
from synapses.graph.graph import Graph
from synapses.lsp.actions import show_locations
from synapses.lsp.diagnostics import as_diagnostic
from synapses.lsp.folder import Folder
from synapses.lsp.server import Server
from synapses.rules.suppressions import removal_of
from synapses.settings.project import PROJECT_SETTINGS_NAME

_REASON = "why this is allowed"


def register(server: Server) -> None:
    @server.request(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        located = server.locate(params.text_document.uri)
        # Editors ask at every move of the cursor, and on save, which must never wait for the graph.
        wanted = not params.context.only or types.CodeActionKind.QuickFix in params.context.only
        if not wanted or not located or located[1] not in located[0].problems:
            return []
        folder, path = located
        lines = range(params.range.start.line + 1, params.range.end.line + 2)
        return await folder.ask(
            lambda graph: [*_fixes(server, folder, graph, path, lines), *_removals(server, folder, graph, path, lines)]
        )


def _fixes(server: Server, folder: Folder, graph: Graph, path: str, lines: range) -> Iterator[types.CodeAction]:
    rules, positions, kind = folder.workspace.rules, server.positions(folder), types.CodeActionKind.QuickFix
    uri, offered = positions.uri(path), set()
    for problem in violations_of(folder.workspace, graph):
        violation = problem.violation
        if not violation or violation.file != path or violation.line not in lines:
            continue
        if (violation.rule, violation.line) in offered:
            continue
        offered.add((violation.rule, violation.line))
        diagnostics = [as_diagnostic(problem, positions)]
        if suppression := rules.suppression_edit(graph, violation, _REASON):
            edit = _insertion(server, uri, *suppression)
            yield types.CodeAction(f"Suppress {violation.rule} here, with a reason", kind, diagnostics, edit=edit)
        if span := rules.location_of(violation.rule):
            title, rule = f"Open the rule {violation.rule}", positions.location(Spot(PROJECT_SETTINGS_NAME, *span))
            yield types.CodeAction(title, kind, diagnostics, command=show_locations(title, uri, None, [rule]))


def _removals(server: Server, folder: Folder, graph: Graph, path: str, lines: range) -> Iterator[types.CodeAction]:
    """The only notice in a source file is that of a comment which suppresses nothing."""
    uri = server.positions(folder).uri(path)
    for notice in folder.workspace.rules.report(graph).notices:
        if notice.file == path and notice.line in lines and path in graph.files:
            text = removal_of(graph, path, notice.line, notice.rule)
            if text != graph.lines(path)[notice.line - 1]:
                whole_line = types.Range(types.Position(notice.line - 1, 0), types.Position(notice.line, 0))
                edit = types.WorkspaceEdit(changes={uri: [types.TextEdit(whole_line, f"{text}\n" if text else "")]})
                title = f"Remove this unused suppression of {notice.rule}"
                yield types.CodeAction(title, types.CodeActionKind.QuickFix, edit=edit)


def _insertion(server: Server, uri: str, line: int, text: str) -> types.WorkspaceEdit:
    start = types.Position(line - 1, 0)
    if not server.can("workspace.workspace_edit.snippet_edit_support"):
        return types.WorkspaceEdit(changes={uri: [types.TextEdit(types.Range(start, start), text)]})
    # As a snippet, the reason is selected and ready to be typed over.
    before, _, after = (part.replace("\\", "\\\\").replace("$", "\\$") for part in text.rpartition(_REASON))
    snippet = types.SnippetTextEdit(
        types.Range(start, start), types.StringValue(value=f"{before}${{1:{_REASON}}}{after}")
    )
    document = types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=None)
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, [snippet])])
