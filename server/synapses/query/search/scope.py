"""The part of a project to which a search is narrowed."""

import re
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.languages.catalog import languages
from synapses.model.errors import UserError
from synapses.model.graph import CALLABLE_KINDS, NODE_KINDS, TYPE_KINDS, Node, file_id_of
from synapses.query.folders import files_under
from synapses.query.targets import project_path

_KIND_GROUPS = {"function": CALLABLE_KINDS, "type": TYPE_KINDS}


class SearchScope(NamedTuple):
    files: frozenset[int] | None = None
    kinds: tuple[str, ...] = ()

    def admits(self, node: Node) -> bool:
        return (self.files is None or file_id_of(node.id) in self.files) and (not self.kinds or node.kind in self.kinds)


def search_scope(graph: Graph, path: str = "", kind: str = "", language: str = "") -> SearchScope:
    """A filter that can match nothing is refused, so that it is not taken for "no results"."""
    paths = _matching(graph, path) if path else None
    if language:
        present = sorted({file.language for file in graph.files.values()})
        wanted = {name for name in present if language.lower() in (name, languages()[name].title.lower())}
        wanted |= {name for name in present if languages()[name].title in {languages()[n].title for n in wanted}}
        if not wanted:
            raise UserError(f"No file is in the language {language!r}. This project has: {', '.join(present)}.")
        paths = [file for file in paths or graph.files if graph.files[file].language in wanted]
    if kind and kind not in NODE_KINDS - {"package"}:
        raise UserError(f"Unknown kind {kind!r}. Use one of: {', '.join(sorted(NODE_KINDS - {'package'}))}.")
    return SearchScope(
        None if paths is None else frozenset(graph.files[file].id for file in paths),
        tuple(sorted(_KIND_GROUPS.get(kind, [kind]))) if kind else (),
    )


def _matching(graph: Graph, pattern: str) -> list[str]:
    path = project_path(graph, pattern)
    if found := [path] if path in graph.files else files_under(graph, path):
        return found
    if pattern.startswith("!"):
        left_out = _matching_pattern(graph, pattern[1:])
        found = [file for file in graph.files if file not in left_out]
    else:
        found = sorted(_matching_pattern(graph, pattern))
    if not found:
        raise UserError(
            f"No indexed file matches the path {pattern!r}. Give a file, a folder or a pattern like `*.py`."
        )
    return found


def _matching_pattern(graph: Graph, pattern: str) -> set[str]:
    """The files that it matches, or that are under a folder that it matches, at any depth."""
    from pathspec import GitIgnoreSpec

    path = project_path(graph, pattern)
    try:
        spec = GitIgnoreSpec.from_lines([f"**/{path}"])
    except (ValueError, re.error) as error:
        raise UserError(f"The path {pattern!r} is not a valid pattern: {error}") from error
    return set(spec.match_files(graph.files))
