"""Compares two states of the code: which definitions changed, and which of their users were left behind."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from synapses.breaks.check import EditCheck
from synapses.breaks.difference import Difference
from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, Node
from synapses.query.changed_settings import changed_settings
from synapses.query.left_behind import Comparison, LeftBehind, not_adapted, still_naming
from synapses.query.members import own_lines

ChangeKind = Literal["removed", "renamed", "moved", "signature", "modified", "added"]


class Change(NamedTuple):
    kind: ChangeKind
    before: Node | None
    after: Node | None
    left_behind: list[LeftBehind]
    """Sites in the new code that still use the old name, or that the new signature may not fit."""


def changes_between(old: Graph, new: Graph, paths: Iterable[str], *, find_left_behind: bool = True) -> list[Change]:
    """The changes in those files, the likeliest to break something first. Only `find_left_behind` reads old edges."""
    paths = list(paths)
    before, after = _by_key(old, paths), _by_key(new, paths)
    changes = []
    gone = [node for key, nodes in before.items() if key not in after for node in nodes[-1:]]
    added = [node for key, nodes in after.items() if key not in before for node in nodes[-1:]]
    gone_ids = {node.id for node in gone}
    successors = _successors(gone, added)
    comparison = None
    if find_left_behind:
        difference = Difference(old, new)
        comparison = Comparison(old, new, successors, difference, EditCheck().broken_uses(difference))
    for node in gone:
        successor = successors.get(node.id)
        kind: ChangeKind = "removed" if not successor else "moved" if successor.name == node.name else "renamed"
        left = still_naming(comparison, node) if comparison else []
        # The members of a class that went are not news, unless something still uses them.
        if left or node.parent not in gone_ids or old.node(node.parent).kind == "file":
            changes.append(Change(kind, node, successor, left))
    for key in filter(before.__contains__, after):
        was, now = before[key], after[key]
        if now[-1].kind in CALLABLE_KINDS and (lost := set(map(_parameters, was)) - set(map(_parameters, now))):
            earlier = next(node for node in was if _parameters(node) in lost)
            later = next((node for node in now if _parameters(node) not in map(_parameters, was)), now[-1])
            left = not_adapted(comparison, earlier, later) if comparison else []
            changes.append(Change("signature", earlier, later, left))
        else:
            texts = [_own_text(old, node) for node in was]
            changes += [Change("modified", was[-1], node, []) for node in now if _own_text(new, node) not in texts]
    settings = changed_settings(old, new, paths, old_is_linked=find_left_behind)
    # A setting stands for the key at its place.
    places = {(setting.file, setting.line) for setting in settings}
    changes = [change for change in changes if not _is_modified_key_at(change, places)]
    changes += (Change("modified", setting, setting, []) for setting in settings)
    added_ids, taken = {node.id for node in added}, set(successors.values())
    changes += [Change("added", None, node, []) for node in added if node not in taken and node.parent not in added_ids]
    order = get_args(ChangeKind)
    return sorted(changes, key=lambda change: (not change.left_behind, order.index(change.kind)))


def affected_by(changes: list[Change]) -> list[Node]:
    """What changed and still exists, and the functions that were left using what does not."""
    nodes = [change.after for change in changes if change.after and change.after.parent]
    broken = [change for change in changes if change.kind != "signature"]
    nodes += [site.node for change in broken for site in change.left_behind if site.node.kind in CALLABLE_KINDS]
    return list(dict.fromkeys(nodes))


def _is_modified_key_at(change: Change, places: set[tuple[str, int]]) -> bool:
    return change.kind == "modified" and bool(change.after and (change.after.file, change.after.line) in places)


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
    lines = graph.lines_with_values(node.file)
    return [line for number in own_lines(graph, node) if (line := lines[number - 1].rstrip())]


def _parameters(node: Node) -> str:
    """The signature from its name on, without its layout."""
    return re.sub(r"\s+|,\s*(?=\))", "", node.signature.partition(node.name)[2] or node.signature)
