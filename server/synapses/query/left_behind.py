"""Finds the sites that a change to a definition has left behind."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from synapses.graph.graph import Graph
from synapses.graph.possible import possible_callers
from synapses.model.graph import Edge, EdgeKind, Node, Outcome
from synapses.query.sites import statement_at

_LONGEST_CALL = 50


class LeftBehind(NamedTuple):
    node: Node
    line: int
    possible: bool = False


class Comparison(NamedTuple):
    old: Graph
    new: Graph
    successors: Mapping[int, Node]
    """What each renamed or moved definition became."""


def still_naming(comparison: Comparison, gone: Node) -> list[LeftBehind]:
    """The old sites that are still there and now lead nowhere, and new code that calls the missing name."""
    old, new, _ = comparison
    found: dict[tuple[int, int], LeftBehind] = {}
    has_namesake = any(other.kind == gone.kind for other in new.nodes_named(gone.name))
    for edge in old.incoming(gone.id) + ([] if has_namesake else possible_callers(old, gone)):
        if edge.kind not in (EdgeKind.DATA_FLOWS, EdgeKind.RETURNS):
            word = old.lines(old.path_of(edge.source))[edge.line - 1].encode()[edge.column :][: edge.length]
            for user, line in _sites_now(comparison, edge, word.decode(errors="ignore")):
                if not _resolves(new, user, line, word, edge.kind == EdgeKind.IMPORTS):
                    found[user.id, line] = LeftBehind(user, line, edge.possible)
    if gone.parent and gone.kind != "method" and not has_namesake:
        for end in new.loose_ends_named(gone.name):
            if end.outcome == Outcome.UNKNOWN:
                found.setdefault((end.source, end.line), LeftBehind(new.node(end.source), end.line, True))
    return sorted(found.values(), key=lambda site: (site.possible, site.node.file, site.line))


def unchanged_calls(comparison: Comparison, before: Node) -> list[LeftBehind]:
    """The calls and overrides that read as they did. They are found from the old side, since the new may lack them."""
    old, new, _ = comparison
    proven = [edge for edge in old.incoming(before.id) if edge.kind in (EdgeKind.CALLS, EdgeKind.OVERRIDES)]
    found = [
        LeftBehind(user, line, edge.possible)
        for edge in proven + possible_callers(old, before)
        for user, line in _sites_now(comparison, edge, "")
        if statement_at(new, user.file, line, _LONGEST_CALL)
        == statement_at(old, old.path_of(edge.source), edge.line, _LONGEST_CALL)
    ]
    return list(dict.fromkeys(found))


def _sites_now(comparison: Comparison, edge: Edge, word: str) -> Iterator[tuple[Node, int]]:
    """Where an old site is now: the lines of its definition that read the same or, if none does, call `word`."""
    old, new, successors = comparison
    was = old.node(edge.source)
    user = successors.get(was.id, was)
    if user.file not in new.files:
        return
    if user is was and new.files[user.file].digest == old.files[user.file].digest:
        yield new.node(user.id), edge.line
        return
    text, lines = old.lines(was.file)[edge.line - 1].strip(), new.lines(user.file)
    for node in new.nodes_in(user.file):
        if node.key == user.key:
            numbers = range(node.start_line, min(node.end_line, len(lines)) + 1)
            same = [number for number in numbers if lines[number - 1].strip() == text]
            loose = [end for end in new.loose_ends(node.id) if word and end.outcome != Outcome.EXTERNAL]
            calling = [end.line for end in loose if end.name.rpartition(".")[2] == word]
            yield from ((node, line) for line in same or calling)


def _resolves(new: Graph, user: Node, line: int, word: bytes, is_import: bool) -> bool:
    """Whether the name on that line now leads to something else: an inherited method, a re-export, a library."""
    text = new.lines(user.file)[line - 1].encode()
    external = [end for end in new.loose_ends(user.id) if end.outcome == Outcome.EXTERNAL and not is_import]
    return any(
        site.line == line
        and text[site.column :][: site.length] == word
        and (site.kind == EdgeKind.IMPORTS) == is_import
        for sites in (new.outgoing(user.id), external)
        for site in sites
    )
