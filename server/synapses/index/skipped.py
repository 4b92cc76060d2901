"""Tells the skipped files that leave a hole in the graph from those that hold no code of the project's own."""

from synapses.graph.graph import Graph
from synapses.index.source_files import CLOSED_FOLDER, LINK, NOT_REGULAR
from synapses.languages.catalog import BROKEN_MANIFEST, language_named
from synapses.model.graph import SourceFile

_NOT_SOURCE = frozenset({"minified", LINK, NOT_REGULAR})


def unread_sources(graph: Graph) -> dict[str, str]:
    """Why each source file, manifest or folder was not read. Documents and data use no code, and are left out."""
    return {
        file.path: file.problem for file in graph.skipped_files if _is_source(file) or is_broken_manifest(file.problem)
    }


def is_broken_manifest(problem: str) -> bool:
    return problem.startswith(BROKEN_MANIFEST)


def _is_source(file: SourceFile) -> bool:
    if file.problem == CLOSED_FOLDER:
        return True
    is_code = bool(file.language) and language_named(file.language).tier < 2
    return is_code and file.problem not in _NOT_SOURCE and not file.path.startswith("\0")
