"""Gathers what the hover and the side bar show about a symbol: one hop of carving, and what is recorded about it."""

from collections import defaultdict
from os.path import commonprefix

from synapses.editor.card_markdown import Card, Entry, Group
from synapses.editor.symbols import spot_of, with_constructors
from synapses.graph.graph import Graph
from synapses.model.graph import TYPE_KINDS, EdgeKind, Node
from synapses.query.intents import profile_for
from synapses.query.links import Link, Relation, links_of
from synapses.query.tests import tests_reaching
from synapses.workspace.workspace import Workspace

# A hover names a few near tests, and cannot afford the whole walk that a lens makes to count them.
_TEST_DEPTH = 3
_TEST_WALK_LIMIT = 40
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
_SHOWN_AT_THE_SITE = (Relation.CALLER, Relation.POSSIBLE_CALLER, Relation.USER, Relation.IMPORTER)


def card_for(workspace: Workspace, graph: Graph, node: Node) -> Card:
    summary = workspace.brain.summaries(graph, [node]).get(node.id)
    groups = _neighbours(graph, node)
    if not node.is_test and (tests := tests_reaching(graph, node, depth=_TEST_DEPTH, limit=_TEST_WALK_LIMIT)):
        groups.append(Group("Tests", [Entry(test, *spot_of(test)[1:]) for test in tests], counted=False))
    return Card(
        node,
        summary.marked if summary else "",
        groups,
        workspace.rules.binding(graph, node),
        workspace.knowledge.records_on(graph, node),
        workspace.knowledge.claims_on(node),
    )


def _neighbours(graph: Graph, node: Node) -> list[Group]:
    profile = profile_for("understand")
    links: dict[Relation, dict[int, Link]] = defaultdict(dict)
    for part in with_constructors(graph, node):
        for link in links_of(graph, part, profile, with_guesses=True):
            is_membership = all(edge.kind == EdgeKind.RECEIVES for edge in link.edges)
            if not is_membership and (part is node or link.relation == Relation.CALLER):
                links[link.relation].setdefault(link.other, link)
    for caller in links[Relation.CALLER]:
        links[Relation.POSSIBLE_CALLER].pop(caller, None)
        links[Relation.USER].pop(caller, None)

    groups = []
    for relation, title in (_TITLES_OF_METHODS if node.kind == "method" else _TITLES).items():
        # The types that a file names are only its imports.
        found = links[relation] if node.parent or title != _TYPES else {}
        others = [other for other in graph.nodes(found).values() if title != _TYPES or other.kind in TYPE_KINDS]
        if relation == Relation.USER:
            # A file "uses" what it imports, which says less than the definitions in it that do.
            others = [other for other in others if other.parent] or others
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


def _entry(node: Node, link: Link) -> Entry:
    if link.relation in _SHOWN_AT_THE_SITE:
        site = link.edges[0]
        return Entry(node, site.line, site.column, site.length)
    return Entry(node, *spot_of(node)[1:])
