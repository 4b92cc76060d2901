"""Gathers what the hover and the side bar show about a symbol: one hop of carving, and what is recorded about it."""

from collections import defaultdict
from os.path import commonprefix

from synapses.editor.card_markdown import Card, Entry, Group
from synapses.editor.near_tests import near_tests
from synapses.editor.symbols import Spot, site_of, spot_of, with_constructors
from synapses.editor.usage import why_it_runs
from synapses.editor.wiring import senders_to, served_by
from synapses.graph.graph import Graph
from synapses.model.graph import CALLABLE_KINDS, IN_IMPORT, TYPE_KINDS, Edge, EdgeKind, Node
from synapses.query.intents import profile_for
from synapses.query.links import Link, Relation, links_of
from synapses.query.tests import tests_reaching
from synapses.workspace.workspace import Workspace

_TYPES = "Types"
_TITLES = {
    Relation.CALLER: "Callers",
    Relation.POSSIBLE_CALLER: "Possible callers",
    Relation.USER: "Used by",
    Relation.IMPORTER: "Imported by",
    Relation.CALLEE: "Calls",
    Relation.USED: _TYPES,
    Relation.BASE: "Based on",
    Relation.IMPLEMENTATION: "Extended by",
    Relation.LINKED: "Linked with",
}
_TITLES_OF_METHODS = _TITLES | {Relation.BASE: "Overrides", Relation.IMPLEMENTATION: "Overridden by"}
_TITLES_BY_KIND = {
    "method": _TITLES_OF_METHODS,
    "route": _TITLES | {Relation.CALLER: "Requested by", Relation.CALLEE: "Runs"},
    "event": _TITLES | {Relation.CALLER: "Sent by", Relation.CALLEE: "Runs"},
    "setting": _TITLES | {Relation.USER: "Read by"},
}
_SHOWN_AT_THE_SITE = (Relation.CALLER, Relation.POSSIBLE_CALLER, Relation.USER, Relation.IMPORTER)
_TESTS = "Tests"


def card_for(workspace: Workspace, graph: Graph, node: Node, *, in_turn: bool = True) -> Card:
    """Unless it is asked `in_turn`, the graph is that of a glance."""
    summary = workspace.brain.summaries(graph, [node]).get(node.id)
    served = served_by(graph, node)
    groups = [Group("Serves", _at_definitions(served))] if served else []
    groups += [*_senders(graph, served), *_neighbours(graph, node)]
    if not node.is_test and (tests := near_tests(graph, node)):
        groups.append(Group(_TESTS, _at_definitions(tests), counted=False))
    is_used = any(group.title in ("Serves", "Callers", "Used by") for group in groups)
    why = "" if is_used or node.is_test or node.kind not in CALLABLE_KINDS else why_it_runs(graph, node)
    return Card(
        node,
        summary.marked if summary else "",
        groups,
        workspace.rules.binding(graph, node) if in_turn else workspace.rules.binding_as_last_checked(node),
        workspace.knowledge.records_on(graph, node),
        workspace.knowledge.claims_on(node),
        why and f"No caller here: {why}.",
    )


def spots_of_group(workspace: Workspace, graph: Graph, node: Node, title: str) -> list[Spot]:
    """All of a group of the node's card, of which a hover names only the first few."""
    if title == _TESTS:
        return list(map(spot_of, tests_reaching(graph, node)))
    groups = [group for group in card_for(workspace, graph, node).groups if group.title == title]
    return [Spot(entry.node.file, *entry[1:]) for group in groups for entry in group.entries]


def _at_definitions(nodes: list[Node]) -> list[Entry]:
    return [Entry(node, *spot_of(node)[1:]) for node in nodes]


def _senders(graph: Graph, served: list[Node]) -> list[Group]:
    """Of a handler: the code at the other end of its routes or events, apart from tests."""
    sites = {edge.source: edge for each in served for edge in reversed(senders_to(graph, each))}
    senders = [sender for sender in graph.nodes(sites).values() if not sender.is_test]
    entries = [Entry(sender, *site_of(graph, sites[sender.id])[1:]) for sender in senders]
    entries.sort(key=lambda entry: (entry.node.file, entry.line))
    return [Group("Requested by" if served[0].kind == "route" else "Sent by", entries)] if entries else []


def _neighbours(graph: Graph, node: Node) -> list[Group]:
    profile = profile_for("understand")
    links: dict[Relation, dict[int, Link]] = defaultdict(dict)
    for part in with_constructors(graph, node):
        for link in links_of(graph, part, profile, with_guesses=True):
            if not all(_goes_without_saying(edge, link) for edge in link.edges) and (
                part is node or link.relation == Relation.CALLER
            ):
                links[link.relation].setdefault(link.other, link)
    for caller in links[Relation.CALLER]:
        links[Relation.POSSIBLE_CALLER].pop(caller, None)
        links[Relation.USER].pop(caller, None)

    groups = []
    for relation, title in _TITLES_BY_KIND.get(node.kind, _TITLES).items():
        # The types that a file names are only its imports.
        found = links[relation] if node.parent or title != _TYPES else {}
        others = [other for other in graph.nodes(found).values() if title != _TYPES or other.kind in TYPE_KINDS]
        if relation in (Relation.CALLER, Relation.USER) and not node.is_test:
            others = [other for other in others if not other.is_test]
        others.sort(
            key=lambda other: (
                other.is_test,
                other.parent == node.id,
                -found[other.id].strength,
                -len(commonprefix([other.file, node.file])),
            )
        )
        if others:
            groups.append(Group(title, [_entry(other, found[other.id]) for other in others]))
    return groups


def _goes_without_saying(edge: Edge, link: Link) -> bool:
    """Being a member, being imported by name, and serving a route, which has its own group."""
    is_served = edge.kind == EdgeKind.HANDLED_BY and edge.source == link.other
    return edge.kind == EdgeKind.RECEIVES or bool(edge.flags & IN_IMPORT) or is_served


def _entry(node: Node, link: Link) -> Entry:
    if link.relation in _SHOWN_AT_THE_SITE:
        site = next((edge for edge in link.edges if not edge.flags & IN_IMPORT), link.edges[0])
        return Entry(node, site.line, site.column, site.length)
    return Entry(node, *spot_of(node)[1:])
