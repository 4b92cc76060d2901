"""The settings that code reads, and that a change to a configuration file sets to something else."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from synapses.extract.damaged_text import indent_of
from synapses.graph.graph import Graph
from synapses.languages.catalog import language_named
from synapses.model.graph import WRITE, Node


def changed_settings(old: Graph, new: Graph, paths: Iterable[str], *, old_is_linked: bool) -> list[Node]:
    """Only the edges of the old graph can tell of a key that was taken out."""
    sides = [(new, old), (old, new)] if old_is_linked else [(new, old)]
    names = {name for path in paths for graph, other in sides for name in _set_on_own_lines(graph, other, path)}
    return [node for node in new.wired_nodes if node.kind == "setting" and node.name in names] if names else []


def _set_on_own_lines(graph: Graph, other: Graph, path: str) -> Iterator[str]:
    """The settings whose key or value is on a line that the other graph's file lacks."""
    if path not in graph.files or not language_named(graph.files[path].language).holds_secrets:
        return
    edges = [edge for edge in graph.edges_in(path) if edge.flags & WRITE and graph.node(edge.target).kind == "setting"]
    if not edges:
        return
    lines, other_lines = graph.lines_with_values(path), other.lines_with_values(path) if path in other.files else []
    blocks = SequenceMatcher(None, _without_commas(lines), _without_commas(other_lines)).get_matching_blocks()
    shared = {index for start, _, size in blocks for index in range(start, start + size)}
    yield from (graph.node(edge.target).name for edge in edges if not shared.issuperset(_entry(lines, edge.line - 1)))


def _entry(lines: list[str], first: int) -> Iterator[int]:
    """The index of a key's line, and of those that are indented under it. A YAML list needs no indentation."""
    yield first
    for index in range(first + 1, len(lines)):
        if (text := lines[index].lstrip()) and not text.startswith("#"):
            is_item = text.startswith("- ") and not lines[first].lstrip().startswith("- ")
            if indent_of(lines[index]) + is_item <= indent_of(lines[first]):
                return
            yield index


def _without_commas(lines: list[str]) -> list[str]:
    """In JSON, a new key changes the end of the line above it."""
    return [line.rstrip(" \t,") for line in lines]
