"""The code as it is on disk. Background work reads nothing else, so it cannot store what comes from unsaved text."""

from collections.abc import Iterator
from contextlib import contextmanager

import apsw

from synapses.brain.store.graph import graph_snapshot
from synapses.graph.graph import Graph
from synapses.index.index import Index
from synapses.index.source_files import UnreadableFile, digest_of, read_text
from synapses.model.graph import Node
from synapses.store.overlay import Overlay


class CodeChanged(Exception):
    """The disk is ahead of the graph. The work comes round again when the graph has caught up."""


@contextmanager
def saved_graph(index: Index) -> Iterator[Graph]:
    """A private graph, outside the project's lock. Leave it before waiting for a model."""

    def read(path: str) -> str:
        text, file = read_text(str(index.locate(path))), graph.files[path]
        if digest_of(file.language, text) != file.digest:
            raise CodeChanged
        return text

    try:
        with graph_snapshot(index.database) as reader:
            if reader.pending_files():
                raise CodeChanged
            files = {file.id: file for file in reader.files()}
            graph = Graph(reader, reader.generation(), files, Overlay(), read, index.path_for)
            yield graph
    except (apsw.Error, UnreadableFile) as error:
        raise CodeChanged from error


def source_of(graph: Graph, node: Node, max_characters: int) -> str:
    lines = graph.lines(node.file)[node.start_line - 1 : node.end_line]
    margin = len(lines[0]) - len(lines[0].lstrip()) if lines else 0
    return "\n".join(line[margin:] if line[:margin].isspace() else line for line in lines)[:max_characters]
