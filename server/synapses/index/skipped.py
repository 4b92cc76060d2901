"""Tells the skipped files that leave a hole in the graph from those that hold no code of the project's own."""

from synapses.graph.graph import Graph
from synapses.index.source_files import LINK, NOT_REGULAR
from synapses.languages.catalog import language_named

_NOT_SOURCE = frozenset({"minified", LINK, NOT_REGULAR})


def unread_sources(graph: Graph) -> dict[str, str]:
    """Why each could not be read. Documents and data are not among them: they use no code."""
    return {
        file.path: file.problem
        for file in graph.skipped_files
        if file.problem not in _NOT_SOURCE
        and file.language
        and language_named(file.language).tier < 2
        and not file.path.startswith("\0")
    }
