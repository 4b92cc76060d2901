"""Compares two states of the code: which definitions changed, and which of their users were left behind."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from synapses.graph.graph import Graph
from synapses.graph.possible import possible_callers
from synapses.model.graph import CALLABLE_KINDS, Edge, EdgeKind, Node, Outcome
from synapses.query.sites import statement_at

ChangeKind = Literal["removed", "renamed", "moved", "signature", "modified", "added"]


class LeftBehind(NamedTuple):
    node: Node
    line: int
    possible: bool = False


class Change(NamedTuple):
    kind: ChangeKind
    before: Node | None
    after: Node | None
    left_behind: list[LeftBehind]
    """Sites in the new code that still use the old name, or call with unchanged arguments."""


def changes_between(old: Graph, new: Graph, paths: Iterable[str]) -> list[Change]:
    """The changes in those files, the likeliest to break something first."""
    paths = list(paths)
    before, after = _by_key(old, paths), _by_key(new, paths)
    changes = []
    gone = [node for key, nodes in before.items() if key not in after for node in nodes[-1:]]
    added = [node for key, nodes in after.items() if key not in before for node in nodes[-1:]]
    gone_ids = {node.id for node in gone}
    successors = _successors(gone, added)
    for node in gone:
        successor = successors.get(node.id)
        kind: ChangeKind = "removed" if not successor else "moved" if successor.name == node.name else "renamed"
        left = _still_naming(old, new, node)
        # The members of a class that went are not news, unless something still uses them.
        if left or node.parent not in gone_ids or old.node(node.parent).kind == "file":
            changes.append(Change(kind, node, successor, left))
    for key in filter(before.__contains__, after):
        was, now = before[key], after[key]
        if now[-1].kind in CALLABLE_KINDS and (lost := set(map(_parameters, was)) - set(map(_parameters, now))):
            earlier = next(node for node in was if _parameters(node) in lost)
            later = next((node for node in now if _parameters(node) not in map(_parameters, was)), now[-1])
            changes.append(Change("signature", earlier, later, _unchanged_calls(old, new, earlier, later)))
        else:
            texts = [_own_text(old, node) for node in was]
            changes += [Change("modified", was[-1], node, []) for node in now if _own_text(new, node) not in texts]
    added_ids, taken = {node.id for node in added}, set(successors.values())
    changes += [Change("added", None, node, []) for node in added if node not in taken and node.parent not in added_ids]
    order = ("removed", "renamed", "moved", "signature", "modified", "added")
    return sorted(changes, key=lambda change: (not change.left_behind, order.index(change.kind)))


def _by_key(graph: Graph, paths: list[str]) -> dict[str, list[Node]]:
    found = defaultdict(list)
    for path in filter(graph.files.__contains__, paths):
        for node in graph.nodes_in(path):
            found[node.key].append(node)
    return found


def _successors(gone: list[Node], added: list[Node]) -> dict[int, Node]:
    """For a definition that went, the one new definition with its body, or with its name in another file."""
    candidates: dict[object, list[Node]] = defaultdict(list)
    for node in added:
        candidates[node.kind, node.fingerprint].append(node)
        candidates[node.kind, node.qualified_name].append(node)
    found: dict[int, Node] = {}
    for node in gone:
        same_body = (
            candidates[node.kind, node.fingerprint] if node.end_line > node.line or node.kind in CALLABLE_KINDS else []
        )
        for matches in (candidates[node.kind, node.qualified_name], same_body):
            if len(matches) == 1:
                found.setdefault(node.id, matches[0])
    return found


def _own_text(graph: Graph, node: Node) -> list[str]:
    """Its lines apart from those of its members, so that a changed method does not make its class changed."""
    lines = graph.lines(node.file)
    numbers = set(range(node.start_line, min(node.end_line, len(lines)) + 1))
    if node.kind not in CALLABLE_KINDS:
        for child in graph.children(node):
            numbers.difference_update(range(max(child.start_line, node.line + bool(node.parent)), child.end_line + 1))
    return [line for number in sorted(numbers) if (line := lines[number - 1].rstrip())]


def _parameters(node: Node) -> str:
    """The signature from its name on, without its layout."""
    return re.sub(r"\s+|,\s*(?=\))", "", node.signature.partition(node.name)[2] or node.signature)


def _still_naming(old: Graph, new: Graph, node: Node) -> list[LeftBehind]:
    """The old users whose site is still there and now leads nowhere, and new code that calls the missing name."""
    found: dict[tuple[int, int], LeftBehind] = {}
    remains = any(other.kind == node.kind for other in new.nodes_named(node.name))
    for edge in old.incoming(node.id) + ([] if remains else possible_callers(old, node)):
        if edge.kind == EdgeKind.DATA_FLOWS:
            continue
        word = old.lines(old.path_of(edge.source))[edge.line - 1].encode()[edge.column :][: edge.length]
        for user, line in _lines_with(old, new, edge, word.decode(errors="ignore")):
            kind = EdgeKind.IMPORTS if edge.kind == EdgeKind.IMPORTS else None
            if not _resolves(new, user, line, word, kind):
                found[user.id, line] = LeftBehind(user, line, edge.possible)
    for end in new.loose_ends_named(node.name) if node.parent and not remains else []:
        if end.outcome == Outcome.UNKNOWN and node.kind != "method":
            found.setdefault((end.source, end.line), LeftBehind(new.node(end.source), end.line, True))
    return sorted(found.values(), key=lambda site: (site.possible, site.node.file, site.line))


def _lines_with(old: Graph, new: Graph, edge: Edge, word: str) -> Iterator[tuple[Node, int]]:
    """Where the old site is now: on a line of the same definition that reads the same, or else has the same name."""
    user = old.node(edge.source)
    if user.file not in new.files or not word:
        return
    if new.files[user.file].digest == old.files[user.file].digest:
        yield new.node(user.id), edge.line
        return
    text, lines = old.lines(user.file)[edge.line - 1].strip(), new.lines(user.file)
    for node in new.nodes_in(user.file):
        if node.key == user.key:
            numbers = range(node.start_line, min(node.end_line, len(lines)) + 1)
            same = [number for number in numbers if lines[number - 1].strip() == text]
            loose = [
                end.line
                for end in new.loose_ends(node.id)
                if end.outcome != Outcome.EXTERNAL and end.name.rpartition(".")[2] == word
            ]
            yield from ((node, line) for line in same or loose)


def _resolves(new: Graph, user: Node, line: int, word: bytes, kind: EdgeKind | None) -> bool:
    """Whether the name on that line now leads to something else: an inherited method, a re-export, a library."""
    text = new.lines(user.file)[line - 1].encode()
    sites = [(edge.kind, edge.line, edge.column, edge.length) for edge in new.outgoing(user.id)]
    sites += [
        (end.kind, end.line, end.column, end.length)
        for end in new.loose_ends(user.id)
        if end.outcome == Outcome.EXTERNAL and end.kind != EdgeKind.IMPORTS
    ]
    return any(
        at == line and text[column:][:length] == word and (found == EdgeKind.IMPORTS) == (kind == EdgeKind.IMPORTS)
        for found, at, column, length in sites
    )


def _unchanged_calls(old: Graph, new: Graph, before: Node, after: Node) -> list[LeftBehind]:
    """The calls that read as they did before the parameters changed, and the overrides that do."""
    earlier = {_call_text(old, edge) for edge in _calls_of(old, before)}
    found = [
        LeftBehind(new.node(edge.source), edge.line, edge.possible)
        for edge in _calls_of(new, after)
        if _call_text(new, edge) in earlier
    ]
    return list(dict.fromkeys(found))


def _calls_of(graph: Graph, node: Node) -> list[Edge]:
    proven = [edge for edge in graph.incoming(node.id) if edge.kind in (EdgeKind.CALLS, EdgeKind.OVERRIDES)]
    return proven + possible_callers(graph, node)


def _call_text(graph: Graph, edge: Edge) -> tuple[str, str]:
    caller = graph.node(edge.source)
    return caller.key, statement_at(graph, caller.file, edge.line, most_lines=50)
