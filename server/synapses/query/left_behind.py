"""Finds the sites that a change to a definition has left behind."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from synapses.breaks.difference import Difference
from synapses.breaks.still_fitting import fitting_calls
from synapses.breaks.use import BrokenUse
from synapses.graph.graph import Graph
from synapses.graph.possible import possible_callers
from synapses.model.graph import Edge, EdgeKind, Node, Outcome
from synapses.query.sites import statement_at

_LONGEST_CALL = 50


class LeftBehind(NamedTuple):
    node: Node
    line: int
    possible: bool = False
    reason: str = ""
    """Why it certainly no longer fits."""


class Comparison(NamedTuple):
    old: Graph
    new: Graph
    successors: Mapping[int, Node]
    """What each renamed or moved definition became."""
    difference: Difference
    broken: Sequence[BrokenUse]


def still_naming(comparison: Comparison, gone: Node) -> list[LeftBehind]:
    """The broken uses; then, as possible, other old sites that now lead nowhere and new calls of the missing name."""
    old, new = comparison.old, comparison.new
    found = {(site.node.file, site.line): site._replace(reason="") for site in _broken_uses_of(comparison, gone)}
    broken_lines = {(use.file, use.line) for use in comparison.broken}
    has_namesake = any(other.kind == gone.kind for other in new.nodes_named(gone.name))
    for edge in old.incoming(gone.id) + ([] if has_namesake else possible_callers(old, gone)):
        if edge.kind not in (EdgeKind.DATA_FLOWS, EdgeKind.RETURNS):
            word = old.lines(old.path_of(edge.source))[edge.line - 1].encode()[edge.column :][: edge.length]
            for user, line in _sites_now(comparison, edge, word.decode(errors="ignore")):
                if not _resolves(new, user, line, word, edge.kind == EdgeKind.IMPORTS):
                    found.setdefault((user.file, line), LeftBehind(user, line, (user.file, line) not in broken_lines))
    if gone.parent and gone.kind != "method" and not has_namesake:
        for end in new.loose_ends_named(gone.name):
            if end.outcome == Outcome.UNKNOWN:
                found.setdefault((new.path_of(end.source), end.line), LeftBehind(new.node(end.source), end.line, True))
    return sorted(found.values(), key=lambda site: (site.possible, site.node.file, site.line))


def not_adapted(comparison: Comparison, before: Node, after: Node) -> list[LeftBehind]:
    """The broken uses, then the calls and overrides that read as they did and are not known to fit.

    Those are found from the old side, since the new may lack them.
    """
    old, new = comparison.old, comparison.new
    proven = [edge for edge in old.incoming(before.id) if edge.kind in (EdgeKind.CALLS, EdgeKind.OVERRIDES)]
    unchanged = [
        (edge.kind, LeftBehind(user, line, edge.possible))
        for edge in proven + possible_callers(old, before)
        for user, line in _sites_now(comparison, edge, "")
        if statement_at(new, user.file, line, _LONGEST_CALL)
        == statement_at(old, old.path_of(edge.source), edge.line, _LONGEST_CALL)
    ]
    calls = {(site.node.file, site.line) for kind, site in unchanged if kind == EdgeKind.CALLS}
    found = {(site.node.file, site.line): site for site in _broken_uses_of(comparison, after)}
    fitting = fitting_calls(comparison.difference, before, after, calls - found.keys())
    for _, site in unchanged:
        if (site.node.file, site.line) not in fitting:
            found.setdefault((site.node.file, site.line), site)
    return list(found.values())


def _broken_uses_of(comparison: Comparison, node: Node) -> Iterator[LeftBehind]:
    for use in comparison.broken:
        if (use.defined_in, use.definition) == (node.file, node.qualified_name):
            yield LeftBehind(comparison.new.node_at(use.file, use.line), use.line, False, use.message)


def _sites_now(comparison: Comparison, edge: Edge, word: str) -> Iterator[tuple[Node, int]]:
    """Where an old site is now: the lines of its definition that read the same or, if none does, call `word`."""
    old, new, successors = comparison.old, comparison.new, comparison.successors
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
