"""Open documents and file notifications. An edit reaches the graph at once; only the diagnostics are debounced."""

from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from synapses.lsp.folder import LONG_UPDATE_FILES, Folder
from synapses.lsp.positions import Document, changed_text
from synapses.lsp.server import Server, location_of

# Of all that git writes, only these change which files belong to the project.
_MEANINGFUL_IN_GIT = ("index", "HEAD", "exclude")


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        if location := location_of(params.text_document.uri):
            _set_text(server, location, Document(params.text_document.uri, params.text_document.text))
            _notice_disk_change(server, location)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        location = location_of(params.text_document.uri)
        if location and (document := server.documents.get(location)):
            text = document.text
            for change in params.content_changes:
                text = changed_text(text, change, server.encoding)
            _set_text(server, location, document._replace(text=text))

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        if location := location_of(params.text_document.uri):
            _notice_disk_change(server, location)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        location = location_of(params.text_document.uri)
        if location and server.documents.pop(location, None):
            for folder, path in _holders(server, location):
                folder.workspace.index.drop_buffer(path)
                folder.notice_disk_change()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_files(params: types.DidChangeWatchedFilesParams) -> None:
        uris = [change.uri for change in params.changes]
        databases = {uri: location_of(uri) for uri in uris if ".sqlite" in uri}
        for folder in server.folders.values():
            if own := {uri for uri, location in databases.items() if location in folder.knowledge_files}:
                uris = [uri for uri in uris if uri not in own]
                # A damaged database is opened anew for each read, and that would be news again.
                if not folder.workspace.knowledge.database.problem:
                    folder.refresh_within()
        meaningful = [uri for uri in uris if "/.git/" not in uri or uri.rpartition("/")[2] in _MEANINGFUL_IN_GIT]
        if meaningful:
            for folder in server.folders.values():
                folder.in_long_update |= len(meaningful) >= LONG_UPDATE_FILES
                folder.notice_disk_change()


def lay_buffers(server: Server, folder: Folder) -> bool:
    """Gives a folder the open documents that it lacks, as after it was opened or linked. Says if there were any."""
    index = folder.workspace.index
    texts = {
        path: open_one.text for location, open_one in server.documents.items() if (path := index.path_for(location))
    }
    laid = set(index.open_files())
    for path in laid - texts.keys():
        index.drop_buffer(path)
    for path in texts.keys() - laid:
        index.set_buffer(path, texts[path])
    return laid != texts.keys()


def _set_text(server: Server, location: Path, document: Document) -> None:
    server.documents[location] = document
    for folder, path in _holders(server, location):
        folder.workspace.index.set_buffer(path, document.text)
        folder.refresh_after_edit()


def _notice_disk_change(server: Server, location: Path) -> None:
    for folder, _ in _holders(server, location):
        folder.notice_disk_change()


def _holders(server: Server, location: Path) -> Iterator[tuple[Folder, str]]:
    """A file is in its own folder's graph, and in those of the folders linked to it."""
    for folder in server.folders.values():
        if path := folder.workspace.index.path_for(location):
            yield folder, path
