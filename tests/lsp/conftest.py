import asyncio
import re
from collections import defaultdict

import pytest
from lsprotocol import converters, types
from pygls.protocol import JsonRPCNotification, JsonRPCResponseMessage
from pytest_lsp import LanguageClient

from support.project import SYNAPSES

PATIENCE = 60
SHOP = {
    "db/orders.py": '''
        class Order:
            """One purchase."""

            def __init__(self):
                self.items = []


        def save(order: Order):
            """Writes the order."""
            return order
    ''',
    "services/checkout.py": """
        from db.orders import Order, save


        def checkout():
            return save(Order())
    """,
    "web/views.py": """
        from services.checkout import checkout


        def pay():
            return checkout()
    """,
    "tests/test_checkout.py": """
        from services.checkout import checkout


        def test_checkout():
            assert checkout()
    """,
    "synapses.json": """
        {"rules": [
          {"id": "no-db-in-web", "description": "Go through a service.",
           "forbidden_edge": {"from_file_pattern": "web/**", "to_file_pattern": "db/**", "edge_type": "IMPORTS"}}]}
    """,
}


def plain_json_converter():
    converter = converters.get_converter()
    for message in (JsonRPCNotification, JsonRPCResponseMessage):
        converter.register_structure_hook(message, lambda given, kind: kind(**given))
    # lsprotocol takes a code action that has a command for a bare command.
    converter.register_structure_hook(
        types.Command | types.CodeAction, lambda given, _: converter.structure(given, types.CodeAction)
    )
    return converter


class Editor:
    """A client that is not our extension. Paths are relative to the first folder."""

    def __init__(self, root):
        self.root = root
        self.client = LanguageClient(converter_factory=plain_json_converter)
        self.received = defaultdict(list)
        self.diagnostics = {}
        self._news = asyncio.Event()
        for method in (
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
            types.CLIENT_REGISTER_CAPABILITY,
            types.WINDOW_WORK_DONE_PROGRESS_CREATE,
            types.WINDOW_SHOW_MESSAGE,
            types.WINDOW_SHOW_DOCUMENT,
            types.PROGRESS,
            "synapses/status",
        ):
            self.client.feature(method)(self._receiver(method))

    def _receiver(self, method):
        def receive(params):
            self.received[method].append(params)
            self._news.set()
            if method == types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS:
                self.diagnostics[params.uri] = list(params.diagnostics)
            return types.ShowDocumentResult(success=True) if method == types.WINDOW_SHOW_DOCUMENT else None

        return receive

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not (result := condition()):
                await self._news.wait()
                self._news.clear()
        return result

    def uri(self, path):
        return (self.root / path).as_uri()

    def problems(self, path):
        return self.diagnostics.get(self.uri(path), [])

    def open(self, path, text=None):
        text = (self.root / path).read_text() if text is None else text
        document = types.TextDocumentItem(self.uri(path), "python", 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(document))

    def type(self, path, text, start, end=None):
        span = types.Range(types.Position(*start), types.Position(*(end or start)))
        document = types.VersionedTextDocumentIdentifier(version=2, uri=self.uri(path))
        change = types.TextDocumentContentChangePartial(range=span, text=text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self, path):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(path)))

    def notify_changed(self, path):
        event = types.FileEvent(self.uri(path), types.FileChangeType.Changed)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    def document(self, path):
        return types.TextDocumentIdentifier(self.uri(path))

    async def hover(self, path, line, character):
        found = await self.client.text_document_hover_async(
            types.HoverParams(self.document(path), types.Position(line, character))
        )
        if found and re.search("^Synapses is indexing|latest changes are not in yet", found.contents.value):
            await self.request("view", view="violations")
            return await self.hover(path, line, character)
        return found and found.contents.value

    async def lenses(self, path):
        """The resolved commands, by line."""
        found = defaultdict(list)
        for lens in await self.client.text_document_code_lens_async(types.CodeLensParams(self.document(path))):
            found[lens.range.start.line].append((await self.client.code_lens_resolve_async(lens)).command)
        return found

    async def lens_titles(self, path):
        return {line: [command.title for command in found] for line, found in (await self.lenses(path)).items()}

    async def request(self, name, **params):
        return await asyncio.wait_for(self.client.protocol.send_request_async(f"synapses/{name}", params), PATIENCE)


@pytest.fixture
def shop(project):
    return project.write(SHOP)


@pytest.fixture
async def start_editor():
    started = []

    async def start(*folders, encoding="utf-16", options=None):
        editor = Editor(folders[0])
        started.append(editor.client)
        await editor.client.start_io(SYNAPSES, "lsp")
        capabilities = types.ClientCapabilities(
            general=types.GeneralClientCapabilities(position_encodings=[encoding]),
            window=types.WindowClientCapabilities(work_done_progress=True),
            workspace=types.WorkspaceClientCapabilities(
                did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(
                    dynamic_registration=True, relative_pattern_support=True
                )
            ),
        )
        await editor.client.initialize_session(
            types.InitializeParams(
                capabilities=capabilities,
                workspace_folders=[types.WorkspaceFolder(folder.as_uri(), folder.name) for folder in folders],
                initialization_options=options,
            )
        )
        return editor

    yield start
    for client in started:
        await client.shutdown_session()
        await client.stop()


@pytest.fixture
async def editor(shop, start_editor):
    return await start_editor(shop.root)
