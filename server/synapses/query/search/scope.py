"""The part of a project to which a search is narrowed."""

from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.languages.catalog import languages
from synapses.model.errors import UserError
from synapses.model.graph import CALLABLE_KINDS, NODE_KINDS, TYPE_KINDS, Node, file_id_of
from synapses.query.path_filter import paths_matching

_KIND_GROUPS = {"function": CALLABLE_KINDS, "type": TYPE_KINDS}


class SearchScope(NamedTuple):
    files: frozenset[int] | None = None
    kinds: tuple[str, ...] = ()

    def admits(self, node: Node) -> bool:
        return (self.files is None or file_id_of(node.id) in self.files) and (not self.kinds or node.kind in self.kinds)


def search_scope(graph: Graph, path: str = "", kind: str = "", language: str = "") -> SearchScope:
    """A filter that can match nothing is refused, so that it is not taken for "no results"."""
    paths = paths_matching(graph, path, graph.files) if path else None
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
