"""References that a change leaves with nothing to refer to."""

import re
from collections.abc import Collection, Iterator
from functools import cache, partial
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.model.graph import Edge, EdgeKind, Node, Outcome

_NOT_WRITTEN_BY_NAME = (EdgeKind.DATA_FLOWS, EdgeKind.CONTAINS)


class Dangling(NamedTuple):
    file: str
    line: int
    name: str
    message: str


def dangling_references(before: Graph, after: Graph, edited: Collection[str]) -> list[Dangling]:
    """`edited` holds every path whose text differs between the two graphs."""
    relinked = {*before.overlay.resolutions, *after.overlay.resolutions}
    found: list[Dangling] = []
    for path, file in after.files.items():
        if path in edited:
            found += _in_edited_file(before, after, path, edited)
        elif file.id in relinked and path in before.files:
            found += _in_untouched_file(before, after, path)
    return sorted({reference[:3]: reference for reference in reversed(found)}.values())


def _in_untouched_file(before: Graph, after: Graph, path: str) -> Iterator[Dangling]:
    """Its sites are where they were, so each one can be compared."""
    linked = set(map(_site, _named_edges(after, path)))
    outcomes = {(end.line, end.column): end.outcome for end in after.loose_ends_in(path)}
    import_lines = {edge.line for edge in before.edges_in(path) if edge.kind == EdgeKind.IMPORTS}
    for edge in _named_edges(before, path):
        if _site(edge) in linked:
            continue
        target = before.node(edge.target)
        if _is_gone(after, target):
            yield _dangling(path, edge.line, target)
        elif edge.kind == EdgeKind.OVERRIDES or not after.nodes([target.id]):
            continue
        elif outcomes.get((edge.line, edge.column)) == Outcome.UNKNOWN or edge.line in import_lines:
            yield Dangling(path, edge.line, target.name, f"{_name(target)} can no longer be reached by this name")


def _in_edited_file(before: Graph, after: Graph, path: str, edited: Collection[str]) -> Iterator[Dangling]:
    """Its sites have moved, so they are told by their text."""
    was_there = path in before.files
    old_lines, lines = before.lines(path) if was_there else [], after.lines(path)
    is_gone = cache(partial(_is_gone, after))
    lost = [
        (edge, target)
        for edge in (_named_edges(before, path) if was_there else ())
        if before.path_of(edge.target) in edited and is_gone(target := before.node(edge.target))
    ]
    linked = {(edge.line, after.node(edge.target).name) for edge in _named_edges(after, path)} if lost else set()
    ends = after.loose_ends_in(path)
    linked |= {(end.line, _last_part(end.name)) for end in ends if end.outcome == Outcome.EXTERNAL and "." in end.name}
    by_text = {old_lines[edge.line - 1].strip(): target for edge, target in lost if edge.kind != EdgeKind.OVERRIDES}
    for line, text in enumerate(lines if lost else (), 1):
        if (same := by_text.get(text.strip())) and (line, same.name) not in linked:
            yield _dangling(path, line, same)
    by_name = {target.name: target for _, target in lost}
    old_ends = {end.name for end in before.loose_ends_in(path)} if was_there else set()
    for end in ends:
        if end.outcome == Outcome.UNKNOWN and end.name in by_name:
            yield _dangling(path, end.line, by_name[end.name])
        elif end.outcome == Outcome.UNKNOWN and end.kind == EdgeKind.IMPORTS and end.name not in old_ends:
            yield Dangling(path, end.line, _last_part(end.name), f"{end.name} is not in the project")


def _site(edge: Edge) -> tuple[int, int, bool]:
    """The import of a name has two edges, and the one to its file outlives the name."""
    return edge.line, edge.column, edge.kind == EdgeKind.IMPORTS


def _named_edges(graph: Graph, path: str) -> list[Edge]:
    return [edge for edge in graph.edges_in(path) if not edge.possible and edge.kind not in _NOT_WRITTEN_BY_NAME]


def _is_gone(graph: Graph, node: Node) -> bool:
    if node.file not in graph.files:
        return not node.file.startswith("\0")
    if node.kind == "file" or any(other.key == node.key for other in graph.nodes_named(node.name)):
        return False
    # Its file may now import a library's namesake in its place.
    imported = {_last_part(end.name) for end in graph.loose_ends_in(node.file) if end.kind == EdgeKind.IMPORTS}
    return node.qualified_name not in imported


def _dangling(path: str, line: int, target: Node) -> Dangling:
    where = "" if target.kind == "file" else f" from {target.file}"
    return Dangling(path, line, target.name, f"{_name(target)} was removed{where}")


def _name(node: Node) -> str:
    return node.file if node.kind == "file" else node.qualified_name


def _last_part(name: str) -> str:
    return re.split(r"[./:]", name)[-1]
